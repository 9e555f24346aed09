from collections import Counter

from stimuli.io.tables import read_table
from stimuli.phrase.items import ITEM_LISTS, read_items
from stimuli.phrase.trials import ABSENT, Kind

ITEMS = read_items(ITEM_LISTS["verification"])


def test_half_of_the_items_separate_the_readings_by_yes_and_no():
    kinds = Counter(item.kind for item in ITEMS)
    assert kinds == {kind: 24 for kind in Kind if kind != Kind.DIVERGENT}
    labels = [cells["kind"] for _, cells in read_table(ITEM_LISTS["verification"], ["kind"])]
    assert labels == [item.kind for item in ITEMS]


def test_every_phrase_has_as_many_critical_items_and_either_reading_says_yes_to_half():
    critical = Counter(item.phrase for item in ITEMS if item.hierarchical != item.linear)
    assert list(critical.values()) == [4] * 12
    assert sum(item.hierarchical == ABSENT for item in ITEMS) == 48
    assert sum(item.linear == ABSENT for item in ITEMS) == 48
