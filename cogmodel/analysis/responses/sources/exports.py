"""The files of an export, and reading them back as the sessions that they were made from."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.cells import header_key, unguarded, without_zeros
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


def folders_in(files: Sequence[File]) -> list[Path]:
    """Where some files have an export. Other programs use the name of its notes too."""
    notes = (file for file in files if file.path.name == NOTES)
    return [file.path.parent for file in notes if b'"export_format"' in file.read_bytes()[:100]]


def read_export(folder: Path, files: Sequence[File], account: Account) -> list[Source]:
    """`files` are those in the folder, which may be in an archive."""
    by_name = {file.path.relative_to(folder).as_posix(): file for file in files}
    for name in (TRIALS, QUESTIONNAIRE):
        if name not in by_name:
            raise InputError(f"{folder} is an export, but lacks {name}. Restore it.")
    trials = _by_record(by_name[TRIALS], ["participant"])
    answers = _by_record(by_name[QUESTIONNAIRE], ["question", "answer"])
    try:
        stored = json.loads(by_name[NOTES].read_text())
        if (version := stored["export_format"]) <= FORMAT_VERSION:
            sessions = [
                _session(folder, notes, trials.pop(record, []), answers.pop(record, []))
                for record, notes in stored["sessions"].items()
            ]
            account.unread += Counter(dict(stored["unread"]))
            account.removed += Counter(dict(stored["removed"]))
            account.sentences += stored["remarks"]
    except (ValueError, TypeError, LookupError, AttributeError):
        raise InputError(f"{folder / NOTES} is damaged. Restore it, or export again.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} has format {version}, which is newer. Upgrade cogmodel.")
    for record, rows in trials.items():
        raise InputError(
            f"{folder / TRIALS}, row {rows[0].number}: the export has no {RECORD} {record!r}. "
            "Put rows of your own into a file outside this folder, and name both."
        )
    return sessions


def _by_record(file: File, columns: list[str]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in read_table(tables_in(file)[0], [RECORD, *columns], keep_others=True):
        cells = {header_key(unguarded(name)): unguarded(cell) for name, cell in row.cells.items()}
        rows[without_zeros(cells[RECORD])].append(Row(row.number, cells))
    return rows


def _session(
    folder: Path, notes: Mapping[str, Any], trials: list[Row], answers: list[Row]
) -> Source:
    """It gets only its own columns, since the sessions may be of several tasks."""
    own = [header_key(name) for name in notes["columns"]]
    rows = {number: {n: cells[n] for n in own if n in cells} for number, cells in trials}
    blocks = notes["plan"]  # Each one's phase, number and size.
    if sum(abs(size) for *_, size in blocks) > _MAX_STEPS:
        raise ValueError
    plan = [{"phase": phase, "block": int(n)} for phase, n, size in blocks for _ in range(size)]
    sidecar = {**notes, "plan": plan, "exported": True}
    tested = [cells for cells in rows.values() if cells.get("phase") == TEST_PHASE]
    stored = {cells.get("trial", n) for n, cells in enumerate(tested)}  # It may have several rows.
    if len(stored) < sum(step["phase"] == TEST_PHASE for step in plan):
        sidecar["status"] = UNFINISHED
    answered = {cells["question"]: cells["answer"] for _, cells in answers}
    return Source(Records(folder / TRIALS, rows), str(notes.get("participant")), sidecar, answered)
