"""From the cells of a response table to trials: who answered, what, and how fast."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.design import factor_column
from cogmodel.analysis.paradigm import KEY, Paradigm
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.rows.other_tools import SEVERAL_PRESSES
from cogmodel.analysis.responses.rows.selection import UNMET
from stimuli import responses as table
from stimuli.io.cells import clean, unguarded
from stimuli.io.errors import InputError, located
from stimuli.io.numbers import (
    could_be_thousands,
    decimal_mark,
    is_false,
    is_missing,
    is_true,
    parse_number,
)
from stimuli.io.tables import Row

LONGEST_NAME = 100
_IMPLAUSIBLE_SECONDS = 100


class _Answer(NamedTuple):
    group: str
    participant: str
    session: str
    has_session: bool
    list: str
    rt: str
    simulated: bool
    interrupted: bool
    several_presses: bool
    score_only: bool
    """Whether the row says if the answer was right, but not what it was."""
    row: int


def parse_trials(
    file: Path, rows: list[Row], paradigm: Paradigm, reader: TableReader, rt_unit: str
) -> pd.DataFrame:
    """A file's test trials. A factor that neither it nor the item list has gets no column."""
    has_groups = any(cells.get("group") for _, cells in rows)
    sought = {"item_set": "item", "condition": "condition"}
    sought |= {factor_column(name): name for name in reader.factors}
    answers, meanings, labels = [], [], []
    for row, cells in rows:
        with located(file, row):
            if has_groups and not cells["group"]:
                raise InputError("the group is missing. Fill it in on every row, or on none.")
            answers.append(_answer(cells, row))
            cells = reader.completed(paradigm, cells)
            meanings.append(paradigm.parse(cells))
        labels.append([_label(cells[name]) if name in cells else None for name in sought.values()])
    about = pd.DataFrame(labels, columns=list(sought)).fillna({"item_set": "", "condition": ""})
    return (
        pd.DataFrame(answers, columns=_Answer._fields)
        .assign(rt=pd.array(_seconds(file, answers, rt_unit), float))
        .join(pd.DataFrame(meanings, columns=[*paradigm.identity, "response"]))
        .join(about.dropna(axis="columns", how="all"))
        .assign(**{UNMET: [cells.get(UNMET, "") for _, cells in rows]})
    )


def is_trial(cells: dict[str, str], paradigm: Paradigm, reader: TableReader) -> bool:
    """Whether a row can be read as an answer. One that is not selected need not be."""
    time = cells.get("rt", "")
    try:
        _answer(cells, 0)
        paradigm.parse(reader.completed(paradigm, cells))
        parse_number(time, decimal_mark([time]) or ".")
    except InputError:
        return False
    return True


def _seconds(file: Path, answers: list[_Answer], rt_unit: str) -> list[float]:
    mark = decimal_mark(answer.rt for answer in answers)
    if mark is None and rt_unit == "s":
        _check_thousands(file, answers)
    times = []
    for answer in answers:
        with located(file, answer.row):
            # Without other evidence, 1,234 and 1.234 are about a second in either unit.
            likely = "," if ("," in answer.rt) == (rt_unit == "s") else "."
            times.append(parse_number(answer.rt, mark or likely) / (1000 if rt_unit == "ms" else 1))
    slow = [a.row for a, time in zip(answers, times, strict=True) if time > _IMPLAUSIBLE_SECONDS]
    if len(slow) > pd.notna(times).sum() / 2:
        raise InputError(
            f"{file}, row {slow[0]}: most response times are over "
            f"{_IMPLAUSIBLE_SECONDS} seconds. If they are milliseconds, add --rt-unit ms."
        )
    return times


def _check_thousands(file: Path, answers: list[_Answer]) -> None:
    """Beside 987, a time of 1,502 is hardly in seconds."""
    marked = [answer for answer in answers if could_be_thousands(answer.rt)]
    whole = [answer for answer in answers if re.fullmatch(r"[1-9]\d\d", answer.rt)]
    if marked and whole:
        raise InputError(
            f"{file}, row {whole[0].row}: response times such as {whole[0].rt} and {marked[0].rt} "
            f"look like milliseconds. Add --rt-unit ms, or if they are seconds, write "
            f"{marked[0].rt}0 in row {marked[0].row}."
        )


def _answer(cells: dict[str, str], row: int) -> _Answer:
    if not cells["participant"]:
        raise InputError("the participant is missing. Fill it in on every row.")
    return _Answer(
        _name(cells.get("group") or table.DEFAULT_GROUP),
        _name(cells["participant"]),
        _name(cells.get("session") or "1"),
        bool(cells.get("session")),
        _label(cells.get("list", ""))[:LONGEST_NAME],
        cells.get("rt", ""),
        _is_simulated(cells.get("simulated", "")),
        not _is_false(cells.get("interrupted", "")),
        SEVERAL_PRESSES in cells,
        "response" not in cells and KEY not in cells,
        row,
    )


@lru_cache(maxsize=2**6)
def _is_false(cell: str) -> bool:
    return is_missing(cell) or is_false(cell)


def _is_simulated(cell: str) -> bool:
    if _is_false(cell):
        return False
    if not is_true(cell):
        raise InputError(
            f"{cell[:LONGEST_NAME]!r} does not say whether the participant is simulated. "
            "Write 1 or 0, or say what it means with --recode simulated:VALUE=0."
        )
    return True


@lru_cache(maxsize=2**14)
def _name(cell: str) -> str:
    if len(cell) > LONGEST_NAME:
        raise InputError(f"a name has over {LONGEST_NAME} characters. Look for a stray quote.")
    return clean(unguarded(cell))


@lru_cache(maxsize=2**14)
def _label(cell: str) -> str:
    """Only R's NA is missing here, since "none" may well be a level of a factor."""
    text = clean(unguarded(cell))
    return "" if text == "NA" else re.sub(r"^(\d+)[.,]0$", r"\1", text)  # pandas writes 7 as 7.0
