"""Four readings, people in two groups, and groups or models that did not get the same items."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel.__main__ import main
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups, ModelGroup
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.groups import phrase_groups
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.phrase.readings import preference_sections
from cogmodel.analysis.report.document import Table
from cogmodel.analysis.sections.materials import items_in_words, materials_of
from cogmodel.analysis.sections.overlap import overlap_of, overlap_part
from simulations.phrase import simulate
from stimuli.phrase import Kind, Trial, read_items
from stimuli.phrase.items import ITEM_LISTS
from stimuli.phrase.trials import ALL_READINGS, answer_text

DIVERGENT = [item for item in read_items() if item.kind is Kind.DIVERGENT]


def answers(participant, items, reading="hierarchical", group="human"):
    rows = [(str(i.phrase), i.picture_text, answer_text(getattr(i, reading))) for i in items]
    table = pd.DataFrame(rows, columns=["phrase", "picture", "response"])
    return table.assign(participant=str(participant), group=group)


def compared(tables, models=(), **options):
    rest = {"dropped": "", "simulated": False, "rt": np.nan, "item_set": "", "condition": ""}
    rest |= {"session": "1", "set_aside": ""}
    shown = PHRASE.score(pd.concat(tables, ignore_index=True).assign(**rest))
    return Comparison.of(PHRASE, shown, models, "pointing", Options(**options))


def text(findings):
    return " ".join(getattr(finding, "text", finding) for finding in findings)


def section(comparison):
    return next(preference_sections(comparison))


def cautions(comparison):
    return overlap_part(overlap_of(comparison)).findings


def table(section, name):
    (found,) = (b for b in section.blocks if isinstance(b, Table) and b.name == name)
    return found.data


@pytest.mark.slow
def test_simulated_readers_of_each_kind_are_identified_on_the_mixed_list(tmp_path):
    for reading in ALL_READINGS:
        command = ["simulate-participants", "--items", "mixed-shapes", "--participants", "6"]
        command += ["--lapse-rate", "0.1", "--group", reading]
        command += ["--hierarchical-share", "1" if reading == "hierarchical" else "0"]
        if reading != "hierarchical":
            command += ["--other-reading", reading.replace("_", "-")]
        assert main([*command, "--out", str(tmp_path / "people" / f"{reading}.csv")]) == 0
    out = tmp_path / "out"
    assert main(["report", str(tmp_path / "people"), "--items=mixed-shapes", f"--out={out}"]) == 0
    found = pd.read_csv(*out.glob("tables/*-comparison-preferences.csv")).set_index("group")
    for reading in ALL_READINGS:
        assert found.loc[f"{reading} (simulated)", ["n", f"count_{reading}"]].tolist() == [6, 6]
    assert not any(out.glob("tables/*-comparison-confounded.csv"))


def test_counting_triangles_is_not_taken_for_the_hierarchical_reading():
    pictures = {
        "blue-ball green-triangle green-ball green-triangle": 4,
        "green-ball green-triangle blue-ball green-triangle": 4,
        "blue-triangle green-triangle green-triangle blue-ball": 2,
    }
    items = [Trial.parse("second green triangle", p + " blue-ball" * 4) for p in pictures]
    assert [item.by_shape for item in items] == list(pictures.values())

    def of_items(shown):
        return section(compared(answers(n, shown, "by_shape") for n in range(4)))

    found = of_items(items)
    assert table(found, "preferences").loc[
        0, ["count_hierarchical", "count_by_shape"]
    ].tolist() == [0, 4]
    assert "cannot be told from counting by the noun alone on 2" in text(found.findings)
    named = table(found, "confounded").query("confounded.str.contains('hierarchical = by noun')")
    assert list(named["picture"]) == [item.picture_text for item in items[:2]]
    undecided = text(of_items(items[:2]).findings)
    assert "0 of 4 preferred the hierarchical reading" in undecided
    assert "by the noun alone equally" in undecided


def test_a_row_of_balls_has_two_readings_and_a_unanimous_group_leaves_room_for_doubt():
    found = section(compared(answers(n, DIVERGENT[:4]) for n in range(20)))
    assert "20 of 20 preferred the hierarchical reading" in text(found.findings)
    assert "up to 17% of their population may not" in text(found.findings)
    assert "count_by_shape" not in table(found, "preferences")


def before_and_after(**options):
    """Everyone gains one or two items of 20, which is little beside the differences among them."""
    right = {"before": [2, 5, 8, 10, 12, 15, 18], "after": [3, 7, 9, 11, 14, 16, 19, 4]}
    tables = [
        answers(f"p{n}", items, reading, group)
        for group, counts in right.items()
        for n, count in enumerate(counts)
        for reading, items in [("hierarchical", DIVERGENT[:count]), ("linear", DIVERGENT[count:20])]
    ]
    comparison = compared(tables, **options)
    return comparison, next(comparison.tests.planned.itertuples()), right


def test_different_people_with_the_same_ids_are_independent():
    _, pair, _ = before_and_after(same_people=False)
    assert (pair.n_a, pair.n_b, pair.verdict) == (7, 8, "not significant")


def test_the_same_people_get_a_paired_test():
    comparison, pair, right = before_and_after(same_people=True)
    assert (pair.test, pair.verdict) == ("paired permutation", "lower")
    assert [pair.p, pair.difference] == pytest.approx([2 / 2**7, -5 * 9 / 7])
    assert -15 < pair.bootstrap_low < pair.bootstrap_high < 0
    assert "leaves out 1 participant" in text(cautions(comparison))
    assert np.isnan([comparison.tests.anova.p, pair.tukey_p]).all()
    _, pair, _ = before_and_after(same_people=True, test="welch")
    assert pair.p == pytest.approx(stats.ttest_rel(right["before"], right["after"][:7]).pvalue)


def test_groups_that_share_no_item_are_not_said_to_differ():
    def with_children_on(items):
        adults = [answers(f"a{n}", DIVERGENT[:10], group="adults") for n in range(6)]
        return compared(adults + [answers(f"c{n}", items, "linear", "children") for n in range(6)])

    apart = with_children_on(DIVERGENT[10:17])
    assert list(apart.tests.planned["verdict"]) == ["different items"]
    (overlapping,) = with_children_on(DIVERGENT[4:17]).tests.planned.itertuples()
    assert (overlapping.verdict, overlapping.n_items) == ("higher", 6)
    assert overlapping.p_items == 2 / 2**6


def test_each_model_is_compared_on_the_items_that_it_answered():
    def model(name, items):
        runs = pd.concat(answers(run, items, "linear") for run in range(2)).drop(columns="group")
        runs = runs.astype({"phrase": "category", "picture": "category"}).assign(trained_on=False)
        return ModelGroup(PHRASE, name, name, False, False, runs, name)

    models = [
        model("few", DIVERGENT[8:11]),
        model("most", DIVERGENT[:9]),
        model("x", DIVERGENT[:8]),
    ]
    for order in (models, models[::-1]):
        comparison = compared([answers(n, DIVERGENT[:11]) for n in range(2)], order)
        assert len(comparison.items) == 11
        shared = comparison.tests.planned.set_index("b")["n_items"]
        assert shared.to_dict() == {"few": 3, "most": 9, "x": 8}


def test_the_items_shown_are_all_counted():
    others = read_items(ITEM_LISTS["verification"])
    kinds = {Kind.HIERARCHICAL_ONLY: 5, Kind.NEITHER: 3}
    items = [i for kind, n in kinds.items() for i in [i for i in others if i.kind is kind][:n]]
    assert items_in_words(materials_of(compared([answers(1, items + DIVERGENT[:4])]))) == (
        "4 items that are divergent, 5 that are not compared, and 3 controls"
    )


@pytest.mark.slow
@pytest.mark.parametrize("triangles", [False, True])
def test_models_answer_the_mixed_list_and_say_if_they_never_saw_a_triangle(tmp_path, triangles):
    options = {"runs": 2, "updates": 5, "hidden_size": 8, "train_size": 20, "quiet": True}
    results = simulate(
        "human", input="one-hot", items="mixed-shapes", triangles=triangles, out=tmp_path, **options
    )
    people = [answers(n, read_items("mixed-shapes")) for n in range(2)]
    comparison = compared(people, list(phrase_groups(results, Options())))
    for said in (str(results), text(cautions(comparison))):
        assert ("has triangles, which models never saw in training" in said) != triangles
    in_report = table(section(comparison), "readings").set_index("group")
    in_folder = (
        results.summary.query("test == 'lab'").groupby("condition")[list(ALL_READINGS)].mean()
    )
    np.testing.assert_allclose(in_report.loc[in_folder.index, list(ALL_READINGS)], in_folder)


@pytest.mark.parametrize("others", [["human online"], ["children"]])
def test_one_group_among_several_is_not_called_the_participants(others):
    alone, among = (Groups.of(["human", *rest], set(), [], []) for rest in ([], others))
    assert alone.label("human") != "human"
    assert among.label("human") == "human"
    assert among.the("human") == among.the(others[0]).replace(others[0], "human")
