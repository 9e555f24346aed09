"""From a researcher's files to the tables and the report."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, load_results, write_report
from cogmodel.seq2seq.run import Simulation
from simulations.seq2seq import choose, load_model, simulate
from simulations.seq2seq.__main__ import main

RELEASED = Path(__file__).parents[1] / "fixtures" / "seq2seq-own-format-1"
TINY = {"objective": "lm", "hidden_size": 8, "updates": 2, "quiet": True, "device": "cpu"}


def write(folder, **splits):
    for split, lines in splits.items():
        (folder / f"mine.{split}").write_text("\n".join(lines), encoding="utf-8")
    return folder / "mine"


def swaps(linear=False):
    """The target starts with the third letter, and the linear rule's output with the second."""
    return [
        f"{a} {b} {c} . swap\tso {c} {a} {b} ." + (f"\tso {b} {a} {c} ." if linear else "")
        for a, b, c in product("xyz", "uv", "pq")
    ]


@pytest.mark.slow
def test_german_questions_are_reported_by_the_rule_that_they_follow(
    reference, tmp_path, monkeypatch
):
    lines = (reference / "transformations" / "question_de.gen").read_text("utf-8").splitlines()[:40]
    inputs = [line.lower().split("\t")[0] for line in lines]
    move_first = []
    for words in (text.split()[:-2] for text in inputs):
        first = next(w for w in words if w in ("hat", "haben", "kann", "können"))
        words.remove(first)
        move_first.append(" ".join([first, *words, "?"]))

    dev_target = lines[0].lower().split("\t")[1]

    def scripted(self, trainer, weights):
        outputs = move_first if self.condition.hidden_size == 8 else inputs
        yield {"split": ["dev"] + ["gen"] * 40, "output": [dev_target, *outputs]}

    monkeypatch.setattr(Simulation, "answers", scripted)
    data = write(tmp_path, train=lines, val=lines[:1], gen=lines)
    results = simulate(data=data, out=tmp_path / "out", jobs=1, **TINY | {"hidden_size": [8, 4]})
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert summary[["gen_key", "gen_linear", "gen_other"]].to_numpy().tolist() == [
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert summary["test_full"].isna().all()
    verdicts = [
        line.split()[-1] for line in str(results).splitlines() if line.startswith("own_mine ")
    ]
    assert verdicts[2:4] == ["linear", "neither"]
    page = write_report(results.path, out=tmp_path / "report").read_text(encoding="utf-8")
    assert "the linear rule in 100% and neither in 0%" in page
    assert "scored for 40 of 40 gen sentences" in page
    assert ">nan" not in page


@pytest.mark.slow
def test_a_key_word_can_be_named_after_training(tmp_path, capsys):
    data, out = write(tmp_path, train=swaps(), dev=swaps(), gen=swaps()), tmp_path / "out"
    unknown = simulate(data=data, out=out, **TINY)
    assert unknown.summary["gen_key"].isna().all()
    assert unknown.curves["gen_key"].isna().all()
    assert "--key-word N" in str(unknown)
    assert main(["evaluate", "--checkpoint", str(out), "--data", f"{data}.gen"]) == 0
    printed = capsys.readouterr().out
    assert "known for none of the 12" in printed
    assert "word accuracy" not in printed

    named = simulate(data=data, out=out, key_word=2, runs=2, jobs=1, **TINY)
    gen = named.outputs(named.summary["condition"][0], 1).query("split == 'gen'")
    second = [text.str.split().str[1] for text in (gen["output"], gen["target"])]
    assert named.summary["gen_key"][0] == (second[0] == second[1]).mean()
    assert list(named.summary["gen_key_sentences"]) == [12, 12]
    assert list(named.curves["gen_key"].isna()) == [True, False]

    write(tmp_path, gen=swaps(linear=True))
    by_column = simulate(data=data, out=out, **TINY)
    assert list(by_column.summary["gen_hierarchical"]) == list(named.summary["gen_key"])
    pd.testing.assert_frame_equal(by_column.curves, named.curves)
    with pytest.raises(InputError, match="from 1 to 5, not 6"):
        simulate(data=data, out=out, key_word=6, **TINY)


def test_a_released_folder_loses_its_first_word_scores_and_nothing_else(tmp_path):
    stored = pd.read_csv(RELEASED / "summary.csv")
    stored_curves = pd.read_csv(RELEASED / "curves.csv")
    assert (stored["gen_key"] == 1).all(), "every output starts with the right, but idle, word"
    results = load_results(shutil.copytree(RELEASED, tmp_path / "results"))
    kept = stored.drop(columns="gen_key")
    pd.testing.assert_frame_equal(results.summary[list(kept)], kept, check_dtype=False)
    assert list(results.summary["gen_key"].fillna(-1)) == [-1, 1]
    is_question = stored_curves["condition"].str.startswith("own_questions")
    expected = stored_curves.assign(gen_key=stored_curves["gen_key"].where(is_question))
    pd.testing.assert_frame_equal(results.curves, expected, check_dtype=False)


@pytest.mark.slow
def test_a_language_model_learns_plain_sentences_and_is_tested_on_pairs(tmp_path):
    sentences = [
        f"The {noun} {place} {verb}"
        for noun, verb in (("yak", "reads"), ("yaks", "read"))
        for place in ("here", "there", "present", "past")
    ]
    data = write(tmp_path, train=sentences, val=sentences, test=sentences)
    options = {"lr": 0.05, "check_every": 15, "min_updates": 0, "patience": 1, "max_updates": 3000}
    options |= {name: value for name, value in TINY.items() if name != "updates"}
    results = simulate(data=data, out=tmp_path / "out", **options)
    (run,), curve = results.summary.itertuples(), results.curves["dev_perplexity"]
    assert run.outcome == "converged"
    assert (np.diff(curve) < 0).tolist() == [True] * (len(curve) - 2) + [False]
    assert run.test_perplexity == pytest.approx(curve.min())
    assert run.test_perplexity == pytest.approx(8 ** (1 / 5), rel=0.05)  # 8 sentences of 5 tokens
    assert results.summary[["test_full", "gen_key", "gen_full"]].isna().all(axis=None)
    bits = load_model(results.path).evaluate(f"{data}.test")["surprisal"]
    assert run.test_perplexity == pytest.approx(2 ** (bits.sum() / 40))

    # No sentence of training goes on after its verb, so the first two pairs are new.
    pairs = [
        "The yaks here,read there,reads there",
        ",The yak past reads yak.,The yak past read yak.",
    ]
    pairs += ["The yaks here,read,reads", ",The yak past read.,The yak past reads."]
    (tmp_path / "pairs.csv").write_text("\n".join(["context,target,rival", *pairs]))
    answers = choose(results.path, tmp_path / "pairs.csv", out=tmp_path / "pairs", quiet=True)
    assert (answers.answers["p_target"][:2] > 0.9).all()
    assert answers.answers["p_target"][2:].isna().all()
    page = write_report(results.path, out=tmp_path / "report").read_text(encoding="utf-8")
    assert "Perplexity per token on the dev set was checked" in page
    assert "sentence accuracy" not in page
    assert "followed McCoy" not in page


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_an_infinite_perplexity_is_stored_and_drawn(tmp_path, engine):
    for split in ("train", "dev", "test", "gen"):
        (tmp_path / f"plain.{split}").write_text("a b c .\nb a .\nc c b a .\n")
    model = {"objective": "lm", "decoder": "Transformer", "hidden_size": 12, "engine": engine}
    options = {"lr": 300, "updates": 1, "device": "cpu", "quiet": True, "out": tmp_path / "out"}
    results = simulate(data=tmp_path / "plain", **model, **options)
    assert list(results.summary["test_perplexity"]) == [float("inf")]
    assert (results.path / "figure.png").exists()
