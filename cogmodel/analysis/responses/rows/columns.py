"""The columns of a response table: which paradigm they are of, and what each is called."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cogmodel.analysis.paradigm import PUBLISHED, Paradigm
from cogmodel.analysis.responses.rows.ibex import ibex_sentences
from cogmodel.analysis.responses.rows.jspsych import jspsych_words
from cogmodel.analysis.responses.rows.listed import Listed, required_in_words
from cogmodel.analysis.responses.rows.long import FINISHED, LongTable
from cogmodel.analysis.responses.rows.other_tools import in_milliseconds, interpret, tool_columns
from cogmodel.analysis.responses.rows.recoding import PRIVATE_COLUMNS, Codes, Recoding
from cogmodel.analysis.responses.rows.selection import Candidate, Selection, Selector
from cogmodel.analysis.responses.rows.wide import long_ratings
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.cells import header_key
from stimuli.io.errors import InputError, check_choice
from stimuli.io.formats import TABLE_SUFFIXES, IbexResults, RawTable
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError, Row, read_table, titles_of
from stimuli.responses import LABEL_COLUMNS, OPTIONAL_COLUMNS

Layout = tuple[Paradigm, tuple[str, ...]]
"""A paradigm, and some columns that are enough for a table of it."""

FILE_NAME = "@file"
"""In place of a header: the name of the file or sheet. ``@file+ID`` puts it before a column."""
_OF_WORDS = ("region", "from_critical", "question")
"""They say where the critical word is, and which rows are no words."""
_OF_TRAINING = ("taught", "teaching", "criterion", "block", "trial")


class Contents(NamedTuple):
    """A table's rows under our column names, and the numbers of those that break off."""

    source: Source
    paradigm: Paradigm | None
    """None if it has no answers."""
    rows: list[Row]
    cut_off: list[int]
    rt_unit: str = ""
    """If its tool is known to use one."""
    error: InputError | None = None
    """Why it is of no paradigm. Unless it is an `OtherTableError`, someone may have given up."""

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
    `items`. `factors` are further columns to read about trials, and `traits` about people. `recode`
    makes its `codes`, and `select` its `selector`.
    """

    def __init__(
        self,
        paradigms: Collection[Paradigm],
        *,
        columns: Mapping[str, str] | None = None,
        items: Path | Frame | None = None,
        factors: Sequence[str] = (),
        traits: Sequence[str] = (),
        recode: Recoding | None = None,
        select: Selection | None = None,
    ):
        self.factors, self.traits = factors, traits
        particular = [
            n for p in paradigms for n in (*p.identity, *p.answer_columns, *p.optional_columns)
        ]
        names = ["participant", *particular, *OPTIONAL_COLUMNS, "list", *LABEL_COLUMNS, *factors]
        self._names = list(dict.fromkeys([*names, *_OF_WORDS, *_OF_TRAINING, *traits]))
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
        self._names += [*self.codes.columns, *self.selector.columns, FINISHED]
        self._paradigms, self.listed = paradigms, Listed(items, paradigms, self._columns)
        self._layouts: list[Layout] = [
            (p, (*p.required, answer)) for p in paradigms for answer in p.answer_columns
        ]
        for p in self.listed.paradigms:
            keys = [(key, "position") if p.by_word else (key,) for key in (*p.text_columns, "item")]
            self._layouts += [(p, (*key, answer)) for key in keys for answer in p.answer_columns]
        self._layouts += [(p, ("item", "position", "word", "rt")) for p in paradigms if p.by_word]

    def read(self, source: Source, *, alone: bool = False) -> Contents:
        """A table's paradigm and rows. The lab program's own files need no mapping.

        It is `alone` if nothing else under its path has answers.
        """
        if not titles_of(source.table, ()):
            message = f"{source.path} is empty. It needs a header, and a row for each answer."
            return Contents(source, None, [], [], error=InputError(message))
        columns, found = self._headers(source)
        if not source.sidecar and (table := self._rearranged(source.table, found, alone)):
            source = source._replace(table=table)
            columns, found = self._headers(source)
        errors = []
        for layout in sorted(self._layouts, key=lambda way: _misfit(way[1], found)):
            try:
                return self._contents(source, layout, columns, "participant" in found)
            except MissingColumnError as error:
                errors.append(error)
        message = (
            f"{errors[0]} --column maps another header. An item is named by "
            f"{required_in_words(self._paradigms)}, or by less if its list is given with --items."
        )
        items = {name for p, needed in self._layouts for name in needed if name in p.text_columns}
        items |= {"item"} if self.listed.paradigms else set()
        answers = {name for p in self._paradigms if not p.by_word for name in p.answer_columns}
        if found & items and found & {"participant", *answers}:
            raise InputError(message)
        kind = InputError if "participant" in found else OtherTableError
        return Contents(source, None, [], [], error=kind(message))

    def mark_selection(self, tables: Sequence[Contents]) -> None:
        """Only all tables together show what a selection is of."""
        if self.selector.columns:
            rows = [
                Candidate(cells, self.listed.row(table.paradigm, cells), table.paradigm)
                for table in tables
                if table.paradigm
                for _, cells in table.rows
            ]
            self.selector.mark(rows)

    def item_columns(self, paradigm: Paradigm, cells: Mapping[str, str]) -> list[str]:
        """The columns of a row that say which item it is about."""
        names = self.listed.columns if paradigm in self.listed.paradigms else paradigm.text_columns
        return [name for name in names if name in cells]

    def _headers(self, source: Source) -> tuple[dict[str, str], set[str]]:
        """The mapping for a table, and which of our columns it has."""
        columns = {} if source.sidecar else self._columns
        titles = titles_of(source.table, [*self._names, *columns.values()])
        # A mapping may be meant for the item list, or for the table before it was rearranged.
        unsure = [*self.listed.columns, *(titles if isinstance(source.table, LongTable) else ())]
        columns = {o: t for o, t in columns.items() if o not in unsure or header_key(t) in titles}
        if not source.sidecar:
            own = dict.fromkeys(self._from_name, FILE_NAME) | columns
            columns |= tool_columns(source.table, titles, own)
        return columns, {n for n in self._names if header_key(columns.get(n, n)) in titles}

    def _rearranged(self, table: RawTable, found: set[str], alone: bool) -> RawTable | None:
        """Another tool's sentences with a row per word or rating, unless it has other answers."""
        fitting = [paradigm for paradigm, needed in self._layouts if found.issuperset(needed)]
        if any("sentence" not in paradigm.identity for paradigm in fitting):
            return None
        if rearranged := ibex_sentences(table) or jspsych_words(table):
            return rearranged
        lists = self.listed.paradigms
        if fitting or not all("sentence" in paradigm.identity for paradigm in lists):
            return None
        listed = partial(self.listed.row, lists[0]) if lists else None
        return long_ratings(
            table, self._columns.get("participant", "participant"), listed, alone=alone
        )

    def _our_name(self, column: str) -> str:
        ours = {header_key(theirs): name for name, theirs in self._columns.items()}
        key = header_key(column)
        return key if key in self._columns else ours.get(key, key)

    def _contents(
        self, source: Source, layout: Layout, columns: Mapping[str, str], has_people: bool
    ) -> Contents:
        (paradigm, needed), names, cut_off = layout, [*self._names, *columns], list[int]()
        mapped = {header_key(columns.get(name, "")) for name in self._names}
        if "group" in mapped and "group" not in columns:  # That header stands for something else.
            names = [name for name in names if name != "group"]
        table, from_name = source.table, [] if source.sidecar else self._from_name
        are_means = paradigm.by_word and not has_people and "participant" not in from_name
        required = needed if are_means or "participant" in from_name else ("participant", *needed)
        texts = paradigm.text_columns
        rows = list(
            read_table(table, required, names, headers=columns, as_typed=texts, cut_off=cut_off)
        )
        for name in from_name:
            _name_after_file(rows, name, _without_suffix(source.name), name in columns)
        if are_means:
            _as_means(rows, source.path)
        self.selector.note(rows)
        if source.sidecar:
            return Contents(source, paradigm, rows, cut_off, "s")
        by_score = "correct" in columns and "correct" in paradigm.answer_columns
        interpret(rows, self.codes, by_score=by_score)
        of_sentences = isinstance(table, IbexResults) and "sentence" in paradigm.identity
        in_ms = in_milliseconds(rows, any_tool=paradigm.by_word) or of_sentences
        return Contents(source, paradigm, rows, cut_off, "ms" if in_ms else "")


def _as_means(rows: Sequence[Row], path: Path) -> None:
    """Each group's means are one observation."""
    first: dict[tuple[str, ...], int] = {}
    for number, cells in rows:
        cells["group"] = ", ".join(filter(None, [PUBLISHED, cells.get("group")]))
        cells["participant"] = cells["group"]
        word = tuple(cells.get(n, "") for n in ("group", "sentence", *LABEL_COLUMNS, "position"))
        if cells["position"] and first.setdefault(word, number) != number:
            raise InputError(
                f"{path}, row {number}: this word is also in row {first[word]}, and no column is "
                "called 'participant'. Map it with --column participant=HEADER."
            )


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
    stem, dot, suffix = name.removesuffix(".gz").rpartition(".")
    return stem if dot + suffix.lower() in TABLE_SUFFIXES else name
