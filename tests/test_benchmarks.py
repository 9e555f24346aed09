"""Each benchmark runs to its end at a tiny size, so that none can rot. Nothing is timed."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {file.stem: file.read_text("utf-8") for file in sorted(ROOT.glob("benchmarks/*.py"))}
# The last one rewrites a page of the manual, and has a test of its own.
BENCHMARKS = [
    name for name, source in SOURCES.items() if "__main__" in source and name != "seq2seq_results"
]
PROGRAMS = {
    "lab_timing": "Xvfb",
    "mixed_model_rates": "Rscript",
    "reading_timing": "chromium",
    "web_timing": "chromium",
}
MODULES = {
    "choice_speed": "minicons",
    "lab_timing": "psychopy",
    "like_speed": "transformers",
    "reading_timing": "psychopy",
    "surprisal_speed": "minicons",
    "web_timing": "psychopy",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_benchmark_prints_its_figures(name):
    if name in PROGRAMS and not shutil.which(PROGRAMS[name]):
        pytest.skip(f"needs {PROGRAMS[name]}")
    if name in MODULES and not find_spec(MODULES[name]):
        pytest.skip(f"needs {MODULES[name]}")
    command = [sys.executable, "-m", f"benchmarks.{name}", "--tiny"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\d", done.stdout)
