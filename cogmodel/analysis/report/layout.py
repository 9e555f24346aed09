"""What opens a report, and the number that each table and figure has in all of its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import pandas as pd

from cogmodel.analysis.report.columns import Column
from cogmodel.analysis.report.document import CaptionedFigure, Headline, Rank, Section, Table

MAX_HEADLINES = 5
_SIMULATED = "includes simulated participants"
_Exhibit = TypeVar("_Exhibit", Table, CaptionedFigure)


@dataclass
class Numbered(Generic[_Exhibit]):
    """A table or figure at its place in the report."""

    number: int
    section: Section
    block: _Exhibit

    @property
    def name(self) -> str:
        """That of its files."""
        return f"{self.section.name}-{self.block.name}"

    @property
    def caption(self) -> str:
        caption = self.block.caption
        return f"{caption} This {_SIMULATED}." if self.section.simulated else caption


class NumberedTable(Numbered[Table]):
    """A table as data, and as text."""

    @property
    def data(self) -> pd.DataFrame:
        """For its files, which say so if any of it is simulated."""
        return (
            self.block.data.assign(data=_SIMULATED) if self.section.simulated else self.block.data
        )

    @cached_property
    def columns(self) -> list[Column]:
        return self.block.shown(self.section.labels)


class Layout:
    """The first figure of the section with the first headline opens the page, as Figure 1."""

    def __init__(self, sections: Sequence[Section]):
        self.sections = sections
        self.simulated = any(section.simulated for section in sections)
        headlines = _headlines(sections)
        self.answer = [headline.text for _, headline in headlines]
        exhibits = [(section, block) for section in sections for block in section.blocks]
        tables = [(s, block) for s, block in exhibits if isinstance(block, Table)]
        figures = [(s, block) for s, block in exhibits if isinstance(block, CaptionedFigure)]
        leading = [pair for section, _ in headlines for pair in figures if pair[0] is section]
        figures.sort(key=lambda pair: not leading or pair is not leading[0])
        self.tables = [NumberedTable(n, *pair) for n, pair in enumerate(tables, start=1)]
        self.figures = [Numbered(n, *pair) for n, pair in enumerate(figures, start=1)]


def _headlines(sections: Sequence[Section]) -> list[tuple[Section, Headline]]:
    """The most important sentences. A warning never comes before the result that it is about."""
    found = [(s, one) for s in sections for one in s.findings if isinstance(one, Headline)]
    if any(headline.rank is Rank.ANSWER for _, headline in found):
        found = [pair for pair in found if pair[1].rank is not Rank.STAND_IN]
    found.sort(key=lambda pair: pair[1].rank)
    for first in [pair for pair in found if pair[1].rank is not Rank.WARNING][:1]:
        found = [first, *(pair for pair in found if pair is not first)]
    return found[:MAX_HEADLINES]


def details(section: Section, answer: Sequence[str] = ()) -> list[str]:
    """A section's findings, with the warnings that are not in the answer."""
    return [
        one if isinstance(one, str) else one.text
        for one in section.findings
        if isinstance(one, str) or (one.rank is Rank.WARNING and one.text not in answer)
    ]
