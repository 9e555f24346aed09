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
_PARAGRAPH = 600
"""The letters after which the next finding starts a new paragraph."""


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
    on_page: bool = True
    """If not, the page only links to its files."""
    text: pd.DataFrame | None = None
    """What `columns` reads in place of `data`, where the rows that are shown are others."""

    @classmethod
    def of_text(
        cls,
        name: str,
        caption: str,
        text: pd.DataFrame,
        data: pd.DataFrame | None = None,
        *,
        folded: bool = False,
    ) -> "Table":
        """A table whose cells are shown as they are. If they round numbers, `data` has those."""
        titles = (title.replace("_", " ").capitalize() for title in text)
        columns = {title: itemgetter(n) for n, title in enumerate(titles, start=1)}
        return cls(name, caption, text if data is None else data, columns, folded, text=text)

    def shown(self, labels: Mapping[str, str]) -> list[Column]:
        """The columns as text, in which groups have their readable names."""
        rows = list((self.data if self.text is None else self.text).itertuples())
        columns: list[Column] = []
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
    leads: bool = False
    """Whether it shows the main finding, and so opens the page."""


class Heading(NamedTuple):
    """The title of the blocks that follow, within a section."""

    title: str


class Paragraphs(NamedTuple):
    """The results of one analysis, which are fit for a paper."""

    texts: Sequence[str]
    about: Sequence[str] = ()
    """The names of the section's tables and figures that they cite."""


Block = str | Heading | Paragraphs | Table | CaptionedFigure


class Rank(IntEnum):
    """How much a headline matters, the most first."""

    ANSWER = 1
    """People against the models that were not taught a reading."""
    WARNING = 2
    """Without it, the answer would mislead."""
    EFFECT = 3
    """The effects of the design's factors, in people and against the models."""
    RESULT = 4
    """The main result of any other analysis."""
    DETAIL = 5
    STAND_IN = 6
    """Shown only in a report without people, whose answer would say the same."""


class Headline(NamedTuple):
    """One plain sentence, without test statistics, that competes for the top of the page."""

    rank: Rank
    text: str
    about: Sequence[str] = ()
    """The names of the tables and figures that it links to, if they are not its part's first."""


Finding = str | Headline


class Part(NamedTuple):
    """What one analysis adds to a section: its sentences, with the tables that they rest on."""

    findings: Sequence[Finding]
    """With a table or figure, the plain ones are Results. Without, they are notes on the page."""
    blocks: list[Block]
    methods: Sequence[str] = ()
    """How it was done, in sentences for the Methods. Each is shown once in a report."""


class Subject(NamedTuple):
    """What was studied, for the top of the page."""

    title: str
    description: str


@dataclass
class Section:
    """A titled part of the report. The `blocks` and `findings` that it is made with are a part."""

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
    minor: bool = False
    """Whether it belongs under the section before it."""
    inputs: Sequence[Path] = ()
    """The files that it was made from, which the report must not overwrite."""
    methods: list[str] = field(default_factory=list)
    subject: Subject | None = None
    """The Methods have that of the report."""

    def __post_init__(self) -> None:
        first = Part(self.findings, self.blocks)
        self.findings, self.blocks = [], []
        self.add(first)

    def add(self, *parts: Part) -> "Section":
        """Append what these analyses found. Their sentences cite their first table and figure."""
        for part in parts:
            tables = [b.name for b in part.blocks if isinstance(b, Table) and b.on_page]
            figures = [b.name for b in part.blocks if isinstance(b, CaptionedFigure)]
            about = tables[:1] + figures[:1]
            self.findings += [
                one if isinstance(one, str) else one._replace(about=one.about or about)
                for one in part.findings
            ]
            if about and (results := [one for one in part.findings if isinstance(one, str)]):
                self.blocks.append(Paragraphs(_joined(results), about))
            self.blocks += part.blocks
            self.methods += part.methods
        return self

    @property
    def sentences(self) -> list[str]:
        """Its plain findings and its warnings."""
        return [
            one if isinstance(one, str) else one.text
            for one in self.findings
            if isinstance(one, str) or one.rank is Rank.WARNING
        ]

    @property
    def notes(self) -> list[str]:
        """Those of them that are in no paragraph."""
        results = " ".join(t for b in self.blocks if isinstance(b, Paragraphs) for t in b.texts)
        return [sentence for sentence in self.sentences if sentence not in results]


def _joined(findings: Sequence[str]) -> list[str]:
    paragraphs: list[str] = []
    for finding in findings:
        if paragraphs and len(paragraphs[-1]) < _PARAGRAPH:
            paragraphs[-1] += f" {finding}"
        else:
            paragraphs.append(finding)
    return paragraphs
