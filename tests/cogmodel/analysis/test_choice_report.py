import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, write_report
from cogmodel.__main__ import main
from cogmodel.analysis.choice.baselines import best_constant_answer
from cogmodel.analysis.report import writer
from cogmodel.runs import choices
from stimuli.choice import read_list
from stimuli.phrase.items import ITEM_LISTS
from tests.cogmodel.analysis.studies import stored
from tests.cogmodel.analysis.undrawn import PIXEL

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lme4")
CONDITIONS = [f"{n}_{kind}" for kind in ("prep", "rel") for n in ("ss", "sp", "pp", "ps")]
EFFECTS = ["attractor", "subject", "subject \N{MULTIPLICATION SIGN} attractor", "modifier"]


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)


def results_in(out):
    page = re.sub(r'src="[^"]*"', "", (out / "report.html").read_text("utf-8"))
    assert not re.search(r"\b(nan|NaN|inf|None)\b", page)
    return json.loads((out / "results.json").read_text())


def simulated(path, *options):
    assert main(["simulate-participants", "--out", str(path), *options]) == 0
    return path


@pytest.mark.slow
def test_the_rsvp_file_gives_what_was_computed_in_r(reference, tmp_path, undrawn):
    data = reference / "agreement"
    given = pd.read_csv(data / "p_target.csv").iloc[:, 3:].rename(columns=lambda c: c.split("/")[1])
    p_target = {name: [p.to_numpy()] for name, p in given.items()}
    models = stored(tmp_path / "models", data / "items.csv", choices.PRETRAINED, p_target)
    options = [
        "--column",
        "participant=ID",
        "--column",
        "context=Preamble",
        "--rt-unit",
        "ms",
        "--min-rt",
        "0",
        "--min-accuracy",
        "0.8",
        "--factor",
        "subject=singular,plural",
        "--factor",
        "attractor",
        "--factor",
        "modifier",
    ]
    paths = [data / "SPEEDED_RSVP.csv", models, "--items", data / "items.csv", "--out", tmp_path]
    assert main(["report", *map(str, paths), *options]) == 0

    means = pd.read_csv(tmp_path / "conditions.csv").set_index(["group", "condition"])
    for group, n, errors in [
        ("human", 113, [6.4, 27.7, 5.1, 10.8, 7.3, 24.8, 5.1, 8.4]),
        ("gpt2", 1, [1.3, 4.1, 2.6, 5.8, 3.3, 6.0, 3.6, 8.9]),
    ]:
        own = means.loc[group].loc[CONDITIONS]
        assert set(own["n"]) == {n}
        assert list(100 - own["target"]) == pytest.approx(errors, abs=0.05)

    results = results_in(tmp_path)
    effects = pd.DataFrame(results["conditions"]["effects"]).set_index("effect").loc[EFFECTS]
    assert list(effects["F1"]) == pytest.approx([99.8523, 44.3277, 45.7394, 1.3022], abs=1e-4)
    assert list(effects["F2"]) == pytest.approx([61.6766, 50.0499, 29.8364, 0.6356], abs=1e-4)
    assert list(effects["min_f"]) == pytest.approx([38.13, 23.51, 18.06, 0.43], abs=0.005)
    assert list(effects["verdict"] == "significant") == [True, True, True, False]
    correlations = pd.DataFrame(results["items"]["correlations"])
    assert list(correlations["r"]) == pytest.approx([0.18, 0.06, 0.27, 0.61], abs=0.005)
    assert list(correlations["r_within"]) == pytest.approx([0.15, 0.01, 0.02, 0.28], abs=0.006)
    (people,) = results["items"]["reliability"]
    assert [people["reliability"], people["reliability_within"]] == pytest.approx(
        [0.63, 0.41], abs=0.01
    )

    exported = pd.read_csv(tmp_path / "lme4" / "data.csv")
    assert len(exported) == 3616
    assert exported[["context", "attractor", "rt"]].notna().all(axis=None)
    assert exported["item"].nunique() == 32


@pytest.fixture(scope="module")
def question(tmp_path_factory):
    """Simulated participants, three runs of a trained model, and a pretrained one."""
    folder, rng = tmp_path_factory.mktemp("question"), np.random.default_rng(0)
    runs, once = rng.uniform(0.05, 0.7, (3, 52)), rng.uniform(0.5, 1, (1, 52))
    paths = [
        simulated(folder / "people.csv", "--items", "question", "--participants", "12"),
        stored(folder / "runs", "question", choices.TRAINED, {"GRU": runs}),
        stored(folder / "lm", "question", choices.PRETRAINED, {"LM": once}),
    ]
    critical = [not item.is_control for item in read_list("question")]
    return paths, 100 * runs[:, critical], 100 * once[0, critical]


@pytest.mark.slow
def test_runs_are_a_sample_and_a_pretrained_model_is_tested_over_items(question, tmp_path):
    paths, runs, once = question
    write_report(paths, out=tmp_path, factors="clause")
    results = results_in(tmp_path)
    comparison = results["comparison"]
    table = pd.read_csv(paths[0]).query("condition != 'control'")
    right = 100 * (table["response"] == table["target"])
    people = right.groupby(table["participant"]).mean()

    assert [(g["group"], g["n"]) for g in comparison["groups"]] == [
        ("simulated", 12),
        ("GRU", 3),
        ("LM", 1),
    ]
    assert comparison["anova"]["F"] == pytest.approx(stats.f_oneway(people, runs.mean(1))[0])
    (paired,) = comparison["over-items"]
    assert paired["p"] == pytest.approx(
        stats.ttest_rel(once, right.groupby(table["item"]).mean())[1]
    )
    assert paired["p_members"] == pytest.approx(stats.ttest_1samp(people, once.mean())[1])
    against_chance = [stats.ttest_1samp(scores, 50)[0] for scores in (people, runs.mean(1), once)]
    assert [row["t"] for row in comparison["baselines"]] == pytest.approx(against_chance)
    trained, pretrained = results["conditions"]["model-effects"]
    assert trained["F1"] > 0
    assert pretrained["F1"] is None
    assert pretrained["F2"] == pytest.approx(stats.f_oneway(*once.reshape(3, 12))[0])

    times = table[right > 0].groupby("item")["rt"].median()
    entropy = stats.entropy([once, 100 - once])
    assert results["items"]["uncertainty"][1]["r"] == pytest.approx(
        stats.pearsonr(times, entropy)[0]
    )
    findings = " ".join(results["findings"])
    assert "The trained model GRU fails the controls in 3 of 3 runs" in findings
    assert "the trained model GRU (M = " in findings
    for name in ("conditions-means", "items-correlations"):
        assert "simulated" in (tmp_path / "tables" / f"{name}.tex").read_text("utf-8")

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Groups were compared by one-way ANOVA" in page
    assert "not the first-word accuracy" in page
    assert "not trained on" not in page
    assert "2 models had a mean target probability of" in results["answer"][0]
    assert max(row["high"] for row in results["conditions"]["means"]) > 100
    shown = (tmp_path / "tables" / "conditions-means.tex").read_text("utf-8")
    assert max(map(float, re.findall(r"([\d.]+)\]", shown))) == 100
    assert "Intervals are cut at 0 and 100" in shown


@pytest.mark.slow
def test_models_alone_are_compared_on_each_list(question, tmp_path, undrawn):
    tense = stored(tmp_path / "tense", "tense", choices.TRAINED, {"LSTM": [np.full(48, 0.8)]})
    write_report([*question[0][1:], tense], out=tmp_path, factors=["subject"])
    results = results_in(tmp_path)
    assert [g["group"] for g in results["comparison-choice-1"]["groups"]] == ["GRU", "LM"]
    assert list(pd.read_csv(tmp_path / "conditions-choice-2.csv")["target"]) == pytest.approx(
        [80] * 4
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda t: t.head(52), id="one participant"),
        pytest.param(lambda t: t.assign(response=t["target"]), id="no variance"),
        pytest.param(lambda t: t.assign(response=""), id="only timeouts"),
        pytest.param(lambda t: t.query("condition == 'control'"), id="only controls"),
    ],
)
def test_what_cannot_be_estimated_says_so(question, tmp_path, undrawn, change):
    table = change(pd.read_csv(question[0][0]))
    table.to_csv(tmp_path / "people.csv", index=False)
    models = question[0][1:] if table["clause"].notna().any() else []
    page = write_report([tmp_path / "people.csv", *models], out=tmp_path, factors="clause")
    assert results_in(tmp_path)["simulated"]
    assert "not estimable" in page.read_text("utf-8")


@pytest.mark.slow
def test_a_table_that_does_not_mark_the_controls_is_told_so(question, tmp_path, undrawn):
    table = pd.read_csv(question[0][0]).drop(columns=["item", "condition", "rt"])
    table.to_csv(tmp_path / "people.csv", index=False)
    write_report([tmp_path / "people.csv", question[0][2]], out=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "test over items and, against a group" in page
    assert not re.search("Tukey|Equivalence|first-word", page)
    assert "marks 16 as fillers or controls" in " ".join(results_in(tmp_path)["findings"])
    assert list(pd.read_csv(tmp_path / "conditions.csv")["condition"]) == ["all", "all"]


@pytest.mark.slow
def test_both_paradigms_share_a_report_and_any_column_is_a_factor(question, tmp_path, undrawn):
    table = pd.read_csv(
        simulated(tmp_path / "phrase.csv", "--participants", "6", "--lapse-rate", "0.2")
    )
    table["unit"] = np.where(table["phrase"].str.contains("blue"), "blue", "other")
    table.to_csv(tmp_path / "phrase.csv", index=False)
    write_report([tmp_path / "phrase.csv", question[0][0]], out=tmp_path, factors="Unit")
    results = results_in(tmp_path)
    assert "effects" not in results["conditions-choice"]
    assert set(pd.read_csv(tmp_path / "agents.csv")["mode"]) == {"choice", "pointing"}

    (effect,) = results["conditions-pointing"]["effects"]
    trials = pd.read_csv(tmp_path / "lme4-pointing" / "data.csv")
    people, items = (
        trials.pivot_table("hierarchical", unit, "factor unit") for unit in ("participant", "item")
    )
    assert effect["p_F1"] == pytest.approx(stats.ttest_rel(people["blue"], people["other"])[1])
    assert effect["p_F2"] == pytest.approx(stats.f_oneway(*(items[c].dropna() for c in items))[1])


def test_a_phrase_list_gives_its_columns(tmp_path, undrawn):
    table = pd.read_csv(simulated(tmp_path / "people.csv", "--participants", "3"))
    items = table[["phrase", "picture"]].head(96).assign(item=range(96), condition=["a", "b"] * 48)
    items.to_csv(tmp_path / "items.csv", index=False)
    table.merge(items)[["participant", "item", "response"]].to_csv(tmp_path / "short.csv")
    write_report(
        tmp_path / "short.csv", out=tmp_path, items=tmp_path / "items.csv", factors="ordinal"
    )
    assert list(pd.read_csv(tmp_path / "conditions.csv")["condition"]) == ["a", "b"]
    assert results_in(tmp_path)["conditions"]["effects"][0]["n_F2"] == 48
    assert list(pd.read_csv(tmp_path / "lme4" / "factors.csv")["level"][:2]) == ["second", "third"]


@pytest.mark.slow
@needs_r
def test_lme4s_remarks_reach_the_reader_and_names_stay_text(question, tmp_path, undrawn):
    table = pd.read_csv(question[0][0]).head(4 * 52).drop(columns="simulated")
    names = {"positive": "-\u00e9\"); stop('run')", "negative": "=1"}
    table = table.assign(
        group="<b>", response=table["target"], **{"a`b": table["auxiliary"].map(names)}
    )
    table.loc[::7, "response"] = table["rival"]
    perfect = table.assign(group="<i>", participant=table["participant"] + "b")
    table = pd.concat([table, perfect.assign(response=table["target"])])
    table.to_csv(tmp_path / "people.csv", index=False)
    write_report(tmp_path / "people.csv", out=tmp_path, factors="a`b", mixed_model=True)
    results = results_in(tmp_path)
    assert "-\u00e9\"); stop('run')" in results["mixed-model"]["estimates"][1]["term"]
    assert {note["model"] for note in results["mixed-model"]["warnings"]} >= {"<i>", "all groups"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": "colour"}, "has a column called 'colour'"),
        ({"factors": "auxiliary=yes,no"}, "--factor auxiliary=negative,positive"),
        ({"factors": "context"}, "has 36 levels"),
        ({"factors": ["clause", "Clause"]}, "named twice"),
        ({"factors": "rt"}, "cannot be a factor"),
        ({"items": ITEM_LISTS["pointing"]}, "a list for the phrase task"),
        ({"mixed_model": True}, "Rscript is not on the PATH"),
    ],
)
def test_bad_options(question, tmp_path, monkeypatch, options, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=message):
        write_report(question[0], out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_best_constant_answer_is_a_guess_where_it_is_not_offered():
    items = pd.DataFrame(
        {"target": ["is", "is", "are", "was"], "rival": ["are", "are", "is", "were"]}
    )
    assert best_constant_answer(items) == ("is", 62.5)
    assert best_constant_answer(pd.DataFrame(read_list("question").table())) is None


def test_a_simulated_participant_sees_one_version_of_each_item(tmp_path):
    rows = [f"{n},{c},text {n} {c},-s,-ed" for n in range(6) for c in "abc"] + ["0,filler,x,-s,-ed"]
    rows.append("9,Practice,y,-s,-ed")
    (tmp_path / "items.csv").write_text("\n".join(["item,condition,context,target,rival", *rows]))
    options = [
        "--items",
        str(tmp_path / "items.csv"),
        "--hierarchical-share",
        "0",
        "--lapse-rate",
        "0",
    ]
    table = pd.read_csv(simulated(tmp_path / "people.csv", "--participants", "3", *options))
    assert ((table["response"] == table["target"]) == (table["condition"] == "filler")).all()
    assert set(table["condition"]) == {*"abc", "filler"}
    critical = table.query("condition != 'filler'")
    assert (pd.crosstab(critical["participant"], critical["item"]) == 1).all(axis=None)
    assert (pd.crosstab(critical["item"], critical["condition"]) == 1).all(axis=None)
