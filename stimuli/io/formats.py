"""The formats that hold tables: separated text, workbooks, JSON and Ibex's results."""

import csv
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from stimuli.io.cells import Number, header_key
from stimuli.io.errors import InputError
from stimuli.io.files import MAX_BYTES, WORKBOOKS, File
from stimuli.io.ibex import ibex_rows, is_ibex
from stimuli.io.json_objects import is_json, json_objects, not_whole
from stimuli.io.workbooks import read_sheets

_JSON = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *_JSON)

_SEPARATORS = ",;\t|"
_QUOTED_WORDS = re.compile(r'"[^"]*"( "[^"]*")+\s*')
_HEADER_WITHIN = 50
_LONGEST_HEADER = 2**17
_LONGEST_CELL = 4 * 2**20
_MAX_KEYS = 1_000

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))

Line = tuple[int, list[str]]


class Header(NamedTuple):
    """A row that may name the columns, and the way of reading the table that shows it."""

    number: int
    cells: list[str]
    way: str = ""


class RawTable(ABC):
    """Rows of cells. Messages call it `path`, which for one of several sheets ends in its name."""

    path: Path

    @property
    @abstractmethod
    def headers(self) -> list[Header]:
        """Every row that could be the header."""

    @abstractmethod
    def lines(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        """The rows below a header. Given a list, those that break off are noted there instead."""


def tables_in(file: File, max_bytes: int = MAX_BYTES) -> Sequence[RawTable]:
    """A workbook's sheets, or the one table of any other file."""
    suffix = file.suffix
    if suffix in WORKBOOKS:
        sheets = read_sheets(file, max_bytes)
        return [
            Sheet(file.path / title if len(sheets) > 1 else file.path, rows)
            for title, rows in sheets.items()
        ]
    if suffix in (".xls", ".ods", ".sav", ".rds", ".numbers"):
        raise InputError(f"{file.path}: {suffix} files cannot be read. Save it as xlsx or CSV.")
    text = file.read_text(max_bytes)
    if suffix in _JSON or is_json(text):
        return [Records(file.path, *json_objects(text, file.path))]
    if is_ibex(text):
        return [IbexResults(file.path, dict(ibex_rows(text, file.path)))]
    return [Separated(file.path, text)]


class Separated(RawTable):
    """CSV and its relatives."""

    def __init__(self, path: Path, text: str):
        self.path, self._text = path, text

    @cached_property
    def headers(self) -> list[Header]:
        headers = []
        for number, whole in enumerate(islice(self._text_lines(), _HEADER_WITHIN), start=1):
            line = whole[:_LONGEST_HEADER]
            # R separates by spaces, but then it quotes every name.
            for separator in " " if _QUOTED_WORDS.fullmatch(line) else _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                headers.append(Header(number, cells, separator))
        return headers

    def lines(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        names: set[str] = set()
        first = True
        for number, cells in self._split(header, cut_off):
            if any(cells) and cells != header.cells:
                if (first or names) and self._has_row_name(cells, header) and cells[0] not in names:
                    names.add(cells.pop(0))
                elif names:
                    raise InputError(
                        f"{self.path}, row {number}: the rows above have one more cell than the "
                        "header. Give every column a header."
                    )
                first = False
            yield number, cells

    def _text_lines(self) -> Iterator[str]:
        return (line[0] for line in re.finditer(r".*\n|.+", self._text))

    def _split(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        joined: list[list[str]] = []
        below = _unjoined(islice(self._text_lines(), header.number, None), header, joined)
        reader = csv.reader(below, delimiter=header.way, skipinitialspace=True, strict=True)
        unended = self._text.count("\n") + 1  # No row has this number if the last line is ended.
        number, all_full = header.number + 1, True
        try:
            for cells in reader:
                last = header.number + reader.line_num
                if last > number and _swallows_rows(cells, header):
                    raise csv.Error
                short = any(cells) and len(cells) < len(header.cells)
                if short and all_full and number == unended and cut_off is not None:
                    cut_off.append(number)
                else:
                    yield number, cells
                while joined:
                    yield last, joined.pop(0)
                number, all_full = last + 1, all_full and not short
        except csv.Error as error:
            if number == unended and cut_off is not None and "end of data" in str(error):
                cut_off.append(number)
                return
            if "field limit" in str(error):
                raise InputError(
                    f"{self.path}, row {number}: a cell is over the limit of "
                    f"{_LONGEST_CELL / 2**20:g} MB. Look for a stray quote, or remove its column."
                ) from None
            raise InputError(
                f'{self.path}, row {number}: a quote (") is broken. '
                "Close it, and double any quote inside a quoted cell."
            ) from None

    def _has_row_name(self, cells: list[str], header: Header) -> bool:
        """R numbers its rows under no header. Between commas, a decimal comma looks the same."""
        numbered = len(cells) == len(header.cells) + 1 and cells[0].isdigit() and cells[-1] != ""
        return numbered and (header.way != "," or self._text.startswith('"'))


def _unjoined(lines: Iterator[str], header: Header, joined: list[list[str]]) -> Iterator[str]:
    """Where files were joined without a line break, a header is moved from its line to `joined`."""
    titles = sorted(map(header_key, header.cells))
    known = set(titles)
    for line in lines:
        if len(titles) > 1 and header_key(_unquoted(line.rpartition(header.way)[2])) in known:
            start, *rest = line.rsplit(header.way, len(titles) - 1)
            rest = list(map(_unquoted, rest))
            others = known - set(map(header_key, rest))
            first = next((cell for cell in header.cells if header_key(cell) in others), "")
            row = _without_ending(start, first)
            is_header = sorted(map(header_key, [first, *rest])) == titles
            if is_header and _count_cells(row, header.way) == len(titles):
                joined.append([first, *rest])
                line = f"{row}\n"
        yield line


def _count_cells(line: str, separator: str) -> int:
    return len(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))


def _unquoted(cell: str) -> str:
    return cell.strip().strip('"')


def _without_ending(text: str, title: str) -> str:
    """Empty if the text does not end in the title."""
    for ending in (f'"{title}"', title):
        if text.lower().endswith(ending.lower()):
            return text[: len(text) - len(ending)]
    return ""


def _swallows_rows(cells: list[str], header: Header) -> bool:
    """Whether two stray quotes have made one row of several, and not a cell of several lines."""
    per_row = len(header.cells) - 1
    for cell in cells:
        inside = cell.count(header.way)
        if "\n" not in cell or inside < per_row:
            continue
        counts = [line.count(header.way) for line in cell.split("\n")[1:-1] if line]
        adds_up = inside == per_row * (len(counts) + 1) and set(counts) <= {per_row}
        lone_quotes = cell.startswith(("\n", header.way)) and cell.endswith(header.way)
        if adds_up or lone_quotes or len(cells) != len(header.cells):
            return True
    return False


class Sheet(RawTable):
    """One sheet of a workbook."""

    def __init__(self, path: Path, rows: list[list[str]]):
        self.path, self._rows = path, rows

    @property
    def headers(self) -> list[Header]:
        return [Header(*line) for line in enumerate(self._rows[:_HEADER_WITHIN], start=1)]

    def lines(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        return enumerate(self._rows[header.number :], start=header.number + 1)


class Records(RawTable):
    """Objects by their row. The header is every key that any of them has.

    If the columns are not among those, they are sought in the objects' lists of objects, as in
    ``{"participant": "a", "trials": [...]}``.
    """

    def __init__(
        self, path: Path, objects: Mapping[int, Mapping[str, Any]], cut_off: Sequence[int] = ()
    ):
        self.path, self.objects, self.cut_off = path, objects, cut_off

    @cached_property
    def headers(self) -> list[Header]:
        headers = []
        for number, way in enumerate(("outer", "inner"), start=min(self.objects, default=1)):
            keys = list(dict.fromkeys(key for _, record in self._records(way) for key in record))
            if len(keys) <= _MAX_KEYS:
                headers.append(Header(number, keys, way))
        if not headers:
            raise InputError(
                f"{self.path} has over {_MAX_KEYS:,} different keys. Give all rows the same."
            )
        return headers

    def lines(self, header: Header, cut_off: list[int] | None) -> Iterator[Line]:
        if cut_off is not None:
            cut_off.extend(self.cut_off)
        elif self.cut_off:
            raise not_whole(self.path, self.cut_off[0])
        for number, record in self._records(header.way):
            yield number, [_json_cell(record.get(key)) for key in header.cells]

    def _records(self, way: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        return iter(self.objects.items()) if way == "outer" else enumerate(self._inner(), start=1)

    def _inner(self) -> Iterator[Mapping[str, Any]]:
        for record in self.objects.values():
            lists = {key: value for key, value in record.items() if isinstance(value, list)}
            shared = {k: v for k, v in record.items() if not isinstance(v, list | dict)}
            if len(shared) <= _MAX_KEYS:
                for entries in lists.values():
                    yield from (shared | entry for entry in entries if isinstance(entry, dict))


class IbexResults(Records):
    """The first two columns are the time of receipt and a hash of the participant's address."""


def _json_cell(value: object) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return "" if math.isnan(value) else Number(value)
    return "" if value is None else str(value)
