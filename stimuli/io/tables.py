"""Reading the columns of a table as people save it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stimuli.io.errors import InputError
from stimuli.io.files import MAX_BYTES, File, read_text
from stimuli.io.formats import Header, Number, Table, tables_in

__all__ = ["MissingColumnError", "Row", "header_key", "read_table", "read_text", "titles_of"]


class MissingColumnError(InputError):
    """No row of a file names all the columns that are needed."""


class Row(NamedTuple):
    """A row's number, as an editor shows it, and its cells by column."""

    number: int
    cells: dict[str, str]


def read_table(
    source: Path | Table,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    headers: Mapping[str, str] | None = None,
    keep_others: bool = False,
    max_bytes: int = MAX_BYTES,
    cut_off: list[int] | None = None,
) -> Iterator[Row]:
    """The wanted columns of each row that has any content.

    The header is the first row that names the required columns, in any letter case; the separator
    is the one with which it does. `headers` gives the file's own names for some columns. With
    `keep_others`, every other column that has a header follows, under that header. Given a list
    `cut_off`, rows that break off are left out, and their numbers are added to it.
    """
    names = {
        column: header_key((headers or {}).get(column, column)) for column in (*required, *optional)
    }
    needed = {names[column] for column in (*required, *(headers or {}))}
    if isinstance(source, Table):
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
    for name in names.values():
        if titles.count(name) > 1:
            raise InputError(
                f"{table.path}, row {header.number}: two columns are called {name!r}. Keep one."
            )
    places = {column: titles.index(name) for column, name in names.items() if name in titles}
    for number, cells in table.lines(header, cut_off):
        if cells == header.cells or not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(titles) :]):
            raise InputError(
                f"{table.path}, row {number}: there are more cells than the header has. "
                "Put quotes around a cell that contains the separator."
            )
        cells = cells + [""] * (len(titles) - len(cells))
        yield Row(number, {column: _trimmed(cells[place]) for column, place in places.items()})


def titles_of(table: Table, wanted: Collection[str]) -> set[str]:
    """The `header_key` of each cell in the row that has most of some headers."""
    header = _closest_header(table, set(map(header_key, wanted)))
    return set(map(header_key, header.cells))


def header_key(title: str) -> str:
    """What is left of a header without its letter case, spaces and hyphens."""
    return "_".join(title.lower().replace("-", " ").split())


def _trimmed(cell: str) -> str:
    return cell if isinstance(cell, Number) else cell.strip()


def _only_table(path: Path, tables: Sequence[Table], needed: set[str]) -> Table:
    missing = [len(needed - titles_of(table, needed)) for table in tables]
    if missing.count(0) > 1:
        raise InputError(f"{path}: several sheets hold such a table. Save each as its own file.")
    return tables[missing.index(min(missing))]


def _closest_header(table: Table, needed: set[str]) -> Header:
    def distance(header: Header) -> tuple[int, int, int]:
        return len(needed - set(map(header_key, header.cells))), header.number, -len(header.cells)

    filled = (header for header in table.headers if any(header.cells))
    return min(filled, key=distance, default=Header(0, []))


def _find_header(table: Table, needed: set[str]) -> Header:
    header = _closest_header(table, needed)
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
