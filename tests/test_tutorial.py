"""The tutorials' code, run from their Markdown files, shows what they say that it shows."""

import ast
import io
import re
import shlex
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from experiments_human import export_web
from experiments_human.__main__ import main

TUTORIALS = Path(__file__).parents[1] / "docs" / "tutorials"
FIRST_STUDY = (TUTORIALS / "first-study.md").read_text(encoding="utf-8")
TEXT = FIRST_STUDY + (TUTORIALS / "probing.md").read_text(encoding="utf-8")
CELL = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
CELLS = list(CELL.finditer(TEXT))
NUMBER = re.compile(r"-?\d*\.?\d+")
TRAINING_STARTS = len(FIRST_STUDY)


def run_cell(code, variables):
    """What a notebook shows: all that is printed, and the value of the last line."""
    *statements, last = ast.parse(code).body
    with redirect_stdout(io.StringIO()) as shown:
        exec(compile(ast.Module(statements, []), "<tutorial>", "exec"), variables)
        exec(compile(ast.Interactive([last]), "<tutorial>", "single"), variables)
    return shown.getvalue()


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """It runs as the tutorial installs it, without PsychoPy."""
    pytest.importorskip("transformers", reason="needs the lm extra")
    folder, variables = tmp_path_factory.mktemp("tutorial"), {}
    wide = pd.option_context("display.width", 100, "display.max_columns", 20)
    with wide, pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "psychopy", None)
        patch.chdir(folder)
        shown = [run_cell(cell[1], variables) for cell in CELLS]
    return SimpleNamespace(**variables, folder=folder, shown=shown)


@pytest.mark.parametrize("place", range(len(CELLS)))
def test_a_cell_shows_what_stands_under_it(notebook, place):
    """Training rounds differently on each kind of processor, so its numbers may differ more."""
    shown, promised = notebook.shown[place].replace("\\", "/"), CELLS[place][2] or ""
    assert NUMBER.sub("#", shown).split() == NUMBER.sub("#", promised).split()
    tolerance = {"rel": 0.05} if CELLS[place].start() > TRAINING_STARTS else {"abs": 0.011}
    found, expected = (list(map(float, NUMBER.findall(text))) for text in (shown, promised))
    assert found == pytest.approx(expected, **tolerance)


def test_the_report_says_what_the_text_reads_in_it(notebook):
    page = (notebook.folder / "report" / "report.html").read_text(encoding="utf-8")
    assert "This report contains simulated participants." in page
    assert "By condition" in page
    tables = notebook.report.tables
    assert list(tables["participants-excluded"]["reason"]) == ["accuracy below 75%"]
    assert (tables["conditions-effects"][["p_F1", "p_F2"]] > 0.05).all(axis=None)
    assert tables["items-correlations"].eval("low < 0 < high").all()


def test_the_probe_does_as_well_without_training_on_pictures_that_it_never_saw(notebook):
    trials, held_out, scores = notebook.trials, notebook.held_out, notebook.scores
    assert not trials["trained_on"].any()
    assert not set(trials["picture"][held_out]) & set(trials["picture"][~held_out])
    assert (scores > 0.9).all(axis=None)
    assert scores["untrained"].mean() > scores["trained"].mean() - 0.01


def test_the_saved_items_go_into_a_study_folder(notebook, monkeypatch):
    monkeypatch.chdir(notebook.folder)
    command = re.search(r"^python -m experiments_human (--write-defaults .*)", TEXT, re.MULTILINE)
    assert main(shlex.split(command[1])) == 0
    shutil.copy("items.csv", "my-study")
    export_web("web", settings="my-study")
    assert "sailors" in Path("web", "study.js").read_text(encoding="utf-8")
