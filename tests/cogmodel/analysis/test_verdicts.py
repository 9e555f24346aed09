import json
import re
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, write_report
from cogmodel.__main__ import main
from cogmodel.analysis.options import TESTS
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.groups import compare_groups
from cogmodel.analysis.stats.permutation import studentized_p
from cogmodel.analysis.stats.verdicts import PlannedPairs, Verdict
from simulations.execution import tabulate
from simulations.phrase import simulate

AB = [("a", "b")]


def compared(groups, pairs=AB, **options):
    scores = pd.DataFrame(
        [(name, float(score)) for name, own in groups.items() for score in own],
        columns=["group", "score"],
    )
    return compare_groups(scores, pairs, margin=10, **options)


def sentence(tests):
    return group_tests.verdict_sentence(tests, next(tests.planned.itertuples()), "a", "b")


def test_permuting_many_pairs_at_once_agrees_with_scipy():
    rng = np.random.default_rng(0)
    sizes = [(5, 5), (5, 5), (7, 3), (3, 7), (2, 9), (25, 12)]
    pairs = [(rng.integers(0, 9, a) / 0.48, rng.integers(1, 7, b) / 0.48) for a, b in sizes]

    def absolute_t(first, second, axis):
        variance = sum(v.var(axis, ddof=1) / v.shape[axis] for v in (first, second))
        return np.round(abs(first.mean(axis) - second.mean(axis)) / np.sqrt(variance), 9)

    *exact, drawn = (
        stats.permutation_test(pair, absolute_t, alternative="greater", rng=rng).pvalue
        for pair in pairs
    )
    ours = studentized_p(pairs, seed=0, permutations=9_999)
    assert ours[:-1] == pytest.approx(exact)
    assert ours[-1] == pytest.approx(drawn, abs=0.02)


def test_tukey_decides_where_its_assumptions_hold_unless_another_test_is_chosen():
    groups = {name: stats.norm.ppf(np.linspace(0.05, 0.95, 12), 40, 8) for name in "abc"}
    groups["a"] += 8
    tests = compared(groups)
    assert tests.deciding == "Tukey"
    assert tests.planned.loc[0, "p"] == pytest.approx(
        stats.tukey_hsd(*groups.values()).pvalue[0, 1]
    )
    assert (
        compared(groups, test="welch").planned.loc[0, "p"] == tests.pairs.loc[0, "games_howell_p"]
    )
    by_permutation = compared(groups, test="permutation").planned.loc[0, "p"]
    assert by_permutation == tests.planned.loc[0, "permutation_p"]


def test_runs_at_floor_are_below_runs_that_are_not():
    groups = {"a": [0] * 10, "b": [2, 4, 6, 8, 8, 10, 12, 12, 15, 19]}
    assert sentence(compared(groups)).startswith("A scored below b")


def test_ten_against_ten_depends_on_no_seed():
    pair = np.arange(10.0), np.arange(10.0) * 1.5 + 1
    first, second = (studentized_p([pair], seed=seed, permutations=9_999) for seed in (0, 1))
    assert 0.01 < first == second < 0.2


def test_ceiling_against_floor_has_an_exact_p():
    assert compared({"a": [100] * 5, "b": [0] * 5}).planned.loc[0, "p"] == pytest.approx(2 / 252)


def test_too_few_runs_are_said_to_be_too_few_and_the_number_named_is_enough():
    def among_eight(size):
        groups = {name: [10 * place] * size for place, name in enumerate("abcdefgh")}
        return compared(groups, list(combinations(groups, 2)))

    assert "too few to show any difference, since the test needs at least 7" in sentence(
        among_eight(5)
    )
    assert set(among_eight(6).planned["verdict"]) == {Verdict.TOO_FEW}
    assert set(among_eight(7).planned["verdict"]) == {Verdict.LOWER}


@pytest.mark.parametrize("test", TESTS)
def test_groups_that_do_not_overlap_are_never_said_not_to_differ(test):
    rng = np.random.default_rng(0)
    for _ in range(25):
        border, sizes = rng.uniform(5, 95), rng.integers(5, 22, 2)
        groups = {
            "a": border + (100 - border) * rng.beta(*rng.uniform(0.2, 3, 2), sizes[0]),
            "b": 0.99 * border * rng.beta(*rng.uniform(0.2, 3, 2), sizes[1]),
        }
        groups |= {f"other {n}": rng.uniform(0, 100, 6) for n in range(rng.integers(4))}
        pairs = [("a", name) for name in groups if name != "a"]
        verdict = PlannedPairs(groups, pairs, test, least_permutations=499).conclusions()[0].verdict
        assert verdict in (Verdict.HIGHER, Verdict.TOO_FEW, Verdict.NO_OVERLAP)


@pytest.mark.slow
def test_a_correction_over_hundreds_of_pairs_can_reach_alpha():
    groups = {str(n): np.full(15, 100.0 * (n % 2)) for n in range(33)}
    found = PlannedPairs(groups, list(combinations(groups, 2))).conclusions()
    assert len(found) == 528
    assert all((pair.p < 0.01) == (pair.difference != 0) for pair in found)


def test_the_sentence_on_two_groups_as_a_whole_is_the_verdict_on_the_pair():
    tests = compared({"a": [100] * 3, "b": [0] * 3})
    assert "needs at least 4 in each group" in group_tests.omnibus_sentence(tests, "models")


@pytest.fixture(scope="module")
def generalization(tmp_path_factory):
    options = {"runs": 5, "updates": 100, "hidden_size": 16, "train_size": 100, "quiet": True}
    return simulate(input="word2vec", out=tmp_path_factory.mktemp("generalization"), **options)


@pytest.mark.slow
@pytest.mark.parametrize("test", ["auto", "tukey"])
def test_the_terminal_and_the_report_agree_on_every_pair(tmp_path, models, generalization, test):
    """The demo's two studies, with smaller models."""
    folders = [shutil.copytree(r.path, tmp_path / r.path.name) for r in (models, generalization)]
    printed = "\n".join(str(tabulate(folder, test)) for folder in folders)
    line = r"(\S+) against the baseline: \S+ points, (\S+) p . (\S+), ([a-z ]+?)(?:$|[:,]| \()"
    in_terminal = {name: rest for name, *rest in re.findall(line, printed, re.MULTILINE)}

    write_report(folders, out=tmp_path / "out", test=test)
    sections = json.loads((tmp_path / "out" / "results.json").read_text()).values()
    pairs = [pair for s in sections if isinstance(s, dict) for pair in s.get("planned", [])]
    words = {
        "higher": "above chance",
        "lower": "below chance",
        "not significant": "not above chance",
        "too few": "too few runs to tell",
        "no overlap": "no overlap",
    }
    assert len(pairs) == len(in_terminal) == 5
    for pair in pairs:
        name, p, verdict = in_terminal[pair["a"]]
        assert (name, verdict) == (pair["test"], words[pair["verdict"]])
        assert float(p) == pytest.approx(pair["p"], abs=0.0011)


@pytest.mark.slow
def test_power_uses_the_chosen_test(capsys, tmp_path):
    # The least exact p for three against three is .1. Tukey's test has no such bound.
    apart = ["power", "--hierarchical-share", "1", "--against-share", "0", "--experiments", "20"]
    for test, size in [("tukey", 3), ("permutation", 4)]:
        assert main([*apart, "--test", test, "--out", str(tmp_path)]) == 0
        assert f"\n{size} participants per group" in capsys.readouterr().out


def test_an_unknown_test_is_refused_before_any_training(tmp_path):
    with pytest.raises(InputError, match="test"):
        simulate(test="wilcoxon", out=tmp_path / "runs")
    assert not (tmp_path / "runs").exists()
