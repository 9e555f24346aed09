"""The files of an export, and reading them back as the sessions that they were made from."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cogmodel.analysis.responses.rows.recoding import folded
from stimuli.io.cells import header_key, unguarded
from stimuli.io.errors import InputError
from stimuli.io.files import File
from stimuli.io.formats import Records, tables_in
from stimuli.io.tables import Row, read_table
from stimuli.responses import TEST_PHASE, UNFINISHED

FORMAT_VERSION = 1
NOTES, TRIALS, QUESTIONNAIRE = "export.json", "trials.csv", "questionnaire.csv"
PARTICIPANTS, README = "participants.csv", "README.txt"
KEY, TYPED = "not-for-sharing/agents.csv", "not-for-sharing/typed-answers.csv"
FILES = (NOTES, TRIALS, QUESTIONNAIRE, PARTICIPANTS, README, KEY, TYPED)
_MAX_STEPS = 10_000
RECORD = "record"
"""The column that numbers the sessions, and joins the tables."""


class ExportedSession(NamedTuple):
    """A session's trials, what its sidecar says that may be shared, and its questionnaire."""

    table: Records
    notes: dict[str, Any]
    answers: dict[str, str]


class Export(NamedTuple):
    """The sessions, and what a report on their source says of everything else in it."""

    sessions: list[ExportedSession]
    unread: Counter[str]
    removed: Counter[str]
    remarks: list[str]


def is_export_notes(file: File) -> bool:
    """Whether this is the file that marks an export. Other programs use its name too."""
    return file.path.name == NOTES and b'"export_format"' in file.read_bytes()[:100]


def read_export(folder: Path, files: Mapping[Path, File]) -> Export:
    """`files` are those in the folder, which may be inside an archive."""
    for name in (TRIALS, QUESTIONNAIRE):
        if folder / name not in files:
            raise InputError(f"{folder} is an export, but lacks {name}. Restore it.")
    trials = _by_record(files[folder / TRIALS], ["participant"])
    answers = _by_record(files[folder / QUESTIONNAIRE], ["question", "answer"])
    try:
        stored = json.loads(files[folder / NOTES].read_text())
        if (version := stored["export_format"]) <= FORMAT_VERSION:
            sessions = [
                _session(folder, notes, trials.pop(record, []), answers.pop(record, []))
                for record, notes in stored["sessions"].items()
            ]
            unread, removed = (Counter(dict(stored[name])) for name in ("unread", "removed"))
            export = Export(sessions, +unread, +removed, list(stored["remarks"]))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise InputError(f"{folder / NOTES} is damaged. Restore it, or export again.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} has format {version}, which is newer. Upgrade cogmodel.")
    for record, rows in trials.items():
        raise InputError(
            f"{folder / TRIALS}, row {rows[0].number}: the export has no {RECORD} {record!r}. "
            "Put rows of your own into a file outside this folder, and name both."
        )
    return export


def _by_record(file: File, columns: list[str]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in read_table(tables_in(file)[0], [RECORD, *columns], keep_others=True):
        cells = {header_key(unguarded(name)): unguarded(cell) for name, cell in row.cells.items()}
        rows[folded(cells[RECORD])].append(Row(row.number, cells))
    return rows


def _session(
    folder: Path, notes: Mapping[str, Any], trials: list[Row], answers: list[Row]
) -> ExportedSession:
    """It gets only its own columns, since the sessions may be of several tasks."""
    own = [header_key(name) for name in notes["columns"]]
    rows = {number: {n: cells[n] for n in own if n in cells} for number, cells in trials}
    plan = [{"phase": phase, "block": int(block)} for phase, block in _steps(notes["plan"])]
    stored, planned = ([one.get("phase") for one in part] for part in (rows.values(), plan))
    if stored.count(TEST_PHASE) < planned.count(TEST_PHASE):
        notes = {**notes, "status": UNFINISHED}
    return ExportedSession(
        Records(folder / TRIALS, rows),
        {**notes, "plan": plan},
        {cells["question"]: cells["answer"] for _, cells in answers},
    )


def _steps(blocks: list[list[Any]]) -> list[tuple[str, int]]:
    """A plan is stored as each block's phase, number and size."""
    if sum(abs(size) for *_, size in blocks) > _MAX_STEPS:
        raise ValueError
    return [(phase, block) for phase, block, size in blocks for _ in range(size)]
