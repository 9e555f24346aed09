"""Simulated participants on any list, and what a pilot says of them."""

import zlib

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, simulate_participants
from cogmodel.analysis.planning.options import Simulation
from cogmodel.analysis.planning.population import option_of
from cogmodel.analysis.planning.scales import Variation
from cogmodel.analysis.populations import Plan
from stimuli.io.frames import as_source
from stimuli.phrase.scoring import score
from tests.cogmodel.analysis.planned_lists import planned_list

ONE_FACTOR = {"a": ["a1", "a2"]}


def population_of(items, **options):
    return Plan(as_source(items, "items"), Simulation(**options)).with_means[1]


def values(people, mode):
    if mode == "choice":
        return 100 * (people["response"] == people["target"])
    if mode == "pointing":
        return 100 * score(people)["hierarchical"]
    return people["rating"] if mode == "rating" else 1000 * people["rt"][people["position"] == 3]


@pytest.mark.parametrize(
    ("mode", "first", "second"),
    [
        ("choice", 95, 60),
        ("pointing", 95, 60),
        ("reading", 350, 500),
        ("maze", 800, 1000),
        ("rating", 2, 6.5),
    ],
)
def test_conditions_have_their_means_in_the_measures_unit(mode, first, second):
    options = {
        "mode": mode,
        "means": {"a1": first, "a2": second},
        "item_sd": 0,
        "item_effect_sd": 0,
    }
    people = simulate_participants(planned_list(mode, 8, ONE_FACTOR), participants=2000, **options)
    means = values(people, mode).groupby(people["a"]).mean()
    assert list(means) == pytest.approx([first, second], rel=0.035)
    assert people["simulated"].all()


def test_only_the_chosen_word_has_the_effect():
    still = dict.fromkeys(Variation._fields, 0)
    items, means = planned_list("reading", 2, ONE_FACTOR), {"a1": 300, "a2": 500}
    people = simulate_participants(items, participants=2, means=means, word=1, **still)
    times = people.pivot_table("rt", "a", "position").to_numpy()
    np.testing.assert_allclose(times, [[0.4] * 3 + [0.3, 0.4, 0.4], [0.4] * 3 + [0.5, 0.4, 0.4]])


@pytest.mark.parametrize("options", [{}, {"means": {"a1": 70}}])
@pytest.mark.parametrize("mode", ["choice", "pointing"])
def test_people_keep_the_lists_columns_and_get_one_version_of_each_item(mode, options):
    items = planned_list(mode, 8).assign(**{"My note": "x"})
    people = simulate_participants(items, participants=8, **options)
    assert set(items) <= set(people)
    assert (pd.crosstab(people["participant"], people["item"]) == 1).all(axis=None)
    assert (pd.crosstab(people["participant"], people["condition"]) == 2).all(axis=None)
    assert (pd.crosstab(people["item"], people["condition"]) == 2).all(axis=None)


@pytest.mark.parametrize("options", [{}, {"means": {"a1": 70}}])
def test_people_take_written_out_lists_in_turn(options):
    items = planned_list("choice", 4, ONE_FACTOR, fillers=1)
    items["list"] = items["a"].map({"a1": "A", "a2": "B"})
    people = simulate_participants(items, participants=3, **options)
    seen = people.groupby("participant")[["list", "condition"]].agg("".join).to_numpy().tolist()
    first, second = ["AAAAA", 4 * "a1" + "filler"], ["BBBBB", 4 * "a2" + "filler"]
    assert seen == [first, second, first]


@pytest.mark.parametrize(
    ("factors", "name"), [([], "a1-b1"), (["a", "b"], "a1,b1"), ("b", "a1,b1")]
)
def test_a_label_in_another_letter_case_gets_its_mean(factors, name):
    items = planned_list("choice", 4)
    items.loc[0, ["condition", "a"]] = "A1-B1", "A1"
    population = population_of(items, factors=factors, means={name: 60})
    assert list(population.means) == [60, 80, 80, 80] * 4


def test_conditions_that_differ_only_in_letter_case_have_their_own_means():
    items = planned_list("choice", 4, {"a": ["Sp", "sP"]})
    assert list(population_of(items, means={"Sp": 60, "sP": 90}).cell_means) == [60, 90]


def test_a_phrase_list_may_have_a_column_called_sentence():
    items = planned_list("pointing", 4).assign(sentence="Point at it.")
    assert "response" in simulate_participants(items, participants=2)


def test_a_list_of_no_kind_is_told_what_each_kind_needs():
    with pytest.raises(InputError, match=r"'sentence'.*'target'.*'phrase'"):
        simulate_participants(pd.DataFrame({"text": ["The deer ran off."]}))


@pytest.mark.slow
def test_a_pilot_may_have_other_headers_than_the_list():
    items = planned_list("rating", 8, ONE_FACTOR)
    pilot = simulate_participants(items, mode="rating", participants=10)
    theirs = pilot.rename(columns={"sentence": "Text"})
    found = population_of(items, pilot=theirs, columns={"sentence": "Text"})
    assert list(found.cell_means) == pytest.approx(list(pilot.groupby("a")["rating"].mean()))


def test_a_fuller_name_wins_and_the_rest_has_the_default():
    means = {"A1": 60, "b2": 50, "a1, b=b2": 70, "a2-b2": 90}
    population = population_of(planned_list("choice", 4), factors=["a", "b"], means=means)
    assert list(population.cell_means) == [60, 70, 80, 90]


@pytest.mark.parametrize(
    ("mode", "options", "named"),
    [
        ("choice", {"means": {"a3": 70}}, "'a3'.* a1-b1"),
        ("choice", {"means": {"a1": 101}}, "0% to 100%"),
        ("choice", {"means": {"a1": 0.7}}, "percent"),
        ("choice", {"means": {"a1": 70, "b1": 80}}, "a1,b1"),
        ("choice", {"means": {"a1": np.nan}}, "number"),
        ("choice", {"means": {"a1": 70}, "lapse_rate": 0.2}, "--lapse-rate"),
        ("choice", {"item_sd": -1}, "--item-sd"),
        ("choice", {"residual_sd": 1}, "--residual-sd"),
        ("reading", {"means": {"a1": 0.35}}, "100 ms to 5,000 ms"),
        ("reading", {"scale": "1,5"}, "--mode rating"),
        ("reading", {"hierarchical_share": 1}, "--hierarchical-share"),
        ("rating", {"means": {"a1": 6}, "scale": "1,5"}, "1 to 5"),
    ],
)
def test_an_assumption_that_cannot_hold_is_refused(mode, options, named):
    with pytest.raises(InputError, match=named):
        simulate_participants(planned_list(mode, 4), mode=mode, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "means", "sds"),
    [
        ("choice", (85, 60), (1.2, 0.7, 1.0, 0.8)),
        ("maze", (800, 1000), (0.3, 0.15, 0.2, 0.15, 0.3)),
        ("rating", (3, 5.5), (1.0, 0.6, 1.2, 0.8, 1.3)),
    ],
)
def test_a_large_pilot_gives_back_what_it_was_drawn_from(mode, means, sds):
    truth = dict(zip(Variation._fields, sds, strict=False))
    items = planned_list(mode, 120, ONE_FACTOR)
    given = dict(zip(["a1", "a2"], means, strict=True))
    pilot = simulate_participants(items, mode=mode, participants=120, means=given, **truth)
    pilot = pilot[pilot["position"] == 3] if mode == "maze" else pilot
    found = population_of(items.head(16), pilot=pilot)
    estimates = {option_of(term): sd for term, sd in found.sds.items()}
    estimates |= {"residual_sd": found.residual_sd} if len(sds) == 5 else {}
    assert estimates == pytest.approx(truth, rel=0.25)
    assert list(found.cell_means) == pytest.approx(means, rel=0.1)


@pytest.mark.slow
def test_what_is_given_overrides_the_pilot():
    items = planned_list("choice", 16, ONE_FACTOR)
    pilot = simulate_participants(items, participants=12, means={"all": 70})
    found = population_of(items, pilot=pilot, means={"a2": 55}, item_sd=2)
    observed = values(pilot, "choice")[pilot["a"] == "a1"].mean()
    assert list(found.cell_means) == pytest.approx([observed, 55])
    assert found.sds["item", ()] == 2
    assert "simulated" in found.pilot


@pytest.mark.parametrize(
    ("items", "participants", "options", "named"),
    [(16, 3, {}, "3 participants"), (4, 20, {}, "4 items"), (8, 8, {"all": 100}, "too small")],
)
def test_a_pilot_that_is_too_small_is_refused(items, participants, options, named):
    items = planned_list("choice", items, ONE_FACTOR)
    pilot = simulate_participants(items, participants=participants, factors="a", means=options)
    with pytest.raises(InputError, match=named):
        simulate_participants(items, pilot=pilot)


def test_a_small_pilot_does_not_promise_that_nothing_varies():
    items = planned_list("choice", 8, ONE_FACTOR)
    pilot = simulate_participants(items, participants=10, **dict.fromkeys(Variation._fields[:4], 0))
    assert min(population_of(items, pilot=pilot).sds.values()) > 0.3


@pytest.mark.parametrize(
    ("items", "checksum"),
    [(None, 654965399), ("question", 559494345), ("mixed-shapes", 3884674926)],
)
def test_people_who_keep_to_one_reading_answer_as_in_the_release(items, checksum):
    people = simulate_participants(items, participants=5, seed=1)
    assert zlib.crc32(people[["response", "rt"]].to_csv(lineterminator="\n").encode()) == checksum
