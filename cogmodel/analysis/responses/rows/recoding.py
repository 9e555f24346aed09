"""A lab's own codes: what the values in its tables stand for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from cogmodel.analysis import apa
from stimuli.io.cells import without_zeros
from stimuli.io.errors import InputError
from stimuli.io.tables import Row, header_key

Recoding = Mapping[str, Mapping[str, str]]
"""Columns, each with what some of its values stand for."""

PRIVATE_COLUMNS = ("participant",)
"""A report never shows their values."""


class Codes:
    """Recodes rows, whose cells are under each column's `header_key`."""

    def __init__(self, recode: Recoding):
        self._recode = {
            header_key(column): {as_code(str(old)): str(new) for old, new in values.items()}
            for column, values in recode.items()
        }
        self._seen: set[str] = set()
        self._recoded: Counter[tuple[str, str]] = Counter()

    @property
    def columns(self) -> list[str]:
        """Those that have to be read."""
        return list(self._recode)

    def recodes(self, column: str, cell: str) -> bool:
        """Whether the user has said what a cell stands for."""
        return as_code(cell) in self._recode.get(column, ())

    def recode(self, rows: Sequence[Row]) -> None:
        """Replace the values in place. Each is replaced once, so two can be swapped."""
        for column, values in self._recode.items():
            if rows and column in rows[0].cells:
                self._seen.add(column)
                for _, cells in rows:
                    if (old := as_code(cells[column])) in values:
                        cells[column] = values[old]
                        self._recoded[column, old] += 1

    def check(self) -> None:
        """After all tables, refuse a column that none had."""
        for column in self._recode:
            if column not in self._seen:
                raise InputError(
                    f"--recode: no response table has a column called {column!r}. Check its name. "
                    "A lab folder is never recoded."
                )

    def notes(self) -> Iterator[str]:
        """What was recoded, and how often."""
        for column, values in self._recode.items():
            changes = [
                f"“{old}” as “{new}” ({apa.counted(self._recoded[column, old], 'row')})"
                for old, new in values.items()
            ]
            if changes and column in PRIVATE_COLUMNS:
                count = sum(self._recoded[column, old] for old in values)
                yield f"In the column {column}, the report recoded {apa.counted(count, 'row')}."
            elif changes:
                yield f"In the column {column}, the report read {apa.listed(changes)}."


@lru_cache(maxsize=2**12)
def as_code(cell: str) -> str:
    """Letter case and spaces make no difference. pandas writes 7 as 7.0, and PsychoPy as ['7']."""
    return without_zeros(
        re.sub(r"""^\[\s*(['"]?)([^,]*?)\1\]$""", r"\2", " ".join(cell.lower().split()))
    )
