"""The cells of an Excel workbook as text."""

import io
import zipfile
import zlib
from typing import Any

from stimuli.io.cells import Converted, Number, Uncalculated
from stimuli.io.errors import InputError
from stimuli.io.files import File, check_archive

_PLAIN_NUMBERS = ("General", "@", "0")


def read_sheets(file: File, max_bytes: int) -> dict[str, list[list[str]]]:
    """The rows of each sheet, by its title."""
    content = file.unpacked(max_bytes)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_archive(file.path, archive, max_bytes)
        sheets = {
            sheet.title: [list(map(_text, row)) for row in sheet.rows]
            for sheet in _sheets(content, formulas=False)
        }
        cells = (cell for rows in sheets.values() for row in rows for cell in row)
        if any(isinstance(cell, Uncalculated) for cell in cells):
            for sheet in _sheets(content, formulas=True):
                _clear_blanks(sheets[sheet.title], sheet)
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError):
        raise InputError(
            f"{file.path} is not a whole Excel workbook. Save it again as xlsx."
        ) from None
    return sheets


def _sheets(content: bytes, *, formulas: bool) -> list[Any]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not formulas)
    for sheet in book.worksheets:
        sheet.reset_dimensions()
    return book.worksheets


def _text(cell: Any) -> str:
    """A cell that is stored without a value is `Uncalculated` until `_clear_blanks` has looked."""
    value = cell.value
    if value is None:
        is_stored = hasattr(cell, "coordinate")
        return Uncalculated.at(cell.coordinate) if is_stored and cell.data_type == "n" else ""
    if cell.data_type == "s":
        return value
    if cell.data_type != "n" or cell.number_format not in _PLAIN_NUMBERS:
        return Converted.at(cell.coordinate, value)
    return Number(value) if isinstance(value, float) else str(value)


def _clear_blanks(rows: list[list[str]], with_formulas: Any) -> None:
    """Without a formula, such a cell only has a border or a colour."""
    for row, formulas in zip(rows, with_formulas.values, strict=True):
        for place, formula in enumerate(formulas):
            if formula is None:
                row[place] = ""
