import io
import shutil

import pandas as pd
import pytest
import torch

from cogmodel import InputError
from simulations.seq2seq import load_model
from simulations.seq2seq.__main__ import main

MODELS = [
    "GRU_GRU_location",
    "GRU_GRU_none",
    "LSTM_LSTM_none",
    "ONLSTM_ONLSTM_none",
    "SRN_SRN_content",
    "SquashedLSTM_SquashedLSTM_location",
    "Tree_Tree_none",
    "UnsquashedGRU_UnsquashedGRU_location",
]


def checkpoint(reference, model):
    return reference / "seq2seq" / "checkpoints" / f"question_{model}_0.001_256_0"


@pytest.mark.parametrize("model", MODELS)
def test_the_authors_weights_give_the_authors_outputs(reference, tmp_path, capsys, model):
    folder = checkpoint(reference, model)
    expected = pd.read_csv(reference / "seq2seq" / "expected" / f"{folder.name}.tsv", sep="\t")
    expected[["input", "target"]].to_csv(tmp_path / "data", sep="\t", index=False, header=False)
    files = {"--checkpoint": folder, "--data": tmp_path / "data", "--out": tmp_path / "out.tsv"}
    assert main(["evaluate", *(str(part) for pair in files.items() for part in pair)]) == 0
    ours = pd.read_csv(tmp_path / "out.tsv", sep="\t")
    assert list(ours) == ["input", "target", "output"]
    assert (ours["output"] == expected["output"]).sum() >= 199
    printed = capsys.readouterr()
    assert f"{(ours['output'] == ours['target']).mean():.4f}" in printed.out.splitlines()[1]
    assert ("given the target's tree" in printed.err) == ("Tree" in model)


def test_typed_sentences(reference, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("My yak flies. quest\nMy yak does read. quest\n"))
    assert main(["ask", "--checkpoint", str(checkpoint(reference, "Tree_Tree_none"))]) == 2
    printed = capsys.readouterr()
    assert "unknown word 'flies'" in printed.err
    assert printed.out == "does my yak read ?\n"


def test_a_sentence_longer_than_the_attention(reference, tmp_path):
    (tmp_path / "data").write_text(f"\n{'my ' * 20}. decl\tmy .\n")
    with pytest.raises(InputError, match=r"data, line 2: .*up to 20 tokens"):
        load_model(checkpoint(reference, "GRU_GRU_location")).evaluate(tmp_path / "data")


def test_bad_checkpoints(reference, tmp_path):
    folder = tmp_path / "copy"
    shutil.copytree(checkpoint(reference, "GRU_GRU_none"), folder, copy_function=shutil.copyfile)
    with pytest.raises(InputError, match="--index"):
        load_model(folder)
    torch.save({"not only tensors": io.StringIO()}, folder / "question.encoder.0.0.0")
    with pytest.raises(InputError, match="holds more than tensors"):
        load_model(folder)
