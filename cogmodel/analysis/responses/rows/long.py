"""Tables in which one row holds several observations, laid out with a row for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from stimuli.io.formats import Header, Line, RawTable
from stimuli.io.tables import Row

FINISHED = "finished_survey"
"""The cell that says whether a participant got to the end, if their tool notes that."""


class LongTable(RawTable):
    """Each row keeps the number of the one that it came from."""

    def __init__(
        self, path: Path, rows: list[Row], cut_off: Sequence[int], unread: Sequence[str] = ()
    ):
        self.path, self._rows, self._cut_off = path, rows, cut_off
        self._titles = list(dict.fromkeys(name for _, cells in rows for name in cells))
        self.unread = unread
        """The headers of the columns that might have been items, but are none."""

    @property
    def headers(self) -> list[Header]:
        return [Header(1, self._titles)]

    def lines(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        if cut_off is not None:
            cut_off.extend(self._cut_off)
        for number, cells in self._rows:
            yield number, [cells.get(title, "") for title in header.cells]
