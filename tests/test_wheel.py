"""The package as a user gets it: a wheel in a new environment, run from an awkward folder."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from experiments_human.study.settings_file import make_settings
from stimuli.phrase import read_items
from tests.experiments_human.desktop import open_desktop, sit_through, study_flags
from tests.experiments_human.people import QUICK, stored

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
SMALL = "--hs 8 --updates 2 --engine torch --jobs 1"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """It borrows this environment's libraries, but not its link to the source."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    venv.create(folder / "env")
    paths = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    python = Path(paths["scripts"], Path(sys.executable).name)
    install = ["--python", python, "install", "--compile", "--no-deps", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True)
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    files = set(folder.rglob("*"))
    yield python
    assert set(folder.rglob("*")) == files, "nothing may be written into the installation"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "mijn étude" / "stimuli").mkdir(parents=True)
    (tmp_path / "mijn étude" / "stimuli" / "ball.png").touch()
    return tmp_path / "mijn étude"


def test_both_simulations_and_the_report(python, study):
    def run(*command):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        return subprocess.check_output(command, cwd=study, env=environment, text=True)

    where = run(python, "-c", "import stimuli.prompts as module; print(module.__file__)")
    assert Path(where.strip()).is_relative_to(python.parents[1])
    run(python, *f"-m simulations.phrase --study human --input word2vec --runs 2 {SMALL}".split())
    run(python, *f"-m simulations.seq2seq --sizes 100 5 5 5 {SMALL}".split())
    run(python.with_name("cogmodel"), "simulate-participants")
    run(python.with_name("cogmodel"), "report", *(study / "results").iterdir())
    page = (study / "results/report/report.html").read_text(encoding="utf-8")
    assert "Simulated participants and models" in page
    assert "learning to transform sentences" in page


def test_the_web_page(python, study):
    export = [python, *["-m", "experiments_human", "--mode", "choice", "--export-web", "web"]]
    subprocess.run(export, cwd=study, env=os.environ | {"PYTHONPATH": ""}, check=True)
    page = (study / "web/index.html").read_text(encoding="utf-8")
    needed = set(re.findall(r'(?:src|href)="(\w+\.\w+)"', page)) - {"jatos.js"}
    assert {"main.js", "style.css"} <= needed <= {path.name for path in (study / "web").iterdir()}


def test_the_experiment(python, study):
    with open_desktop() as desktop:
        desktop.python, desktop.folder = python, study
        flags = study_flags(desktop, read_items()[:2], blocks=1)
        program = desktop.start("--participant", "P01", "--language", "nl", "--trials-only", *flags)
        sent = sit_through(program, make_settings(**QUICK, language="nl"))
        assert program.finish()[0] == 0
    rows, _ = stored(study / "results/lab")
    assert [row["response"] for row in rows] == [one.response for one in sent]
