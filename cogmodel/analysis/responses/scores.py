"""Reading scores, their groups and perhaps their participants from any table."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.responses.account import BELOW, NOT_TABLES, Account
from cogmodel.analysis.responses.identities import case_twins, refuse
from cogmodel.analysis.responses.labels import commonest_spelling
from cogmodel.analysis.responses.sources.search import Search
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.cells import clean
from stimuli.io.errors import InputError, located
from stimuli.io.numbers import could_be_thousands, decimal_mark, is_missing, parse_number
from stimuli.io.tables import MissingColumnError, Row, header_key, read_table, titles_of

MAX_GROUPS = 50
_NO_NAME = ("", "NA", "#N/A", "NaN", "nan", ".")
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
    sources, table, not_read = _rows(path, headers, mark)
    has_value = table["value"].notna()
    has_person = ~table["participant"].map(is_missing).astype(bool)
    spelled, table["group"] = table["group"], commonest_spelling(table["group"])
    has_trials = table[has_value & has_person].duplicated(["group", "participant"]).any()
    per_participant = bool(participant or (header_key(group) != "participant" and has_trials))

    # An empty cell beside a value may be a merged one, which is meant to repeat the one above.
    valued = table[has_value].assign(of_groups=group, of_people=participant or "participant")
    problem = "the cell in {of_groups!r} is empty. Fill it in, or write NA."
    refuse((valued[valued["group"] == ""], problem), sources)
    if per_participant:
        problem = "the {of_people!r} is missing. Fill it in on every row."
        refuse((valued[~has_person[has_value]], problem), sources)
        refuse(case_twins(valued), sources)
    has_group = ~spelled.isin(_NO_NAME)
    beyond = table[has_group].drop_duplicates("group").iloc[MAX_GROUPS:]
    refuse((beyond, f"there are over {MAX_GROUPS} groups. Check --group."), sources)
    if not has_group.any():
        raise InputError(f"{path} has no rows with a group below its header.")
    spellings = spelled[has_group].groupby(table["group"], sort=False).unique()
    return Scores(
        table.loc[has_group, ["group", "participant", "value"]],
        without_a_value=int((~has_value).sum()),
        without_a_group=int((~has_group & has_value).sum()),
        merged={name: list(ways) for name, ways in spellings.items() if len(ways) > 1},
        not_read=not_read,
        per_participant=per_participant,
    )


def _rows(
    path: Path, headers: Mapping[str, str], mark: str | None
) -> tuple[list[Source], pd.DataFrame, list[str]]:
    """The tables that have the columns, their rows, and the names of the others."""
    search, sources, scores, errors = Search(path, account := Account()), list[Source](), [], []
    for source in search:
        try:
            rows = list(read_table(source.table, list(headers), ["participant"], headers=headers))
        except InputError as error:
            if not isinstance(error, MissingColumnError) and titles_of(source.table, ()):
                raise
            errors.append(error)
            account.names[NOT_TABLES].append(source.name)
            continue
        for (row, cells), score in zip(rows, _numbers(source.path, rows, mark), strict=True):
            who = clean(cells["group"]), clean(cells.get("participant", ""))
            scores.append((*who, score, len(sources), row))
        search.found()
        sources.append(source)
    if not sources:
        raise errors[0] if errors else InputError(f"{path} holds no tables. Name a file.")
    table = pd.DataFrame(scores, columns=["group", "participant", "value", "file", "row"])
    return sources, table, account.names[NOT_TABLES] + account.names[BELOW]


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
