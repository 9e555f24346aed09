"""Reading participants' answers from response tables and lab folders."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.numbers import decimal_mark, is_missing, parse_number
from cogmodel.analysis.people.identities import check_identities
from cogmodel.analysis.people.paradigm import Paradigm
from cogmodel.analysis.people.sources import Source, find_sources
from stimuli import responses as table
from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.tables import Row, read_table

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
    paths: Sequence[Path],
    paradigm: Paradigm,
    *,
    columns: Mapping[str, str] | None = None,
    rt_unit: str = "s",
) -> Responses:
    """Read and check response tables. `columns` maps our column names to those of other tools."""
    for name in columns or {}:
        check_choice("column", name, table.REQUIRED_COLUMNS + table.OPTIONAL_COLUMNS)
    sources, remarks = find_sources(paths)
    passed_over: Counter[str] = Counter()
    parts = []
    for number, source in enumerate(sources):
        own = source.sidecar is not None  # The lab program's files need no mapping.
        part = _read_file(
            source, paradigm, None if own else columns, "s" if own else rt_unit, passed_over
        )
        if len(part):
            parts.append(part.assign(file=number, finished=source.finished))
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
    trials = pd.concat(parts, ignore_index=True)
    trials["group"] = _group_names(trials)
    trials["simulated"] = trials["group"].str.contains("simulated", case=False)
    check_identities(trials, files, paradigm)
    return Responses(trials, files, passed_over, remarks)


def _rows(
    source: Source, columns: Mapping[str, str] | None, passed_over: Counter[str]
) -> list[Row]:
    """A table's rows, but for one that a power cut left half written."""
    content = b"\n" if source.finished else source.path.read_bytes()
    if b"\n" not in content:
        return []
    rows = list(
        read_table(source.path, table.REQUIRED_COLUMNS, table.OPTIONAL_COLUMNS, headers=columns)
    )
    if not content.endswith(b"\n"):
        passed_over["half-written rows of unfinished sessions"] += 1
        return rows[:-1]
    return rows


def _read_file(
    source: Source,
    paradigm: Paradigm,
    columns: Mapping[str, str] | None,
    rt_unit: str,
    passed_over: Counter[str],
) -> pd.DataFrame:
    file, answers, rows = source.path, [], _rows(source, columns, passed_over)
    parsed = []
    has_groups = any(cells.get("group") for _, cells in rows)
    for row, cells in rows:
        if reason := _not_a_trial(cells, paradigm):
            passed_over[reason] += 1
            continue
        with located(file, row):
            if has_groups and not cells["group"]:
                raise InputError("the group is missing. Fill it in on every row, or on none.")
            answers.append(_answer(cells, row))
            parsed.append(paradigm.parse(cells))
    mark = decimal_mark(answer.rt for answer in answers)
    times = []
    for answer in answers:
        with located(file, answer.row):
            # Without other evidence, 1,234 and 1.234 are about a second in either unit.
            likely = "," if ("," in answer.rt) == (rt_unit == "s") else "."
            times.append(parse_number(answer.rt, mark or likely) / (1000 if rt_unit == "ms" else 1))
    part = pd.DataFrame(answers, columns=_Answer._fields).assign(rt=pd.array(times, float))
    part = part.join(pd.DataFrame(parsed, columns=[*paradigm.identity, "response"]))
    if (slow := part[part["rt"] > _IMPLAUSIBLE_SECONDS]).shape[0] > part["rt"].count() / 2:
        raise InputError(
            f"{file}, row {slow['row'].iloc[0]}: most response times are over "
            f"{_IMPLAUSIBLE_SECONDS} seconds. If they are milliseconds, add --rt-unit ms."
        )
    return part


def _not_a_trial(cells: dict[str, str], paradigm: Paradigm) -> str:
    if all(is_missing(cells[column]) for column in paradigm.identity):
        return f"rows without a {' and '.join(paradigm.identity)}"
    if not cells["participant"] and is_missing(cells["response"]):
        return "rows without a participant and response"  # PsychoPy's last, after Escape
    if (phase := cells.get("phase", "").lower()) not in ("", table.TEST_PHASE):
        return f"rows of the phase {phase[:_LONGEST_NAME]!r}"
    return ""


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
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _group_names(trials: pd.DataFrame) -> pd.Series:
    """One spelling per group. Simulated participants always get a group that says so."""
    folded = trials["group"].str.lower()
    names = trials["group"].groupby(folded).transform("first")
    unmarked = trials["simulated"] & ~folded.str.contains("simulated")
    return names.mask(unmarked, names + " (simulated)")
