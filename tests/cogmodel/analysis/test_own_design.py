"""A 2 x 2 study as a researcher types it, slips included."""

from itertools import product

import pandas as pd
import pytest
from scipy import stats

from cogmodel import build_report, simulate_participants
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.design import designed
from experiments_human import check_study

FACTORS = ["licensor", "intruder"]
CELLS = dict(zip("abcd", product(["yes", "no"], repeat=2), strict=True))


@pytest.fixture(scope="module")
def items():
    rows = [(n, c, f"Start {n}{c}", *levels) for n in range(8) for c, levels in CELLS.items()]
    rows += [(n, "filler", f"Filler {n}", "", "") for n in range(4)]
    table = pd.DataFrame(rows, columns=["item", "condition", "context", *FACTORS])
    return table.assign(target="ever", rival="never")


@pytest.fixture(scope="module")
def people(items):
    """In condition c, those who answer the first six items are misled."""
    table = simulate_participants(items, participants=12, hierarchical_share=1, lapse_rate=0.2)
    table.loc[(table["condition"] == "c") & (table["item"].astype(int) < 6), "response"] = "never"
    return table


def report_on(people):
    return build_report(people, factors=FACTORS, min_accuracy=0)


@pytest.fixture(scope="module")
def report(people):
    return report_on(people)


def test_simple_effects_are_paired_t_tests_and_means_name_their_levels(people, report):
    effects = report.tables["conditions-simple-effects"].set_index("effect")
    assert len(effects) == 4
    effect = effects.loc["intruder, where licensor is no"]
    right = people.assign(right=100.0 * (people["response"] == "ever"))
    for unit, p in [("participant", effect["p_F1"]), ("item", effect["p_F2"])]:
        means = right.query("licensor == 'no'").pivot_table("right", unit, "intruder")
        assert p == pytest.approx(stats.ttest_rel(means["yes"], means["no"]).pvalue)
        assert effect["difference"] == pytest.approx((means["yes"] - means["no"]).mean())
    means = report.tables["conditions-means"].set_index("condition")
    assert dict(means[["factor licensor", "factor intruder"]].apply(tuple, axis=1)) == CELLS


@pytest.mark.slow
def test_letter_case_and_a_plural_change_nothing(people, report):
    typed = people.replace({"condition": {"filler": "Fillers"}})
    typed.loc[typed["context"] == "Start 1a", "licensor"] = "Yes"
    typed.loc[typed["context"] == "Start 2c", "condition"] = "C"
    found, expected = report_on(typed).tables, report.tables
    for name in ("comparison-groups", "conditions-means", "conditions-effects"):
        pd.testing.assert_frame_equal(found[name], expected[name])


def test_versions_of_an_item_may_differ_in_letter_case_alone():
    trials = pd.DataFrame({"item": [1, 2], "item_set": "7", "condition": ["Sp", "sP"]})
    assert list(designed(trials, CHOICE, {})[1].conditions) == ["Sp", "sP"]
    trials["factor condition"] = trials["condition"]
    trials[list(CHOICE.identity)] = "text"
    assert designed(trials, CHOICE, ["condition"])[1].factors == {"condition": ["Sp", "sP"]}


@pytest.mark.slow
def test_a_stray_level_is_pointed_out_before_and_after_the_study(items, people, report):
    def bad_rows(table):
        return [f.detail for f in check_study(mode="choice", items=table) if f.subject == "factors"]

    def slipped(table):
        return table.assign(licensor=table["licensor"].mask(table["context"] == "Start 1c", "yes"))

    assert not bad_rows(items)
    assert "mistyped" not in " ".join(report.answer)
    (doubt,) = bad_rows(slipped(items))
    assert "condition 'c', licensor is 'no' 7 times, but 'yes' in row" in doubt
    assert "mistyped" in " ".join(report_on(slipped(people)).answer)
