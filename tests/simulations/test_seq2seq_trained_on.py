"""`choose` leaves out the items that a run was trained on."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import InputError, write_report
from simulations.seq2seq import choose, simulate
from stimuli.choice import read_list
from stimuli.spelling import as_tokens, as_written
from stimuli.syntax import Sizes, generate

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
SIZES = (300, 5, 5, 5)
SMALL = {"hidden_size": 8, "updates": 2, "sizes": SIZES, "engine": "torch", "quiet": True}
OTHER_DETERMINER = {"the": "my"} | dict.fromkeys(["some", "my", "your", "our", "her"], "the")


def items(examples):
    """People's spelling of each example, against a rival that has other determiners."""
    rows = []
    for source, target, *_ in examples:
        rival = [OTHER_DETERMINER.get(word, word) for word in target]
        rows.append([as_written(tuple(words)) for words in (source[:-1], target, rival)])
    return pd.DataFrame(rows, columns=["context", "target", "rival"])


def left_out(checkpoint, table, out):
    return choose(checkpoint, table, out=out, quiet=True).answers["p_target"].isna().tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"task": "tense", "data_seed": 4},
        {"task": "tense", "data_version": 1},
        {"task": "question_bracket"},
        {"task": "question", "unambiguous_share": 0.1},
        {"task": "question", "grammar": ROOT / "examples" / "centre.toml"},
    ],
)
def test_the_training_set_is_drawn_again_as_it_was(tmp_path, options):
    trained = simulate(out=tmp_path / "runs", **SMALL, **options)
    drawn = {name: value for name, value in options.items() if name not in ("task", "data_seed")}
    task = options["task"].removesuffix("_bracket")
    data = generate(task, options.get("data_seed", 0), Sizes(*SIZES), **drawn)
    table = items([*data.train[:3], data.train[-1], *data.test[:2], *data.gen[:2]])
    assert left_out(trained, table, tmp_path / "out") == [True] * 4 + [False] * 4


@pytest.mark.slow
def test_only_the_run_that_saw_an_item_loses_it_and_the_report_counts_it(tmp_path):
    folders = [
        simulate(out=tmp_path / str(n), data_seed=n, runs=f"{n}-{n}", **SMALL) for n in (1, 2)
    ]
    data = generate("question", 1, Sizes(*SIZES))
    results = choose(folders, items([*data.train[:2], *data.gen]), out=tmp_path / "out", quiet=True)
    answers = results.answers
    assert answers.groupby("run")["p_target"].count().to_dict() == {1: 5, 2: 7}
    (row,) = results.summary.itertuples()
    assert (row.items, row.missing) == (6, 1)
    assert "2 of 14 answers" in write_report(results, out=tmp_path / "report").read_text("utf-8")


def test_a_list_with_nothing_new_to_test_is_refused(tmp_path):
    trained = simulate(out=tmp_path / "runs", **SMALL)
    data = generate("question", 0, Sizes(*SIZES))
    table = items([*data.train[:2], data.test[0]]).assign(condition=["a", "b", "filler"])
    with pytest.raises(InputError, match="every critical item"):
        choose(trained, table, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_copy_in_training_does_not_give_the_question_away(tmp_path):
    trained = simulate(out=tmp_path / "runs", **SMALL)
    train = generate("question", 0, Sizes(*SIZES)).train
    copy = next(e for e in train if e.input[-1] == "decl" and e.input[2] == "does")
    question = copy._replace(target=("does", *copy.target[:2], *copy.target[3:-1], "?"))
    assert left_out(trained, items([copy, question]), tmp_path / "out") == [True, False]


def test_a_stored_folder_is_checked_against_its_own_kind_of_data(tmp_path):
    stored = FIXTURES / "seq2seq-format-1"
    data = generate("question", 0, Sizes(*SIZES), data_version=1)
    table = items([data.train[-1], data.test[0]])
    assert left_out(stored, table, tmp_path / "old") == [True, False]

    new = simulate(out=tmp_path / "runs", **SMALL)
    for checkpoints, out in [([stored, new], "both"), (new, "old")]:
        with pytest.raises(InputError, match="different data versions"):
            choose(checkpoints, table, out=tmp_path / out)
    assert not (tmp_path / "both").exists()


def test_weights_outside_their_folder_are_marked_as_unchecked(tmp_path):
    (weights,) = FIXTURES.glob("seq2seq-format-1/runs/*/*.safetensors")
    data = generate("question", 0, Sizes(*SIZES), data_version=1)
    out = tmp_path / "out"
    results = choose(shutil.copy(weights, tmp_path), items(data.train[:1]), out=out, quiet=True)
    assert results.answers["p_target"].notna().all()
    assert [c["training_checked"] for c in results.conditions.values()] == [False]

    manifest = json.loads((out / "manifest.json").read_text())
    for condition in manifest["conditions"].values():
        del condition["training_checked"], condition["data_version"]
    (out / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="not checked"):
        choose(weights, items(data.train[:1]), out=out)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["question", "tense", "passive"])
def test_default_training_has_no_item_of_a_built_in_list(task):
    data = generate(task)
    trained_on = {tokens[:-1] for tokens in data.train.inputs}
    contexts = {tuple(as_tokens(item.context, data.vocabulary)) for item in read_list(task)}
    assert len(contexts) > 40
    assert not contexts & trained_on
