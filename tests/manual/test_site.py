"""The manual builds into a site, its reference is that of the code, and no link leads nowhere."""

import json
import re
import subprocess
import sys

import pytest

from tests.manual.pages import ROOT
from tools import reference

PAGES = [page for where in ("", "contributing/", "docs/**/") for page in ROOT.glob(f"{where}*.md")]
CODE = ["benchmarks", "cogmodel", "examples", "experiments_human", "simulations", "stimuli"]


@pytest.mark.parametrize(("name", "text"), reference.pages().items(), ids=reference.pages())
def test_the_reference_is_that_of_the_code(name, text):
    written = (reference.FOLDER / name).read_text(encoding="utf-8")
    assert written.splitlines() == text.splitlines(), "Run: python -m tools.reference"


@pytest.mark.slow
def test_the_site_builds_in_strict_mode_and_can_be_searched(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    index = json.loads((tmp_path / "search" / "search_index.json").read_text(encoding="utf-8"))
    found = {entry["location"] for entry in index["docs"] if "--min-rt" in entry["text"]}
    assert "reference/commands.html#cogmodel-report" in found


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, folder):
    path, _, anchor = link.partition("#")
    return (folder / path).exists() and (not anchor or anchor in anchors_of(folder / path))


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_in_the_repository_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([^:)"]+)[)"]', page.read_text(encoding="utf-8"))
    links = [page.name + link if link.startswith("#") else link for link in links]
    assert [link for link in links if not leads_somewhere(link, page.parent)] == []


def test_the_pages_that_the_code_names_are_there():
    files = (file for folder in CODE for file in (ROOT / folder).rglob("*"))
    sources = (file for file in files if file.suffix in (".py", ".toml", ".ts"))
    text = "".join(file.read_text(encoding="utf-8") for file in sources)
    named = set(re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text))
    assert named
    assert [link for link in named if not leads_somewhere(link, ROOT)] == []
