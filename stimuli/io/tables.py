"""Reading the columns of a table as people save it."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stimuli.io.cells import Converted, Number, Uncalculated, header_key
from stimuli.io.errors import InputError, located
from stimuli.io.files import MAX_BYTES, File, read_text
from stimuli.io.formats import Header, RawTable, tables_in

__all__ = ["MissingColumnError", "Row", "header_key", "read_table", "read_text", "titles_of"]


class MissingColumnError(InputError):
    """No row of a file names all the columns that are needed."""


class Row(NamedTuple):
    """A row's number, as an editor shows it, and its cells by column."""

    number: int
    cells: dict[str, str]


def read_table(
    source: Path | RawTable,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    headers: Mapping[str, str] | None = None,
    keep_others: bool = False,
    as_typed: Collection[str] = (),
    max_bytes: int = MAX_BYTES,
    cut_off: list[int] | None = None,
) -> Iterator[Row]:
    """The wanted columns of each row that has any content.

    The header is the first row that names the required columns, in any letter case; the separator
    is the one with which it does. `headers` gives the file's own names for some columns. With
    `keep_others`, every other column that has a header follows, under that header. Given a list
    `cut_off`, rows that break off are left out, and their numbers are added to it. In the columns
    `as_typed`, a cell that a spreadsheet made a date or the like of is an error.

    Where files were joined, each one's header says the order of its columns.
    """
    names = {
        column: header_key((headers or {}).get(column, column)) for column in (*required, *optional)
    }
    needed = {names[column] for column in (*required, *(headers or {}))}
    if isinstance(source, RawTable):
        table = source
    else:
        table = _only_table(source, tables_in(File(source), max_bytes), needed)
    header = _find_header(table, needed)

    titles = [header_key(cell) for cell in header.cells]
    if keep_others:
        taken = {"", *names, *names.values()}
        names |= {
            cell.strip(): header_key(cell) for cell in header.cells if header_key(cell) not in taken
        }
    with located(table.path, header.number):
        places = _places(names, titles)
    for number, cells in table.lines(header, cut_off):
        if not any(cell.strip() or isinstance(cell, Uncalculated) for cell in cells):
            continue
        try:
            if _is_header(cells, titles, needed):
                titles = [header_key(cell) for cell in cells]
                places = _moved(places, _places(names, titles))
                continue
            if any(cell.strip() for cell in cells[len(titles) :]):
                raise InputError(
                    "there are more cells than the header has. Put quotes around a cell that "
                    "contains the separator, or a line break between files that were joined."
                )
            cells = cells + [""] * (len(titles) - len(cells))
            row = {name: _checked(cells[place], name in as_typed) for name, place in places.items()}
        except InputError as error:
            raise InputError(f"{table.path}, row {number}: {error}") from None
        yield Row(number, row)


def titles_of(source: Path | RawTable, wanted: Collection[str]) -> set[str]:
    """The `header_key` of each cell in the row, of any sheet, that has most of some headers."""
    sought = set(map(header_key, wanted))
    tables = [source] if isinstance(source, RawTable) else tables_in(File(source))
    titles = (set(map(header_key, closest_header(table, sought).cells)) for table in tables)
    return max(titles, key=lambda found: len(found & sought))


def _places(names: Mapping[str, str], titles: Sequence[str]) -> dict[str, int]:
    for name in names.values():
        if titles.count(name) > 1:
            raise InputError(f"two columns are called {name!r}. Keep one.")
    return {column: titles.index(name) for column, name in names.items() if name in titles}


def _is_header(cells: Sequence[str], titles: Sequence[str], needed: set[str]) -> bool:
    """Whether a row names the columns again. One name alone might be a row's own text."""
    sought = needed if len(needed) > 1 else set(titles) - {""}
    if len(cells) >= len(titles) + len(sought):  # It may be a row with a header joined to it.
        return False
    word = min(sought, default="").partition("_")[0]
    return word in "".join(cells).lower() and sought <= set(map(header_key, cells))


def _moved(before: Mapping[str, int], after: dict[str, int]) -> dict[str, int]:
    if differing := before.keys() ^ after.keys():
        raise InputError(
            f"files are joined here, and only one of them has the column {min(differing)!r}. "
            "Give both the same columns, or keep them as separate files."
        )
    return after


def _checked(cell: str, as_typed: bool) -> str:
    """A cell without the spaces around it."""
    if not isinstance(cell, Number):
        return sys.intern(cell.strip())  # A sentence recurs in thousands of rows.
    if isinstance(cell, Uncalculated):
        raise InputError(
            f"the formula in cell {cell.address} was never calculated. "
            "Open the workbook in Excel or LibreOffice, and save it."
        )
    if as_typed and isinstance(cell, Converted):
        raise InputError(
            f"cell {cell.address} no longer holds the text that was typed: the spreadsheet made "
            f"{cell} of it. Format the cell as text, and type it again."
        )
    return cell


def _only_table(path: Path, tables: Sequence[RawTable], needed: set[str]) -> RawTable:
    missing = [len(needed - titles_of(table, needed)) for table in tables]
    if missing.count(0) > 1:
        raise InputError(f"{path}: several sheets hold such a table. Save each as its own file.")
    return tables[missing.index(min(missing))]


def closest_header(table: RawTable, needed: set[str]) -> Header:
    """The first row with most of these keys."""

    def distance(header: Header) -> tuple[int, int, int]:
        return len(needed - set(map(header_key, header.cells))), header.number, -len(header.cells)

    filled = (header for header in table.headers if any(header.cells))
    return min(filled, key=distance, default=Header(0, []))


def _find_header(table: RawTable, needed: set[str]) -> Header:
    header = closest_header(table, needed)
    if not header.cells:
        raise InputError(
            f"{table.path} is empty. It needs the columns {', '.join(sorted(needed))}."
        )
    if missing := sorted(needed - set(map(header_key, header.cells))):
        raise MissingColumnError(
            f"{table.path}, row {header.number}: the header has no column called "
            f"{' or '.join(map(repr, missing))}. Add or rename the column."
        )
    return header
