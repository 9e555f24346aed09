"""Methods and Results with their tables and figures, for Word and for LaTeX."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from cogmodel.analysis.report.columns import Column, side_by_side
from cogmodel.analysis.report.document import Heading, Headline, Paragraphs, Rank
from cogmodel.analysis.report.latex import escaped, label_of
from cogmodel.analysis.report.layout import Layout, Numbered, NumberedTable
from cogmodel.analysis.report.markup import styled, with_minus_signs

_SIMULATED = "A program simulated participants. Their answers say nothing about how people read."
_MOST_ROWS = 100
_TALLEST_FIGURE = 7.5
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{booktabs, graphicx, xltabular}
\begin{document}\sloppy"""


class _Passage(NamedTuple):
    """A heading of some `level`, or at level 0 a paragraph."""

    level: int
    text: str
    cites: Sequence[Numbered] = ()

    def citing(
        self, reference: Callable[[Numbered], str], escape: Callable[[str], str] = str
    ) -> str:
        """The text, with its references before the last full stop."""
        if not self.cites:
            return escape(self.text)
        references = ", ".join(map(reference, self.cites))
        return f"{escape(self.text.removesuffix('.'))} ({references})."


def _passages(layout: Layout) -> Iterator[_Passage]:
    """Warnings are in it, since the results would mislead without them."""
    *sections, methods = layout.sections
    yield _Passage(1, layout.subject.title)
    if layout.simulated:
        yield _Passage(0, _SIMULATED)
    yield _Passage(2, "Methods")
    for block in methods.blocks:
        if isinstance(block, Heading | str):
            yield _Passage(0, block) if isinstance(block, str) else _Passage(3, block.title)
    yield _Passage(2, "Results")
    for section in sections:
        paragraphs = [
            _Passage(0, text, layout.cited(section, block.about))
            for block in section.blocks
            if isinstance(block, Paragraphs)
            for text in block.texts
        ]
        headlines = [one for one in section.findings if isinstance(one, Headline)]
        paragraphs += [_Passage(0, one.text) for one in headlines if one.rank is Rank.WARNING]
        if paragraphs:
            yield from [_Passage(3, section.title), *paragraphs]


def _tables(layout: Layout, passages: Sequence[_Passage]) -> list[NumberedTable]:
    """Those that the text cites, and those that the page shows at once."""
    cited = {one for passage in passages for one in passage.cites}
    return [t for t in layout.tables if t in cited or (t.block.on_page and not t.block.folded)]


def to_latex_manuscript(layout: Layout) -> bytes:
    """A whole document, which reads the report's tables and figures from their files."""

    def reference(one: Numbered) -> str:
        return rf"{one.kind}~\ref{{{label_of(one.kind, one.name)}}}"

    passages, lines = list(_passages(layout)), [_PREAMBLE]
    for passage in passages:
        text = passage.citing(reference, escaped)
        lines.append(
            rf"\{'sub' * (passage.level - 1)}section*{{{text}}}" if passage.level else text
        )
    lines += [rf"\clearpage\input{{{table.paths['tex']}}}" for table in _tables(layout, passages)]
    for figure in layout.figures:
        label = label_of(figure.kind, figure.name)
        size = f"width={figure.block.figure.get_figwidth():g}in,height={_TALLEST_FIGURE}in"
        lines.append(
            "\\clearpage\\begin{figure}\\centering\n"
            f"\\includegraphics[{size},keepaspectratio]{{{figure.paths['pdf']}}}\n"
            f"\\caption{{{escaped(figure.caption)}}}\\label{{{label}}}\n"
            "\\end{figure}"
        )
    return "\n\n".join([*lines, "\\end{document}\n"]).encode()


def to_word_manuscript(layout: Layout, files: Mapping[str, bytes]) -> bytes:
    """Tables and figures follow the text, under the page's numbers. `files` has the images."""
    document, passages = _new_document(layout.subject.title), list(_passages(layout))
    for passage in passages:
        style = f"Heading {passage.level}" if passage.level else None
        _write(document.add_paragraph(style=style), passage.citing(lambda one: one.title))
    document.add_page_break()
    for table in _tables(layout, passages):
        _add_caption(document, table)
        if len(table.columns[0].cells) > _MOST_ROWS:
            document.add_paragraph(f"Its rows are in {table.paths['csv']}.")
            continue
        for part in side_by_side(table.columns):
            _add_table(document, part)
    for figure in layout.figures:
        _add_caption(document, figure)
        width, height = figure.block.figure.get_size_inches()
        shown = Inches(width * min(1, _TALLEST_FIGURE / height))
        document.add_picture(io.BytesIO(files[figure.paths["png"]]), width=shown)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _new_document(title: str) -> Any:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = _legal(title)[:255], "", ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Times New Roman", Pt(12)
    styles["No Spacing"].font.name, styles["No Spacing"].font.size = "Times New Roman", Pt(9)
    for level in (1, 2, 3):
        styles[f"Heading {level}"].font.color.rgb = RGBColor(0, 0, 0)
    return document


def _add_caption(document: Any, exhibit: Numbered) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    paragraph.add_run(f"{exhibit.title}. ").bold = True
    _write(paragraph, exhibit.caption)


def _add_table(document: Any, columns: Sequence[Column]) -> None:
    """With rules above and below the headings, which each page repeats, and at the end."""
    rows = list(zip(*([column.heading, *column.cells] for column in columns), strict=True))
    table, small = document.add_table(len(rows), len(columns)), document.styles["No Spacing"]
    table.autofit = False
    widths = [column.width + 4 for column in columns]
    for grid_column, width in zip(table.columns, widths, strict=True):
        grid_column.width = Inches(6.5 * width / sum(widths))
    sizes = [grid_column.width for grid_column in table.columns]
    for number, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        sides = ["top", "bottom"] if number == 0 else ["bottom"] if number == len(rows) - 1 else []
        for cell, text, column, size in zip(row.cells, texts, columns, sizes, strict=True):
            cell.width, paragraph = size, cell.paragraphs[0]
            paragraph._p.style = small.style_id  # Setting `style` would search all styles again.
            if column.numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _write(paragraph, text)
            if sides:
                _add_rules(cell, sides)
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    document.add_paragraph()


def _add_rules(cell: Any, sides: Sequence[str]) -> None:
    """The library has no call for borders."""
    borders = OxmlElement("w:tcBorders")
    borders.extend(
        OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}) for side in sides
    )
    cell._tc.get_or_add_tcPr().append(borders)


def _write(paragraph: Any, text: str) -> None:
    for piece, style in styled(with_minus_signs(_legal(text))):
        run = paragraph.add_run(piece)
        if style != "plain":
            setattr(run.font, style, True)


def _legal(text: str) -> str:
    """XML has no control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
