"""A DataFrame in place of a table's file."""

import csv
import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from stimuli.io.arguments import as_list, is_data_frame
from stimuli.io.cells import Number, guarded
from stimuli.io.errors import InputError
from stimuli.io.formats import Sheet
from stimuli.io.tables import header_key

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = "PathLike[str] | str | pd.DataFrame"
"""What a public function takes as a table. `as_source` turns it into what the readers take."""

ITEMS, EXAMPLES = "items DataFrame", "examples DataFrame"
"""The names of an item list and of seq2seq examples that have no file."""
_EXACT_INTEGERS = 2**53


class Frame(Sheet):
    """A copy of a DataFrame's cells, as the sheet that saving it would give.

    As with a path, `name` is what results call it, and its text is what messages call it.
    """

    def __init__(self, frame: "pd.DataFrame", name: str):
        self.name = name
        super().__init__(Path(f"the {name} (its header is row 1)"), [])
        if frame.columns.nlevels > 1:
            raise InputError(f"the {name} has several rows of headers. Give each column one name.")
        header = [str(title) for title in frame.columns]
        columns = [_cells(column) for _, column in frame.items()]
        for level, title in reversed(list(enumerate(frame.index.names))):
            if title is not None and str(title) not in header:
                header.insert(0, str(title))
                columns.insert(0, _cells(frame.index.get_level_values(level)))
        self._rows = [header, *map(list, zip(*columns, strict=True))]

    def __str__(self) -> str:
        return str(self.path)

    def read_bytes(self) -> bytes:
        """The table as CSV."""
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(self._rows)
        return text.getvalue().encode()

    def tab_separated(self) -> str:
        """The table as a line of words for each row."""
        return "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in self._rows)


def as_source(table: TableLike, name: str = "DataFrame") -> Path | Frame:
    """A table's path, or else a DataFrame's cells under this name."""
    if isinstance(table, Frame):
        return table
    if is_data_frame(table):
        return Frame(table, name)
    if not isinstance(table, PathLike | str):
        raise InputError(
            f"a value of the type {type(table).__name__} is no table. "
            "Give a path, or a pandas DataFrame."
        )
    return Path(table)


def as_sources(tables: "TableLike | Iterable[TableLike]") -> list[Path | Frame]:
    """One or several response tables. DataFrames are numbered by their place, if there are more."""
    given = as_list(tables)
    if sum(map(is_data_frame, given)) <= 1:
        return [as_source(one, "responses DataFrame") for one in given]
    return [as_source(one, f"responses DataFrame {n}") for n, one in enumerate(given, start=1)]


def column_of(frame: "pd.DataFrame", name: str) -> "pd.Series | None":
    """The column or named index with this header, in any letter case, under the frame's index."""
    for title, column in frame.items():
        if header_key(str(title)) == name:
            return column
    for level, title in enumerate(frame.index.names):
        if title is not None and header_key(str(title)) == name:
            return frame.index.get_level_values(level).to_series(index=frame.index)
    return None


def guarded_csv(table: "pd.DataFrame") -> bytes:
    """Cells are guarded as in the lab's own files, so that they are read back as they were."""
    safe = table.fillna("").astype(str).map(guarded).rename(columns=guarded)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _cells(column: "pd.Series | pd.Index") -> list[str]:
    """One missing value turns a column of integers into floats, so 7.0 is written as 7 there."""
    import numpy as np

    values = [None if gap else cell for cell, gap in zip(column.array, column.isna(), strict=True)]
    floats = [value for value in values if isinstance(value, float | np.floating)]
    whole = all(value.is_integer() and abs(float(value)) < _EXACT_INTEGERS for value in floats)

    def text(value: object) -> str:
        if isinstance(value, float | np.floating):
            return str(int(value)) if whole else Number(value)
        return "" if value is None else str(value)

    return list(map(text, values))
