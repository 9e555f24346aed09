"""A report's sections as tables, as a page in a notebook, and as files."""

import base64
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from cogmodel.analysis.formats import number_columns, to_csv, to_image, to_json
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Folded,
    Heading,
    Headline,
    Rank,
    Section,
    Table,
)
from cogmodel.analysis.report.files import replace_files
from cogmodel.analysis.report.fonts import FontFallback
from cogmodel.analysis.report.latex import to_latex
from cogmodel.analysis.report.workbook import Sheet, to_workbook

FORMAT_VERSION = 1
MAX_HEADLINES = 5
_SIMULATED = "includes simulated participants"
_MAX_ROWS_PRINTED = 150


class Report:
    """An analysis of people and models. A notebook shows its page, and `save` writes its files."""

    def __init__(self, sections: Sequence[Section], inputs: Sequence[Path] = ()):
        self._sections = sections
        read = [*inputs, *(path for section in sections for path in section.inputs)]
        self._inputs = [path.absolute() for path in read]

    @property
    def answer(self) -> list[str]:
        """The sentences at the top of the page."""
        return [headline.text for _, headline in _headlines(self._sections)]

    @property
    def simulated(self) -> bool:
        """Whether any participants are simulated."""
        return any(section.simulated for section in self._sections)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of each table, unrounded, under the name that its CSV file gets."""
        tables = {}
        for section in self._sections:
            for block in _unfolded(section.blocks):
                if isinstance(block, Table):
                    tables[f"{section.name}-{block.name}"] = _marked(section, block)
            tables |= section.data
        return {name: table.reset_index(drop=True).copy() for name, table in tables.items()}

    @property
    def figures(self) -> dict[str, Figure]:
        """Each figure, under the name that its files get."""
        return {
            f"{section.name}-{block.name}": block.figure
            for section in self._sections
            for block in _unfolded(section.blocks)
            if isinstance(block, CaptionedFigure)
        }

    def save(self, out: Path | str) -> Path:
        """Write the page, `results.json`, and each table and figure to a folder. Gives the page."""
        replace_files(Path(out), self._files, self._inputs)
        return Path(out, "report.html")

    def __repr__(self) -> str:
        notice = ["This report contains simulated participants."] if self.simulated else []
        return "\n".join([*notice, *self.answer, "", f"Its tables: {', '.join(self.tables)}."])

    def _repr_html_(self) -> str:
        """A frame keeps the page's style from the notebook, and the base keeps its links inside."""
        page = self._files["report.html"].decode()
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width: 100%; height: 48em; border: 1px solid #ccc; resize: vertical"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{escape(page)}"></iframe>'

    @cached_property
    def _files(self) -> dict[str, bytes]:
        return _render(self._sections)


def _unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _unfolded(block.blocks) if isinstance(block, Folded) else [block]


def _marked(section: Section, table: Table) -> pd.DataFrame:
    return table.data.assign(data=_SIMULATED) if section.simulated else table.data


def _render(sections: Sequence[Section]) -> dict[str, bytes]:
    headlines = _headlines(sections)
    answer = [headline.text for _, headline in headlines]
    simulated = any(section.simulated for section in sections)
    parts = _Parts(sections)
    figure = parts.lead_figure([*(section for section, _ in headlines), *sections])
    page = [
        {
            "name": section.name,
            "title": section.title,
            "findings": _details(section, answer),
            "blocks": parts.placed(section, section.blocks),
            "folded": section.folded,
        }
        for section in sections
    ]
    results = {
        "format_version": FORMAT_VERSION,
        "simulated": simulated,
        "answer": answer,
        "findings": [finding for section in sections for finding in _details(section, ())],
        "names": {name: label for section in sections for name, label in section.labels.items()},
        **parts.results,
    }
    html = _template().render(answer=answer, lead=figure, page=page, simulated=simulated)
    files = parts.files | {
        "tables.xlsx": to_workbook(parts.sheets),
        "results.json": to_json(results).encode(),
        "report.html": html.encode(),
    }
    parts.fonts.warn()
    return files


def _headlines(sections: Sequence[Section]) -> list[tuple[Section, Headline]]:
    """The most important sentences. A warning never comes before the result that it is about."""
    found = [(s, one) for s in sections for one in s.findings if isinstance(one, Headline)]
    if any(headline.rank is Rank.ANSWER for _, headline in found):
        found = [pair for pair in found if pair[1].rank is not Rank.STAND_IN]
    found.sort(key=lambda pair: pair[1].rank)
    for first in [pair for pair in found if pair[1].rank is not Rank.WARNING][:1]:
        found = [first, *(pair for pair in found if pair is not first)]
    return found[:MAX_HEADLINES]


def _details(section: Section, answer: Sequence[str]) -> list[str]:
    """A section's findings, with the warnings that are not in the answer."""
    return [
        one if isinstance(one, str) else one.text
        for one in section.findings
        if isinstance(one, str) or (one.rank is Rank.WARNING and one.text not in answer)
    ]


class _Parts:
    """Numbers the tables and figures, and collects their files."""

    def __init__(self, sections: Sequence[Section]):
        self.files = {name: file for section in sections for name, file in section.files.items()}
        self.files |= {f"{n}.csv": to_csv(table) for s in sections for n, table in s.data.items()}
        self.results = {section.name: dict(section.results) for section in sections}
        self.sheets: list[Sheet] = []
        self.fonts = FontFallback()
        self._lead: CaptionedFigure | None = None
        self._figures = 0

    def lead_figure(self, sections: Sequence[Section]) -> dict[str, Any] | None:
        """The first figure of these sections, which its own then leaves out."""
        for section in sections:
            for block in section.blocks:
                if isinstance(block, CaptionedFigure):
                    self._lead = block
                    return self._figure(section, block)
        return None

    def placed(self, section: Section, blocks: Sequence[Block]) -> list[dict[str, Any]]:
        """What the template needs to show each block."""
        return [self._block(section, block) for block in blocks if block is not self._lead]

    def _block(self, section: Section, block: Block) -> dict[str, Any]:
        match block:
            case Table():
                return self._table(section, block)
            case CaptionedFigure():
                return self._figure(section, block)
            case Folded(summary, blocks):
                return {"summary": summary, "blocks": self.placed(section, blocks)}
            case Heading(title):
                return {"heading": title}
        return {"text": block}

    def _figure(self, section: Section, block: CaptionedFigure) -> dict[str, Any]:
        name, key = f"figures/{section.name}-{block.name}", self.fonts.mend(block.figure)
        self.files |= {f"{name}.{kind}": to_image(block.figure, kind) for kind in ("png", "pdf")}
        self._figures += 1
        return {
            "caption": f"{_caption(section, block)} {key}".strip(),
            "number": self._figures,
            "png": base64.b64encode(self.files[f"{name}.png"]).decode(),
            "inches": block.figure.get_figwidth(),
        }

    def _table(self, section: Section, block: Table) -> dict[str, Any]:
        name, caption = f"{section.name}-{block.name}", _caption(section, block)
        header, rows = list(block.columns), block.cells(section.labels)
        data = _marked(section, block)
        self.files[f"tables/{name}.csv"] = to_csv(data)
        self.files[f"tables/{name}.tex"] = to_latex(name, caption, header, rows)
        self.results[section.name][block.name] = block.data
        self.sheets.append(Sheet(name, caption, data, section.labels))
        return {
            "name": name,
            "caption": caption,
            "number": len(self.sheets),
            "header": header,
            "rows": rows,
            "numeric": number_columns(header, rows),
            "folded": block.folded,
            "printed": len(rows) <= _MAX_ROWS_PRINTED,
        }


def _caption(section: Section, block: Table | CaptionedFigure) -> str:
    return f"{block.caption} This {_SIMULATED}." if section.simulated else block.caption


def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["apa"] = _italic_symbols
    source = resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(source)


def _italic_symbols(text: str) -> Markup:
    symbol = r"(?<![\w-])(F(?=[12]?\(|\N{PRIME})|t(?=\(\d)|(?:p|M|SD|g|n|r)(?= (?:=|&lt;|&gt;) |$))"
    html = re.sub(symbol, r"<i>\1</i>", str(escape(text)))
    html = re.sub(r"(?<=<i>F</i>)[12]", r"<sub>\g<0></sub>", html)
    html = re.sub(r"(\([\d.]+|\[-?[\d.]+%?), ", r"\1,&nbsp;", html)
    return Markup(re.sub(r"(</i>|²|\)) (=|&lt;|&gt;) ", r"\1&nbsp;\2&nbsp;", html))
