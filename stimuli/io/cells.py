"""A cell's text: in one spelling, and safe from being run as a spreadsheet's formula."""

import re
import unicodedata
from functools import lru_cache
from typing import Self

_MISSING = "NA"  # How R writes an empty cell.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_FORMULA = re.compile(r"'*(?![+-]?\d+([.,]\d+)?$)[=+@\t\r-]")


class Number(str):
    """A cell that its file stores as a number, so that its decimal mark is not in doubt."""


class Converted(Number):
    """A workbook's cell that no longer holds what was typed, as with 8:12, true or 50%."""

    address: str

    @classmethod
    def at(cls, address: str, value: object = "") -> Self:
        """The cell at an address such as C2."""
        cell = cls(value)
        cell.address = address
        return cell


class Uncalculated(Converted):
    """A formula without its result, as a script writes it."""


def header_key(title: str) -> str:
    """What is left of a header without its letter case, spaces and hyphens."""
    return "_".join(title.lower().replace("-", " ").split())


def guarded(cell: str) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """The text that `guarded` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def clean(text: str) -> str:
    """A text with single spaces, and with one encoding for each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text.replace("\0", "")).split())


def folded(text: str) -> str:
    """A text without what typing changes: spacing, letter case and the shape of quotes."""
    return clean(text).casefold().translate(_STRAIGHT_QUOTES)


@lru_cache(maxsize=2**12)
def without_zeros(cell: str) -> str:
    """pandas writes 7 as 7.0, and a spreadsheet may write it as 7.00E+00."""
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+0\d", cell):
        cell = str(float(cell.replace(",", ".")))
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def clean_optional(cell: str) -> str:
    """The same for a cell that may be missing."""
    return "" if cell.strip() == _MISSING else clean(cell)
