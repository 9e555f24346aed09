"""Tables as LaTeX that fit a page's width and need only booktabs. Users' text stays text."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from cogmodel.analysis.formats import number_columns

_BREAK = r"\allowbreak{}"
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **dict.fromkeys(map(chr, range(32)), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # At the start of a row, these two would belong to the line break before it.
        "*": "{*}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{MINUS SIGN}": "$-$",
        "\N{ZERO WIDTH SPACE}": _BREAK,
        "\N{PRIME}": "$'$",
        "η": r"$\eta$",
        "²": r"\textsuperscript{2}",
    }
)
_WHOLE_PART = re.compile(r"(?<![\w.])(-?\d[\d,]*(?<!,)|-?(?=\.\d))")

# Widths are in points, and a little over those of Computer Modern at 9 points.
_TEXT_WIDTH, _GAP = 465, 8
_WIDTHS = {
    **dict.fromkeys("ijl.,:;'![]", 2.7),
    **dict.fromkeys(" ftrI()-", 3.8),
    **dict.fromkeys("0123456789acegosz", 4.7),
    **dict.fromkeys("bdhknpquvxy", 5.2),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZmw%<=>", 7.8),
}
_WIDEST_LETTER = 9.6
_LONGEST_WORD = 85
_LINES_A_PAGE = 42


class _Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    """As LaTeX, row by row."""
    widths: Sequence[float]
    numeric: bool
    least: float
    """The width below which something would stick out."""

    @property
    def natural(self) -> float:
        """The width at which nothing wraps."""
        return max([_width(self.heading), *self.widths])


def to_latex(
    name: str, caption: str, header: Sequence[str], rows: Sequence[Sequence[str]]
) -> bytes:
    """A table with the label ``tab:NAME``. What does not fit on a page continues in others."""
    columns = [
        _column(heading, [row[place] for row in rows], numeric)
        for place, (heading, numeric) in enumerate(
            zip(header, number_columns(header, rows), strict=True)
        )
    ]
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]", "-", name)
    first, *others = (tabular for part in _side_by_side(columns) for tabular in _tabulars(part))
    lines = _float(rf"\caption{{{_escaped(caption)}}}\label{{{label}}}", first)
    for tabular in others:
        lines += [r"\clearpage", *_float(rf"\tablename~\ref{{{label}}}, continued\par", tabular)]
    return "\n".join([*lines, ""]).encode()


def _float(title: str, tabular: list[str]) -> list[str]:
    style = rf"\medskip\fontsize{{9}}{{11}}\selectfont\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"
    return [r"\begin{table}", r"\centering", title, style, *tabular, r"\end{table}"]


def _column(heading: str, cells: Sequence[str], numeric: bool) -> _Column:
    if numeric:
        texts, widths = _aligned(cells)
        least = max([_longest_word(heading), *widths])
    else:
        texts, widths = list(map(_escaped, cells)), list(map(_width, cells))
        least = max(map(_longest_word, [heading, *cells]))
    return _Column(heading, texts, widths, numeric, least)


def _aligned(cells: Sequence[str]) -> tuple[list[str], list[float]]:
    """Pad the first, second and later numbers of the cells so that their digits line up."""
    split = [_WHOLE_PART.split(cell) for cell in cells]
    longest = [
        max(wholes, key=len) for wholes in zip_longest(*(s[1::2] for s in split), fillvalue="")
    ]
    texts, widths = [], []
    for pieces in split:
        text, width = _escaped(pieces[0]), _width("".join(pieces))
        for whole, rest, model in zip(pieces[1::2], pieces[2::2], longest, strict=False):
            if padding := model[: len(model) - len(whole)]:
                text += rf"\phantom{{{padding.replace('-', '$-$')}}}"
            text += whole.replace("-", "$-$") + _escaped(rest)
            width += _width(padding) + 4 * (padding + whole).count("-")
        texts.append(text)
        widths.append(width)
    return texts, widths


def _side_by_side(columns: Sequence[_Column]) -> Iterator[list[_Column]]:
    """As many columns as fit together. Each further part repeats the first."""
    part = [columns[0]]
    for column in columns[1:]:
        if len(part) > 1 and sum(c.least + _GAP for c in [*part, column]) > _TEXT_WIDTH:
            yield part
            part = [columns[0]]
        part.append(column)
    yield part


def _fitted(columns: Sequence[_Column]) -> list[float]:
    """Each column's width. Headings wrap first, and then the widest text."""
    room = _TEXT_WIDTH - _GAP * len(columns)
    if sum(column.natural for column in columns) <= room:
        return [column.natural for column in columns]
    for limit in range(_TEXT_WIDTH, -1, -5):
        widths = [max(c.least, min(max(c.widths, default=0), limit)) for c in columns]
        if sum(widths) <= room:
            break
    return widths


def _tabulars(columns: Sequence[_Column]) -> Iterator[list[str]]:
    """The columns, a page of rows at a time."""
    sized = list(zip(columns, _fitted(columns), strict=True))
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    header = [_cell(_escaped(c.heading), _width(c.heading), c, width, "b") for c, width in sized]
    opening = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _line(header), r"\midrule"]
    closing = [r"\bottomrule", r"\end{tabular}"]
    page: list[str] = []
    used = 0
    for row in range(len(columns[0].cells)):
        height = max(_lines(column.widths[row], width) for column, width in sized)
        if page and used + height > _LINES_A_PAGE:
            yield [*opening, *page, *closing]
            page, used = [], 0
        page.append(_line([_cell(c.cells[row], c.widths[row], c, w, "t") for c, w in sized]))
        used += height
    yield [*opening, *page, *closing]


def _cell(text: str, needed: float, column: _Column, width: float, anchor: str) -> str:
    if needed <= width:
        return text.replace(_BREAK, "")
    ragged = r"\raggedleft" if column.numeric else r"\raggedright"
    return rf"\parbox[{anchor}]{{{width:.0f}pt}}{{{ragged}\strut {text}\strut}}"


def _lines(needed: float, width: float) -> int:
    return 1 if needed <= width else math.ceil(1.25 * needed / width)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escaped(text: str) -> str:
    """A word too long for a column may break anywhere."""
    words = [
        "\N{ZERO WIDTH SPACE}".join(word) if _width(word) > _LONGEST_WORD else word
        for word in text.split(" ")
    ]
    return " ".join(words).translate(_ESCAPES)


def _longest_word(text: str) -> float:
    return min(max(map(_width, text.split(" "))), _LONGEST_WORD)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, _WIDEST_LETTER) for character in text)
