"""The examples of the released manual still run. Only their training is made shorter."""

import re
import shlex
import shutil
from contextlib import nullcontext
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from unittest import mock
from zipfile import ZipFile

import pandas as pd
import pytest

from cogmodel import simulate_participants
from experiments_human import launch
from simulations import phrase, pretrained, seq2seq
from stimuli.phrase import read_items
from stimuli.syntax import Sizes, generate, write_dataset
from tests.experiments_human.conftest import font  # noqa: F401
from tests.experiments_human.people import ScriptedDisplay

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
MANUAL = Path(__file__).with_name("manual.md").read_text(encoding="utf-8")
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)
SIZES = (1000, 4, 100, 4)


def with_flags(words, flags):
    """The command with these flags in place of its own."""
    for flag, values in flags.items():
        if flag in words:
            start = words.index(flag)
            own = list(takewhile(lambda word: not word.startswith("--"), words[start + 1 :]))
            words = words[:start] + words[start + 1 + len(own) :]
        words = [*words, flag, *map(str, values)] if values else words
    return words


def shortened(package, words):
    if package == "simulations.phrase":
        return with_flags(words, {"--runs": [2], "--updates": [20]})
    if package == "simulations.pretrained" and "--task" not in words:
        few = {"--model": ["distilbert/distilgpt2"], "--items": ["few.csv"], "--sentences": [2]}
        return with_flags(words, few)
    if package == "simulations.seq2seq" and words[0] == "export":
        return with_flags(words, {"--sizes": SIZES})
    if package == "simulations.seq2seq" and words[0].startswith("--"):
        flags = {"--runs": [1], "--updates": [2], "--min-updates": [], "--jobs": [1]}
        if "--model" not in words:
            flags["--hs"] = [8]
        if "--data" not in words:
            flags["--sizes"] = SIZES
        return with_flags(words, flags)
    if words[0] == "power":
        return with_flags(words, {"--experiments": [10]})
    if "--group-by" in words:  # The scripted participant answers no questionnaire.
        return with_flags(words, {"--group-by": []})
    return words


def run(line):
    words = shlex.split(line, comments=True)
    package, *words = words[2:] if words[0] == "python" else words
    status = import_module(f"{package}.__main__").main(shortened(package, words))
    assert status == 0, line


def run_python(code, variables):
    def shorter(module, **small):
        whole = module.simulate
        return mock.patch.object(module, "simulate", lambda *a, **given: whole(*a, **given | small))

    with (
        shorter(phrase, updates=20, runs=1),
        shorter(seq2seq, updates=2, hidden_size=8, sizes=SIZES, runs=1),
    ):
        exec(code, variables)


def lab_folder():
    shutil.copytree(FIXTURES / "lab-format-1", "results/lab")


def few_phrases():
    rows = [f"{item.phrase},{item.picture_text}" for item in read_items()[::24]]
    Path("few.csv").write_text("\n".join(["phrase,picture", *rows]))


def study_folder():
    run("python -m experiments_human --write-defaults my-study")


def phrase_runs():
    run("python -m simulations.phrase --study human")


def agreement_list():
    rows = [
        (noun, f"The {noun}{s} by the door{t}", *verbs, subject, attractor)
        for noun in ["key", "road", "label", "lamp"]
        for s, subject, verbs in [("", "singular", ["is", "are"]), ("s", "plural", ["are", "is"])]
        for t, attractor in [(s, "match"), ("" if s else "s", "mismatch")]
    ]
    items = pd.DataFrame(
        rows, columns=["item", "context", "target", "rival", "subject", "attractor"]
    )
    items["condition"] = items["subject"] + " " + items["attractor"]
    for name in ["items.csv", "agreement.csv"]:
        items.to_csv(name, index=False)


def people_and_gpt2():
    people = simulate_participants("items.csv", participants=8, lapse_rate=0.5)
    people.to_csv("people.csv", index=False)
    pretrained.simulate(
        "distilbert/distilgpt2", task="choice", items="items.csv", out="results/gpt2"
    )


def another_tools_files():
    people = simulate_participants(participants=6, mode="verification", lapse_rate=0.2)
    keys = people["response"].map({"yes": "f", "no": "j"})
    theirs = {"Zone Type": "keyboard", "Key": keys, "Reaction Time": 1000 * people["rt"]}
    theirs["group"] = people["participant"].str[-1].astype(int) % 2
    with ZipFile("export.zip", "w") as archive:
        for name, rows in (
            people[["phrase", "picture"]].assign(**theirs).groupby(people.participant)
        ):
            archive.writestr(f"{name}.csv", rows.to_csv(index=False))
    people.assign(subject=people["participant"], condition=keys).to_csv("trials.csv", index=False)


def online_results():
    shutil.make_archive("results", "zip", FIXTURES / "web-format-1")


def own_sentences():
    data = generate("question", sizes=Sizes(*SIZES))
    write_dataset(data, "data/de")
    sentences = [" ".join(example.input[:-1]) for example in data.train]
    Path("data/agreement.train").write_text("\n".join(sentences[:-8]))
    Path("data/agreement.dev").write_text("\n".join(sentences[-8:-4]))
    Path("data/agreement.test").write_text("\n".join(sentences[-4:]))
    Path("pairs.csv").write_text("context,target,rival\nyak yak,does,do\nyaks yaks,do,does\n")


def examples():
    shutil.copytree(ROOT / "examples", "examples")


GIVEN = {
    "report": [lab_folder, agreement_list, people_and_gpt2],
    "statistics": [phrase_runs],
    "data": [another_tools_files],
    "online": [study_folder, online_results, lab_folder, phrase_runs],
    "choice": [agreement_list],
    "pretrained": [few_phrases, lab_folder],
    "seq2seq-data": [own_sentences],
    "own-model": [examples],
    "results/beyond": [few_phrases],
}
"""What a page takes its reader to have."""


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An empty folder and a scripted participant."""
    pytest.importorskip("transformers", reason="needs the lm extra")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launch, "load_psychopy", lambda: None)
    monkeypatch.setattr(launch, "open_display", lambda *_: nullcontext(ScriptedDisplay(())))
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs_from_top_to_bottom(page, desk, font):  # noqa: F811
    for make in GIVEN.get(page, []):
        make()
    before, variables = set(desk.rglob("*")), {}
    for language, code in BLOCK.findall(PAGES[page]):
        if language == "python":
            run_python(code, variables)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run(line)
    assert set(desk.rglob("*")) > before
