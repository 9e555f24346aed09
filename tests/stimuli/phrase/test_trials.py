from collections import Counter
from itertools import product

import pytest

from stimuli import InputError
from stimuli.phrase import ABSENT, Kind, Trial
from stimuli.phrase.world import PAPER_ORDINALS


def trial(phrase, letters):
    names = {"b": "blue-ball", "g": "green-ball", "t": "blue-triangle"}
    return Trial.parse(phrase, " ".join(names[letter] for letter in letters))


@pytest.mark.parametrize(
    ("letters", "hierarchical", "linear", "kind"),
    [
        ("bbgggggg", 2, 2, Kind.CONVERGENT),
        ("gbgbgggg", 4, 2, Kind.DIVERGENT),
        ("bgggggbb", 7, ABSENT, Kind.HIERARCHICAL_ONLY),
        ("gbgggggg", ABSENT, 2, Kind.LINEAR_ONLY),
        ("bggggggg", ABSENT, ABSENT, Kind.NEITHER),
        ("tbtbtttt", 4, 2, Kind.DIVERGENT),
    ],
)
def test_readings_of_second_blue_ball(letters, hierarchical, linear, kind):
    shown = trial("second blue ball", letters)
    assert (shown.hierarchical, shown.linear, shown.kind) == (hierarchical, linear, kind)


def test_number_of_two_colour_trials_of_each_kind():
    kinds = Counter(
        trial(f"{ordinal} {colour} ball", letters).kind
        for ordinal, colour in product(PAPER_ORDINALS, ["blue", "green"])
        for letters in product("bg", repeat=8)
    )
    assert [kinds[kind] for kind in Kind] == [252, 642, 642, 642, 894]


@pytest.mark.parametrize(
    ("phrase", "picture", "message"),
    [
        ("second", "blue-ball " * 8, "two to four words"),
        ("second big old blue ball", "blue-ball " * 8, "two to four words"),
        ("second ball blue", "blue-ball " * 8, "end in a noun"),
        ("the second ball", "blue-ball " * 8, "start with an ordinal"),
        ("second last ball", "blue-ball " * 8, "'last' out of place"),
        ("second blue ball", "blue-ball " * 2, "2 objects"),
        ("second blue ball", "blue-ball " * 13, "13 objects"),
        ("second blue ball", "blue ball " * 4, "end in a noun"),
        ("second blue ball", "../blue-ball " * 4, "not a word"),
    ],
)
def test_bad_spellings_are_named(phrase, picture, message):
    with pytest.raises(InputError, match=message):
        Trial.parse(phrase, picture)
