"""Real readers and raters give what was computed outside the product, from the same surprisals."""

import shutil
from math import inf

import pandas as pd
import pytest

from cogmodel import build_report
from tests.cogmodel.analysis.sentence_studies import stored

pytest.importorskip("wordfreq")
pytestmark = pytest.mark.slow

MODELS = {"distilgpt2": "distilbert/distilgpt2", "gpt2": "openai-community/gpt2"}
EVERYONE = {"rt_unit": "ms", "min_accuracy": 0, "min_answered": 0}
NO_LIMITS = {"min_rt": 0, "max_rt": inf, **EVERYONE}


def models(reference, name, out):
    words = pd.read_csv(reference / "reading/surprisal.csv.gz", keep_default_na=False)
    sentences = words[words["set"] == name].groupby("sentence", sort=False)
    runs = {model: [list(sentences[column].agg(list))] for model, column in MODELS.items()}
    return stored(out / "lm", pd.DataFrame({"sentence": list(sentences.size().index)}), runs)


def assert_effects(tables, expected, significant=(0, 1, 2)):
    """A row per word: the effect, F1 and F2, and as far as given gpt2's bits and prediction."""
    found = tables["conditions-effects"][["word", "difference", "F1", "F2"]]
    verdicts = tables["conditions-effects"]["verdict"]
    assert list(verdicts.index[verdicts == "significant"]) == list(significant)
    of_model = tables["links-predictions"].query("model == 'gpt2'")[["word", "bits", "predicted"]]
    found = found.merge(of_model).set_index("word")
    for word, row in enumerate(expected):
        assert list(found.loc[word])[: len(row)] == pytest.approx(row, abs=0.0051)


def sap(reference, construction, paths=(), **options):
    rows = pd.read_csv(reference / "reading/sap.csv.gz").drop(columns="position")
    rows = rows[(rows["CONSTRUCTION"] == construction) & rows["Sentence"].notna()]
    columns = {"position": "WordPosition", "word": "EachWord", "critical": "CriticalPosition"}
    return build_report([rows, *paths], columns=columns, **NO_LIMITS, **options).tables


def test_the_sap_benchmark(reference, tmp_path):
    paths = [models(reference, "sap", tmp_path)]
    garden_path = [(138.03, 242.57, 159.67, 6.792), (148.88, 359.76, 126.05, 0.878)]
    garden_path.append((50.75, 92.58, 33.91, -0.169))
    assert_effects(sap(reference, "NPZ", paths, factors="AMBIG=Unamb,Amb"), garden_path)
    agreement = sap(reference, "NP/Z Agreement", paths, factors="pGram=G,U")
    assert_effects(agreement, [(17.82, 20.29, 15.42, 7.404), (53.96, 150.42, 128.68, -0.214)])
    assert list(
        agreement["conditions-effects"].loc[0, ["df_error_F1", "df_error_F2"]]
    ) == pytest.approx([1764, 17])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lme4")
def test_the_garden_path_in_lme4(reference):
    tables = sap(reference, "NPZ", factors="AMBIG=Unamb,Amb", mixed_model=True)
    found = tables["mixed-model-estimates"].query("model == 'human, word 1'").iloc[1]
    assert [found["estimate"], found["se"]] == pytest.approx([0.1929, 0.0152], abs=1e-4)


def test_prasads_reduced_relatives(reference, tmp_path):
    rows = pd.concat(map(pd.read_csv, reference.glob("reading/prasad-*")), ignore_index=True)
    rows = rows[rows["region"] != "Question"].drop(columns="response")
    in_region = rows["sent_pos"].where(rows["region"] == "Disambig_region")
    rows["critical"] = in_region.groupby(rows["sentence"]).transform("min")
    rows["item"] = rows["sent_id"].str.split("_").str[0]
    tables = build_report(
        [rows, models(reference, "prasad", tmp_path)],
        columns={"position": "sent_pos", "condition": "sentence_type"},
        factors="condition=unreduced,reduced",
        max_rt=2,
        **EVERYONE,
    ).tables
    assert_effects(
        tables, [(26.63, 5.11, 3.16, 3.717, 2.32), (89.85, 40.11, 40.11, 1.46, 4.39)], [1, 2]
    )
    links = tables["links"].set_index(["model", "link"])
    slope = links.loc["gpt2", "ms_per_bit"][["estimate", "slope_0", "slope_1", "slope_2", "words"]]
    assert list(slope) == pytest.approx([2.130, 0.523, 0.902, 0.706, 275], abs=6e-4)
    assert links.loc[("distilgpt2", "ms_per_bit"), "estimate"] == pytest.approx(1.935, abs=6e-4)
    gains = links.xs("delta_loglik", level="link")["estimate"]
    assert gains.to_dict() == pytest.approx({"distilgpt2": 0.0205, "gpt2": 0.0203}, abs=6e-5)


def test_witzels_maze(reference, tmp_path):
    rows = pd.read_csv(reference / "reading/maze.csv.gz").query("type.str.startswith('relative')")
    rows = rows.eval("position = word_num + 1").eval("critical = position - mod_word_number")
    tables = build_report(
        [rows, models(reference, "maze", tmp_path)],
        columns={"participant": "subject", "item": "item_num"},
        factors="type=relative_low,relative_high",
        **NO_LIMITS,
    ).tables
    assert_effects(tables, [(140.11, 14.46, 18.60)], [0])


def test_mega_acceptability(reference, tmp_path):
    rows = pd.read_csv(reference / "ratings/mega.tsv.gz", sep="\t")
    paths = [rows, models(reference, "mega", tmp_path)]
    tables = build_report(paths, columns={"rating": "response"}).tables
    expected = [0.557, 0.127, 0.286, 0.544, 0.120, 0.278]
    assert list(tables["links"]["estimate"]) == pytest.approx(expected, abs=6e-4)
    assert tables["links-reliability"]["reliability"].item() == pytest.approx(0.85, abs=0.02)
