"""What ``--select`` keeps.

A selection of people, sessions or kinds of rows passes over the rest. One of items leaves the other
trials in the table, though not `selected`, so that the same people are excluded as without it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.rows.recoding import PRIVATE_COLUMNS, as_code
from stimuli.io.arguments import as_list
from stimuli.io.errors import InputError
from stimuli.io.numbers import is_missing
from stimuli.io.tables import Row, header_key
from stimuli.responses import LABEL_COLUMNS, OPTIONAL_COLUMNS, PRACTICE_PHASE

Selection = Mapping[str, str | Iterable[str]]
"""Columns, each with the value or values of the rows to keep."""

NOT_SELECTED = "rows whose"
"""How the reason starts for which such rows are passed over."""
UNMET = "unmet selection"
"""The cell of a row, and the column of trials, with the columns that do not select it."""

_NEVER_OF_ITEMS = ("participant", "response", "correct", "list", *OPTIONAL_COLUMNS)
_QUESTION = "question_correct"
"""It selects sentences, as the items' columns do. Otherwise nobody would have a wrong answer."""
_VALUES_SHOWN = 8


class Candidate(NamedTuple):
    """A row of a response table, and its item's row in the item list, if there is one."""

    cells: dict[str, str]
    listed: Mapping[str, str]
    paradigm: Paradigm

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(
            (self.listed or self.cells).get(name, "") for name in self.paradigm.text_columns
        )

    @property
    def person(self) -> tuple[str, str]:
        return self.cells.get("group", "").lower(), self.cells["participant"]


class Selector:
    """Applies a selection to the rows of all tables together, and then to their trials."""

    def __init__(self, select: Selection, private: Collection[str] = PRIVATE_COLUMNS):
        self._private = private
        self._wanted = {
            header_key(column): [as_code(str(value)) for value in as_list(values)]
            for column, values in select.items()
        }
        self._seen: dict[str, Counter[str]] = {}
        self._of_items: list[str] = []
        self._perhaps_of_items: list[str] = []
        self.people_left_out = 0

    @property
    def columns(self) -> list[str]:
        """Those that have to be read."""
        return list(self._wanted)

    @property
    def wants_practice(self) -> bool:
        """Whether the user asks for the practice rows."""
        return any(PRACTICE_PHASE in values for values in self._wanted.values())

    def note(self, rows: Sequence[Row]) -> None:
        """Keep the cells that decide as the file has them, before any is recoded."""
        for column in self._wanted:
            if rows and column in rows[0].cells:
                for _, cells in rows:
                    cells[_noted(column)] = cells[column]

    def mark(self, rows: Sequence[Candidate]) -> None:
        """Give each row that is not selected its `UNMET`."""
        fits = {column: self._fits(column, rows) for column in self._wanted}
        for place, row in enumerate(rows):
            if unmet := [column for column in fits if not fits[column][place]]:
                row.cells[UNMET] = " ".join(unmet)
        answers = [row for row in rows if row.cells["participant"] and _has_item(row)]
        staying = {row.person for row in answers if self.stays(row.cells)}
        self.people_left_out = len({row.person for row in answers} - staying)

    def stays(self, cells: Mapping[str, str]) -> bool:
        """Whether a marked row may yet count, if only for the exclusions."""
        of_items = self._of_items + self._perhaps_of_items
        return all(column in of_items for column in cells.get(UNMET, "").split())

    def reason(self, unmet: str) -> str:
        """Why a row with this `UNMET` is passed over."""
        column = unmet.split()[0]
        if column in self._private:
            return f"{NOT_SELECTED} {column} is not among those selected"
        return f"{NOT_SELECTED} {column} is not {' or '.join(map(repr, self._wanted[column]))}"

    def settle(self, trials: pd.DataFrame, passed_over: Counter[str]) -> pd.DataFrame:
        """The trials that count, with `selected`, which is true of every control among them.

        A table's own column that selects some controls and not others picks a part of the study,
        such as one of two tasks. So does any selection for someone who has no selected trial.
        """
        unmet, control = trials[UNMET], trials["control"]
        met = unmet == ""
        takes_part = met.groupby([trials[key] for key in AGENT]).transform("any")
        gone = ~takes_part
        for column in self._perhaps_of_items:
            fails = unmet.isin([cell for cell in unmet.unique() if column in cell.split()])
            if fails[control & takes_part].nunique() > 1:
                gone |= fails
        self.people_left_out += len(trials[~takes_part].drop_duplicates(AGENT))
        passed_over.update(map(self.reason, unmet[gone]))
        kept = trials.drop(columns=UNMET).assign(selected=met | control)[~gone]
        return kept.reset_index(drop=True)

    def check(self) -> None:
        """Refuse a column that nothing has, and a value that no row has."""
        for column, values in self._wanted.items():
            if not (seen := self._seen[column]):
                raise InputError(
                    f"--select: no response table has a column called {column!r}. Check its name, "
                    "or give the item list that has it with --items."
                )
            for value in values:
                if value not in seen:
                    common = [repr(name[:50]) for name, _ in seen.most_common(_VALUES_SHOWN)]
                    raise InputError(
                        f"--select: no row has {value!r} in the column {column!r}. "
                        f"Its commonest values are {apa.listed(common)}."
                    )

    def in_words(self) -> Iterator[str]:
        """A sentence on what is selected, without the values of `private` columns."""
        parts = []
        for column, values in self._wanted.items():
            shown = " or ".join(f"“{value}”" for value in values)
            parts.append(f"{column} is {'as given' if column in self._private else shown}")
        if parts:
            yield f"Only rows whose {apa.listed(parts)} were selected."

    def _fits(self, column: str, rows: Sequence[Candidate]) -> list[bool]:
        """A row without the column fits. The item list counts if it has a value that is sought."""
        wanted = self._wanted[column]
        own = [_own_cell(row.cells, column) for row in rows]
        listed = [row.listed.get(column) for row in rows]
        in_tables = any(cell is not None for cell in own)
        in_list = any(cell and as_code(cell) in wanted for cell in listed)
        from_list = not in_tables or (in_list and column not in _NEVER_OF_ITEMS)
        cells = own
        if from_list:
            cells = [b if a is None else a for a, b in zip(listed, own, strict=True)]
        self._seen[column] = Counter(as_code(cell) for cell in cells if cell is not None)
        fits = [cell is None or as_code(cell) in wanted for cell in cells]
        if from_list or column in (*LABEL_COLUMNS, _QUESTION):
            self._of_items.append(column)
        elif column not in _NEVER_OF_ITEMS and _follows_the_item(rows, fits):
            self._perhaps_of_items.append(column)
        return fits


def _noted(column: str) -> str:
    return f"selection {column}"


def _own_cell(cells: Mapping[str, str], column: str) -> str | None:
    """A sentence may have no question, or have got its score from the question's own row."""
    if column != _QUESTION:
        return cells.get(_noted(column))
    scores = cells.get(_noted(column), ""), cells.get(column, "")
    return next((score for score in scores if not is_missing(score)), None)


def _has_item(row: Candidate) -> bool:
    return not all(map(is_missing, row.texts))


def _follows_the_item(rows: Sequence[Candidate], fits: Sequence[bool]) -> bool:
    """Whether each item is selected in all of its rows or in none."""
    fates = {(row.texts, fit) for row, fit in zip(rows, fits, strict=True) if _has_item(row)}
    return len(fates) == len({texts for texts, _ in fates})
