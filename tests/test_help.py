import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "command",
    [
        "simulations.datasets",
        "simulations.phrase",
        "simulations.pretrained",
        *(f"simulations.seq2seq {name}" for name in ("", "evaluate", "ask", "choose", "export")),
        *(f"cogmodel {name}" for name in ("", "report", "payments", "status", "anova", "power")),
        "cogmodel simulate-participants",
        "experiments_human",
    ],
)
def test_help_has_an_example_and_imports_nothing_heavy(tmp_path, command):
    arguments = [sys.executable, "-X", "importtime", "-m", *command.split(), "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"torch", "numba", "pandas", "matplotlib", "scipy"}
    assert "Example" in done.stdout
