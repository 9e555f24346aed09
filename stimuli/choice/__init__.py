"""The sentence-choice task: a context and two continuations, of which one is chosen."""

from stimuli.choice.item_list import BUILT_IN_LISTS, LIST_COLUMNS, ItemList, read_list
from stimuli.choice.items import TEXT_COLUMNS, Item
from stimuli.lists import ATTENTION, CONTROL_CONDITIONS

__all__ = [
    "ATTENTION",
    "BUILT_IN_LISTS",
    "CONTROL_CONDITIONS",
    "LIST_COLUMNS",
    "TEXT_COLUMNS",
    "Item",
    "ItemList",
    "read_list",
]
