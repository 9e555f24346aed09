"""All tables of a report as one xlsx workbook. Text never becomes a formula or a number."""

import io
import re
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from cogmodel.analysis.apa import MIN_F
from cogmodel.analysis.formats import plain
from cogmodel.analysis.report.custom_section import OWN_SECTION
from cogmodel.analysis.report.layout import NumberedTable

_COLUMNS_OF_GROUPS = ("group", "a", "b", "people", "other", "model")
_IN_WORDS = {
    "a": "group",
    "b": "against",
    "fate": "outcome",
    "people": "group",
    "sd": "SD",
    "se": "SE",
    "low": "95% CI from",
    "high": "95% CI to",
    "min_f": MIN_F,
}
"""Stored names, and their parts, that say little to a reader."""
_LEAST_WIDTH, _MOST_WIDTH = 9, 60


def to_workbook(tables: Sequence[NumberedTable]) -> bytes:
    """A sheet of contents, then each table under its number on the page."""
    workbook = Workbook(write_only=True)
    numbered = {f"Table {table.number}": table for table in tables}
    contents = [[title, table.paths["csv"], table.caption] for title, table in numbered.items()]
    _add(workbook, "Contents", ["sheet", "file", "caption"], contents)
    for title, table in numbered.items():
        data, labels = table.data, table.labels
        readable = {
            c: data[c].astype(object).replace(labels) for c in _COLUMNS_OF_GROUPS if c in data
        }
        rows = data.assign(**readable).itertuples(index=False, name=None)
        _add(workbook, title, _headings(table), plain(list(rows)))
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _headings(table: NumberedTable) -> list[str]:
    """``mean_a`` becomes ``mean, group``. A user's own tables keep their headings."""
    if table.section.name.startswith(OWN_SECTION):
        return list(table.data)
    headings = []
    for name in table.data:
        words = re.sub(r"_(?=[ab]$)", ",_", name)
        words = re.sub(r"min_f|[^_,]+", lambda part: _IN_WORDS.get(part[0], part[0]), words)
        headings.append(words.replace("_", " "))
    return headings


def _add(workbook: Workbook, title: str, header: list[str], rows: list[list[Any]]) -> None:
    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(header, *rows, strict=True), start=1):
        longest = max(len(cell) for cell in column if isinstance(cell, str))
        width = min(max(longest + 2, _LEAST_WIDTH), _MOST_WIDTH)
        sheet.column_dimensions[get_column_letter(number)].width = width
    headings = [_text(sheet, name) for name in header]
    for cell in headings:
        cell.font = Font(bold=True)
    sheet.append(headings)
    for row in rows:
        sheet.append([_text(sheet, cell) if isinstance(cell, str) else cell for cell in row])


def _text(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
    if cell.data_type != "s":
        cell.data_type = "s"
        cell.quotePrefix = True  # Excel then keeps it as text when the cell is edited.
    return cell
