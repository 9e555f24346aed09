"""The installation for a lab PC must stay a true part of the whole package."""

import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PACKAGES = ("experiments_human", "stimuli")
WHOLE, LAB = (
    tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for folder in (ROOT, ROOT / "lab-pc")
)


def imported_libraries():
    modules = set()
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.split(".")[0])
    installed = packages_distributions()
    others = modules - sys.stdlib_module_names - set(PACKAGES)
    names = (name for module in others for name in installed.get(module, [module]))
    return {name.lower().replace("_", "-") for name in names}


def wheel_files(project, out):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", out]
    subprocess.run(command, cwd=project, check=True)
    with zipfile.ZipFile(*out.glob("*.whl")) as wheel:
        return {name for name in wheel.namelist() if ".dist-info/" not in name}


def test_it_requires_what_the_experiment_imports_and_no_more():
    # PsychoPy chooses pyglet's version, and only the report asks for word frequencies.
    imported = imported_libraries() - {"pyglet", "wordfreq"}
    whole = [*WHOLE["dependencies"], *WHOLE["optional-dependencies"]["lab"]]
    wanted = {Requirement(line).name: line for line in whole}
    assert sorted(LAB["dependencies"]) == sorted(wanted[name] for name in imported)
    assert (LAB["name"], LAB["version"]) == (WHOLE["name"], WHOLE["version"] + "+lab")


def test_it_has_the_files_that_the_whole_package_has_for_the_experiment(tmp_path):
    whole = wheel_files(ROOT, tmp_path / "whole")
    expected = {name for name in whole if name.split("/")[0] in PACKAGES}
    assert wheel_files(ROOT / "lab-pc", tmp_path / "lab") == expected
