import json
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, write_report
from cogmodel.seq2seq.checkpoints import Checkpoints
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq
from simulations.seq2seq import estimate, load_model, simulate
from simulations.seq2seq.__main__ import main
from simulations.seq2seq.commands import train
from simulations.seq2seq.plan import conditions
from simulations.seq2seq.studies import published
from stimuli.io.command_line import parser_of
from tests.simulations.test_seq2seq_choose import store

SMALL = {"hidden_size": 8, "sizes": (100, 10, 20, 20), "max_updates": 12, "check_every": 4}
SMALL |= {"quiet": True, "device": "cpu"}


def write_own_data(folder, **replaced):
    """Reversing two or three letters."""
    words = [f"{a} {b}{c}" for a in "xyz" for b in "xyz" for c in ("", " x", " é")]
    lines = "".join(f"{word} .\t{word[::-1]} .\r\n\r\n" for word in words)
    for split in ("train", "dev", "test", "gen"):
        (folder / f"mine.{split}").write_text(replaced.get(split, lines), encoding="utf-8-sig")
    return folder / "mine"


def test_the_paper_has_42_configurations(reference):
    released = pd.read_csv(reference / "seq2seq" / "released_results.csv")
    theirs = released[["task", "encoder", "decoder", "attention", "batch_size"]].drop_duplicates()
    cells = conditions("all")
    suffix = {"correct": "", "right_branching": "RB"}
    ours = [
        (
            c.task,
            *(u + suffix[c.parse_strategy] for u in (c.encoder, c.decoder)),
            c.attention,
            c.batch_size,
        )
        for c in cells
    ]
    assert len(ours) == 42
    assert set(ours) == set(theirs.itertuples(index=False, name=None))
    assert {row["condition"] for row in published()} <= {cell.name for cell in cells}
    assert {cell.patience for cell in cells if "bracket" in cell.task} == {6}


def test_the_authors_option_lines():
    line = "--task question --encoder tree --decoder TREE --attention none --lr 0.001 0.01 --hs 256"
    options = parser_of("", train).parse_args(
        [*line.split(), "--parse_strategy", "right_branching"]
    )
    assert [(cell.name, cell.min_updates) for cell in conditions(None, **vars(options))] == [
        (f"question_Tree_Tree_none_{lr}_256_right_branching", 150_000) for lr in (0.001, 0.01)
    ]


@pytest.mark.slow
def test_a_model_learns_a_users_own_task(tmp_path):
    data = write_own_data(tmp_path)
    options = {"optimizer": "adam", "lr": 0.02, "hidden_size": 24, "max_updates": 250}
    results = simulate(
        data=data, attention="content", check_every=50, out=tmp_path / "out", **options
    )
    (run,) = results.summary.itertuples()
    assert (run.task, run.updates) == ("own_mine", 250)
    assert run.test_full == results.curves["dev_full"].max() > 0.8
    outputs = load_model(results.path).evaluate(f"{data}.gen")
    stored = results.outputs(run.condition, 1).query("split == 'gen'")
    assert outputs.to_numpy().tolist() == stored.drop(columns="split").to_numpy().tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        {"decoder": "Transformer"},
        {"objective": "lm", "decoder": "Transformer"},
        {"objective": "lm"},
    ],
)
def test_models_beyond_the_paper_learn_for_a_fixed_time(tmp_path, model):
    options = {"lr": 0.01, "hidden_size": 32, "updates": 150, "check_every": 50, "device": "cpu"}
    results = simulate(data=write_own_data(tmp_path), out=tmp_path / "out", **options, **model)
    (run,) = results.summary.itertuples()
    assert (run.updates, run.outcome) == (150, "fixed")
    assert run.test_full == results.curves["dev_full"].iloc[-1] > 0.6


@pytest.mark.slow
def test_a_tree_decoder_is_also_given_the_move_first_tree(tmp_path):
    options = {"encoder": "Tree", "decoder": "Tree", "out": tmp_path / "out", **SMALL}
    simulate(parse_strategy="right_branching", **options)
    simulate(task="tense", **options)
    results = simulate(**options)
    assert list(results.summary["control_key"].notna()) == [False, False, True]
    gen = results.outputs(results.summary["condition"][2], 1).query("split == 'gen'")
    gen[["input", "target"]].to_csv(tmp_path / "gen", sep="\t", header=False, index=False)
    model = load_model(results.path / "runs" / results.summary["condition"][2])
    folder = results.path / "runs" / results.summary["condition"][2]
    assert load_model(folder, parse_strategy="Right-Branching").trees == ("right_branching",) * 2
    with pytest.raises(InputError, match="unknown parse strategy 'left'"):
        load_model(folder, parse_strategy="left")
    control = model.evaluate(tmp_path / "gen", move_first_tree=True)["output"]
    assert list(control) == list(gen["control_output"]) != list(gen["output"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [{"attention": "location"}, {"optimizer": "adam"}, {"decoder": "Transformer"}]
)
def test_a_killed_run_resumes_to_the_same_result(tmp_path, monkeypatch, model):
    options = model | SMALL
    whole = simulate(out=tmp_path / "whole", **options)
    save, saved = Checkpoints.save, []

    def save_and_die_once(self, runs):
        save(self, runs)
        saved.append(runs[0].updates)
        if len(saved) == 1:
            raise MemoryError

    monkeypatch.setattr(Checkpoints, "save", save_and_die_once)
    with pytest.raises(MemoryError):
        simulate(out=tmp_path / "killed", **options)
    resumed = simulate(out=tmp_path / "killed", **options)
    assert saved == [4, 8, 12]
    pd.testing.assert_frame_equal(resumed.curves, whole.curves, check_exact=True)
    np.testing.assert_equal(load_model(resumed.path).weights, load_model(whole.path).weights)
    assert not list(tmp_path.rglob("*.checkpoint"))
    with pytest.raises(InputError, match="max updates is 12 there and 16 now"):
        simulate(out=tmp_path / "killed", **options | {"max_updates": 16})


@pytest.mark.slow
def test_a_run_that_another_engine_finishes_names_both_and_leaves_no_file(tmp_path, monkeypatch):
    save = Checkpoints.save

    def die_in_the_second_save(self, runs):
        save(self, runs)
        (checkpoint,) = tmp_path.rglob("*.checkpoint")
        checkpoint.with_name(f".{checkpoint.name}.0123abcd.tmp").touch()
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", die_in_the_second_save)
        with pytest.raises(MemoryError):
            simulate(out=tmp_path, engine="torch", **SMALL)
    resumed = simulate(out=tmp_path, **SMALL)
    assert list(resumed.manifest.engines.values()) == [["numba on cpu", "torch on cpu"]]
    assert not list(tmp_path.rglob("*.checkpoint*"))


@pytest.mark.slow
def test_a_report_on_several_models_with_a_failed_one(tmp_path):
    out = tmp_path / "runs"
    simulate(runs=2, lr=[0.01, 1e38], out=out, **SMALL)
    simulate(runs=2, encoder="Tree", decoder="Tree", out=out, **SMALL)
    results = simulate(task="tense", out=out, **SMALL)
    summary = pd.read_csv(out / "summary.csv")
    assert list(summary["outcome"] == "failed") == list(summary["gen_key"].isna())
    assert list(summary["outcome"] == "failed") == [False, False, True, True, False, False, False]
    assert "2 runs failed" in str(results)
    with pytest.raises(InputError, match="failed in training"):
        load_model(out / "runs" / summary["condition"][2])

    page = write_report(out, out=tmp_path / "report").read_text(encoding="utf-8")
    found = json.loads((tmp_path / "report" / "results.json").read_text())
    assert {"medians", "fronted-by-deleted", "main-verb", "examples"} <= found["study-1"].keys()
    assert found["study-1-question"]["anova"]["df_between"] == 1
    assert "tree decoder is given the target" in page
    assert ">nan" not in page


@pytest.mark.parametrize(
    ("arguments", "dev", "message"),
    [
        ("--encoder Tree --attention location", None, "takes no attention"),
        ("--encoder Tree --task tense_bracket", None, "--task tense"),
        ("--study trees --encoder GRU", None, "Drop --encoder"),
        ("--encoder Transformer --decoder GRU", None, "pairs only"),
        ("--objective lm --decoder Tree", None, "GRU, LSTM, Transformer"),
        ("--updates 10 --patience 2", None, "--patience"),
        ("--lr 0", None, "above 0"),
        ("", "x .\tx .\nx . x .", "mine.dev, line 2: there is no tab"),
        ("", "q .\tx .", "mine.dev, line 1: unknown word 'q'"),
        ("", "x " * 101 + "\tx .", "mine.dev, line 1: .*limit is 100"),
        ("--decoder Tree", "x .\tx .", "mine.train, line 1: "),
    ],
)
def test_bad_input_is_one_line_before_any_output(tmp_path, capsys, arguments, dev, message):
    data = ["--data", str(write_own_data(tmp_path, dev=dev))] if dev else []
    assert main([*arguments.split(), *data, "--out", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_an_exported_task_trains_as_the_generated_one(tmp_path, capsys):
    export = [
        "export",
        "--task",
        "tense",
        "--sizes",
        "3000",
        "5",
        "5",
        "5",
        "--out",
        f"{tmp_path}/t",
    ]
    assert (main(export), main(export)) == (0, 2)
    options = SMALL | {"encoder": "Tree", "sizes": (3000, 5, 5, 5)}
    own = simulate(data=tmp_path / "t", out=tmp_path / "own", **options | {"sizes": None})
    generated = simulate(task="tense", out=tmp_path / "generated", **options)
    first, second = (r.outputs(r.summary["condition"][0], 1)["target"] for r in (own, generated))
    assert list(first) == list(second)


@pytest.mark.slow
def test_brackets_in_own_data_are_trees_for_tree_models_and_part_of_the_data(tmp_path):
    def train(line, **model):
        data = write_own_data(tmp_path, **dict.fromkeys(("train", "dev", "test", "gen"), line))
        return simulate(data=data, out=tmp_path / "out", **SMALL | {"sizes": None}, **model)

    trees = {"encoder": "Tree", "decoder": "Tree"}
    line = "[ a b ] [ c . ]\t[ c [ a b ] ] ?"
    for model in (trees, {}, trees | {"parse_strategy": "right_branching"}):
        results = train(line, **model)
    assert [len(output.split()) for output in results.examples["output"][::2]] == [4, 4]
    with pytest.raises(InputError, match="sentences for own_mine"):
        train(line.replace("[ a b ] [ c . ]", "a [ b [ c . ] ]"), **trees)


def test_a_parse_strategy_without_a_tree_changes_nothing():
    assert conditions(None, parse_strategy="right_branching") == conditions(None)


def test_an_estimate_times_full_batches(monkeypatch):
    """The kernels skip what a short batch lacks."""
    batches = []

    def timed(simulation, *_):
        batches.append(simulation.draws(0).batches)
        return 1.0

    monkeypatch.setattr("cogmodel.seq2seq.study.seconds_per_update", timed)
    model = {"decoder": "Transformer", "objective": "lm", "hidden_size": 8, "batch_size": 64}
    estimate(**model, device="cpu")
    assert (batches[0] >= 0).mean() > 0.9
    estimate(**model, sizes=(300, 10, 10, 10), device="cpu")
    assert (batches[1] >= 0).sum() == 300


@pytest.mark.parametrize("loading", [0, 0.7, 50])
def test_an_estimate_leaves_out_the_loading_of_the_weights(monkeypatch, loading):
    """Training loads them once for each check, which is thousands of updates."""
    spent = []

    def advance(trainer, runs, draws, examples, training, count, report):
        spent.append(loading + 0.06 * count)

    monkeypatch.setattr(TorchSeq2Seq, "advance", advance)
    clock = SimpleNamespace(perf_counter=lambda: sum(spent))
    monkeypatch.setattr("cogmodel.seq2seq.study.time", clock)
    found = estimate(hidden_size=8, engine="torch", device="cpu")
    assert found["seconds_per_update"].item() == pytest.approx(0.06)


@pytest.mark.parametrize("decoder", ["GRU", "Transformer"])
def test_weights_that_do_not_fit_never_reach_the_kernels(tmp_path, decoder):
    model = load_model(store(tmp_path, decoder=decoder))
    wider = replace(model, architecture=replace(model.architecture, hidden_size=256))
    lesioned = replace(model, weights=dict(list(model.weights.items())[1:]))
    for unfit in (wider, lesioned):
        with pytest.raises(InputError, match="do not fit"):
            unfit.answer("my yak does read . quest")


def test_a_dry_run_writes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["--study", "squashing", "--hs", "4", "--runs", "3", "--dry-run"]) == 0
    assert "4 configurations, 12 runs" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())
