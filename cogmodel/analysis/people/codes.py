"""A lab's own codes: which rows of its tables count, and what their values stand for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from cogmodel.analysis import apa
from stimuli.io.arguments import as_list
from stimuli.io.errors import InputError
from stimuli.io.tables import Row, header_key

Recoding = Mapping[str, Mapping[str, str]]
"""Columns, each with what some of its values stand for."""
Selection = Mapping[str, str | Iterable[str]]
"""Columns, each with the value or values of the rows to keep."""

NOT_SELECTED = "rows whose"
"""How the reason starts for which such rows are passed over."""

_LIST_OF_ONE = re.compile(r"""\[\s*(?:'([^']*)'|"([^"]*)"|([-+.\de]*|None|null))\s*\]""")
_VALUES_SHOWN = 8


class Codes:
    """Selects and recodes rows, whose cells are under each column's `header_key`."""

    def __init__(self, recode: Recoding | None = None, select: Selection | None = None):
        self._recode = {
            header_key(column): {_folded(str(old)): str(new) for old, new in values.items()}
            for column, values in (recode or {}).items()
        }
        self._select = {
            header_key(column): [_folded(str(value)) for value in as_list(values)]
            for column, values in (select or {}).items()
        }
        self._seen: dict[str, Counter[str]] = {}
        self._recoded: Counter[tuple[str, str]] = Counter()

    @property
    def columns(self) -> list[str]:
        """Those that have to be read."""
        return [*self._select, *self._recode]

    def selects_on(self, column: str) -> bool:
        """Whether the user has said which values of a column count."""
        return column in self._select

    def selected(self, rows: list[Row], passed_over: Counter[str]) -> list[Row]:
        """The rows to keep, with the rest counted. A table that lacks a column keeps all."""
        for column, values in self._select.items():
            if rows and column in rows[0].cells:
                found = [_folded(row.cells[column]) for row in rows]
                self._seen.setdefault(column, Counter()).update(found)
                rows = [row for row, value in zip(rows, found, strict=True) if value in values]
                if others := len(found) - len(rows):
                    wanted = " or ".join(map(repr, values))
                    passed_over[f"{NOT_SELECTED} {column} is not {wanted}"] += others
        return rows

    def recode(self, rows: list[Row]) -> None:
        """Replace the values in place. Each is replaced once, so two can be swapped."""
        for column, values in self._recode.items():
            if rows and column in rows[0].cells:
                self._seen.setdefault(column, Counter())
                for _, cells in rows:
                    if (old := _folded(cells[column])) in values:
                        cells[column] = values[old]
                        self._recoded[column, old] += 1

    def check(self) -> None:
        """After all tables, refuse a column that none had, and a selection that nothing met."""
        for column in self.columns:
            option = "--select" if column in self._select else "--recode"
            if column not in self._seen:
                raise InputError(
                    f"{option}: no response table has a column called {column!r}. Check its name."
                    + ("" if column in self._select else " A lab folder is never recoded.")
                )
            seen = self._seen[column]
            for value in self._select.get(column, ()):
                if value not in seen:
                    common = [repr(name[:50]) for name, _ in seen.most_common(_VALUES_SHOWN)]
                    raise InputError(
                        f"--select: no row has {value!r} in the column {column!r}. "
                        f"Its commonest values are {apa.listed(common)}."
                    )

    def remarks(self) -> Iterator[str]:
        """What was recoded, and how often."""
        for column, values in self._recode.items():
            changes = [
                f"“{old}” as “{new}” ({apa.counted(self._recoded[column, old], 'row')})"
                for old, new in values.items()
            ]
            if changes:
                yield f"In the column {column}, the report read {apa.listed(changes)}."


def unlisted(cell: str) -> str:
    """The only value in a cell such as ``['4']`` or ``[1.23]``, which PsychoPy writes."""
    match = _LIST_OF_ONE.fullmatch(cell)
    return "".join(match.groups("")) if match else cell


@lru_cache(maxsize=2**12)
def _folded(cell: str) -> str:
    """Letter case and spaces make no difference, and pandas writes 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(unlisted(cell).lower().split()))
