"""Writing a report's sections to a folder."""

import base64
import re
from collections.abc import Sequence
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from cogmodel.analysis.formats import to_csv, to_image, to_json, to_latex
from cogmodel.analysis.report.document import Block, CaptionedFigure, Section, Table
from stimuli.io.writing import write_atomically

FORMAT_VERSION = 1
_SIMULATED = "includes simulated participants"
_WRITTEN = ".files"


def write(sections: Sequence[Section], out: Path) -> Path:
    """Write `report.html`, `results.json`, and each table and figure as files of its own."""
    files = {name: content for section in sections for name, content in section.files.items()}
    numbers = {Table: count(1), CaptionedFigure: count(1)}
    results: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "simulated": any(section.simulated for section in sections),
        "findings": [finding for section in sections for finding in section.findings],
    }

    def place(section: Section, block: Block) -> dict[str, Any]:
        if isinstance(block, str):
            return {"text": block}
        name = f"{section.name}-{block.name}"
        caption = f"{block.caption} This {_SIMULATED}." if section.simulated else block.caption
        shown = {"caption": caption, "number": next(numbers[type(block)])}
        if isinstance(block, CaptionedFigure):
            files.update(
                {f"figures/{name}.{kind}": to_image(block.figure, kind) for kind in ("png", "pdf")}
            )
            png = base64.b64encode(files[f"figures/{name}.png"]).decode()
            return shown | {"png": png, "inches": block.figure.get_figwidth()}
        header, rows = list(block.columns), block.cells()
        data = block.data.assign(data=_SIMULATED) if section.simulated else block.data
        files[f"tables/{name}.csv"] = to_csv(data)
        files[f"tables/{name}.tex"] = to_latex(caption, header, rows)
        results[section.name][block.name] = block.data
        return shown | {"header": header, "rows": rows, "folded": block.folded, "name": name}

    page = []
    for section in sections:
        results[section.name] = dict(section.results)
        page.append((section, [place(section, block) for block in section.blocks]))
    files["results.json"] = to_json(results).encode()
    files["report.html"] = _template().render(page=page, simulated=results["simulated"]).encode()
    _replace_files(out, files)
    return out / "report.html"


def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["apa"] = _italic_symbols
    source = resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(source)


def _italic_symbols(text: str) -> Markup:
    symbol = r"(?<![\w-])(F(?=[12]?\()|t(?=\(\d)|(?:p|M|SD|g|n|r)(?= (?:=|&lt;|&gt;) |$))"
    html = re.sub(symbol, r"<i>\1</i>", str(escape(text)))
    html = re.sub(r"(?<=<i>F</i>)[12]", r"<sub>\g<0></sub>", html)
    html = re.sub(r"(\([\d.]+|\[-?[\d.]+%?), ", r"\1,&nbsp;", html)
    return Markup(re.sub(r"(</i>|²|\)) (=|&lt;|&gt;) ", r"\1&nbsp;\2&nbsp;", html))


def _replace_files(out: Path, files: dict[str, bytes]) -> None:
    """Write the files, and remove those that only an earlier report in this folder had."""
    listing = out / _WRITTEN
    earlier = listing.read_text("utf-8").splitlines() if listing.exists() else []
    for name, content in (files | {_WRITTEN: "\n".join(files).encode()}).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / name, content)
    for file in [*out.glob("*.csv"), *out.glob("*/*")]:
        if (name := file.relative_to(out).as_posix()) in earlier and name not in files:
            file.unlink()
