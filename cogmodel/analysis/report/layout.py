"""What opens a report, and the number that each table and figure has in all of its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import pandas as pd

from cogmodel.analysis.report.columns import Column
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Headline,
    Rank,
    Section,
    Subject,
    Table,
)

MAX_HEADLINES = 5
_SIMULATED = "includes simulated participants"
_Exhibit = TypeVar("_Exhibit", Table, CaptionedFigure)


@dataclass(eq=False)
class Numbered(Generic[_Exhibit]):
    """A table or figure at its place in the report."""

    kind: ClassVar[str] = "Figure"
    number: int
    section: Section
    block: _Exhibit
    labels: Mapping[str, str]
    """The readable names of groups."""
    key: str = ""
    """For the caption: the names that a figure could not draw."""

    @property
    def name(self) -> str:
        """It stays the same when the report gets other tables."""
        return f"{self.section.name}-{self.block.name}"

    @property
    def title(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def caption(self) -> str:
        simulated = f"This {_SIMULATED}." if self.section.simulated else ""
        return " ".join(filter(None, [self.block.caption, simulated, self.key]))

    @property
    def paths(self) -> dict[str, str]:
        """Its files, by their format."""
        stem = f"figures/{self.number:02}-{self.name}"
        return {"png": f"{stem}.png", "pdf": f"{stem}.pdf"}


class NumberedTable(Numbered[Table]):
    """A table as data, and as text."""

    kind = "Table"

    @property
    def paths(self) -> dict[str, str]:
        """LaTeX numbers tables itself, and a paper that reads the file must still find it."""
        return {"csv": f"tables/{self.number:02}-{self.name}.csv", "tex": f"tables/{self.name}.tex"}

    @property
    def data(self) -> pd.DataFrame:
        """For its files, which say so if any of it is simulated."""
        data = self.block.data
        return data.assign(data=_SIMULATED) if self.section.simulated else data

    @cached_property
    def columns(self) -> list[Column]:
        return self.block.shown(self.labels)


class Layout:
    """Figure 1 opens the page. The tables that are only in files come last."""

    def __init__(self, sections: Sequence[Section]):
        self.sections = sections
        self.subject = sections[-1].subject or Subject(sections[0].title, "")
        self.simulated = any(section.simulated for section in sections)
        self.labels = {name: label for s in sections for name, label in s.labels.items()}
        self.headlines = _headlines(sections)
        self.answer = [headline.text for _, headline in self.headlines]

        blocks = [(section, block) for section in sections for block in section.blocks]
        tables = [(s, block) for s, block in blocks if isinstance(block, Table)]
        tables.sort(key=lambda pair: not pair[1].on_page)
        figures = [(s, block) for s, block in blocks if isinstance(block, CaptionedFigure)]
        candidates = [pair for pair in figures if pair[1].leads]
        candidates += [pair for s, _ in self.headlines for pair in figures if pair[0] is s]
        figures.sort(key=lambda pair: not candidates or pair is not candidates[0])
        self.tables = [
            NumberedTable(number, section, table, {**self.labels, **section.labels})
            for number, (section, table) in enumerate(tables, start=1)
        ]
        self.figures = [Numbered(n, *pair, {}) for n, pair in enumerate(figures, start=1)]
        self.exhibits: list[Numbered] = [*self.tables, *self.figures]

    def cited(self, section: Section, names: Sequence[str]) -> list[Numbered]:
        """A section's tables and figures with these names."""
        return [one for one in self.exhibits if one.section is section and one.block.name in names]


def _headlines(sections: Sequence[Section]) -> list[tuple[Section, Headline]]:
    """The most important sentences. A warning never comes before the result that it is about."""
    found = [(s, one) for s in sections for one in s.findings if isinstance(one, Headline)]
    if any(headline.rank is Rank.ANSWER for _, headline in found):
        found = [pair for pair in found if pair[1].rank is not Rank.STAND_IN]
    found.sort(key=lambda pair: pair[1].rank)
    for first in [pair for pair in found if pair[1].rank is not Rank.WARNING][:1]:
        found = [first, *(pair for pair in found if pair is not first)]
    return found[:MAX_HEADLINES]
