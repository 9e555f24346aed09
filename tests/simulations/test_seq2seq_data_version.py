"""A results folder has one version of the generated sentences, and keeps it."""

import json
import shutil
from pathlib import Path

import pytest

from cogmodel import InputError
from simulations.seq2seq import simulate
from simulations.seq2seq.__main__ import main
from stimuli.syntax import Sizes, generate, read_examples

STORED = Path(__file__).parents[1] / "fixtures" / "seq2seq-format-1"
SIZES = (300, 5, 5, 5)
SMALL = {"hidden_size": 8, "updates": 2, "sizes": SIZES, "engine": "torch", "quiet": True}


def generated(version):
    data = generate("tense", 0, Sizes(*SIZES), data_version=version)
    return [" ".join(example.input) for example in [*data.test, *data.gen]]


def answered(results):
    return list(results.outputs(results.summary["condition"].iloc[-1], 1)["input"])


@pytest.mark.slow
def test_a_stored_folder_is_extended_with_its_own_kind_of_data(tmp_path, capsys):
    out = shutil.copytree(STORED, tmp_path / "stored")
    with pytest.raises(InputError, match=r"data version 1.* version 2"):
        simulate(task="tense", data_version=2, out=out, **SMALL)
    assert (out / "manifest.json").read_bytes() == (STORED / "manifest.json").read_bytes()

    simulate(task="question", out=out, **SMALL)  # Its stored hash refuses other sentences.
    assert answered(simulate(task="tense", out=out, **SMALL)) == generated(1) != generated(2)
    assert "data version 1" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "version"), [(None, 2), (1, 1)])
def test_a_new_folder_names_its_version_and_keeps_it(tmp_path, asked, version):
    simulate(task="question", data_version=asked, out=tmp_path, **SMALL)
    results = simulate(task="tense", out=tmp_path, **SMALL)
    assert results.manifest.settings["data_version"] == version
    assert answered(results) == generated(version)
    with pytest.raises(InputError, match="cannot be mixed"):
        simulate(task="tense_aux", data_version=3 - version, out=tmp_path, **SMALL)


def test_an_unknown_version_is_refused(tmp_path):
    with pytest.raises(InputError, match="data version"):
        simulate(data_version=3, out=tmp_path / "new", **SMALL)
    out = shutil.copytree(STORED, tmp_path / "later")
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["settings"]["data_version"] = 3
    (out / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="Upgrade"):
        simulate(out=out, **SMALL)


def test_the_sentences_of_a_stored_folder_can_be_exported(tmp_path):
    command = ["export", "--task", "tense", "--data-version", "1", "--out", str(tmp_path / "t")]
    assert main([*command, "--sizes", *map(str, SIZES)]) == 0
    assert [" ".join(e.input) for e in read_examples(tmp_path / "t.test")] == generated(1)[:5]
