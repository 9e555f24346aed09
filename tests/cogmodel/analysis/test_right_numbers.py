"""Designs on which a careless analysis gives a confident wrong result."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit

from cogmodel import InputError, build_report, simulate_participants
from cogmodel.analysis.report import writer
from cogmodel.runs.choices import PRETRAINED, TRAINED
from stimuli.phrase import Kind, read_items
from tests.cogmodel.analysis.studies import FACTORS, answered, item_list, percent_right, stored
from tests.cogmodel.analysis.undrawn import PIXEL

ITEMS = item_list(16)
GAP, ISLAND = (np.where(ITEMS[name] == "yes", 0.5, -0.5) for name in FACTORS)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def row(report, table, **where):
    rows = report.tables[table]
    for column, value in where.items():
        rows = rows[rows[column] == value]
    (found,) = rows.itertuples()
    return found


@pytest.mark.slow
def test_a_difference_between_groups_that_a_few_items_make_is_no_finding(rng):
    few = ITEMS["item"].isin(["0", "1", "2"])
    groups = [answered(ITEMS, 0.85, 60, rng, "a"), answered(ITEMS, 0.85 - 0.8 * few, 60, rng, "b")]
    pair = row(build_report(pd.concat(groups)), "comparison-planned")
    people, items = (
        [percent_right(group).groupby(unit)["right"].mean() for group in groups]
        for unit in ("participant", "item")
    )
    by_people, by_items = stats.ttest_ind(*people, equal_var=False), stats.ttest_rel(*items)
    f1, f2 = by_people.statistic**2, by_items.statistic**2
    assert pair.p < 0.001
    assert pair.p_items == pytest.approx(by_items.pvalue)
    assert pair.min_f == pytest.approx(f1 * f2 / (f1 + f2))
    assert pair.min_f_df == pytest.approx((f1 + f2) ** 2 / (f1**2 / 15 + f2**2 / by_people.df))
    assert pair.verdict == "not significant"


@pytest.mark.slow
@pytest.mark.parametrize(("extra", "verdict"), [(0, "depends on the scale"), (-2, "significant")])
def test_an_interaction_must_hold_in_log_odds_too(rng, extra, verdict):
    people = answered(ITEMS, expit(2 - 1.8 * GAP - 1.8 * ISLAND + extra * GAP * ISLAND), 200, rng)
    effect = build_report(people, factors=FACTORS).tables["conditions-effects"].iloc[2]
    assert max(effect["p_F1"], effect["p_F2"]) < 0.01
    assert effect["verdict"] == verdict
    trials = percent_right(people).eval("y = right / 100")
    for symbol, cluster in [("F1", "participant"), ("F2", "item")]:
        fit = smf.gee("y ~ gap * island", cluster, trials, family=sm.families.Binomial()).fit()
        ours = effect[["log_odds", f"se_log_odds_{symbol}", f"p_log_odds_{symbol}"]]
        assert list(ours) == pytest.approx([x.iloc[-1] for x in (fit.params, fit.bse, fit.pvalues)])


@pytest.mark.slow
def test_an_effect_in_people_is_tested_against_the_models(rng, tmp_path):
    """One model has people's effect, though not significantly by itself, and one has none."""
    people = answered(ITEMS, 0.6 - 0.2 * GAP, 60, rng)
    noisy = 0.6 - GAP * (0.2 + np.where(ITEMS.index // 4 % 2, 0.5, -0.5))
    flat = rng.uniform(0.55, 0.65, len(ITEMS))
    models = stored(tmp_path, ITEMS, PRETRAINED, {"noisy": [noisy], "flat": [flat]})
    report = build_report([people, models], factors="gap")
    assert row(report, "conditions-model-effects", group="noisy").verdict == "not significant"
    trials = percent_right(people)
    for model, p, verdict in [("noisy", noisy, "not significant"), ("flat", flat, "significant")]:
        expected = trials["context"].map(pd.Series(100 * p, ITEMS["context"]))
        above = trials.assign(d=trials["right"] - expected).pivot_table("d", "item", "gap")
        test = row(report, "conditions-effects-against-models", model=model)
        assert test.p_F2 == pytest.approx(stats.ttest_rel(above["yes"], above["no"]).pvalue)
        assert test.verdict == verdict


@pytest.mark.slow
def test_errors_and_interrupted_trials_give_no_time(rng):
    people = answered(ITEMS, 0.7 - 0.4 * GAP, 24, rng)
    people["interrupted"] = rng.random(len(people)) < 0.05
    untimed = (people["response"] != people["target"]) | people["interrupted"]
    report = build_report(people.assign(rt=people["rt"] * (1 + 3 * untimed)), factors="gap")
    logs = people[~untimed].eval("log = log(rt)").pivot_table("log", "participant", "gap")
    effect = row(report, "conditions-time-effects")
    assert effect.p_F1 == pytest.approx(stats.ttest_rel(logs["yes"], logs["no"]).pvalue)
    assert report.tables["conditions-response-times"]["mean"].max() < 1.2


@pytest.mark.slow
def test_an_effect_on_times_alone_reaches_the_opening(rng):
    people = answered(ITEMS, 0.9, 24, rng)
    people["rt"] *= np.where(people["gap"] == "yes", 1.5, 1)
    report = build_report(people, factors="gap")
    longer = np.expm1(row(report, "conditions-time-effects").difference)
    assert longer == pytest.approx(0.5, abs=0.1)
    assert f"{longer:.0%}" in " ".join(report.answer)


@pytest.mark.slow
def test_with_dropouts_the_opening_and_its_figure_have_those_who_came_twice(rng):
    """The weakest came back and improved. All who came once were strong."""
    before = pd.concat([answered(ITEMS, 0.3, 12, rng, "weak"), answered(ITEMS, 1, 24, rng, "gone")])
    after = answered(ITEMS, 0.6, 12, rng, "weak")
    people = pd.concat([before.assign(group="pre"), after.assign(group="post")])
    report = build_report(people, same_people=True)
    twice = percent_right(people[people["participant"].str.startswith("weak")])
    means = twice.groupby("group", sort=False)["right"].mean()
    pair = row(report, "comparison-planned")
    assert [pair.mean_a, pair.mean_b, pair.n_a] == pytest.approx([*means, 12])
    assert pair.verdict == "lower"
    drawn = [text.get_text() for text in report.figures["comparison-scores"].axes[0].texts]
    assert drawn == [f"{mean:.0f}%" for mean in means]
    assert all(part in report.answer[0] for part in [*drawn, " 36 ", " 12 "])


@pytest.mark.slow
def test_groups_too_small_to_test_are_no_null_result(rng):
    groups = [answered(ITEMS, p, 3, rng, f"g{n}") for n, p in enumerate([0, 0.9, 0.8, 1])]
    report = build_report(pd.concat(groups))
    assert set(report.tables["comparison-planned"]["verdict"]) == {"too few"}
    assert "significant" not in " ".join(report.answer)


def test_one_participant_against_a_model_has_no_verdict(rng, tmp_path):
    model = stored(tmp_path, ITEMS, PRETRAINED, {"LM": [rng.uniform(0.9, 0.99, len(ITEMS))]})
    report = build_report([answered(ITEMS, 0.2, 1, rng), model])
    test = row(report, "comparison-over-items")
    assert test.p < 0.001
    assert test.verdict == "not estimable"


@pytest.mark.slow
def test_a_group_of_one_leaves_no_f_in_a_sentence_that_denies_the_test(rng, tmp_path):
    sizes = [4, 4, 4, 4, 1]
    groups = [answered(ITEMS, 0.2 * n + 0.1, size, rng, f"g{n}") for n, size in enumerate(sizes)]
    findings = build_report(pd.concat(groups))._layout.sections[0].findings
    (omnibus,) = [text for text in findings if isinstance(text, str) and " 5 groups" in text]
    assert "F(" not in omnibus


@pytest.mark.slow
def test_the_opening_counts_from_everyone_and_tells_of_sessions_and_selection(rng):
    people = pd.concat(
        [answered(ITEMS, 0.8, n, rng, g) for g, n in [("a", 11), ("b", 6), ("c", 2)]]
    )
    people.loc[(people["group"] == "b") & (people["condition"] == "filler"), "response"] = ""
    plain = build_report(people, leave_out="c")
    assert all(f" {count} " in plain.answer[0] for count in (19, 11))
    agents = plain.tables["agents"]
    assert (len(agents), agents["excluded"].sum()) == (19, 8)
    sessions = people.assign(session=np.arange(len(people)) % 2)
    assert build_report(sessions, leave_out="c").answer[0] != plain.answer[0]
    assert "“yes”" in build_report(people, select={"gap": "yes"}).answer[0]


@pytest.mark.slow
def test_a_model_has_no_effect_of_what_it_was_not_given(models):
    divergent = [item for item in read_items() if item.kind is Kind.DIVERGENT][:8]
    texts = pd.DataFrame([(str(i.phrase), i.picture_text) for i in divergent])
    people = simulate_participants(participants=8).merge(
        texts.set_axis(["phrase", "picture"], axis=1)
    )
    people["voice"] = np.where((people.index // 8 + people.index) % 2, "flat", "pause")
    tables = build_report([people, models], factors="voice").tables
    for name in ("conditions-model-effects", "conditions-effects-against-models"):
        assert set(tables[name]["verdict"]) == {"same input"}
        assert tables[name]["p_F2"].isna().all()
    assert tables["conditions-effects"]["p_F2"].notna().all()


@pytest.mark.slow
def test_a_model_at_100_percent_throughout_has_no_t_and_no_r(rng, tmp_path):
    runs = 1 - 1e-7 * rng.random((4, len(ITEMS)))
    model = stored(tmp_path, ITEMS, TRAINED, {"sure": runs})
    report = build_report([answered(ITEMS, 0.7, 12, rng), model], factors="gap")
    assert np.isnan(row(report, "comparison-baselines", group="sure").t)
    assert np.isnan(row(report, "items-correlations").r)
    assert row(report, "conditions-model-effects").verdict == "not estimable"
    assert row(report, "comparison-planned").verdict == "lower"


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "runs"), [(PRETRAINED, 1), (TRAINED, 5)])
def test_a_model_is_averaged_over_the_texts_that_a_group_answered(rng, tmp_path, kind, runs):
    """Each group saw its own version of the items, and in one the hard trials timed out."""
    p = np.clip(0.6 - 0.5 * GAP + 0.2 * ISLAND + rng.normal(0, 0.05, len(ITEMS)), 0.05, 0.95)
    groups = {level: answered(ITEMS, p, 24, rng, level) for level in ("no", "yes")}
    groups = {level: rows[rows["gap"].isin([level, ""])] for level, rows in groups.items()}
    late = (groups["yes"]["island"] == "no") & (rng.random(len(groups["yes"])) < 0.6)
    groups["yes"] = groups["yes"].assign(response=groups["yes"]["response"].mask(late, ""))
    model = stored(tmp_path, ITEMS, kind, {"M": p + rng.normal(0, 1e-3, (runs, 1))})
    report = build_report([pd.concat(groups.values()), model])
    for level, rows in groups.items():
        trials = percent_right(rows)
        own = trials["context"].map(pd.Series(100 * p, ITEMS["context"]))
        expected = own.groupby(trials["participant"]).mean().mean()
        if runs == 1:
            test = row(report, "comparison-over-items", b=level)
        else:
            test = row(report, "comparison-planned", a=level, b="M")
        assert (test.mean_a if runs == 1 else test.mean_b) == pytest.approx(expected, abs=0.2)
        assert test.verdict == "not significant"
    assert row(report, "comparison-planned", a="no", b="yes").verdict == "higher"


def test_two_studies_that_both_number_their_items_from_one_share_none(rng):
    other = item_list(16, word="Which")
    people = [answered(ITEMS, 0.9, 8, rng, "a"), answered(other, 0.5, 8, rng, "b")]
    pair = row(build_report(pd.concat(people)), "comparison-planned")
    assert pair.verdict == "different items"
    assert np.isnan(pair.p)


@pytest.mark.slow
def test_groups_with_little_overlap_are_compared_on_it_and_the_opening_says_so(rng):
    people = [answered(ITEMS, 0.9, 12, rng, "a"), answered(ITEMS, 0.3, 12, rng, "b")]
    number = [pd.to_numeric(group["item"], errors="coerce") for group in people]
    people = [people[0][~(number[0] > 9)], people[1][~(number[1] < 6)]]
    report = build_report(pd.concat(people))
    pair = row(report, "comparison-planned")
    common = [
        percent_right(g).query("item in ['6', '7', '8', '9']")["right"].mean() for g in people
    ]
    assert [pair.mean_a, pair.mean_b, pair.n_items] == pytest.approx([*common, 4])
    assert " 4 in common" in " ".join(report.answer)


@pytest.mark.slow
def test_a_model_that_lacks_a_condition_takes_nothing_from_people(rng, tmp_path):
    people = answered(ITEMS, 0.7 - 0.4 * GAP, 16, rng)
    edited = ITEMS.assign(
        context=ITEMS["context"].mask(ITEMS["gap"] == "yes", ITEMS["context"] + "!")
    )
    model = stored(tmp_path, edited, PRETRAINED, {"LM": [rng.uniform(0.8, 1, len(ITEMS))]})
    report = build_report([people, model], factors="gap")
    means = percent_right(people).groupby("gap")["right"].mean()
    assert row(report, "conditions-effects").difference == pytest.approx(means["yes"] - means["no"])
    assert row(report, "comparison-over-items").mean_b == pytest.approx(means["no"])
    assert row(report, "conditions-effects-against-models").verdict == "not estimable"
    assert " 32 " in " ".join(report.answer)


def test_a_folder_without_any_score_is_refused(tmp_path):
    with pytest.raises(InputError, match=tmp_path.name):
        build_report(stored(tmp_path, ITEMS, PRETRAINED, {"LM": [np.full(len(ITEMS), np.nan)]}))


def test_attention_checks_exclude_people_and_are_not_asked_of_models(rng, tmp_path):
    items = ITEMS.copy()
    checks = items["item"].isin(["f0", "f1"])
    people = answered(items, 0.8, 4, rng)
    items.loc[checks, "condition"] = "attention"
    people.loc[people["item"].isin(["f0", "f1"]), "condition"] = "attention"
    careless = (people["participant"] == "human-0") & (people["condition"] == "attention")
    people["response"] = people["response"].mask(careless, people["rival"])
    model = stored(tmp_path, items, PRETRAINED, {"LM": [np.where(checks, 0.1, 0.9)]})
    report = build_report([people, model])
    controls = row(report, "comparison-controls")
    assert (controls.items, controls.accuracy, controls.failed) == (2, 100, 0)
    assert report.tables["agents"]["excluded"].sum() == 1


def test_a_correlation_in_the_opening_has_its_interval(rng, tmp_path):
    model = stored(tmp_path, ITEMS, PRETRAINED, {"LM": [rng.uniform(0.5, 1, len(ITEMS))]})
    report = build_report([answered(ITEMS, 0.7, 8, rng), model])
    found = row(report, "items-correlations")
    for number in (found.r, found.low, found.high):
        assert f"{number:.2f}".replace("0.", ".") in report.answer[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "sign"), [("gap=long", 1), ("gap=long=yes,no", -1)])
def test_a_factors_column_may_have_an_equals_sign(rng, factor, sign):
    people = answered(ITEMS, 0.5 + 0.6 * GAP, 8, rng).rename(columns={"gap": "gap=long"})
    means = percent_right(people).groupby("gap=long")["right"].mean()
    effect = row(build_report(people, factors=factor), "conditions-effects")
    assert effect.difference == pytest.approx(sign * (means["yes"] - means["no"]))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "runs"), [(PRETRAINED, 1), (TRAINED, 5)])
def test_a_few_people_without_an_error_do_not_differ_from_a_model_at_98(rng, tmp_path, kind, runs):
    p = 0.98 - 0.02 * GAP + rng.normal(0, 0.001, (runs, len(ITEMS)))
    people = answered(ITEMS, 1, 8, rng)
    report = build_report([people, stored(tmp_path, ITEMS, kind, {"M": p})], factors="gap")
    chances = percent_right(people)["context"].map(pd.Series(p.mean(axis=0), ITEMS["context"]))
    z = (1 - chances).sum() / np.sqrt((chances * (1 - chances)).sum())
    level = row(report, "comparison-over-items" if runs == 1 else "comparison-planned")
    effect = row(report, "conditions-effects-against-models")
    assert max(level.p, effect.p_F1, effect.p_F2) < 0.01
    assert level.p_score == pytest.approx(2 * stats.norm.sf(z))
    assert level.verdict in ("not significant", "no overlap")
    assert effect.verdict == "not significant"


@pytest.mark.slow
def test_the_opening_sets_a_models_effect_against_peoples_on_the_same_texts(rng, tmp_path):
    """People's effect lies wholly in the items that the model lacks."""
    lacking = ITEMS.index < 32
    people = answered(ITEMS, 0.6 - 0.8 * GAP * lacking, 40, rng)
    model = stored(tmp_path, ITEMS[~lacking], PRETRAINED, {"LM": [rng.uniform(0.5, 0.7, 36)]})
    report = build_report([people, model], factors="gap")
    shared = row(report, "conditions-effects-against-models").in_people
    assert abs(shared) < 15 < -row(report, "conditions-effects").difference
    assert f"people's {round(-shared)} " in " ".join(report.answer)


@pytest.mark.slow
def test_a_factor_between_people_is_no_input_of_a_model(rng, tmp_path):
    loads = [
        answered(ITEMS, p, 8, rng, name).assign(load=name) for name, p in [("lo", 1), ("hi", 0.5)]
    ]
    model = stored(tmp_path, ITEMS, PRETRAINED, {"LM": [rng.uniform(0.5, 1, len(ITEMS))]})
    report = build_report([pd.concat(loads).assign(group="human"), model], factors="load")
    assert row(report, "conditions-effects-against-models").verdict == "same input"


@pytest.fixture
def twice(rng):
    """Two groups that both number their people from 0."""
    people = pd.concat([answered(ITEMS, p, 8, rng, group) for group, p in [("a", 0.6), ("b", 0.8)]])
    return people.assign(participant=people["participant"].str[2:])


@pytest.mark.slow
def test_a_group_without_anybody_counts_in_no_correction(rng, twice):
    hasty = answered(ITEMS, 0.5, 1, rng, "c").assign(rt=0.01)
    alone, beside = (
        row(build_report(table, same_people=True, test="tukey"), "comparison-planned", a="a", b="b")
        for table in (twice, pd.concat([twice, hasty]))
    )
    assert beside.p == alone.p


@pytest.mark.slow
def test_an_id_that_two_people_have_excludes_only_the_one_meant(twice):
    def excluded(name, same_people):
        agents = build_report(twice, exclude=name, same_people=same_people).tables["agents"]
        return agents.loc[agents["excluded"], ["group", "participant"]].to_numpy().tolist()

    with pytest.raises(InputError, match="a:3"):
        excluded("3", same_people=False)
    assert excluded("B:3", same_people=False) == [["b", "3"]]
    assert excluded("3", same_people=True) == [["a", "3"], ["b", "3"]]


def test_the_same_people_need_the_same_ids(twice):
    with pytest.raises(InputError, match="--same-people"):
        build_report(
            twice.assign(participant=twice["group"] + twice["participant"]), same_people=True
        )


@pytest.mark.slow
def test_a_selection_of_people_counts_the_others_and_names_nobody(twice, tmp_path):
    twice.query("group == 'a'").rename(columns={"participant": "ID"}).to_csv(
        tmp_path / "secret.csv"
    )
    report = build_report(
        tmp_path / "secret.csv",
        columns={"Participant": "@file+ID"},
        select={"ID": ["secret 0", "secret 1", "secret 2"]},
    )
    assert all(f" {count} " in report.answer[0] for count in (3, 5))
    assert "secret" not in report._repr_html_()


@pytest.mark.slow
def test_tables_of_tests_have_no_symbol_that_pdflatex_lacks(rng, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)
    model = stored(tmp_path / "lm", ITEMS, PRETRAINED, {"LM": [rng.uniform(0.5, 1, len(ITEMS))]})
    people = pd.concat([answered(ITEMS, 0.7, 4, rng, group) for group in "ab"])
    build_report([people, model], factors=FACTORS).save(tmp_path / "out")
    tables = "".join(file.read_text("utf-8") for file in tmp_path.glob("out/tables/*.tex"))
    assert {sign for sign in tables if not sign.isascii()} <= set("“”")
