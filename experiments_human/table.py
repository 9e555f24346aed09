"""A session's CSV file. Every row is on disk, whole, before the next screen appears."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from experiments_human.paradigms import PARADIGMS
from stimuli.io.cells import guarded, unguarded
from stimuli.io.errors import InputError


class Table:
    """A response table that only grows."""

    def __init__(self, file: io.FileIO, columns: Sequence[str], rows: list[dict[str, str]]):
        self._file, self._columns = file, columns
        self.rows = rows

    @classmethod
    def create(cls, path: Path, columns: Sequence[str]) -> "Table":
        """Start a file, which must not exist."""
        table = cls(path.open("xb", buffering=0), columns, [])
        table._write(_line(columns))
        return table

    @classmethod
    def reopen(cls, path: Path, columns: Sequence[str]) -> "Table":
        """Go on with a file. A last row that a power cut left half written is taken out."""
        # Not read as a user's file: a power cut may have split a character.
        content = path.read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n")
        header, *lines = content.split("\n")
        if f"{header}\n".encode() != _line(columns) or not lines:
            raise InputError(
                f"{path}, row 1: the header was changed, perhaps by a spreadsheet program. "
                "Restore the file, or use --new-session."
            )
        cells = [list(map(unguarded, next(csv.reader([line]), []))) for line in lines]
        whole = len(cells[-1]) == len(columns) and cells[-1][-1] in PARADIGMS
        rows = [dict(zip(columns, row, strict=False)) for row in cells[: None if whole else -1]]
        table = cls(path.open("r+b", buffering=0), columns, [row for row in rows if row])
        if whole:
            table._write(b"\n")
        elif lines[-1]:
            table._file.truncate(path.read_bytes().rindex(b"\n") + 1)
        return table

    def append(self, row: Mapping[str, object]) -> None:
        """Add a row. If that fails, the file stays as it was."""
        cells = {
            column: "" if row.get(column) is None else str(row[column]) for column in self._columns
        }
        self._write(_line(cells.values()))
        self.rows.append(cells)

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def _write(self, data: bytes) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(size)
            raise


def _line(cells: Iterable[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(guarded, cells))
    return text.getvalue().encode()
