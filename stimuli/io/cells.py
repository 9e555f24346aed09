"""A cell's text: in one spelling, and safe from being run as a spreadsheet's formula."""

import re
import unicodedata

_MISSING = "NA"  # How R writes an empty cell.
_FORMULA = re.compile(r"'*(?![+-]?\d+([.,]\d+)?$)[=+@\t\r-]")


def guarded(cell: str) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """The text that `guarded` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def clean(text: str) -> str:
    """A text with single spaces, and with one encoding for each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def clean_optional(cell: str) -> str:
    """The same for a cell that may be missing."""
    return "" if cell.strip() == _MISSING else clean(cell)
