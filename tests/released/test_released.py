"""What was released keeps working. The lists beside this file are never regenerated."""

import runpy
import sys
from pathlib import Path

import pytest

from tests.released.interface import interface

HERE = Path(__file__).parent
# The flag now takes any code, since a study may bring a language of its own.
NO_LONGER_A_CHOICE = {f"$ experiments_human --language {code}" for code in ["en", "nl"]}
# CHANGELOG.md has the upgrade step for each of these.
REMOVED = {
    f"$ {command} --test guarded"
    for command in ["cogmodel power", "cogmodel report", "simulations.phrase"]
}


@pytest.mark.parametrize("commit", ["6c6f06e", "e2c5263"])
def test_every_name_parameter_and_flag_is_still_there(commit):
    released = set((HERE / f"{commit}.txt").read_text().splitlines())
    assert released - set(interface()) - NO_LONGER_A_CHOICE - REMOVED == set()


def test_a_script_for_the_first_release_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["program.py", str(HERE.parent / "fixtures")])
    runpy.run_path(str(HERE / "program.py"), run_name="__main__")
    assert capsys.readouterr().out.endswith("The script ran to its end.\n")
