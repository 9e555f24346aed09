import json
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from cogmodel.__main__ import main
from cogmodel.analysis.stats.groups import compare_groups
from cogmodel.analysis.stats.intervals import exact_interval
from cogmodel.analysis.stats.permutation import permutation_p
from cogmodel.analysis.stats.verdicts import holm

R = Path(__file__).with_name("r")
EXPECTED = pd.read_csv(R / "expected.csv", index_col="name")["value"].to_dict()


def test_unequal_groups_agree_with_r():
    scores = pd.read_csv(R / "scores.csv")
    tests = compare_groups(scores, list(combinations("abcd", 2)), margin=10)
    pairs = tests.pairs.merge(tests.planned[["a", "b", "equivalence_p"]])
    rows = {
        "anova": tests.anova,
        "welch": tests.welch,
        "holm": dict(zip("01234", holm([0.04, None, 0.01, 0.03, 0.6]), strict=True)),
        "b": tests.groups.iloc[1],
        "exact": dict(zip(("low", "high"), exact_interval(17, 20), strict=True)),
        **{pair.a + pair.b: pair for _, pair in pairs.iterrows()},
    }
    a_and_d = [scores.loc[scores["group"] == name, "score"].to_numpy() for name in "ad"]
    rows["ad"]["permutation_p"] = permutation_p(a_and_d)
    ours = {name: rows[name.split(".")[0]][name.split(".")[1]] for name in EXPECTED}
    assert ours == pytest.approx(EXPECTED, abs=1e-6)


def run_anova(path, capsys, *options):
    status = main(["anova", str(path), "--value", "score", "--group", "group", *options])
    printed = capsys.readouterr()
    return printed.err if status else printed.out


@pytest.mark.parametrize("dutch", [False, True])
def test_the_anova_command(tmp_path, capsys, dutch):
    text = (R / "scores.csv").read_text() + "a,\n"
    if dutch:
        text = "Scores\n\n" + text.replace(",", ";").replace(".", ",").replace("score", "Score")
    (tmp_path / "scores.csv").write_text(text)
    result = json.loads(run_anova(tmp_path / "scores.csv", capsys, "--json"))
    assert (result["df_between"], result["df_within"], result["rows_without_a_value"]) == (3, 37, 1)
    assert result["F"] == pytest.approx(EXPECTED["anova.F"])
    for pair in result["tukey"]:
        assert pair["p"] == pytest.approx(EXPECTED[f"{pair['a']}{pair['b']}.p"], abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("a;1\nb;2", "not estimable: every group has only one value"),
        ("a;0,1\na;0,1\nb;2\nb;2", "not estimable: no group varies"),
        ("a;1\na;2\nb;", "not estimable: fewer than two groups"),
        ("a;1\na;high", "row 3: 'high' is not a number"),
        ("a;1\n;2", "row 3: the cell in 'group' is empty"),
        ("a;1,234\na;987", "row 2: the mark in '1,234'"),
        ("a;1,5\na;1.5", "row 3: '1.5' is not a number"),
        ("a;1.234,5\na;1.234,5", "M (SD) = 1234.500"),
    ],
)
def test_awkward_tables(tmp_path, capsys, rows, said):
    (tmp_path / "scores.csv").write_text(f"group;score\n{rows}\n")
    assert said in run_anova(tmp_path / "scores.csv", capsys)
    assert "NaN" not in run_anova(tmp_path / "scores.csv", capsys, "--json")
