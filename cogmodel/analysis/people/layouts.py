"""The columns of a response table: which paradigm they are of, and what an item list adds."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cogmodel.analysis.people.paradigm import ItemFinder, Paradigm
from stimuli.io.errors import InputError, check_choice
from stimuli.io.tables import MissingColumnError, Row, header_key, read_table
from stimuli.responses import LABEL_COLUMNS, OPTIONAL_COLUMNS

Layout = tuple[Paradigm, tuple[str, ...]]
"""A paradigm, and some columns that are enough for a table of it."""


class TableReader:
    """Opens the response tables of any of some paradigms.

    `columns` maps our column names to those of other tools, in the tables and in the item list
    `items`. `factors` are further columns to read.
    """

    def __init__(
        self,
        paradigms: Collection[Paradigm],
        *,
        columns: Mapping[str, str] | None = None,
        items: Path | str | None = None,
        factors: Sequence[str] = (),
    ):
        self.factors = factors
        own = [name for p in paradigms for name in (*p.identity, *p.answer_columns)]
        names = ["participant", *own, *OPTIONAL_COLUMNS, *LABEL_COLUMNS, *factors]
        self._names = list(dict.fromkeys(names))
        self._columns = {header_key(ours): theirs for ours, theirs in (columns or {}).items()}
        for name in self._columns:
            check_choice("column", name, self._names)
        self._layouts: list[Layout] = [
            (p, (*p.required, answer)) for p in paradigms for answer in p.answer_columns
        ]
        self._identities = ", or ".join(" and ".join(map(repr, p.required)) for p in paradigms)
        self._finders: dict[Paradigm, ItemFinder] = {}
        self._found: dict[tuple[str, ...], dict[str, str]] = {}
        if items is not None:
            self._add_list(items, paradigms)

    def read(self, path: Path, *, mapped: bool) -> tuple[Paradigm, list[Row]]:
        """A table's paradigm, and its rows under our column names."""
        columns = self._columns if mapped else {}
        rows = []
        with suppress(InputError):  # Any real fault is met again below.
            rows = self._rows(path, ["participant"], columns)
        found = set(rows[0].cells if rows else ())
        for paradigm, needed in self._layouts:
            if found.issuperset(needed):
                return paradigm, rows
        # A line above the header may name the participant too. Failing that, a column is missing.
        errors = []
        for paradigm, needed in sorted(
            self._layouts, key=lambda layout: -len(found & {*layout[1]})
        ):
            try:
                return paradigm, self._rows(path, ["participant", *needed], columns)
            except MissingColumnError as error:
                errors.append(error)
        raise InputError(
            f"{errors[0]} --column maps another header. An item is named by {self._identities}, "
            "or by less if its list is given with --items."
        )

    @property
    def listed(self) -> Paradigm | None:
        """The paradigm of the item list, if there is one."""
        return next(iter(self._finders), None)

    def item_columns(self, paradigm: Paradigm, cells: Mapping[str, str]) -> list[str]:
        """The columns of a row that say which item it is about."""
        labels = LABEL_COLUMNS if paradigm in self._finders else ()
        return [name for name in (*paradigm.identity, *labels) if name in cells]

    def completed(self, paradigm: Paradigm, cells: dict[str, str]) -> dict[str, str]:
        """A row with its item's texts, labels and factors from the item list, if there is one."""
        if paradigm not in self._finders:
            return cells
        known = {name: cells.get(name, "") for name in (*paradigm.identity, *LABEL_COLUMNS)}
        key = tuple(known.values())
        if key not in self._found:
            listed = {header_key(h): cell for h, cell in self._finders[paradigm](known).items()}
            self._found[key] = {name: listed[name] for name in self.factors if name in listed}
            self._found[key] |= {name: listed[name] for name in known if listed.get(name)}
        return cells | self._found[key]

    def _add_list(self, items: Path | str, paradigms: Collection[Paradigm]) -> None:
        """The list is of the first paradigm whose columns it has."""
        for paradigm in paradigms:
            try:
                self._finders[paradigm] = paradigm.read_list(items, self._columns)
            except MissingColumnError:
                continue
            keys = (*paradigm.identity, "item")
            self._layouts += [(paradigm, (k, a)) for k in keys for a in paradigm.answer_columns]
            return
        raise InputError(
            f"{items}: an item list needs the columns {self._identities}. Add or map them."
        )

    def _rows(self, path: Path, required: list[str], columns: Mapping[str, str]) -> list[Row]:
        """A mapping that may be meant for the item list need not fit the table."""
        listed = [n for p in self._finders for n in (*p.identity, *LABEL_COLUMNS)]
        unsure = [name for name in listed if name in columns]
        rows = list(
            read_table(
                path,
                required,
                [*self._names, *(columns[name] for name in unsure)],
                headers={name: theirs for name, theirs in columns.items() if name not in unsure},
            )
        )
        for _, cells in rows:
            cells.update({name: cells[columns[name]] for name in unsure if columns[name] in cells})
        return rows
