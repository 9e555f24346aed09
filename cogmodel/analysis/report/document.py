"""What a report is made of, apart from any file format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa

Cell = Callable[[Any], object]
"""Words one cell from a row of data."""


def number_in(column: str) -> Cell:
    """The cell that shows a column's number."""
    return lambda row: apa.number(getattr(row, column))


@dataclass(frozen=True)
class Table:
    """`data` goes to CSV and JSON in full. `columns` says how HTML and LaTeX show each row."""

    name: str
    caption: str
    data: pd.DataFrame
    columns: Mapping[str, Cell]
    folded: bool = False
    """A long table that the page shows only on request."""

    @classmethod
    def of_text(cls, name: str, caption: str, data: pd.DataFrame, folded: bool = False) -> "Table":
        """A table whose cells are shown as they are."""
        titles = (title.replace("_", " ").capitalize() for title in data)
        return cls(name, caption, data, {t: itemgetter(n) for n, t in enumerate(titles, 1)}, folded)

    def cells(self) -> list[list[str]]:
        return [[str(cell(r)) for cell in self.columns.values()] for r in self.data.itertuples()]


@dataclass(frozen=True)
class CaptionedFigure:
    """A figure with its caption."""

    name: str
    caption: str
    figure: Figure


Block = str | Table | CaptionedFigure


class Part(NamedTuple):
    """What one analysis adds to a section."""

    findings: list[str]
    blocks: list[Block]


@dataclass
class Section:
    """A titled part of the report. Its findings are repeated at the top of the page."""

    name: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False
    files: dict[str, bytes] = field(default_factory=dict)
