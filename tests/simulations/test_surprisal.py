"""Surprisal from the command line and from Python, by pretrained and by trained models."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from cogmodel import InputError, load_results, write_report
from cogmodel.training.seq2seq.modules import load_module
from simulations.pretrained import simulate
from simulations.pretrained.__main__ import main
from simulations.seq2seq import choose, load_model
from simulations.seq2seq import simulate as train
from stimuli.spelling import as_written
from stimuli.syntax import Sizes, generate
from tests.cogmodel.pretrained.conftest import tiny, transformers  # noqa: F401
from tests.cogmodel.pretrained.test_surprisal import by_plain_passes
from tests.simulations.test_seq2seq_choose import store

pytestmark = pytest.mark.slow

TEXTS = ["the keys are old.", "the key is lost"]


def sentences(*texts):
    return pd.DataFrame({"sentence": texts})


def test_the_command_stores_words_and_sentences(tiny, tmp_path):  # noqa: F811
    (causal, model, tokenizer), (masked, *_) = tiny("gpt2"), tiny("bert", "MaskedLM")
    items, out = tmp_path / "list.csv", tmp_path / "out"
    pd.DataFrame({"Text": TEXTS, "critical": 3}).to_csv(items, index=False)
    options = ["--task", "surprisal", "--items", str(items), "--column", "sentence=Text"]
    for folder in (causal, masked):
        assert main(["--model", folder, *options, "--out", str(out), "--jobs", "1"]) == 0

    results = load_results(out)
    words, wholes = results.answers.set_index("model"), results.sentences.set_index("model")
    expected = np.array([by_plain_passes(model, tokenizer, text) for text in TEXTS])
    assert " ".join(words.loc["gpt2", "word"]) == " ".join(TEXTS)
    np.testing.assert_allclose(words.loc["gpt2", "surprisal"], expected[:, 1:].ravel(), atol=3e-4)
    np.testing.assert_allclose(
        wholes.loc["gpt2", "log_probability"], -np.log(2) * expected[:, 0], atol=3e-4
    )
    assert words.loc["bert", "surprisal"].isna().all()
    assert (wholes.loc["bert", "log_probability"] < 0).all()
    (reason,) = results.missing
    assert reason in write_report(out, out=tmp_path / "report").read_text("utf-8")
    with pytest.raises(InputError, match="--out"):
        simulate(causal, task="surprisal", items=sentences("the key"), out=out)


def test_each_revision_is_a_model_of_its_own(tiny, tmp_path, monkeypatch):  # noqa: F811
    """The hub's cache on disk stands in for the hub."""
    repository, expected = tmp_path / "cache" / "models--lab--small", []
    (repository / "refs").mkdir(parents=True)
    for layers, revision in enumerate(["step1", "step2"], start=1):
        folder, model, tokenizer = tiny("gpt2", num_hidden_layers=layers)
        commit = str(layers) * 40
        shutil.move(folder, repository / "snapshots" / commit)
        (repository / "refs" / revision).write_text(commit)
        expected += by_plain_passes(model, tokenizer, TEXTS[0])[1:]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    options = {"task": "surprisal", "items": sentences(TEXTS[0]), "out": tmp_path / "out"}

    results = simulate("lab/small", revision=["step1", "step2"], jobs=1, quiet=True, **options)
    np.testing.assert_allclose(results.answers["surprisal"], expected, atol=3e-4)
    assert list(results.models["model"]) == ["small-step1", "small-step2"]
    assert [c["revision"] for c in results.manifest.conditions.values()] == ["step1", "step2"]
    assert len(set(results.manifest.hashes.values())) == 3
    for source in ("lab/small", repository / "snapshots" / commit):
        with pytest.raises(InputError, match="revision"):
            simulate(source, revision="step3", **options)


@pytest.mark.parametrize("decoder", ["LSTM", "Transformer"])
def test_a_trained_model_gives_a_plain_forward_pass_until_a_word_is_unknown(tmp_path, decoder):
    weights = store(tmp_path / "runs", objective="lm", decoder=decoder)
    items = sentences(
        "My yak does high-five the newt.", "My okapi does read.", "Okapis.", "my " * 101
    )
    results = choose(weights, items, out=tmp_path / "out", quiet=True, device="cpu")

    model = load_model(weights, device="cpu")
    words = ["my", "yak", "does", "high_five", "the", "newt", "."]
    tokens = [model.vocabulary.numbers[word] for word in words]
    with torch.no_grad():
        module = load_module(model.architecture, None, model.weights).eval()
        logs = module(torch.tensor([[0, *tokens[:-1]]]))[0].log_softmax(-1)[range(7), tokens]
    bits = -logs.numpy() / np.log(2)
    expected = [*bits[:5], bits[5] + bits[6], bits[0], *[np.nan] * 4]
    np.testing.assert_allclose(results.answers["surprisal"][:11], expected, atol=1e-4)
    assert list(results.answers["surprisal"][11:].isna()) == [False] * 100 + [True]
    assert results.answers["why_missing"].nunique() == 3
    np.testing.assert_allclose(
        results.sentences["log_probability"], [logs.sum(), *[np.nan] * 3], atol=1e-4
    )
    with pytest.raises(InputError, match=r"row 2: .*'okapi'"):
        choose(weights, items[1:], out=tmp_path / "other")


def test_a_sentence_of_the_training_set_is_left_out(tmp_path):
    sizes = (50, 5, 5, 5)
    small = {"hidden_size": 8, "updates": 2, "sizes": sizes, "engine": "torch", "quiet": True}
    trained = train(objective="lm", decoder="GRU", runs=2, jobs=1, out=tmp_path / "runs", **small)
    data = generate("question", 0, Sizes(*sizes))
    items = sentences(*(as_written(e.input[:-1]) for e in (data.train[0], data.test[0])))
    results = choose(trained, items, out=tmp_path / "out", quiet=True)
    assert list(results.sentences["log_probability"].isna()) == [True, False] * 2


def test_only_a_language_model_has_a_surprisal(tmp_path):
    with pytest.raises(InputError, match="--objective lm"):
        choose(store(tmp_path), sentences("My yak does read."), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
