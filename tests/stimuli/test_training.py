import pandas as pd
import pytest

from stimuli.choice import read_list
from stimuli.io.errors import InputError
from stimuli.io.frames import ITEMS, as_source
from stimuli.io.lookup import ItemIndex
from stimuli.io.tables import Row
from stimuli.phrase.items import read_item_rows, read_items
from stimuli.rotation import make_lists
from stimuli.teaching import meets
from stimuli.training import readings_left_open

CONVERGENT = "second blue ball", "blue-ball blue-ball green-ball"
DIVERGENT = "second blue ball", "green-ball blue-ball blue-ball"
BY_NOUN = "second blue ball", "blue-ball blue-ball blue-triangle"
AFTER_A_TRIANGLE = "second blue ball", "blue-triangle green-ball blue-ball"


def pictures(*training, **columns):
    rows = [(*trial, "Training", taught) for trial, taught in training]
    table = pd.DataFrame(
        [*rows, (*DIVERGENT, "", "")], columns=["phrase", "picture", "Phase", "Taught"]
    )
    return table.assign(**columns)


def lists_of(table):
    return make_lists([row for _, row in read_item_rows(as_source(table, ITEMS))], "items.csv")


def choices(**columns):
    table = pd.DataFrame(
        {
            "context": ["two cherries =", "two cherries =", "two red pears ="],
            "target": ["cherries two", "cherries two", "pears red two"],
            "rival": ["two cherries", "two cherries", "pears two red"],
            "Rival 2": ["", "", "two red pears"],
            "rival3": ["", "", "red two pears"],
            "phase": ["training", "test", "test"],
            "condition": ["ambiguous", "control", "critical"],
        }
    )
    return table.assign(**columns)


def choice_lists(table):
    items = read_list(table)
    return make_lists([Row(i.row, i.cells) for i in (*items.training, *items.rows)], "items.csv")


@pytest.mark.parametrize(
    ("training", "left_open"),
    [
        ([(CONVERGENT, "2.0"), (CONVERGENT, "2")], ["hierarchical", "linear"]),
        ([(CONVERGENT, "2"), (DIVERGENT, "3")], ["hierarchical"]),
        ([(DIVERGENT, "2")], ["linear"]),
        ([(DIVERGENT, "2"), (DIVERGENT, "3")], []),
        ([(DIVERGENT, "Yes")], ["hierarchical", "linear"]),
        ([(BY_NOUN, "2")], ["hierarchical", "linear", "by_shape", "by_colour"]),
        ([(AFTER_A_TRIANGLE, "Absent")], ["hierarchical", "linear"]),
    ],
)
def test_a_training_leaves_the_readings_that_give_every_taught_answer(training, left_open):
    lists = lists_of(pictures(*training))
    assert readings_left_open(row.cells for row in lists.training["1"]) == left_open
    assert (len(lists.training["1"]), len(lists.by_name["1"])) == (len(training), 1)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pictures((CONVERGENT, "2"), (CONVERGENT, "")), "row 3.*no taught answer"),
        (pictures((CONVERGENT, "2")).drop(columns="Taught"), "row 2.*no taught answer"),
        (pictures((CONVERGENT, "4")), "row 2.*'4'"),
        (pictures((CONVERGENT, "2"), teaching="drill"), "row 2.*drill"),
        (pictures((CONVERGENT, "2"), (DIVERGENT, "3"), condition="Ambiguous"), "row 3.*linear"),
        (pictures((CONVERGENT, "2"), condition="unambiguous"), "row 2.*declared unambiguous"),
        (pictures((CONVERGENT, "2"), list=["b", "a"]), "row 2.*list b has no rows in the test"),
        (pictures((CONVERGENT, "2"), Phase=["training", "trainng"]), "row 3.*'trainng'"),
        (pictures((CONVERGENT, "2"), Phase="learn", teaching="Exposure"), "row 2.*'learn'"),
        (pictures((CONVERGENT, "2"))[:1], "only training rows"),
    ],
)
def test_a_faulty_training_row_is_named(table, message):
    with pytest.raises(InputError, match=message):
        lists_of(table)


def test_models_that_answer_a_list_get_only_its_test():
    assert len(read_items(pictures((CONVERGENT, "2")))) == 1
    items = read_list(choices())
    assert [len(item.options) for item in items] == [2, 4]
    assert [item.columns["taught"] for item in items.training] == ["cherries two"]
    assert items.training[0].columns["teaching"] == "feedback"


def test_a_choice_is_ambiguous_only_if_the_list_shows_it():
    lists = choice_lists(choices(linear=["Cherries two", "", ""]))
    assert readings_left_open(row.cells for row in lists.training["1"]) == [
        "hierarchical",
        "linear",
    ]
    for columns in ({}, {"linear": "two cherries"}, {"linear": "cherries"}, {"taught": "pears"}):
        with pytest.raises(InputError, match="row 2"):
            choice_lists(choices(**columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"rival4": "x"},
        {"rival3": ["", "", "pears two red"]},
        {"phase": "", "condition": "", "rival3": ["", "a", "b"]},
    ],
)
def test_options_are_few_different_and_the_same_in_each_row_of_an_item(columns):
    with pytest.raises(InputError, match=r"row \d"):
        read_list(choices(**columns))


def test_lists_of_training_are_crossed_with_the_tests_latin_square():
    test = [
        {"item": item, "condition": condition, "list": ""} for item in "12" for condition in "ab"
    ]
    taught = {"phrase": CONVERGENT[0], "picture": CONVERGENT[1], "phase": "training", "taught": "2"}
    training = [taught | {"list": name, "item": "1"} for name in ("short, long", "Long", "")]
    lists = make_lists([Row(*row) for row in enumerate([*training, *test], 2)], "items.csv")
    sizes = {name: len(rows) for name, rows in lists.training.items()}
    assert sizes == {"long-1": 3, "short-1": 2, "long-2": 3, "short-2": 2}
    assert lists.by_name["long-1"] == lists.by_name["short-1"] != lists.by_name["long-2"]
    assert len(lists.rows) == 7


def test_a_text_in_both_phases_is_found_in_its_own():
    items = read_list(choices())
    rows = [Row(item.row, item.cells) for item in (*items.rows, *items.training)]
    find = ItemIndex(rows, ("context", "target", "rival"), "items").find
    assert find({"context": "two cherries ="})["condition"] == "control"
    assert find({"context": "two cherries =", "phase": "training"})["condition"] == "ambiguous"


def test_exactly_the_criterion_is_enough():
    assert [meets(right, 10, 0.7) for right in (6, 7)] == [False, True]
    assert meets(0, 0, 0.8)
