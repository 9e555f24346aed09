"""The tutorials' code, run from their Markdown files, shows what they say that it shows."""

import re
import shutil
import sys
from functools import cache
from types import SimpleNamespace

import pandas as pd
import pytest

from experiments_human import export_web
from tests.manual.pages import ROOT, Reader, at_a_desk, blocks_of

pytestmark = pytest.mark.slow
TUTORIALS = {
    page.stem: blocks_of(page.read_text(encoding="utf-8"))
    for page in sorted((ROOT / "docs" / "tutorials").glob("*.md"))
}
CELLS = [
    (name, place)
    for name, blocks in TUTORIALS.items()
    for place, block in enumerate(blocks)
    if block.language == "python"
]
NUMBER = re.compile(r"-?\d*\.?\d+")


@pytest.fixture(scope="module")
def notebook_of(tmp_path_factory):
    """Each runs once, in full and by itself. As the tutorials install it, there is no PsychoPy."""

    @cache
    def run(name):
        folder, reader = tmp_path_factory.mktemp(name), Reader(in_full=True)
        wide = pd.option_context("display.width", 100, "display.max_columns", 20)
        with wide, at_a_desk(folder), pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "psychopy", None)
            shown = [reader.follow(block) for block in TUTORIALS[name]]
        return SimpleNamespace(**reader.variables, folder=folder, shown=shown)

    return run


@pytest.mark.parametrize(("name", "place"), CELLS)
def test_a_cell_shows_what_stands_under_it(notebook_of, name, place):
    """Training rounds differently on each kind of processor, so its numbers may differ more."""
    shown = notebook_of(name).shown[place].replace("\\", "/")
    promised = TUTORIALS[name][place].output
    assert NUMBER.sub("#", shown).split() == NUMBER.sub("#", promised).split()
    tolerance = {"rel": 0.05} if name == "probing" else {"abs": 0.011}
    found, expected = (list(map(float, NUMBER.findall(text))) for text in (shown, promised))
    assert found == pytest.approx(expected, **tolerance)


def test_the_report_says_what_the_text_reads_in_it(notebook_of):
    notebook = notebook_of("first-study")
    page = (notebook.folder / "report" / "report.html").read_text(encoding="utf-8")
    assert "This report contains simulated participants." in page
    assert "By condition" in page
    tables = notebook.report.tables
    assert list(tables["participants-excluded"]["reason"]) == ["accuracy below 75%"]
    assert (tables["conditions-effects"][["p_F1", "p_F2"]] > 0.05).all(axis=None)
    assert tables["items-correlations"].eval("low < 0 < high").all()


def test_the_probe_does_as_well_without_training_on_pictures_that_it_never_saw(notebook_of):
    notebook = notebook_of("probing")
    trials, held_out, scores = notebook.trials, notebook.held_out, notebook.scores
    assert not trials["trained_on"].any()
    assert not set(trials["picture"][held_out]) & set(trials["picture"][~held_out])
    assert (scores > 0.9).all(axis=None)
    assert scores["untrained"].mean() > scores["trained"].mean() - 0.01


def test_the_saved_items_go_into_the_study_folder(notebook_of):
    folder = notebook_of("first-study").folder
    shutil.copy(folder / "items.csv", folder / "my-study")
    export_web(folder / "own-web", settings=folder / "my-study")
    assert "sailors" in (folder / "own-web" / "study.js").read_text(encoding="utf-8")
