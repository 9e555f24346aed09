"""Each example at a small size, and from there into the report."""

import importlib
import json
from pathlib import Path

import pytest

from cogmodel import write_report
from cogmodel.__main__ import main
from stimuli.phrase import read_items

pytestmark = pytest.mark.slow

PHRASE = {"runs": 2, "updates": 3}
SEQ2SEQ = {"sizes": (100, 5, 10, 10), "updates": 3}
SIZES_AND_FINDINGS = {
    "own_phrase_model": (PHRASE, "The model PhraseGRU is defined in own_phrase_model.py"),
    "structured_model": (PHRASE, "across models: ambiguous training (100 trials, one-hot)"),
    "own_seq2seq_model": (SEQ2SEQ, "The model DotAttention is defined in own_seq2seq_model.py"),
    "objectives": (
        SEQ2SEQ | {"hidden_size": 8},
        "GRU language model (rate 0.003, 8 units, 3 updates)",
    ),
    "long_training": (SEQ2SEQ | {"hidden_size": 8, "runs": 1}, "4 layers of 8 units"),
    "centre_embedding": (
        SEQ2SEQ | {"hidden_size": 8},
        "grammar centre.toml, and the same in every run",
    ),
    "tree_control": (SEQ2SEQ | {"hidden_size": 8}, "if given the tree of the linear rule"),
}


def example(name):
    return importlib.import_module(f"examples.{name}").main


def test_no_example_is_left_out():
    files = (Path(__file__).parents[1] / "examples").glob("*.py")
    assert {file.stem for file in files} == {
        *SIZES_AND_FINDINGS,
        "pretrained_model",
        "own_pictures",  # tests/experiments_human/web/test_media.py sits through it.
    }


@pytest.mark.parametrize("name", SIZES_AND_FINDINGS)
def test_an_example_ends_in_a_report(name, tmp_path):
    size, finding = SIZES_AND_FINDINGS[name]
    results = example(name)(out=tmp_path / "runs", jobs=1, device="cpu", **size)
    assert "nan" not in str(results)
    assert finding in write_report(results.path, out=tmp_path).read_text(encoding="utf-8")


def test_a_pretrained_model_is_compared_with_people_only_if_it_passes_the_controls(tmp_path):
    pytest.importorskip("transformers", reason="needs the lm extra")
    items, people = tmp_path / "items.csv", tmp_path / "people.csv"
    rows = [f"{item.phrase},{item.picture_text}" for item in read_items()[::12]]
    items.write_text("\n".join(["phrase,picture", *rows]))
    results = example("pretrained_model")(
        items=items, sentences=2, runs=1, jobs=1, out=tmp_path / "lm"
    )
    assert list(results.summary["task"]) == ["phrase", "question", "tense"]
    assert results.summary["verdict"][0] == "fails the controls"

    assert main(["simulate-participants", "--out", str(people)]) == 0
    for least, groups in [(0.75, 1), (0, 2)]:
        write_report([people, results.path], out=tmp_path, min_accuracy=least)
        found = json.loads((tmp_path / "results.json").read_text())
        assert len(found["comparison"]["groups"]) == groups
