import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "command",
    [
        "simulations.phrase",
        "simulations.seq2seq",
        "simulations.seq2seq evaluate",
        "simulations.pretrained",
        "cogmodel report",
        "cogmodel status",
    ],
)
def test_help_has_an_example_and_imports_nothing_heavy(tmp_path, command):
    arguments = [sys.executable, "-X", "importtime", "-m", *command.split(), "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"torch", "numba", "pandas", "matplotlib", "scipy"}
    assert "example" in done.stdout
