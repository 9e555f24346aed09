"""The examples of the released manual still run. Only their training is made shorter."""

import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from cogmodel import simulate_participants
from simulations import pretrained
from stimuli.syntax import Sizes, generate, write_dataset
from tests.experiments_human.conftest import font  # noqa: F401
from tests.manual.pages import ROOT, SIZES, Reader, at_a_desk, blocks_of

FIXTURES = ROOT / "tests" / "fixtures"
MANUAL = Path(__file__).with_name("manual.md").read_text(encoding="utf-8")
MANUAL = MANUAL.replace(" --group-by native", "")  # The scripted participant has no questionnaire.
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))


def lab_folder():
    shutil.copytree(FIXTURES / "lab-format-1", "results/lab")


def study_folder():
    Reader().type("python -m experiments_human --write-defaults my-study")


def phrase_runs():
    Reader().type("python -m simulations.phrase --study human")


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


GIVEN = {
    "report": [lab_folder, agreement_list, people_and_gpt2],
    "statistics": [phrase_runs],
    "data": [another_tools_files],
    "online": [study_folder, online_results, lab_folder, phrase_runs],
    "choice": [agreement_list],
    "pretrained": [lab_folder],
    "seq2seq-data": [own_sentences],
}
"""What a page takes its reader to have."""


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs_from_top_to_bottom(page, tmp_path, font):  # noqa: F811
    with at_a_desk(tmp_path):
        for make in GIVEN.get(page, []):
            make()
        before, reader = set(tmp_path.rglob("*")), Reader()
        for block in blocks_of(PAGES[page]):
            reader.follow(block)
    assert set(tmp_path.rglob("*")) > before
