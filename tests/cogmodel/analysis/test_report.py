import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, simulate_participants, write_report
from cogmodel.__main__ import main
from cogmodel.analysis.phrase.simulated import Readers
from simulations.phrase import simulate
from stimuli.phrase import Kind, Trial, read_items
from stimuli.phrase.items import ITEM_LISTS, MODES

pytestmark = pytest.mark.slow

UNSHARED = "red-ball " + "blue-ball " * 7


def people(count=8, share=1.0, lapse=0.1, mode="pointing", group="simulated"):
    rules = {"hierarchical_share": share, "lapse_rate": lapse}
    return simulate_participants(participants=count, mode=mode, group=group, **rules).drop(
        columns="kind"
    )


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def report(folder, table, *others, **options):
    table.to_csv(folder / "people.csv", index=False)
    page = Page(write_report([folder / "people.csv", *others], out=folder / "out", **options))
    assert not re.search(r"\b(nan|NaN|inf|None)\b", page.text)
    return page, json.loads((folder / "out" / "results.json").read_text())


@pytest.fixture(scope="module")
def full(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("report")
    table = people()
    return table, folder / "out", *report(folder, table, models.path)


def test_scores_and_anova_follow_from_the_raw_answers(full, models):
    table, out, _, results = full
    trials = [Trial.parse(*item) for item in zip(table["phrase"], table["picture"], strict=True)]
    right = table["response"] == [str(trial.hierarchical) for trial in trials]
    divergent = [trial.kind is Kind.DIVERGENT for trial in trials]
    expected = 100 * right[divergent].groupby(table["participant"]).mean()
    runs = models.summary.query("test == 'lab'")
    agents = pd.read_csv(out / "agents.csv")
    np.testing.assert_allclose(agents["hierarchical"], [*expected, *runs["hierarchical"]])

    groups = [expected, *(own for _, own in runs.groupby("condition")["hierarchical"])]
    assert results["comparison"]["anova"]["F"] == pytest.approx(stats.f_oneway(*groups).statistic)
    assert "more hierarchical answers than the LSTM with ambiguous" in results["findings"][1]
    assert {pair["test"] for pair in results["comparison"]["planned"]} == {"permutation"}


def test_agreement_is_the_share_of_pairs_that_answer_alike(full, models):
    table, _, _, results = full
    runs = models.answers.query("test == 'lab' and training == 'mixed' and kind == 'divergent'")
    theirs = runs.astype(str).groupby(["phrase", "picture"])["response"].agg(list)
    ours = table.groupby(["phrase", "picture"])["response"].agg(list)[theirs.index]
    expected = {
        "simulated": [a == b for item in ours for a, b in combinations(item, 2)],
        "mixed-0.5-100-one-hot": [
            a == b for pair in zip(ours, theirs, strict=True) for a, b in product(*pair)
        ],
    }
    found = {row["other"]: row["agreement"] for row in results["comparison"]["agreement"]}
    for other, alike in expected.items():
        assert found[other] == pytest.approx(100 * np.mean(alike))


def test_the_page_is_self_contained_and_says_simulated(full):
    _, out, page, _ = full
    assert all(link.startswith(("data:", "#")) or (out / link).is_file() for link in page.links)
    assert page.text.index("contains simulated participants") < page.text.index(
        "hierarchical answers"
    )
    for pattern in ("tables/*comparison-*", "tables/*participants-*"):
        assert all("simulated" in file.read_text("utf-8") for file in out.glob(pattern))
    for folder, kinds in [("figures", (".png", ".pdf")), ("tables", (".csv", ".tex"))]:
        files = (out.glob(f"{folder}/*{kind}") for kind in kinds)
        first, second = ({file.stem.lstrip("0123456789-") for file in some} for some in files)
        assert first == second != set()


def test_the_lme4_script_runs(full, tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("needs R with lme4")
    script = shutil.copytree(full[1] / "lme4", tmp_path / "a folder") / "model.R"
    done = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True)
    answers = pd.read_csv(script.with_name("data.csv")).groupby("group")["hierarchical"]
    assert f"Number of obs: {(answers.transform('nunique') > 1).sum()}," in done.stdout


def test_names_stay_text(tmp_path):
    group = r"=<script>$\x_{&%"
    table = people(3, lapse=0, group=group).drop(columns="simulated")
    names = {"simulated-001": "<script>", "simulated-002": "=1+1"}
    table = table.replace({"participant": names})
    table.loc[table["participant"].isin(names.values()), "response"] = "1"
    page, _ = report(tmp_path, table)
    assert "script" not in page.tags
    assert group in page.text
    assert {"<script>", "'=1+1"} < set(pd.read_csv(tmp_path / "out" / "agents.csv")["participant"])
    for file in (tmp_path / "out").rglob("*.csv"):
        assert not pd.read_csv(file, dtype=str).stack().str.startswith("=").any()
    latex = (tmp_path / "out" / "tables" / "participants-excluded.tex").read_text("utf-8")
    assert r"=\textless{}script\textgreater{}\$\textbackslash{}x\_\{\&\%" in latex


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(people(1), id="one participant"),
        pytest.param(people(lapse=0), id="no variance"),
        pytest.param(pd.concat([people(), people(lapse=1, group="b")]), id="an empty group"),
        pytest.param(people().assign(response=""), id="only timeouts"),
    ],
)
@pytest.mark.parametrize("with_models", [False, True])
def test_what_cannot_be_estimated_says_so(tmp_path, models, table, with_models):
    page, results = report(tmp_path, table, *[models.path] * with_models)
    assert "not estimable" in page.text
    assert any(row["low"] is None for row in results["comparison"]["groups"])


def test_groups_of_people_are_compared_and_found_equivalent(tmp_path):
    table = pd.concat([people(60, group="adults"), people(45, lapse=0.09, group="children")])
    _, results = report(tmp_path, table)
    (pair,) = results["comparison"]["planned"]
    assert (pair["a"], pair["b"]) == ("adults (simulated)", "children (simulated)")
    assert "On these items they were equivalent within 10 points" in " ".join(results["findings"])


def test_models_alone_replace_an_earlier_report(tmp_path, models):
    report(tmp_path, people(2))
    (tmp_path / "out" / "tables" / "mine.csv").touch()
    page = Page(write_report(models.path, out=tmp_path / "out"))
    assert "simulated" not in page.text
    assert len(pd.read_csv(tmp_path / "out" / "agents.csv")) == 20
    assert not list((tmp_path / "out").rglob("comparison*"))
    assert (tmp_path / "out" / "tables" / "mine.csv").exists()


def test_verification_needs_models_that_answered_its_items(tmp_path, models):
    table = people(mode="verification", lapse=0)
    with pytest.raises(InputError, match=r"people.csv, row \d+: there are no shared items"):
        report(tmp_path, table, models.path)
    options = {"items": ITEM_LISTS["verification"], "updates": 50, "hidden_size": 8, "quiet": True}
    runs = simulate("mixed", runs=3, out=tmp_path / "runs", **options)
    _, results = report(tmp_path, table, runs.path)
    new = runs.answers.query("test == 'lab' and not trained_on and kind.str.endswith('only')")
    right = (new["response"] != "absent") == (new["kind"] == "hierarchical-only")
    means = [row["mean"] for row in results["comparison"]["groups"]]
    assert means == pytest.approx([100, 100 * right.groupby(new["run"]).mean().mean()])
    assert len(new) < 3 * 48

    both = pd.concat([table, people().assign(session=2)])
    _, results = report(tmp_path, both, runs.path, models.path)
    assert [len(results[f"comparison-{mode}"]["groups"]) for mode in MODES] == [5, 2]
    assert sum("Not compared" in finding for finding in results["findings"]) == 2


def test_a_report_says_what_it_rests_on(tmp_path, models):
    folder = shutil.copytree(models.path, tmp_path / "models")
    shutil.rmtree(*folder.glob("runs/*baseline"))
    table = people().assign(picture=lambda t: t["picture"].mask(t.index % 96 == 24, UNSHARED))
    findings = " ".join(report(tmp_path, table, folder)[1]["findings"])
    assert "Of the 48 texts, a model's answer is missing on 1 " in findings
    assert "no runs of hierarchical-100-baseline" in findings
    with pytest.raises(InputError, match="holds other folders"):
        write_report(tmp_path, out=tmp_path / "out")


def test_a_folder_given_twice(tmp_path, models):
    with pytest.raises(InputError, match="also in"):
        write_report([models.path, models.path], out=tmp_path)


def test_simulating_never_overwrites_real_data(tmp_path, capsys):
    command = ["simulate-participants", "--out", str(tmp_path / "people.csv")]
    assert main(command) == main(command) == 0
    (tmp_path / "people.csv").write_text("participant\n007\n")
    assert main(command) == 2
    assert "not simulated data" in capsys.readouterr().err


def test_simulated_participants_have_the_stated_share_and_lapses():
    items = [item for item in read_items() if item.kind is Kind.DIVERGENT]
    population = Readers(hierarchical_share=0.7, lapse_rate=0.18)
    answers = population.answers(items, 4000, np.random.default_rng(0))
    scores = (answers == [str(item.hierarchical) for item in items]).mean(axis=1)
    assert (scores > 0.5).mean() == pytest.approx(0.7, abs=0.02)
    assert scores[scores > 0.5].mean() == pytest.approx(1 - 0.18 * 8 / 9, abs=0.005)


def test_power(models, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # With no overlap, the exact p is 2/20 for three against three, and 2/70 for four against four.
    certain = ["power", "--hierarchical-share", "1", "--lapse-rate", "0", "--experiments", "20"]
    assert main([*certain, "--against-share", "0"]) == 0
    assert "\n4 participants per group" in capsys.readouterr().out
    assert main([*certain, "--against", str(models.path)]) == 0
    assert "runs of ambiguous-100-one-hot" in capsys.readouterr().out
