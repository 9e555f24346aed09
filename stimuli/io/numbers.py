"""Numbers as spreadsheets write them, with decimal points or decimal commas."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from stimuli.io.cells import Number, without_zeros
from stimuli.io.errors import InputError

_MISSING = {"", "none", "na", "n/a", "#n/a", "nan", "null", ".", "#null!"}
# Excel writes true and false in its own language.
_TRUE = {"1", "yes", "true", "waar", "wahr", "vrai", "verdadero", "vero"}
_FALSE = {"0", "no", "false", "onwaar", "falsch", "faux", "falso"}
_OTHER = {".": ",", ",": "."}
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, in the spelling of PsychoPy, R, SPSS, pandas or Excel."""
    return cell.lower() in _MISSING


def is_true(cell: str) -> bool:
    """Whether a cell says yes."""
    return without_zeros(cell.lower()) in _TRUE


def is_false(cell: str) -> bool:
    """Whether a cell says no. An empty one says neither."""
    return without_zeros(cell.lower()) in _FALSE


def could_be_thousands(cell: str) -> bool:
    """Whether a cell is text like 1,234 or 1.234."""
    text = cell.removesuffix("%").strip()
    return not isinstance(cell, Number) and bool(_COULD_BE_THOUSANDS.fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that a column shows. None if all its marks could separate thousands."""
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if marks and not (isinstance(cell, Number) or is_missing(cell) or could_be_thousands(cell)):
            return _OTHER[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1]
    return None


@lru_cache(maxsize=2**14, typed=True)
def parse_number(cell: str, mark: str) -> float:
    """A cell's number, or NaN for an empty one."""
    if is_missing(cell):
        return math.nan
    if isinstance(cell, Number):
        mark = "."
    text = cell.removesuffix("%").strip().replace("\N{MINUS SIGN}", "-")
    whole = rf"\d*|[1-9]\d{{0,2}}([{_OTHER[mark]}\s']\d{{3}})+"
    if re.fullmatch(rf"[-+]?(?=[{mark}]?\d)({whole})([{mark}]\d*)?([eE][-+]?\d+)?", text):
        number = float(re.sub(rf"[{_OTHER[mark]}\s']", "", text).replace(",", "."))
        if abs(number) < 1e100:
            return number
    raise InputError(
        f"{cell!r} is not a number with the decimal mark {mark!r} that its column uses. "
        "Correct it, or leave the cell empty."
    )
