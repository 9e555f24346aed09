"""Reading participants' answers from response tables and lab folders."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis.numbers import decimal_mark, is_missing, parse_number
from stimuli import responses as table
from stimuli.errors import InputError, check_choice, located
from stimuli.phrase.trials import ANSWERS, Trial, answer_text
from stimuli.tables import read_table, read_text

VERDICTS = ("yes", "no")
RESPONSES = (*map(answer_text, ANSWERS), *VERDICTS, "")
_SUFFIXES = (".csv", ".tsv", ".xlsx")
_LONGEST_NAME = 100
_IMPLAUSIBLE_SECONDS = 100
_SESSION = ["group", "participant", "session"]


class Responses(NamedTuple):
    """A row per test trial, and how many other rows were passed over for each reason."""

    trials: pd.DataFrame
    passed_over: Counter[str]
    files: int
    pilots: int
    """Lab sessions that went straight to the test trials."""


class _Answer(NamedTuple):
    group: str
    participant: str
    session: str
    phrase: str
    picture: str
    response: str
    rt: str
    simulated: bool
    row: int


def response_files(path: Path) -> list[Path]:
    """A file itself, the sessions of a lab folder, or the tables in any other folder."""
    if not path.is_dir():
        return [path]
    inside = path / "data" if (path / "dataset_description.json").exists() else path
    files = sorted(
        file
        for file in inside.glob("[!.~]*")  # Excel's lock files start with a tilde.
        if file.suffix.lower() in _SUFFIXES
    )
    if not files:
        raise InputError(
            f"{path} holds no results and no response tables. "
            "Name a results folder, a lab folder, or a CSV, TSV or xlsx file."
        )
    return files


def read_responses(
    files: Sequence[Path], *, columns: Mapping[str, str] | None = None, rt_unit: str = "s"
) -> Responses:
    """Read and check response tables. `columns` maps our column names to those of other tools."""
    for name in columns or {}:
        check_choice("column", name, table.REQUIRED_COLUMNS + table.OPTIONAL_COLUMNS)
    passed_over: Counter[str] = Counter()
    parts, pilots = [], 0
    for number, file in enumerate(files):
        session = _sidecar(file)
        own = session is not None  # The lab program's files need no mapping.
        part = _read_file(file, None if own else columns, "s" if own else rt_unit, passed_over)
        if len(part):
            finished = session is None or session.get("status") == table.COMPLETE
            pilots += bool(session and session.get("trials_only"))
            parts.append(part.assign(file=number, finished=finished))
        elif own:
            passed_over["sessions that ended before their first test trial"] += 1
        else:
            raise InputError(f"{file} has no test trials. Add a row for each answer.")
    if not parts:
        raise InputError(f"{files[0]}: no session has a test trial yet. Run a participant first.")
    trials = pd.concat(parts, ignore_index=True)
    trials["group"] = _group_names(trials)
    trials["simulated"] = trials["group"].str.contains("simulated", case=False)
    _refuse_ambiguous_names(trials, files)
    _refuse_repeated_sessions(trials, files)
    return Responses(trials, passed_over, len(files), pilots)


def _sidecar(file: Path) -> dict[str, Any] | None:
    """What the lab program noted about a session, if the table is one of its own."""
    path = file.with_suffix(".json")
    if not (file.name.endswith("_data.csv") and path.is_file()):
        return None
    try:
        notes = dict(json.loads(read_text(path)))
        version = int(notes.get("format_version", 0))
    except (ValueError, TypeError):
        raise InputError(
            f"{path} is damaged. Restore it, or remove it to count the session as finished."
        ) from None
    if version > table.SESSION_FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, which is newer. Upgrade cogmodel.")
    return notes if version else None


def _read_file(
    file: Path, columns: Mapping[str, str] | None, rt_unit: str, passed_over: Counter[str]
) -> pd.DataFrame:
    answers = []
    rows = read_table(file, table.REQUIRED_COLUMNS, table.OPTIONAL_COLUMNS, headers=columns)
    for row, cells in rows:
        if reason := _not_a_trial(cells):
            passed_over[reason] += 1
            continue
        with located(file, row):
            answers.append(_answer(cells, row))
    mark = decimal_mark(answer.rt for answer in answers)
    times = []
    for answer in answers:
        with located(file, answer.row):
            # Without other evidence, 1,234 and 1.234 are about a second in either unit.
            likely = "," if ("," in answer.rt) == (rt_unit == "s") else "."
            times.append(parse_number(answer.rt, mark or likely) / (1000 if rt_unit == "ms" else 1))
    part = pd.DataFrame(answers, columns=_Answer._fields).assign(rt=pd.array(times, float))
    if (slow := part[part["rt"] > _IMPLAUSIBLE_SECONDS]).shape[0] > part["rt"].count() / 2:
        raise InputError(
            f"{file}, row {slow['row'].iloc[0]}: most response times are over "
            f"{_IMPLAUSIBLE_SECONDS} seconds. If they are milliseconds, add --rt-unit ms."
        )
    return part


def _not_a_trial(cells: dict[str, str]) -> str:
    if is_missing(cells["phrase"]) and is_missing(cells["picture"]):
        return "rows without a phrase and picture"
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
        *_item(cells["phrase"], cells["picture"]),
        _response(cells["response"]),
        cells.get("rt", ""),
        not is_missing(simulated) and simulated not in ("false", "onwaar", "no", "0"),
        row,
    )


@lru_cache(maxsize=2**14)
def _name(cell: str) -> str:
    if len(cell) > _LONGEST_NAME:
        raise InputError(f"a name has over {_LONGEST_NAME} characters. Look for a stray quote.")
    return " ".join(unicodedata.normalize("NFC", cell).split())


@lru_cache(maxsize=2**14)
def _item(phrase: str, picture: str) -> tuple[str, str]:
    trial = Trial.parse(phrase, re.sub(r"[][']", " ", picture))  # PsychoPy writes lists.
    return str(trial.phrase), trial.picture_text


@lru_cache(maxsize=2**8)
def _response(cell: str) -> str:
    text = re.sub(r"^num_|[.,]0+$", "", cell.strip("[]'").lower())
    text = "" if is_missing(text) else {"y": "yes", "n": "no"}.get(text, text)
    if text not in RESPONSES:
        raise InputError(
            f"{cell!r} is not a response. Write a position from 1 to 8, 'absent', 'yes' or 'no', "
            "or leave the cell empty for a timeout."
        )
    return text


def _group_names(trials: pd.DataFrame) -> pd.Series:
    """One spelling per group. Simulated participants always get a group that says so."""
    folded = trials["group"].str.lower()
    names = trials["group"].groupby(folded).transform("first")
    unmarked = trials["simulated"] & ~folded.str.contains("simulated")
    return names.mask(unmarked, names + " (simulated)")


def _refuse_ambiguous_names(trials: pd.DataFrame, files: Sequence[Path]) -> None:
    people = trials.drop_duplicates(["group", "participant"])
    same = people.groupby(["group", people["participant"].str.lower()])["participant"]
    for row in people.assign(first=same.transform("first"))[same.cumcount() > 0].itertuples():
        raise InputError(
            f"{files[row.file]}, row {row.row}: the participants {row.participant!r} and "
            f"{row.first!r} differ only in letter case. Spell one person alike, or rename one."
        )


def _refuse_repeated_sessions(trials: pd.DataFrame, files: Sequence[Path]) -> None:
    """A session may be split over files or repeat an item, but not be there twice."""
    item = [*_SESSION, "phrase", "picture"]
    first = trials.groupby(item, sort=False)[["file", "row"]].transform("first")
    copies = trials.groupby([*item, "response", "rt"], dropna=False)["row"].transform("size")
    pasted = (copies > 1).groupby([trials[key] for key in _SESSION]).transform("all")
    repeated = (trials["file"] != first["file"]) | (pasted & (trials["row"] != first["row"]))
    for row in trials.join(first.add_suffix("_before"))[repeated].itertuples():
        raise InputError(
            f"{files[row.file]}, row {row.row}: this session of participant {row.participant!r} "
            f"is also in {files[row.file_before]}, row {row.row_before}. Give it once, or tell "
            "the two apart with a 'session' or 'group' column."
        )
