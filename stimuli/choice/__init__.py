"""The sentence-choice task: a context and two to four continuations, of which one is chosen."""

from stimuli.choice.item_list import BUILT_IN_LISTS, LIST_COLUMNS, ItemList, read_list
from stimuli.choice.items import FURTHER_RIVALS, TEXT_COLUMNS, Item
from stimuli.lists import ATTENTION, CONTROL_CONDITIONS

__all__ = [
    "ATTENTION",
    "BUILT_IN_LISTS",
    "CONTROL_CONDITIONS",
    "FURTHER_RIVALS",
    "LIST_COLUMNS",
    "TEXT_COLUMNS",
    "Item",
    "ItemList",
    "read_list",
]
