import re

import pandas as pd
import pytest

from cogmodel import InputError
from simulations import phrase, seq2seq
from simulations.phrase.__main__ import main

TEMPLATE = """import torch
from torch import nn
torch.manual_seed(42)
class Mine(nn.Module):
    def __init__(self, {arguments}):
        super().__init__()
        {layers}

    def forward(self, {inputs}):
        return {result}
"""
PHRASE = {
    "arguments": "input_size, n_outputs",
    "layers": "self.map, self.drop = nn.Linear(input_size, n_outputs), nn.Dropout(0.3)",
    "inputs": "x",
    "result": "self.map(self.drop(x)).sum(1)",
}
SEQ2SEQ = {
    "arguments": "n_words",
    "layers": "self.table = nn.Embedding(n_words, n_words)",
    "inputs": "source, written",
    "result": "self.table(written) + self.table(source).mean(1, keepdim=True)",
}
SMALL = {"sizes": (100, 5, 10, 10), "updates": 4, "device": "cpu"}


def write(folder, parts, **changes):
    (folder / "mine.py").write_text(TEMPLATE.format(**parts | changes))
    return f"{folder / 'mine.py'}:Mine"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"result": "self.map(x)"}, r"shape \(7, 4, 9\).* here \(7, 9\). Keep one step"),
        ({"result": "self.map(x), x"}, "returns a tuple"),
        ({"result": "self.map(x[:, 0]).softmax(1)"}, "Remove the softmax"),
        ({"result": "self.map(x[:, 0]).detach()"}, "depends on no parameter"),
        ({"result": "self.map(x.flatten(1))"}, r"\(7, 4, 170\) failed at line 10 \(RuntimeError"),
        ({"result": "self.map(x.cumsum(0))[:, 3]"}, "batch_first=True"),
        ({"layers": "torch.manual_seed(42)"}, "all runs alike"),
        ({"arguments": "size"}, r"Mine\(input_size, n_outputs\) failed"),
        ({"layers": "self.map = ("}, "SyntaxError.* line 7"),
    ],
)
def test_a_broken_phrase_model_gets_its_remedy(changes, message, tmp_path, capsys):
    model = write(tmp_path, PHRASE, **changes)
    assert main(["--study", "ambiguous", "--model", model, "--out", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(f"mine.py, Mine: .*{message}", line)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("self.table(source)", r"\(batch, length, n_words\)"),
        ("self.table(written.roll(-1, 1))", "causal mask"),
        ("self.table(written).squeeze()", r"here \(1, 1,"),
    ],
)
def test_a_broken_seq2seq_model_gets_its_remedy(result, message, tmp_path):
    with pytest.raises(InputError, match=message):
        seq2seq.simulate(model=write(tmp_path, SEQ2SEQ, result=result), out=tmp_path / "o", **SMALL)


@pytest.mark.slow
def test_a_phrase_model_is_seeded_in_any_worker_and_gets_a_baseline(tmp_path):
    options = {"model": write(tmp_path, PHRASE), "input": "one-hot", "training": "interpolation"}
    options |= {"updates": 5, "train_size": 20, "device": "cpu"}
    both = phrase.simulate(runs=2, jobs=2, out=tmp_path / "both", **options)
    alone = phrase.simulate(runs="2-2", jobs=1, out=tmp_path / "alone", **options)
    first, second = (own for _, own in both.answers.groupby("run")["p_1"])
    assert list(alone.answers["p_1"]) == list(second) != list(first)
    assert list(both.tukey["b"]) == ["interpolation-20-baseline-own_Mine"]
    assert both.manifest.engines == {name: ["torch on cpu"] for name in both.conditions}

    write(tmp_path, PHRASE, result="self.map(x[:, 3])")
    with pytest.raises(InputError, match=r"source lines of Mine \(mine.py\) differ"):
        phrase.simulate(runs=3, out=tmp_path / "both", **options)


@pytest.mark.parametrize(
    ("objective", "changes"),
    [("seq2seq", {}), ("lm", {"inputs": "words", "result": "self.table(words).cumsum(1)"})],
)
def test_a_seq2seq_model_is_loaded_only_with_its_file(objective, changes, tmp_path):
    model = write(tmp_path, SEQ2SEQ, **changes)
    results = seq2seq.simulate(model=model, objective=objective, out=tmp_path / "out", **SMALL)
    with pytest.raises(InputError, match=r"--model FILE\.py:Mine"):
        seq2seq.load_model(results.path)
    stored = results.outputs(*results.conditions, 1).head(3)
    answers = stored["input"].map(seq2seq.load_model(results.path, model=model).answer)
    pd.testing.assert_series_equal(answers, stored["output"], check_names=False)


def test_cuda_refuses_a_model_that_leaves_a_tensor_on_the_cpu(cuda, tmp_path):
    model = write(tmp_path, PHRASE, result="self.map(x[:, 0]) + torch.ones(9)")
    with pytest.raises(InputError, match=r"on the GPU failed at line 10.*device="):
        phrase.simulate("ambiguous", model=model, out=tmp_path / "out")
    model = write(tmp_path, SEQ2SEQ, result="self.table(written) * torch.ones(1)")
    with pytest.raises(InputError, match="--device cpu"):
        seq2seq.simulate(model=model, out=tmp_path / "out", **SMALL | {"device": cuda})
    assert not (tmp_path / "out").exists()
