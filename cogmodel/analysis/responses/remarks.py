"""Remarks on files and sessions, whose names are not for the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cogmodel.analysis import apa


class Named(NamedTuple):
    """The page says how many there are, and the terminal says which."""

    heading: str
    names: Sequence[str]

    def counted(self) -> Iterator[str]:
        """The page's sentence, if there are any."""
        if self.names:
            yield f"{self.heading}: {len(self.names):,}."

    def spelled_out(self) -> Iterator[str]:
        """The terminal's."""
        return apa.first_few(self.heading, self.names)
