"""A session's CSV file. A trial's rows are on disk, whole, before the next trial starts."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from experiments_human.paradigms import PARADIGMS
from stimuli.io.cells import guarded, unguarded
from stimuli.io.errors import InputError
from stimuli.io.writing import write_atomically, write_together

REPLACED = "replaced"
"""The folder for what another program put in a running session's place."""


class SessionTable:
    """A response table that only grows, and is written anew if something else takes its place."""

    def __init__(self, path: Path, columns: Sequence[str], rows: list[dict[str, str]]):
        self._path, self._columns = path, columns
        self._file = path.open("r+b", buffering=0)
        self._content = self._file.readall()
        self.rows = rows

    @classmethod
    def create(
        cls, path: Path, columns: Sequence[str], along: Mapping[Path, bytes]
    ) -> "SessionTable":
        """Start a file, `along` with others. If one cannot be written, none is."""
        write_together({path: _line(columns), **along})
        return cls(path, columns, [])

    @classmethod
    def reopen(cls, path: Path, columns: Sequence[str]) -> "SessionTable":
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
        table = cls(path, columns, [row for row in rows if row])
        if whole:
            table._write(b"\n")
        elif lines[-1]:
            table._cut_after_line(table._content)
        return table

    def append(self, rows: Iterable[Mapping[str, str]]) -> None:
        """Add some rows. If that fails, the file stays as it was."""
        whole = [{column: row.get(column, "") for column in self._columns} for row in rows]
        self.restore()
        self._write(b"".join(_line(row.values()) for row in whole))
        self.rows += whole

    def drop_last(self, count: int) -> None:
        """Take out so many rows at the end."""
        for _ in range(count):
            self._cut_after_line(self._content.rstrip())
            self.rows.pop()

    def restore(self) -> None:
        """Put all rows back, if a sync client or an editor has replaced or changed the file.

        What it left there is set aside, unless that is only an earlier state of this table.
        """
        path, found = self._path, b""
        with suppress(FileNotFoundError):
            found = path.read_bytes()
            if found == self._content and self._is_still_open():
                return
        if not self._content.startswith(found):
            name = f"{path.stem}_{sha256(found).hexdigest()[:8]}.csv"
            write_together({path.parent.with_name(REPLACED) / name: found})
        self._file.close()  # Windows replaces no open file.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, self._content)
        self._file = path.open("r+b", buffering=0)

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def _cut_after_line(self, start: bytes) -> None:
        """Keep only the lines that are whole in this start of the file."""
        self._content = start[: start.rindex(b"\n") + 1]
        self._file.truncate(len(self._content))

    def _is_still_open(self) -> bool:
        """Whether the path leads to the file that is written to, and not to a copy of it."""
        if self._file.closed:
            return False
        return os.path.samestat(self._path.stat(), os.fstat(self._file.fileno()))

    def _write(self, data: bytes) -> None:
        size, left = self._file.seek(0, os.SEEK_END), data
        try:
            while left:
                left = left[self._file.write(left) :]
            os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(size)
            raise
        self._content += data


def _line(cells: Iterable[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(guarded, cells))
    return text.getvalue().encode()
