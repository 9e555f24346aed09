"""Reading scores, their groups and perhaps their participants from any table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.responses.account import BELOW, NOT_TABLES, Account
from cogmodel.analysis.responses.sources.search import Search
from stimuli.io.cells import clean
from stimuli.io.errors import InputError, located
from stimuli.io.numbers import could_be_thousands, decimal_mark, is_missing, parse_number
from stimuli.io.tables import MissingColumnError, Row, header_key, read_table, titles_of

MAX_GROUPS = 50
_NO_NAME = ("NA", "#N/A", "NaN", "nan", ".")
"""Not "none" or "null", which may well be groups."""


class Scores(NamedTuple):
    """`table` has `group`, `participant` and `value`, which is missing where the cell was."""

    table: pd.DataFrame
    without_a_value: int
    without_a_group: int
    """Rows that do have a value."""
    merged: dict[str, list[str]]
    """Each group that is spelled in several ways, and those ways."""
    not_read: list[str]
    per_participant: bool
    """Whether the rows are trials, to be averaged for each participant."""


def read_scores(
    path: Path, value: str, group: str, mark: str | None = None, participant: str | None = None
) -> Scores:
    """Read a table, or those of a workbook, folder or archive. Letter case makes no group.

    A column called `participant` need not be named, if somebody in it has several rows in a group.
    """
    headers = {"value": value, "group": group}
    if participant:
        headers["participant"] = participant
    tables, not_read = _tables(path, headers)
    if not participant and header_key(group) != "participant" and _has_trials(tables):
        headers["participant"] = "participant"
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    scores = []
    for file, rows in tables:
        for (number, cells), score in zip(rows, _numbers(file, rows, mark), strict=True):
            with located(file, number):
                if pd.notna(score):
                    _check_names(cells, headers)
                name = clean(cells["group"])
                if name and name not in _NO_NAME:
                    spellings[name.lower()][name] += 1
                    scores.append((name.lower(), clean(cells.get("participant", "")), score))
                else:
                    scores.append(("", "", score))
                if len(spellings) > MAX_GROUPS:
                    raise InputError(f"there are over {MAX_GROUPS} groups. Check --group.")
    if not spellings:
        raise InputError(f"{path} has no rows with a group below its header.")
    table = pd.DataFrame(scores, columns=["group", "participant", "value"])
    if "participant" in headers:
        _check_participants(path, table)
    grouped, missing = table["group"] != "", table["value"].isna()
    usual = {key: ways.most_common(1)[0][0] for key, ways in spellings.items()}
    table["group"] = table["group"].map(usual)
    merged = {usual[key]: list(ways) for key, ways in spellings.items() if len(ways) > 1}
    return Scores(
        table[grouped],
        without_a_value=int(missing.sum()),
        without_a_group=int((~grouped & ~missing).sum()),
        merged=merged,
        not_read=not_read,
        per_participant="participant" in headers,
    )


def _has_trials(tables: list[tuple[Path, list[Row]]]) -> bool:
    """Whether a participant has several values in one group."""
    owners = [
        (clean(cells["group"]).lower(), clean(cells["participant"]))
        for _, rows in tables
        for _, cells in rows
        if not is_missing(cells.get("participant", "")) and not is_missing(cells["value"])
    ]
    return len(set(owners)) < len(owners)


def _tables(
    path: Path, headers: Mapping[str, str]
) -> tuple[list[tuple[Path, list[Row]]], list[str]]:
    """The rows of each table that has the columns, and the names of the others."""
    search, tables, errors = Search(path, account := Account()), [], []
    for source in search:
        try:
            rows = list(read_table(source.table, list(headers), ["participant"], headers=headers))
        except InputError as error:
            if not isinstance(error, MissingColumnError) and titles_of(source.table, ()):
                raise
            errors.append(error)
            account.names[NOT_TABLES].append(source.name)
        else:
            search.found()
            tables.append((source.path, rows))
    if not tables:
        raise errors[0] if errors else InputError(f"{path} holds no tables. Name a file.")
    return tables, account.names[NOT_TABLES] + account.names[BELOW]


def _numbers(file: Path, rows: list[Row], mark: str | None) -> Iterator[float]:
    cells = [row.cells["value"] for row in rows]
    mark = mark or decimal_mark(cells)
    # Beside 987, the point in 1.234 may well separate thousands.
    hundreds = any(re.fullmatch(r"\d{3}", cell) for cell in cells)
    for row, cell in zip(rows, cells, strict=True):
        with located(file, row.number):
            if mark is None and could_be_thousands(cell) and (hundreds or "," in cell):
                raise InputError(
                    f"the mark in {cell!r} may separate decimals or thousands. "
                    "Give the decimal mark with --decimal."
                )
            number = parse_number(cell, mark or ".")
        yield number


def _check_names(cells: Mapping[str, str], headers: Mapping[str, str]) -> None:
    """An empty cell beside a value may be a merged one, which is meant to repeat the one above."""
    if not cells["group"]:
        raise InputError(f"the cell in {headers['group']!r} is empty. Fill it in, or write NA.")
    if "participant" in headers and is_missing(cells.get("participant", "")):
        raise InputError(f"the {headers['participant']!r} is missing. Fill it in on every row.")


def _check_participants(path: Path, table: pd.DataFrame) -> None:
    names = table.dropna()["participant"].drop_duplicates()
    for _, twins in names[names.str.lower().duplicated(keep=False)].groupby(names.str.lower()):
        raise InputError(
            f"{path}: the participants {twins.iloc[0]!r} and {twins.iloc[1]!r} differ only in "
            "letter case. Spell one person alike, or rename one."
        )
