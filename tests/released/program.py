"""A researcher's script, written against commit 6c6f06e. It is never adapted to a later version.

It takes the folder of fixtures, and writes into the current one.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

import cogmodel
from experiments_human import list_sessions
from simulations import phrase, pretrained, seq2seq
from stimuli import InputError
from stimuli.errors import InputError as FromItsModule
from stimuli.phrase import ABSENT, Kind, Trial, draw_trial, read_items
from stimuli.syntax import TASKS, Sizes, generate, parse_input, read_dataset, write_dataset
from stimuli.syntax.metrics import fronted_by_deleted, proportions, score
from stimuli.syntax.rules import move_first_tree
from stimuli.tables import read_table
from stimuli.writing import write_atomically

fixtures = Path(sys.argv[1])


def command(line, *more):
    package, *words = line.split()
    assert import_module(f"{package}.__main__").main([*words, *map(str, more)]) == 0, line


def refused(error, function, *arguments, **options):
    try:
        function(*arguments, **options)
    except error:
        return True
    return False


# Stimuli.
assert InputError is FromItsModule is cogmodel.InputError
trials = read_items()
divergent = next(trial for trial in trials if trial.kind == Kind.DIVERGENT)
assert ABSENT != divergent.hierarchical != divergent.linear
assert Trial.parse(str(divergent.phrase), divergent.picture_text) == divergent
draw_trial(divergent, "trial.svg", readings=True)
write_atomically(Path("table.csv"), b"A;b\n1;2\n")
assert [row.cells for row in read_table(Path("table.csv"), ["a"])] == [{"a": "1"}]

data = generate("question", seed=0, sizes=Sizes(60, 5, 10, 10))
inputs, targets, input_trees, target_trees = zip(*data.gen, strict=True)
scored = score(inputs, targets, outputs=targets)
assert proportions(scored)["fronted_main"] == 1
assert fronted_by_deleted(scored).loc["main", "main"] == 1
assert move_first_tree(inputs[0]) != target_trees[0]
assert TASKS["question"].family == "question"
asked = parse_input("My yak does read. quest", task="question")
assert " ".join(asked.target) == "does my yak read ?"
write_dataset(generate("tense", sizes=Sizes(1000, 5, 5, 5)), "tense")
assert len(read_dataset("tense").gen) == 5

# Stored data.
for task in ["phrase", "seq2seq", "pretrained"]:
    stored = pd.read_csv(fixtures / f"{task}-format-1" / "summary.csv")
    results = cogmodel.load_results(fixtures / f"{task}-format-1")
    scores = results.summary[list(stored)]
    pd.testing.assert_frame_equal(scores, stored, check_dtype=False, check_exact=False)
    assert "Tables and figure.png" in str(results)
(session,) = list_sessions(fixtures / "lab-format-1")
assert (session.participant, session.complete) == ("scripted-01", True)
results = cogmodel.load_results(fixtures / "seq2seq-format-1")
outputs = results.outputs(*results.manifest.conditions, 1)
model = seq2seq.load_model(results.path, run=1, device="cpu", engine="torch")
assert model.answer(outputs["input"][0]) == outputs["output"][0]

# Training. The command adds a run to the folder that the function made.
how = {"runs": 1, "seed": 1, "engine": "torch", "device": "cpu", "jobs": 1, "quiet": True}
flags = "--runs 2 --seed 1 --engine torch --device cpu --jobs 1 --quiet"
small = {"input": "one-hot", "hidden_size": 8, "updates": 5, "save_weights": True}
results = phrase.simulate("ambiguous", out="lstm", **small, **how)
assert {"condition", "test", "run", "hierarchical", "linear"} <= set(results.summary)
command(f"simulations.phrase --study ambiguous --hs 8 --updates 5 --out lstm {flags}")
assert set(cogmodel.load_results("lstm").summary["run"]) == {1, 2}

small = {"hidden_size": 8, "lr": 0.01, "batch_size": 2, "updates": 2, "sizes": (60, 2, 2, 2)}
results = seq2seq.simulate(task="question", attention="location", out="gru", **small, **how)
assert list(results.summary["condition"]) == ["question_GRU_GRU_location_0.01_8_2updates"]
assert {"test_full", "gen_key"} <= set(results.summary)
command("simulations.seq2seq export --task question --sizes 60 2 2 2 --data-seed 0 --out question")
command(
    "simulations.seq2seq evaluate --data question.gen --out outputs.tsv --engine torch",
    *("--checkpoint", results.path),
)
assert list(pd.read_csv("outputs.tsv", sep="\t")) == ["input", "target", "output"]

for simulate in [phrase.simulate, seq2seq.simulate, seq2seq.estimate]:
    assert refused(InputError, simulate, no_such_option=1)
assert refused(InputError, pretrained.simulate, "model", no_such_option=1)
assert refused(TypeError, seq2seq.load_model, "gru", no_such_option=1)
assert refused(TypeError, cogmodel.write_report, "gru", out="report", no_such_option=1)

# The report and the other commands.
command("cogmodel simulate-participants --participants 3 --hierarchical-share 1 --out people.csv")
command("cogmodel status lstm")
command("cogmodel anova lstm/summary.csv --value linear --group test --json")
command("experiments_human --write-defaults study --language nl --mode verification")
command("experiments_human --list --out", fixtures / "lab-format-1")
rules = {"min_accuracy": 0.5, "min_rt": 0.1, "max_rt": 20, "keep_unfinished": True, "rt_unit": "s"}
folders = [fixtures / "phrase-format-1", str(fixtures / "lab-format-1")]
page = cogmodel.write_report(folders, out="report", columns={}, margin=5, seed=1, **rules)
report = json.loads(page.with_name("results.json").read_text())
assert [group["n"] for group in report["comparison"]["groups"]] == [1, 2]
print("The script ran to its end.")
