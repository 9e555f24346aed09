"""A table's columns as text, in the form that the page, LaTeX and a notebook all show."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil
from typing import NamedTuple

from cogmodel.analysis.report.markup import kept_together
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE

_NUMBERS = re.compile(r"[-+<>\[ ]*\.?\d([\d.,%()\[\] +-]| of )*")
_WHOLE_PART = re.compile(r"(?<![\w.])(-?\d[\d,]*(?<!,)|-?(?=\.\d))")
# These are in letters. A line is that of 6.5 inches at 9 points.
_LONGEST_NUMBERS, _LONGEST_UNWRAPPED, _LINE, _GAP = 30, 16, 106, 2
_NARROWEST_TEXT, LONGEST_WORD = 12, 24
_MOST_NAMING = 4
_BOLD = 1.2
"""How much wider the letters of a heading are."""


class Column(NamedTuple):
    """A heading and its cells."""

    heading: str
    cells: Sequence[str]
    numeric: bool

    @classmethod
    def of(cls, heading: str, cells: Sequence[str], first: bool = False) -> "Column":
        """It is numeric if it has numbers, intervals or the like, and only a few words for none."""
        values = set(cells) - {""}
        words = [cell for cell in values if not _NUMBERS.fullmatch(cell)]
        short = all(len(cell) <= _LONGEST_NUMBERS for cell in values)
        remarks = len(words) < min(len(values), 3) or words == [NOT_ESTIMABLE]
        return cls(heading, cells, not first and short and remarks)

    @property
    def wraps(self) -> bool:
        """Whether its cells are text that is too long for one line."""
        return not self.numeric and any(len(cell) > _LONGEST_UNWRAPPED for cell in self.cells)

    @property
    def width(self) -> int:
        """The letters that it needs at least. Only a word too long for any column is broken."""
        heading = [ceil(_BOLD * len(word)) for word in self.heading.split()]
        if not self.wraps:
            return max([1, min(max(heading, default=0), LONGEST_WORD), *map(len, self.cells)])
        words = (word for cell in set(self.cells) for word in kept_together(cell).split(" "))
        return min(max(_NARROWEST_TEXT, *heading, *map(len, words)), LONGEST_WORD)

    def aligned(self) -> Sequence[str]:
        """Numbers get true minus signs, and padding that lines up those after a cell's first."""
        if not self.numeric:
            return self.cells
        split = [_WHOLE_PART.split(cell) for cell in self.cells]
        wholes = zip_longest(*(pieces[3::2] for pieces in split), fillvalue="")
        widths = [max(map(len, in_one_place)) for in_one_place in wholes]
        for pieces in split:
            pairs = zip(pieces[3::2], widths, strict=False)
            pieces[3::2] = [whole.rjust(width, "\N{FIGURE SPACE}") for whole, width in pairs]
            pieces[1::2] = [whole.replace("-", "\N{MINUS SIGN}") for whole in pieces[1::2]]
        return ["".join(pieces) for pieces in split]


def naming_columns(columns: Sequence[Column]) -> int:
    """How many of the first columns it takes to tell the rows apart, up to four."""
    count = 1
    while count < min(len(columns) - 1, _MOST_NAMING):
        is_measured = columns[count].numeric and any("." in cell for cell in columns[count].cells)
        names = list(zip(*(column.cells for column in columns[:count]), strict=True))
        if is_measured or len(set(names)) == len(names):
            break
        count += 1
    return count


def side_by_side(columns: Sequence[Column], line: int = _LINE) -> Iterator[list[Column]]:
    """As many columns as fit on a line of so many letters. Each part has the rows' names."""
    names = columns[: naming_columns(columns)]
    part = list(names)
    for column in columns[len(names) :]:
        if len(part) > len(names) and sum(one.width + _GAP for one in [*part, column]) > line:
            yield part
            part = list(names)
        part.append(column)
    yield part
