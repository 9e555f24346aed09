"""Reading participants' answers from response tables and lab folders."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.numbers import decimal_mark, is_missing, parse_number
from cogmodel.analysis.people.design import factor_column
from cogmodel.analysis.people.identities import check_identities
from cogmodel.analysis.people.layouts import TableReader
from cogmodel.analysis.people.paradigm import Paradigm
from cogmodel.analysis.people.sources import Source, find_sources
from stimuli import responses as table
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row
from stimuli.io.writing import unguarded

_LONGEST_NAME = 100
_IMPLAUSIBLE_SECONDS = 100


class Responses(NamedTuple):
    """A row per test trial, and how many other rows were passed over for each reason."""

    trials: pd.DataFrame
    files: list[Path]
    passed_over: Counter[str]
    remarks: list[str]


class _Answer(NamedTuple):
    group: str
    participant: str
    session: str
    rt: str
    simulated: bool
    row: int


def read_responses(
    paths: Sequence[Path], reader: TableReader, *, rt_unit: str = "s"
) -> dict[Paradigm, Responses]:
    """Read and check response tables and lab folders, which may be of several paradigms."""
    sources, remarks = find_sources(paths)
    passed_over: Counter[str] = Counter()
    parts = defaultdict(list)
    for number, source in enumerate(sources):
        own = source.sidecar is not None  # The lab program's files need no mapping.
        paradigm, rows = _rows(source, reader, passed_over)
        if paradigm and (rows := _test_trials(rows, paradigm, reader, passed_over)):
            part = _parsed(source.path, rows, paradigm, reader, "s" if own else rt_unit)
            parts[paradigm].append(part.assign(file=number, finished=source.finished))
        elif own:
            passed_over["sessions that ended before their first test trial"] += 1
        else:
            found = f", only {' and '.join(passed_over)}" if passed_over else ""
            raise InputError(
                f"{source.path} has no test trials{found}. Give each answer a row, "
                f"with the phase {table.TEST_PHASE!r} if there is such a column."
            )
    files = [source.path for source in sources]
    if not parts:
        raise InputError(f"{files[0]}: no session has a test trial yet. Run a participant first.")
    responses = {}
    for paradigm, tables in parts.items():
        trials = pd.concat(tables, ignore_index=True)
        trials = trials.fillna(dict.fromkeys(map(factor_column, reader.factors), ""))
        trials["group"] = _group_names(trials)
        trials["simulated"] = trials["group"].str.contains("simulated", case=False)
        check_identities(trials, files, paradigm)
        responses[paradigm] = Responses(trials, files, passed_over, remarks)
        passed_over, remarks = Counter(), []  # They are about the files, and are told once.
    return responses


def _rows(
    source: Source, reader: TableReader, passed_over: Counter[str]
) -> tuple[Paradigm | None, list[Row]]:
    """A table's rows, but for one that a power cut left half written."""
    content = b"\n" if source.finished else source.path.read_bytes()
    if b"\n" not in content:
        return None, []
    paradigm, rows = reader.read(source.path, mapped=source.sidecar is None)
    if not content.endswith(b"\n"):
        passed_over["half-written rows of unfinished sessions"] += 1
        return paradigm, rows[:-1]
    return paradigm, rows


def _test_trials(
    rows: list[Row], paradigm: Paradigm, reader: TableReader, passed_over: Counter[str]
) -> list[Row]:
    trials, about = [], reader.item_columns(paradigm, rows[0].cells if rows else {})
    for row in rows:
        cells = row.cells
        answers = [cells.get(name, "") for name in paradigm.answer_columns]
        if all(is_missing(cells[name]) for name in about):
            passed_over[f"rows without a {apa.listed(about)}"] += 1
        elif not cells["participant"] and all(map(is_missing, answers)):
            # PsychoPy's last row, after Escape, is like this.
            passed_over["rows without a participant and response"] += 1
        elif (phase := cells.get("phase", "").lower()) not in ("", table.TEST_PHASE):
            passed_over[f"rows of the phase {phase[:_LONGEST_NAME]!r}"] += 1
        else:
            trials.append(row)
    return trials


def _parsed(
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
    )


def _seconds(file: Path, answers: list[_Answer], rt_unit: str) -> list[float]:
    mark = decimal_mark(answer.rt for answer in answers)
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


def _answer(cells: dict[str, str], row: int) -> _Answer:
    if not cells["participant"]:
        raise InputError("the participant is missing. Fill it in on every row.")
    simulated = cells.get("simulated", "").lower()
    return _Answer(
        _name(cells.get("group") or table.DEFAULT_GROUP),
        _name(cells["participant"]),
        _name(cells.get("session") or "1"),
        cells.get("rt", ""),
        not is_missing(simulated) and simulated not in ("false", "onwaar", "no", "0"),
        row,
    )


@lru_cache(maxsize=2**14)
def _name(cell: str) -> str:
    if len(cell) > _LONGEST_NAME:
        raise InputError(f"a name has over {_LONGEST_NAME} characters. Look for a stray quote.")
    return " ".join(unicodedata.normalize("NFC", unguarded(cell)).split())


@lru_cache(maxsize=2**14)
def _label(cell: str) -> str:
    """Only R's NA is missing here, since "none" may well be a level of a factor."""
    text = " ".join(unicodedata.normalize("NFC", unguarded(cell)).split())
    return "" if text == "NA" else re.sub(r"^(\d+)[.,]0$", r"\1", text)  # pandas writes 7 as 7.0


def _group_names(trials: pd.DataFrame) -> pd.Series:
    """One spelling per group. Simulated participants always get a group that says so."""
    folded = trials["group"].str.lower()
    names = trials["group"].groupby(folded).transform("first")
    unmarked = trials["simulated"] & ~folded.str.contains("simulated")
    return names.mask(unmarked, names + " (simulated)")
