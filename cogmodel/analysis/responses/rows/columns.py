"""The columns of a response table: which paradigm they are of, and what an item list adds."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cogmodel.analysis.paradigm import ItemFinder, Paradigm
from cogmodel.analysis.responses.rows.other_tools import in_milliseconds, interpret, tool_columns
from cogmodel.analysis.responses.rows.recoding import PRIVATE_COLUMNS, Codes, Recoding
from cogmodel.analysis.responses.rows.selection import Candidate, Selection, Selector
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.cells import header_key
from stimuli.io.errors import InputError, check_choice
from stimuli.io.formats import TABLE_SUFFIXES
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError, Row, read_table, titles_of
from stimuli.responses import LABEL_COLUMNS, OPTIONAL_COLUMNS

Layout = tuple[Paradigm, tuple[str, ...]]
"""A paradigm, and some columns that are enough for a table of it."""

FILE_NAME = "@file"
"""In place of a header: the name of the file or sheet. ``@file+ID`` puts it before a column."""


class Contents(NamedTuple):
    """A table's rows under our column names, and the numbers of those that break off."""

    source: Source
    paradigm: Paradigm | None
    """None if it may be all that someone left who gave up before the first trial."""
    rows: list[Row]
    cut_off: list[int]
    rt_unit: str = ""
    """If its tool is known to use one."""
    error: InputError | None = None
    """Why it is of no paradigm."""

    @property
    def group(self) -> str:
        """That of a session of the lab program or its web page. Other tables may have several."""
        cells = self.rows[0].cells if self.rows and self.source.sidecar else {}
        return cells.get("group", "").lower()


class OtherTableError(InputError):
    """A table is about something else than participants' answers."""


class TableReader:
    """Opens the response tables of any of some paradigms.

    `columns` maps our column names to those of other tools, in the tables and in the item list
    `items`. `factors` are further columns to read. `recode` makes its `codes`, and `select` its
    `selector`.
    """

    def __init__(
        self,
        paradigms: Collection[Paradigm],
        *,
        columns: Mapping[str, str] | None = None,
        items: Path | Frame | None = None,
        factors: Sequence[str] = (),
        recode: Recoding | None = None,
        select: Selection | None = None,
    ):
        self.factors = factors
        particular = [
            n for p in paradigms for n in (*p.identity, *p.answer_columns, *p.optional_columns)
        ]
        names = ["participant", *particular, *OPTIONAL_COLUMNS, "list", *LABEL_COLUMNS, *factors]
        self._names = list(dict.fromkeys(names))
        self._columns = {header_key(ours): theirs for ours, theirs in (columns or {}).items()}
        for name in self._columns:
            check_choice("column", name, self._names)
        self._from_name = [
            name for name, theirs in self._columns.items() if theirs.partition("+")[0] == FILE_NAME
        ]
        for name in self._from_name:
            check_choice(f"column for {FILE_NAME}", name, ("participant", "group", "session"))
            if header := self._columns.pop(name).partition("+")[2]:
                self._columns[name] = header
        self.codes = Codes({self._our_name(c): values for c, values in (recode or {}).items()})
        selection = {self._our_name(column): values for column, values in (select or {}).items()}
        self.selector = Selector(selection, private=[*PRIVATE_COLUMNS, *self._from_name])
        self._names += [*self.codes.columns, *self.selector.columns]
        self._layouts: list[Layout] = [
            (p, (*p.required, answer)) for p in paradigms for answer in p.answer_columns
        ]
        self._identities = ", or ".join(" and ".join(map(repr, p.required)) for p in paradigms)
        self.listed: Paradigm | None = None
        """The paradigm of the item list, if there is one."""
        self._listed_columns: tuple[str, ...] = ()
        self._find: ItemFinder = lambda _: {}
        self._found: dict[tuple[str, ...], dict[str, str]] = {}
        self.supplied: set[str] = set()
        """The columns that the item list has filled in so far."""
        if items is not None:
            self._add_list(items, paradigms)

    def read(self, source: Source) -> Contents:
        """A table's paradigm and rows. The lab program's own files need no mapping."""
        columns, from_name = ({}, []) if source.sidecar else (self._columns, self._from_name)
        titles = titles_of(source.table, [*self._names, *columns.values()])
        if not titles:
            message = f"{source.path} is empty. It needs a header, and a row for each answer."
            return Contents(source, None, [], [], error=InputError(message))
        columns = {  # A mapping that may be meant for the item list need not fit the table.
            ours: theirs
            for ours, theirs in columns.items()
            if ours not in self._listed_columns or header_key(theirs) in titles
        }
        if not source.sidecar:
            own = dict.fromkeys(from_name, FILE_NAME) | columns
            columns |= tool_columns(source.table, titles, own)
        found = {name for name in self._names if header_key(columns.get(name, name)) in titles}
        errors = []
        for layout in sorted(self._layouts, key=lambda way: _misfit(way[1], found)):
            try:
                return self._contents(source, layout, columns, from_name)
            except MissingColumnError as error:
                errors.append(error)
        message = (
            f"{errors[0]} --column maps another header. An item is named by {self._identities}, "
            "or by less if its list is given with --items."
        )
        items = {name for _, needed in self._layouts for name in needed[:-1]}
        answers = {needed[-1] for _, needed in self._layouts}
        if found & items and found & {"participant", *answers}:
            raise InputError(message)
        if "participant" in found:
            return Contents(source, None, [], [], error=InputError(message))
        raise OtherTableError(message)

    def mark_selection(self, tables: Sequence[Contents]) -> None:
        """Only all tables together show what a selection is of."""
        if self.selector.columns:
            rows = [
                Candidate(cells, self.listed_row(table.paradigm, cells), table.paradigm)
                for table in tables
                if table.paradigm
                for _, cells in table.rows
            ]
            self.selector.mark(rows)

    def item_columns(self, paradigm: Paradigm, cells: Mapping[str, str]) -> list[str]:
        """The columns of a row that say which item it is about."""
        names = self._listed_columns if paradigm is self.listed else paradigm.identity
        return [name for name in names if name in cells]

    def completed(self, paradigm: Paradigm, cells: dict[str, str]) -> dict[str, str]:
        """A row with its item's texts, labels and factors from the item list, if there is one."""
        if paradigm is not self.listed:
            return cells
        listed = self._listed_row(cells)
        found = {name: listed[name] for name in self.factors if name in listed}
        names = (*self._listed_columns, *paradigm.optional_columns)
        found |= {name: listed[name] for name in names if listed.get(name)}
        self.supplied.update(found)
        return cells | found

    def listed_row(self, paradigm: Paradigm, cells: Mapping[str, str]) -> Mapping[str, str]:
        """The cells that the item list has for a row, if there is a list and it has the item."""
        try:
            return self._listed_row(cells) if paradigm is self.listed else {}
        except InputError:
            return {}

    def _listed_row(self, cells: Mapping[str, str]) -> dict[str, str]:
        key = tuple(cells.get(name, "") for name in self._listed_columns)
        if key not in self._found:
            listed = self._find(dict(zip(self._listed_columns, key, strict=True)))
            self._found[key] = {header_key(header): cell for header, cell in listed.items()}
        return self._found[key]

    def _add_list(self, items: Path | Frame, paradigms: Collection[Paradigm]) -> None:
        """The list is of the first paradigm whose columns it has, or that knows its name."""
        knowing = [p for p in paradigms if str(items).lower() in p.built_in_lists]
        for paradigm in knowing or paradigms:
            try:
                self._find = paradigm.read_list(items, self._columns)
            except MissingColumnError:
                continue
            self.listed, self._listed_columns = paradigm, (*paradigm.identity, *LABEL_COLUMNS)
            keys = (*paradigm.identity, "item")
            self._layouts += [(paradigm, (k, a)) for k in keys for a in paradigm.answer_columns]
            return
        raise InputError(
            f"{items}: an item list needs the columns {self._identities}. Add or map them."
        )

    def _our_name(self, column: str) -> str:
        ours = {header_key(theirs): name for name, theirs in self._columns.items()}
        key = header_key(column)
        return key if key in self._columns else ours.get(key, key)

    def _contents(
        self, source: Source, layout: Layout, columns: Mapping[str, str], from_name: list[str]
    ) -> Contents:
        (paradigm, needed), names, cut_off = layout, [*self._names, *columns], list[int]()
        mapped = {header_key(columns.get(name, "")) for name in self._names}
        if "group" in mapped and "group" not in columns:  # That header stands for something else.
            names = [name for name in names if name != "group"]
        required = needed if "participant" in from_name else ("participant", *needed)
        rows = list(
            read_table(
                source.table,
                required,
                names,
                headers=columns,
                as_typed=paradigm.identity,
                cut_off=cut_off,
            )
        )
        for name in from_name:
            _name_after_file(rows, name, _without_suffix(source.name), name in columns)
        self.selector.note(rows)
        if source.sidecar:
            return Contents(source, paradigm, rows, cut_off, "s")
        by_score = "correct" in columns and "correct" in paradigm.answer_columns
        interpret(rows, self.codes, by_score=by_score)
        return Contents(source, paradigm, rows, cut_off, "ms" if in_milliseconds(rows) else "")


def _misfit(needed: Sequence[str], found: set[str]) -> tuple[bool, int]:
    """The first complete layout is best, and after it the one of which most is there."""
    complete = found.issuperset(needed)
    return not complete, 0 if complete else -len(found.intersection(needed))


def _name_after_file(rows: Sequence[Row], column: str, file: str, keep_cell: bool) -> None:
    for _, cells in rows:
        if not keep_cell:
            cells[column] = file
        elif cells[column]:
            cells[column] = f"{file} {cells[column]}"


def _without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in TABLE_SUFFIXES else name
