"""What a report is made of, apart from any file format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa
from cogmodel.analysis.report.columns import Column

Cell = str | Callable[[Any], object]
"""A column of the data that is shown as it is, or a function that words the cell of a row."""

_HEADINGS_OF_GROUPS = ("Group", "Against", "With", "Model")


def number_in(column: str, digits: int = 1) -> Cell:
    """The cell that shows a column's number."""
    return lambda row: apa.number(getattr(row, column), digits)


@dataclass(frozen=True)
class Table:
    """`data` goes to CSV, xlsx and JSON in full. `columns` says how HTML and LaTeX show a row."""

    name: str
    caption: str
    data: pd.DataFrame
    columns: Mapping[str, Cell]
    folded: bool = False
    """A diagnostic or a long table, which the screen shows only on request."""

    @classmethod
    def of_text(cls, name: str, caption: str, data: pd.DataFrame, folded: bool = False) -> "Table":
        """A table whose cells are shown as they are."""
        titles = (title.replace("_", " ").capitalize() for title in data)
        return cls(name, caption, data, {t: itemgetter(n) for n, t in enumerate(titles, 1)}, folded)

    def shown(self, labels: Mapping[str, str]) -> list[Column]:
        """The columns as text, in which groups have their readable names."""
        rows, columns = list(self.data.itertuples()), list[Column]()
        for heading, cell in self.columns.items():
            values = (getattr(row, cell) if isinstance(cell, str) else cell(row) for row in rows)
            cells = ["" if value is None else str(value) for value in values]
            if heading in _HEADINGS_OF_GROUPS:
                cells = [labels.get(name, name) for name in cells]
            columns.append(Column.of(heading, cells, first=not columns))
        return columns


@dataclass(frozen=True)
class CaptionedFigure:
    """A figure with its caption."""

    name: str
    caption: str
    figure: Figure


class Heading(NamedTuple):
    """The title of the blocks that follow, within a section."""

    title: str


Block = str | Heading | Table | CaptionedFigure


class Rank(IntEnum):
    """How much a headline matters, the most first."""

    ANSWER = 1
    """People against the models that were not taught a reading."""
    WARNING = 2
    """Without it, the answer would mislead."""
    RESULT = 3
    """The main result of any other analysis."""
    DETAIL = 4
    STAND_IN = 5
    """Shown only in a report without people, whose answer would say the same."""


class Headline(NamedTuple):
    """One plain sentence, without test statistics, that competes for the top of the page."""

    rank: Rank
    text: str


Finding = str | Headline


class Part(NamedTuple):
    """What one analysis adds to a section: its sentences, with the tables that they rest on."""

    findings: Sequence[Finding]
    blocks: list[Block]
    methods: Sequence[str] = ()
    """How it was done, in sentences for the Methods. Each is shown once in a report."""


@dataclass
class Section:
    """A titled part of the report, which opens with its findings."""

    name: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False
    files: dict[str, bytes] = field(default_factory=dict)
    data: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Tables for further analysis, which go to CSV files and not on the page."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The readable name of each group that is stored under another."""
    folded: bool = False
    """Whether all its blocks are diagnostics."""
    inputs: Sequence[Path] = ()
    """The files that it was made from, which the report must not overwrite."""
    methods: list[str] = field(default_factory=list)

    def add(self, *parts: Part) -> "Section":
        """Append what these analyses found."""
        for part in parts:
            self.findings += part.findings
            self.blocks += part.blocks
            self.methods += part.methods
        return self
