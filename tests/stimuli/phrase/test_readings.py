from collections import Counter
from itertools import product

import pytest
from matplotlib.figure import Figure

from stimuli.phrase import ABSENT, Trial, read_items
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.trials import ORDINALS

MIXED = read_items("mixed-shapes")
FOUR_WAYS = Trial.parse(
    "fourth blue ball", "green-ball green-ball blue-triangle" + " blue-ball" * 4 + " green-ball"
)


def test_each_reading_counts_other_objects():
    assert FOUR_WAYS.readings == {"linear": 4, "by_shape": 5, "by_colour": 6, "hierarchical": 7}
    trial = Trial.parse("second blue ball", "blue-ball blue-triangle" + " blue-ball" * 6)
    assert trial.readings == {
        "linear": ABSENT,
        "by_shape": 3,
        "by_colour": ABSENT,
        "hierarchical": 3,
    }
    assert trial.confounded == [("hierarchical", "by_shape"), ("linear", "by_colour")]


@pytest.mark.parametrize("ordinal", ORDINALS)
def test_a_row_of_balls_has_only_two(ordinal):
    for picture in product(["blue-ball", "green-ball"], repeat=8):
        trial = Trial.parse(f"{ordinal} blue ball", " ".join(picture))
        assert (trial.by_shape, trial.by_colour) == (trial.linear, trial.hierarchical)


def test_on_the_mixed_list_all_four_answers_differ_or_none_does():
    kinds = Counter((item.kind, len(set(item.readings.values()))) for item in MIXED)
    assert kinds == {("divergent", 4): 48, ("convergent", 1): 24, ("neither", 1): 24}
    assert set(Counter(item.phrase for item in MIXED).values()) == {8}
    assert all(item.has_mixed_shapes for item in MIXED)


def test_a_picture_marks_each_readings_target():
    axes = Figure().subplots()
    plot_trial(FOUR_WAYS, axes, readings=True)
    marks = {text.get_position()[0]: text.get_text().removeprefix("▲\n") for text in axes.texts[1:]}
    assert marks == {4: "linear", 5: "noun", 6: "adjective", 7: "hierarchical"}
