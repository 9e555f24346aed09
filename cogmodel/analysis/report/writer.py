"""A report's sections as tables, as a page in a notebook, and as files."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd
from markupsafe import escape
from matplotlib.figure import Figure

from cogmodel.analysis.formats import to_csv, to_image, to_json
from cogmodel.analysis.report.custom_section import custom_section
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.report.files import replace_files
from cogmodel.analysis.report.fonts import FontFallback
from cogmodel.analysis.report.latex import to_latex
from cogmodel.analysis.report.layout import Layout
from cogmodel.analysis.report.manuscript import to_latex_manuscript, to_word_manuscript
from cogmodel.analysis.report.page import to_page
from cogmodel.analysis.report.workbook import to_workbook
from stimuli.io.errors import InputError

FORMAT_VERSION = 2
_NONE: Mapping[str, Any] = MappingProxyType({})


class Report:
    """An analysis of people and models. A notebook shows its page, and `save` writes its files."""

    def __init__(self, sections: Sequence[Section], inputs: Sequence[Path] = ()):
        self._layout = Layout(sections)
        self._fonts = FontFallback()
        read = [*inputs, *(path for section in sections for path in section.inputs)]
        self._inputs = [path.absolute() for path in read]

    @property
    def answer(self) -> list[str]:
        """The sentences at the top of the page."""
        return list(self._layout.answer)

    @property
    def simulated(self) -> bool:
        """Whether any participants are simulated."""
        return self._layout.simulated

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of each table, unrounded, under the name that its files get."""
        tables = {table.name: table.data for table in self._layout.tables}
        for section in self._layout.sections:
            tables |= section.data
        return {name: table.reset_index(drop=True).copy() for name, table in tables.items()}

    @property
    def figures(self) -> dict[str, Figure]:
        """Each figure, under the name that its files get."""
        return {figure.name: figure.block.figure for figure in self._layout.figures}

    def add_section(
        self,
        title: str,
        text: str = "",
        *,
        tables: Mapping[str, pd.DataFrame | pd.Series] = _NONE,
        figures: Mapping[str, Any] = _NONE,
    ) -> None:
        """Add an analysis of your own, before the Methods. It is saved like the others.

        Args:
            title: The section's heading, from which its files get their names.
            text: Plain text, with an empty line between paragraphs.
            tables: Captions, each with its DataFrame or Series.
            figures: Captions, each with its matplotlib figure or axes.
        """
        *others, methods = self._layout.sections
        section = custom_section(title, text, tables, figures)
        if any(other.name == section.name for other in others):
            raise InputError(f"the report already has a section {title!r}. Choose another title.")
        section.simulated = self.simulated
        self._layout = Layout([*others, section, methods])
        vars(self).pop("_files", None)

    def save(self, out: Path | str) -> Path:
        """Write the page, the manuscript, and each table and figure to a folder. Gives the page."""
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
        layout, files = self._layout, dict[str, bytes]()
        for section in layout.sections:
            files |= section.files | {f"{n}.csv": to_csv(t) for n, t in section.data.items()}
        for figure in layout.figures:
            drawn = figure.block.figure
            figure.key = self._fonts.mend(drawn)
            files |= {path: to_image(drawn, kind) for kind, path in figure.paths.items()}
        self._fonts.warn()
        for table in layout.tables:
            files[table.paths["csv"]] = to_csv(table.data)
            files[table.paths["tex"]] = to_latex(table.name, table.caption, table.columns)
        return files | {
            "tables.xlsx": to_workbook(layout.tables),
            "manuscript.tex": to_latex_manuscript(layout),
            "manuscript.docx": to_word_manuscript(layout, files),
            "results.json": to_json(_results(layout)).encode(),
            "report.html": to_page(layout, files).encode(),
        }


def _results(layout: Layout) -> dict[str, Any]:
    sections = layout.sections
    results = {section.name: dict(section.results) for section in sections}
    for table in layout.tables:
        results[table.section.name][table.block.name] = table.block.data
    return {
        "format_version": FORMAT_VERSION,
        **layout.subject._asdict(),
        "simulated": layout.simulated,
        "answer": layout.answer,
        "findings": [finding for section in sections for finding in section.sentences],
        "names": layout.labels,
        **results,
    }
