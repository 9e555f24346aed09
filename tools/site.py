"""MkDocs hooks, which make a site of pages that were written to be read in the repository."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^:#)\s]+)(#[^)\s]*)?\)")
_CODE = re.compile(r"`[^`\n]+`")


def on_config(config: MkDocsConfig) -> None:
    """The navigation is the contents page: its headings, and the link that starts each bullet."""
    config.nav = [{"Contents": "index.md"}]
    sections: dict[int, list[Any]] = {1: config.nav}
    depth = 1
    for line in (ROOT / "docs" / "index.md").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"(##+) (.+)", line):
            depth = len(heading[1])
            sections[depth] = []
            sections[depth - 1].append({heading[2]: sections[depth]})
        elif line.startswith("- ") and (link := _LINK.match(line, 2)):
            sections[depth].append({link[1]: _on_site(posixpath.normpath(f"docs/{link[2]}"))})


def on_files(files: Files, config: MkDocsConfig) -> None:
    """The changelog and the examples lie outside the manual's folder, and become pages too."""
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    files.append(File.generated(config, "CHANGELOG.md", content=changelog))
    for path in sorted((ROOT / "examples").glob("*.*")):
        name, code = f"examples/{path.name}", path.read_text(encoding="utf-8")
        page = f"# {name}\n\n```{path.suffix[1:]}\n{code}```\n"
        unlisted = InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, f"{name}.md", content=page, inclusion=unlisted))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """A link to a file that the site lacks becomes its text, with the file's path as a tooltip."""
    here = posixpath.dirname(page.file.src_uri)
    folder = here if page.file.generated_by else f"docs/{here}"

    def for_site(link: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(folder, link[2]))
        if target := _on_site(path):
            return f"[{link[1]}]({posixpath.relpath(target, here or '.')}{link[3] or ''})"
        return f'<abbr title="In the repository: {path}">{link[1]}</abbr>'

    return _CODE.sub(_with_plain_bars, _LINK.sub(for_site, markdown))


def _with_plain_bars(code: re.Match[str]) -> str:
    """In a table, GitHub needs a bar in code to be escaped, and MkDocs would show the backslash."""
    return code[0].replace(r"\|", "|")


def _on_site(path: str) -> str | None:
    """Where a file of the repository is among the site's sources."""
    if path.startswith("examples/"):
        return f"{path}.md"
    if path.startswith("docs/") or path == "CHANGELOG.md":
        return path.removeprefix("docs/")
    return None
