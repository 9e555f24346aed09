"""Reading CSV, TSV, xlsx and JSON-lines tables as people save them."""

import csv
import io
import json
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stimuli.io.errors import InputError

MAX_BYTES = 200 * 2**20
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_MAX_KEYS = 1_000

_Line = tuple[int, list[str]]


class MissingColumnError(InputError):
    """No row of a file names all the columns that are needed."""


class Row(NamedTuple):
    """A row's number, as an editor shows it, and its cells by column."""

    number: int
    cells: dict[str, str]


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a user's file."""
    _check_file(path, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, row {row}: the text is not in the UTF-8 encoding. "
            "Save it as UTF-8 (in Excel: 'CSV UTF-8')."
        ) from None


def read_table(
    path: Path,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    headers: Mapping[str, str] | None = None,
    keep_others: bool = False,
    max_bytes: int = MAX_BYTES,
) -> Iterator[Row]:
    """The wanted columns of each row that has any content.

    The header is the first row that names the required columns, in any letter case; the separator
    is the one with which it does. `headers` gives the file's own names for some columns. With
    `keep_others`, every other column that has a header follows, under that header.
    """
    names = {
        column: header_key((headers or {}).get(column, column)) for column in (*required, *optional)
    }
    needed = {names[column] for column in (*required, *(headers or {}))}
    find = _FINDERS.get(path.suffix.lower(), _find_in_text)
    header, lines = find(path, needed, max_bytes)

    header_row, titles = header[0], [header_key(cell) for cell in header[1]]
    if keep_others:
        taken = {"", *names, *names.values()}
        names |= {
            cell.strip(): header_key(cell) for cell in header[1] if header_key(cell) not in taken
        }
    for name in names.values():
        if titles.count(name) > 1:
            raise InputError(
                f"{path}, row {header_row}: two columns are called {name!r}. Keep one."
            )
    places = {column: titles.index(name) for column, name in names.items() if name in titles}
    for number, cells in lines:
        if cells == header[1] or not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(titles) :]):
            raise InputError(
                f"{path}, row {number}: there are more cells than the header has. "
                "Put quotes around a cell that contains the separator."
            )
        cells += [""] * (len(titles) - len(cells))
        yield Row(number, {column: cells[place].strip() for column, place in places.items()})


def header_key(title: str) -> str:
    """What is left of a header without its letter case, spaces and hyphens."""
    return "_".join(title.lower().replace("-", " ").split())


def _check_file(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    _check_size(path, path.stat().st_size, max_bytes)


def _check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(
            f"{path} holds more than the limit of {max_bytes / 2**20:g} MB. "
            "Check that it is the right file, or split it."
        )


def _find_header(path: Path, needed: set[str], readings: list[list[_Line]]) -> tuple[int, _Line]:
    """The header, and which of the ways to read the file's first rows shows it."""
    candidates = [(way, line) for way, lines in enumerate(readings) for line in lines]

    def missing(candidate: tuple[int, _Line]) -> list[str]:
        return sorted(needed - {header_key(cell) for cell in candidate[1][1]})

    if not any(any(cells) for _, (_, cells) in candidates):
        raise InputError(f"{path} is empty. It needs the columns {', '.join(sorted(needed))}.")
    best = min(candidates, key=lambda c: (len(missing(c)), c[1][0], -len(c[1][1])))
    if missing(best):
        raise MissingColumnError(
            f"{path}, row {best[1][0]}: the header has no column called "
            f"{' or '.join(map(repr, missing(best)))}. Add or rename the column."
        )
    return best


def _find_in_text(path: Path, needed: set[str], max_bytes: int) -> tuple[_Line, Iterable[_Line]]:
    stream = io.StringIO(read_text(path, max_bytes))
    top = [line[: csv.field_size_limit()] for line in islice(stream, _HEADER_WITHIN)]
    readings = [
        [
            (number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            for number, line in enumerate(top, start=1)
        ]
        for separator in _SEPARATORS
    ]
    way, header = _find_header(path, needed, readings)

    def swallows_a_row(cell: str) -> bool:
        return "\n" in cell and cell.count(_SEPARATORS[way]) >= len(header[1]) - 1

    def lines() -> Iterator[_Line]:
        stream.seek(0)
        below = islice(stream, header[0], None)
        reader = csv.reader(below, delimiter=_SEPARATORS[way], skipinitialspace=True, strict=True)
        number = header[0] + 1
        try:
            for cells in reader:
                several_lines = header[0] + reader.line_num > number
                if several_lines and any(map(swallows_a_row, cells)):
                    raise csv.Error
                yield number, cells
                number = header[0] + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f'{path}, row {number}: a quote (") is broken. '
                "Close it, and double any quote inside a quoted cell."
            ) from None

    return header, lines()


def _find_in_workbook(path: Path, needed: set[str], max_bytes: int) -> tuple[_Line, list[_Line]]:
    import openpyxl

    _check_file(path, max_bytes)
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(entry.file_size for entry in archive.infolist()), max_bytes)
        with path.open("rb") as file:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
            contents = [
                [
                    (number, ["" if cell is None else str(cell) for cell in row])
                    for number, row in enumerate(sheet.values, start=1)
                ]
                for sheet in sheets
            ]
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{path} is not a whole Excel workbook. Save it again as xlsx.") from None

    tops = [lines[:_HEADER_WITHIN] for lines in contents]
    if sum(any(needed <= set(map(header_key, cells)) for _, cells in top) for top in tops) > 1:
        raise InputError(f"{path}: several sheets hold such a table. Save each as its own file.")
    way, header = _find_header(path, needed, tops)
    return header, contents[way][header[0] :]


def _find_in_json_lines(
    path: Path, needed: set[str], max_bytes: int
) -> tuple[_Line, Iterable[_Line]]:
    """Each line is an object. The header is every key that any of them has."""
    records = {}
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            records[number] = json.loads(line)
        except (ValueError, RecursionError):
            records[number] = None
        if not isinstance(records[number], dict):
            raise InputError(
                f"{path}, row {number}: this is not a whole JSON object. "
                'Give each row one line, as in {"column": "value"}.'
            )
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    if len(keys) > _MAX_KEYS:
        raise InputError(f"{path} has over {_MAX_KEYS:,} different keys. Give all rows the same.")
    _, header = _find_header(path, needed, [[(min(records, default=1), keys)]])
    return header, ((n, [_json_cell(row.get(key)) for key in keys]) for n, row in records.items())


def _json_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_FINDERS = {
    ".xlsx": _find_in_workbook,
    ".xlsm": _find_in_workbook,
    ".jsonl": _find_in_json_lines,
    ".ndjson": _find_in_json_lines,
}
