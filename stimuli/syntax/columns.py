"""The shapes of a data file: which part of a line is the input, the target and so on."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from stimuli.io.errors import InputError, located
from stimuli.io.tables import header_key
from stimuli.syntax.grammar import ENDS

_TITLES = {
    "input": ("input", "source", "src"),
    "task": ("task", "task_token", "transformation", "transform", "prefix"),
    "target": ("target", "tgt"),
    "linear": ("linear", "linear_output", "linear_target"),
}
_COLUMN_OF = {title: column for column, titles in _TITLES.items() for title in titles}
_IN_WORDS = {"task": "task token", "linear": "the linear rule's output"}
_SENTENCE_TITLES = ("sentence", "sentences", "text")
_LINES_BEFORE_HEADER = 20
NO_TAB = (
    "there is no tab. Put one between the input and the target (in a spreadsheet, "
    "save as tab-separated text)."
)


class Fields(NamedTuple):
    """A line's cells. A plain sentence is a target without an input."""

    input: str = ""
    task: str = ""
    target: str = ""
    linear: str = ""


class FileShape(NamedTuple):
    """How the lines of one file are read."""

    columns: tuple[str, ...]
    """A field of `Fields` for each cell, or else the title of a column that is not used."""
    separator: str | None = "\t"
    """None for JSON lines."""
    header: int = 0
    """The number of the header's line, if there is one."""

    @property
    def plain(self) -> bool:
        return self.columns == ("target",)

    def describe(self) -> str:
        """``input, task token, target``"""
        if self.plain:
            return "plain sentences"
        used = ", ".join(_IN_WORDS.get(c, c) for c in self.columns if c in Fields._fields)
        if unused := [repr(c) for c in self.columns if c and c not in Fields._fields]:
            used += f" (without {', '.join(unused)})"
        return used if self.separator else f"JSON lines of {used}"

    def row(self, line: str) -> Fields:
        """The cells of a line that is neither empty nor the header."""
        if self.separator is None:
            return _named(_record(line))
        cells = _cells(line, self.separator)
        if self.header and not self.plain:
            if len(cells) == 1 and self.separator == "\t":
                raise InputError(NO_TAB)
            if len(cells) == len(self.columns) + 1 and cells[0].isdecimal() and cells[-1]:
                cells = cells[1:]  # R numbers the rows, in a column without a title.
            if any(cells[len(self.columns) :]):
                raise InputError(
                    "there are more cells than the header has. Name each column, and put quotes "
                    "around a cell that contains the separator."
                )
            return _named(dict(zip(self.columns, cells, strict=False)))
        cells = [cell for cell in cells if cell]
        if self.plain:
            if len(cells) > 1:
                raise InputError(
                    "there is a tab, but the file starts with a plain sentence. Give every line "
                    "an input, a tab and a target, or else one sentence alone."
                )
            return Fields(target="".join(cells))
        if "\t" not in line:
            raise InputError(NO_TAB)
        needed = [column for column in self.columns if column != "linear"]
        has_linear = len(cells) == len(needed) + 1 and (
            "task" in needed or cells[-1].rstrip(" ]").endswith(ENDS)
        )
        if len(cells) != len(needed) and not has_linear:
            raise InputError(
                f"the line needs {len(needed)} columns but has {len(cells)}. Give "
                f"{self._replace(columns=tuple(needed)).describe()}, with tabs between them. One "
                "more column may hold the linear rule's output; any other needs a header."
            )
        return Fields(**dict(zip([*needed, "linear"], cells, strict=False)))


def layout_of(path: Path, lines: Sequence[str]) -> FileShape:
    """What a header says, or else what the first line shows.

    Of three cells, the second is a task token if it is one word, since a target has an end mark
    too. Otherwise it is the target, and the third is the linear rule's output.
    """
    number, first = next(((n, line) for n, line in enumerate(lines, 1) if line.strip()), (0, ""))
    if not first:
        return FileShape(("input", "target"))
    if re.match(r'\s*\[\s*\{\s*"', "".join(lines[number - 1 : number + 2])):
        raise InputError(f"{path} is one JSON list. Save it as JSON lines, with an example a line.")
    for place, line in enumerate(lines[number - 1 :][:_LINES_BEFORE_HEADER], start=number):
        if re.match(r'\s*\{\s*"\w+"\s*:', line):
            with located(f"{path}, line {place}"):
                return FileShape(tuple(_record(line)), separator=None)
        if titled := _header(line):
            columns, separator = titled
            if twice := [c for c in Fields._fields if columns.count(c) > 1]:
                raise InputError(
                    f"{path}, line {place}: two columns hold the {twice[0]}. Keep one."
                )
            if place == number or not _looks_like_an_example(first):
                return FileShape(columns, separator, header=place)
    cells = [cell for cell in _cells(first, "\t") if cell]
    if len(cells) <= 1:
        titled_list = "".join(cells).lower() in _SENTENCE_TITLES
        return FileShape(("target",), header=number if titled_list else 0)
    if len(cells) > 2 and len(cells[1].split()) == 1 and not cells[1].endswith(ENDS):
        return FileShape(("input", "task", "target"))
    return FileShape(("input", "target"))


def data_lines(lines: Sequence[str], layout: FileShape) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold examples. Joined files may repeat their header."""
    header = lines[layout.header - 1] if layout.header else None
    for number, line in enumerate(lines[layout.header :], start=layout.header + 1):
        if not line.strip().strip(layout.separator or " ") or line == header:
            continue
        if line.lower().replace('"', "").split() != ["input", "target"]:
            yield number, line


def _header(line: str) -> tuple[tuple[str, ...], str] | None:
    for separator in "\t,;":
        columns = tuple(_column(cell) for cell in _cells(line, separator))
        if {"input", "target"} <= set(columns):
            return columns, separator
    return None


def _looks_like_an_example(line: str) -> bool:
    return "\t" in line.strip() and line.rstrip(' \t"]').endswith(ENDS)


def _column(title: str) -> str:
    return _COLUMN_OF.get(header_key(title), title)


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t":
        return [_unquoted(cell.strip()) for cell in line.split("\t")]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _unquoted(cell: str) -> str:
    """R and spreadsheets put quotes around a cell. A quote with a space after it is a token."""
    quoted = re.fullmatch(r'"(\S.*|)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _record(line: str) -> dict[str, object]:
    """Mueller et al. (2022) keep their fields under `translation`."""
    try:
        record = json.loads(line)
        fields = {_column(name): value for name, value in record.get("translation", record).items()}
    except (ValueError, AttributeError, RecursionError):
        raise InputError("this is no JSON object. Give each line a whole one.") from None
    if not {"input", "target"} <= fields.keys():
        raise InputError("the object needs the fields 'src' and 'tgt', or 'input' and 'target'.")
    return fields


def _named(cells: dict[str, object] | dict[str, str]) -> Fields:
    texts = []
    for column in Fields._fields:
        cell = cells.get(column)
        if cell is None or (column == "linear" and cell == "NA"):  # How R writes an empty cell.
            cell = ""
        if not isinstance(cell, str):
            raise InputError(f"the {column} is not text. Give it as one string.")
        texts.append(cell)
    return Fields(*texts)
