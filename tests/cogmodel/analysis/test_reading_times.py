"""Self-paced reading and the Maze in the report, against pandas, statsmodels and lme4."""

import shutil
import subprocess
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

from cogmodel import build_report
from cogmodel.analysis.stats.regression import gain
from cogmodel.runs.choices import TRAINED
from stimuli.io.errors import InputError
from tests.cogmodel.analysis.sentence_studies import (
    CRITICAL,
    SLOPES,
    made_up_bits,
    readers,
    sentence_list,
    stored,
)

pytest.importorskip("wordfreq")


class Reading(NamedTuple):
    listed: pd.DataFrame
    bits: np.ndarray
    people: pd.DataFrame
    models: object


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng = np.random.default_rng(0)
    listed = sentence_list(rng, fillers=16)
    bits = made_up_bits(rng, listed)
    models = stored(tmp_path_factory.mktemp("lm") / "lm", listed, {"LM": [bits]})
    return Reading(listed, bits, readers(rng, listed, bits, 12, effect=80, noise=10), models)


@pytest.fixture(scope="module")
def tables(study):
    return build_report([study.people, study.models]).tables


def fates(tables):
    return tables["participants-exclusions"].set_index(["unit", "fate"])["count"].to_dict()


def test_means_and_effects_are_those_of_each_word_in_milliseconds(study, tables):
    rows = study.people.query("condition != 'filler'").eval("ms = 1000 * rt")
    rows["word"] = rows["position"] - CRITICAL
    means = rows.groupby(["condition", "word"])["ms"].mean()
    assert tables["conditions"].set_index(["condition", "word"])["rt"].to_dict() == pytest.approx(
        means.to_dict()
    )
    effects = tables["conditions-effects"]
    assert list(effects["word"]) == [0, 1, 2]
    for row in effects.itertuples():
        for f, unit in [(row.F1, "participant"), (row.F2, "item")]:
            cells = rows[rows["word"] == row.word].pivot_table("ms", unit, "condition")
            assert f == pytest.approx(stats.ttest_rel(cells["hard"], cells["easy"]).statistic ** 2)
            assert row.difference == pytest.approx((cells["hard"] - cells["easy"]).mean())


def test_the_slopes_are_recovered_and_predict_all_but_the_extra_effect(study, tables):
    slope = tables["links"].set_index("link").loc["ms_per_bit"]
    assert list(slope[["slope_0", "slope_1", "slope_2"]]) == pytest.approx(SLOPES, abs=0.3)
    assert slope["low"] < SLOPES.sum() < slope["high"]
    assert (slope["words"], slope["sentences"]) == (16 * 5, 16)
    hard, easy = (study.bits[study.listed["condition"] == c].mean(axis=0) for c in ("hard", "easy"))
    more = np.convolve(hard - easy, list(slope[["slope_0", "slope_1", "slope_2"]]))
    found = tables["links-predictions"]
    assert list(found["predicted"]) == pytest.approx(more[CRITICAL - 1 : CRITICAL + 2])
    assert list(found["observed"]) == pytest.approx(
        list(tables["conditions-effects"]["difference"])
    )
    assert list(found["difference"]) == pytest.approx([80, 0, 0], abs=6)
    assert list(found["verdict"]) == ["significant", "not significant", "not significant"]


def test_a_prediction_is_tested_by_welchs_t_on_three_variances(study, tables):
    found = tables["links-predictions"]
    slopes = tables["links"].iloc[0][["slope_0", "slope_1", "slope_2"]].to_numpy(float)
    expected = pd.DataFrame([np.convolve(words, slopes) for words in study.bits])
    rows = study.people.query(f"condition != 'filler' and position == {CRITICAL}")
    predicted = expected[CRITICAL - 1].set_axis(study.listed["sentence"])
    rows = rows.assign(left=1000 * rows["rt"] - rows["sentence"].map(predicted))
    variances = [
        stats.sem(rows.pivot_table("left", unit, "condition").eval("hard - easy")) ** 2
        for unit in ("participant", "item")
    ]
    first = found.iloc[0]
    of_slopes = (first["difference"] / first["t"]) ** 2 - sum(variances)
    width = first["predicted_high"] - first["predicted_low"]
    assert np.sqrt(of_slopes) == pytest.approx(width / 3.92, rel=0.1)
    parts = np.array([*variances, of_slopes])
    assert first["df"] == pytest.approx(parts.sum() ** 2 / (parts**2 / [11, 7, 15]).sum(), rel=1e-4)
    uncorrected = 2 * stats.t.sf(found["t"].abs(), found["df"])
    assert list(found["p"]) == pytest.approx(multipletests(uncorrected, method="holm")[1])


@pytest.mark.slow
@pytest.mark.parametrize(("p", "is_named"), [(0.03, False), (0.01, True)])
def test_the_opening_names_an_effect_only_if_it_holds_over_the_three_words(study, p, is_named):
    """One word's effect varies over items so that F2 has this p. The others have none."""
    rng = np.random.default_rng(0)
    people = readers(rng, study.listed, 0 * study.bits, 12, noise=1e-3)
    spread = 50 * stats.zscore(np.arange(8) // 2, ddof=1)  # It is alike in both lists.
    size = stats.t.isf(p / 2, 7) * 50 / np.sqrt(8)
    at = (people["condition"] == "hard") & (people["position"] == CRITICAL + 1)
    people.loc[at, "rt"] += (size + spread[people.loc[at, "item"].astype(int)]) / 1000
    report = build_report(people)
    row = report.tables["conditions-effects"].iloc[1]
    assert row["verdict"] == "significant"
    assert [row["p_F2"], row["p_holm"]] == pytest.approx([p, 3 * p], rel=1e-3)
    assert (f"{size:.0f} ms" in " ".join(report.answer)) == is_named


def test_the_gain_is_that_of_two_regressions_in_statsmodels():
    rng = np.random.default_rng(1)
    baseline, added = rng.normal(50, 9, (90, 3)), rng.normal(0, 3, (90, 2))
    y = baseline.sum(axis=1) + added @ [2, -1] + rng.normal(0, 5, 90)
    small, full = (sm.OLS(y, sm.add_constant(x)).fit() for x in (baseline, np.c_[baseline, added]))
    repeated = np.c_[baseline, baseline[:, 0], np.ones(90)]
    found = gain(y, repeated, added, pd.Series(np.arange(90) % 30))
    assert found.slopes[0] == pytest.approx(full.params[-2:])
    assert found.log_likelihood[0] == pytest.approx((full.llf - small.llf) / 90)
    assert found.slopes[1:].std(axis=0) == pytest.approx(full.bse[-2:], rel=0.3)
    assert np.isnan(gain(y, baseline, baseline[:, :1], pd.Series(range(90))).slopes).all()


@pytest.mark.slow
def test_a_trained_models_runs_are_averaged(study, tables, tmp_path):
    runs = stored(
        tmp_path / "runs", study.listed, {"GRU": [study.bits * 0.5, study.bits * 1.5]}, TRAINED
    )
    links = build_report([study.people, runs]).tables["links"]
    assert list(links["estimate"]) == pytest.approx(list(tables["links"]["estimate"]), rel=1e-5)


@pytest.mark.slow
def test_without_fillers_there_are_bits_but_no_slopes(study, tables):
    found = build_report([study.people.query("condition != 'filler'"), study.models]).tables
    assert found["links"]["estimate"].isna().all()
    assert found["links"]["why_missing"].all()
    assert list(found["links-predictions"]["bits"]) == list(tables["links-predictions"]["bits"])
    assert set(found["links-predictions"]["verdict"]) == {"not estimable"}


@pytest.mark.slow
def test_the_sentences_of_a_factor_are_never_fitted(study):
    people = study.people.query("condition != 'filler'").rename(columns={"condition": "kind_of"})
    links = build_report([people, study.models], factors="kind_of").tables["links"]
    assert links["estimate"].isna().all()


def test_without_conditions_all_sentences_are_fitted(study):
    found = build_report(
        [study.people.drop(columns=["condition", "critical", "item"]), study.models]
    )
    assert set(found.tables["links"]["sentences"]) == {len(study.listed)}
    assert found.tables["conditions"]["rt"].item() == pytest.approx(
        1000 * study.people["rt"].mean()
    )


@pytest.mark.slow
def test_a_model_is_used_on_the_sentences_that_it_has(study, tmp_path):
    has = ~study.listed["item"].isin(["0", "20"])
    partial = stored(tmp_path / "some", study.listed[has], {"LM": [study.bits[has]]})
    found = build_report([study.people, partial]).tables
    assert set(found["links"]["words_lacking"]) == {5}
    alone = build_report(study.people.query("item != '0'")).tables["conditions-effects"]
    assert list(found["links-predictions"]["observed"]) == pytest.approx(list(alone["difference"]))
    others = study.listed.assign(sentence=study.listed["sentence"] + "!")
    with pytest.raises(InputError, match="--items"):
        build_report([study.people, stored(tmp_path / "other", others, {"LM": [study.bits]})])


@pytest.mark.slow
def test_limits_suit_words_and_a_trimmed_word_keeps_its_question(study):
    people = study.people.copy()
    people.loc[:4, "rt"] = [0.15, 0.09, 4.9, 5.1, np.nan]
    wrong = (people["participant"] == "a1") & (people["item"].astype(int) < 7)
    people.loc[wrong, "question_correct"] = 0
    people.loc[wrong & (people["position"] == 1), "rt"] = 0.01
    found = build_report(people).tables
    assert found["participants-excluded"]["control_accuracy"].item() == pytest.approx(100 * 17 / 24)
    assert fates(found) == {
        ("participants", "analysed"): 11,
        ("participants", "accuracy below 75%"): 1,
        ("words", "analysed"): 11 * 192 - 3,
        ("words", "faster than 0.1 s"): 8,
        ("words", "slower than 5 s"): 1,
        ("words", "timeout"): 1,
        ("words", "participant excluded"): 192 - 7,
    }


@pytest.mark.slow
@pytest.mark.parametrize("in_own_rows", [False, True])
def test_selecting_right_answers_excludes_the_same_people(study, in_own_rows):
    people = study.people.copy()
    item, who = people["item"].astype(int), people["participant"]
    wrong = ((who == "a1") & (item > 8)) | ((who == "a2") & (item == 0))
    people["question_correct"] = (1 - wrong).where(item != 1)
    expected = people[(who != "a1") & ~wrong & (people["position"] == CRITICAL)]
    expected = 1000 * expected.pivot_table("rt", "participant", "condition").mean()
    if in_own_rows:
        asked = people.query("position == 1 and item != '1'").assign(position=None, question="So?")
        asked = asked.rename(columns={"question_correct": "correct"})
        people = pd.concat([people.drop(columns="question_correct"), asked], ignore_index=True)
    found = build_report(people, select={"question_correct": "1"}).tables
    assert fates(found)["participants", "accuracy below 75%"] == 1
    assert fates(found)["words", "not selected"] == 8
    means = found["conditions"].query("word == 0")["rt"]
    assert list(means) == pytest.approx(list(expected[["easy", "hard"]]))


@pytest.mark.slow
def test_correct_is_about_the_word_in_a_maze_and_about_the_question_otherwise(study, tables):
    people = study.people.drop(columns="question_correct")
    failed = people["item"] == "3"
    by_question = build_report(people.assign(correct=1 - failed)).tables
    assert set(by_question["agents"]["mode"]) == {"reading"}
    pd.testing.assert_frame_equal(by_question["conditions"], tables["conditions"])

    maze = people.assign(correct=1 - (failed & (people["position"] == CRITICAL)))
    maze = maze[~failed | (people["position"] <= CRITICAL)]
    only_critical = maze[maze["position"] == CRITICAL].assign(mode="maze")
    expected = build_report(people[~failed]).tables["conditions-effects"].loc[0, "F1"]
    for table in (maze, only_critical):
        found = build_report(table).tables
        assert set(found["agents"]["mode"]) == {"maze"}
        assert fates(found)["words", "word not chosen"] == 12
        assert found["conditions-effects"].loc[0, "F1"] == pytest.approx(expected)


@pytest.mark.slow
def test_words_that_a_maze_did_not_show_are_no_errors(study):
    people = study.people.drop(columns="question_correct")
    failed = people["item"].astype(int) % 3 > 0
    unseen = failed & (people["position"] > 5)
    maze = people.assign(correct=1 - (failed & (people["position"] >= 5)))
    whole = build_report(maze.assign(rt=maze["rt"].mask(unseen))).tables
    cut = build_report(maze[~unseen]).tables
    assert fates(whole) == fates(cut) | {("words", "not shown, after an error"): unseen.sum()}
    assert not whole["agents"]["excluded"].any()
    pd.testing.assert_frame_equal(whole["conditions"], cut["conditions"])


@pytest.mark.slow
def test_published_means_are_tested_over_items_alone(study, tables):
    keys = ["sentence", "position", "item", "condition", "critical"]
    means = study.people.groupby(keys, as_index=False)["rt"].mean()
    means = means.assign(participant="all", group="published means")
    found = build_report([means, study.models]).tables
    assert list(found["conditions-effects"]["F2"]) == pytest.approx(
        list(tables["conditions-effects"]["F2"])
    )
    assert found["conditions-effects"].loc[0, "verdict"] == "significant"
    assert list(found["links"]["estimate"]) == pytest.approx(list(tables["links"]["estimate"]))


@pytest.mark.parametrize(
    "cells",
    [
        {"word": "giraffe"},
        {"position": 9},
        {"position": "x"},
        {"critical": "9"},
        {"critical": "3"},
        {"question_correct": "maybe"},
    ],
)
def test_a_bad_row_is_named(study, cells, tmp_path):
    people = study.people.head(16).assign(word="").astype(object)
    people.loc[5, list(cells)] = list(cells.values())
    people.to_csv(tmp_path / "people.csv", index=False)
    with pytest.raises(InputError, match=r"people\.csv, row 7: "):
        build_report(tmp_path / "people.csv")


@pytest.mark.slow
def test_words_of_another_language_give_no_slopes(study, tmp_path):
    people, listed = (
        table.assign(sentence=table["sentence"].str.replace(" ", " qzx"))
        for table in (study.people, study.listed)
    )
    models = stored(tmp_path / "lm", listed, {"LM": [study.bits]})
    assert build_report([people, models]).tables["links"]["estimate"].isna().all()
    with pytest.raises(InputError, match="'xx'"):
        build_report([people, models], language="xx")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lme4")
def test_the_mixed_model_is_lmer_on_log_times_at_each_word(study, tmp_path):
    rows = study.people.query(f"condition != 'filler' and position == {CRITICAL + 1}")
    rows.assign(x=(rows["condition"] == "hard") - 0.5).to_csv(tmp_path / "d.csv")
    in_r = """m <- lme4::lmer(log(rt) ~ x + (x || participant) + (x || item), read.csv("d.csv"))
    cat(coef(summary(m))[2, 1:2], attr(lme4::VarCorr(m)$item.1, "stddev"))"""
    (tmp_path / "fit.R").write_text(in_r)
    printed = subprocess.check_output(["Rscript", "fit.R"], cwd=tmp_path, text=True)
    found = build_report(study.people, mixed_model=True).tables
    estimates, random = (
        found[f"mixed-model-{name}"].query("model.str.endswith('word 1') and term != 'intercept'")
        for name in ("estimates", "random")
    )
    ours = [*estimates.iloc[0][["estimate", "se"]], random.set_index("unit").loc["item", "sd"]]
    assert ours == pytest.approx(list(map(float, printed.split())), rel=1e-2)
