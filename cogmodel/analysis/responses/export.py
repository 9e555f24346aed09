"""Lab and online sessions as tidy tables under codes. Only what is named here is passed on."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import resources
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.report.files import replace_files
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.pseudonyms import codes_of
from cogmodel.analysis.responses.questionnaire import without_typing
from cogmodel.analysis.responses.rows.columns import Contents, OtherTableError, TableReader
from cogmodel.analysis.responses.sources import exports
from cogmodel.analysis.responses.sources.exports import RECORD
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.analysis.responses.table import read_responses
from stimuli.io.cells import clean, unguarded
from stimuli.io.errors import InputError
from stimuli.io.frames import guarded_csv
from stimuli.io.tables import read_table, titles_of
from stimuli.questionnaire import TEXT, questions_of
from stimuli.responses import COMPLETE, DEFAULT_GROUP, UNFINISHED

Cells = dict[str, Any]

_LISTING = ".export-files"
_WITHHELD = ("onset", "web_format", "web_event")
"""The time of day of a trial tells who it was to anybody who has the bookings."""
_TEXT_SETTINGS = ("mode", "language", "presentation", "writing", "blue", "green", "red")
"""And the keys. Other settings in words can hold paths, links and contact details."""
_PLAIN_NOTES = ("trials_only", "web_format", "spoken_items", "images")
_ANSWER_COLUMNS = [RECORD, "participant", "session", "question", "type", "answer"]


class _Session(NamedTuple):
    source: Source
    participant: str
    rows: list[Cells]

    @property
    def number(self) -> str:
        return str(self.source.sidecar.get("session", 1))

    @property
    def who(self) -> tuple[str, str]:
        """The ID and the group."""
        return self.participant, self.cell("group", DEFAULT_GROUP)

    def cell(self, column: str, default: str = "") -> str:
        """What its rows have in a column that is the same for all, or else its notes."""
        notes = self.source.sidecar
        noted = notes.get(column) or notes.get("settings", {}).get(column)
        return str((self.rows[0].get(column) if self.rows else noted) or default)


class _SessionReader(TableReader):
    """Refuses other tools' tables, since any of their columns might identify someone."""

    def read(self, source: Source, *, alone: bool = False) -> Contents:
        if source.sidecar:
            return super().read(source)
        message = (
            f"{source.path} is no session of the lab program or of its web page. Name a lab "
            "folder, with each session's JSON file, or the results of an online study."
        )
        with suppress(InputError):
            if not (contents := super().read(source)).paradigm:
                return contents._replace(error=OtherTableError(message))
        raise InputError(message)


def write_export(
    paths: Sequence[Path], out: Path, paradigms: Iterable[Paradigm], exclude: Iterable[str]
) -> list[str]:
    """Write all files or none. Gives the notes for the terminal, which name people and files."""
    if not paths:
        raise InputError("there is nothing to export. Name a lab folder or an online archive.")
    if out.resolve() in {path.resolve() for path in paths}:
        raise InputError(f"{out} holds the data itself. Give --out a folder of its own.")
    left_out = LeftOut(exclude)
    reader = _SessionReader(list(paradigms))
    responses = read_responses(paths, reader, left_out=left_out, ids_may_recur=True, labels=False)
    read = next(iter(responses.values()))
    everyone = [_session(source) for source in read.sources]
    codes = codes_of(responses, [session.participant for session in everyone])
    gone = {one.who for one in everyone if left_out.excludes(one.source, *one.who)}
    sessions = _in_order([one for one in everyone if one.who not in gone], codes)
    if not any(session.rows for session in sessions):
        raise InputError("--exclude leaves no trial to export.")
    account = read.account
    account.removed += Counter({"had been left out of the export on request": len(gone)})
    notes = {
        "export_format": exports.FORMAT_VERSION,
        "unread": account.unread,
        "removed": account.removed,
        "remarks": account.notes,
        "sessions": {record: _notes(one, codes) for record, one in enumerate(sessions, start=1)},
    }
    files = {name: guarded_csv(table) for name, table in _tables(sessions, codes).items()}
    files[exports.NOTES] = json.dumps(notes, ensure_ascii=True).encode()
    files[exports.README] = resources.files(__package__).joinpath("export.txt").read_bytes()
    replace_files(out, files, read.files, _LISTING)
    account.names["Left out on request"] = sorted(name for name, _ in gone)
    return account.for_terminal


def _in_order(sessions: Sequence[_Session], codes: Mapping[str, str]) -> list[_Session]:
    """The groups as a report has them, and their people by code. Those without a trial end it."""
    groups = list(dict.fromkeys(session.who[1].lower() for session in sessions if session.rows))

    def place(one: _Session) -> tuple[int, str]:
        return groups.index(one.who[1].lower()) if one.rows else len(groups), codes[one.participant]

    return sorted(sessions, key=place)


def _session(source: Source) -> _Session:
    """A column that somebody has added to a lab's table, such as their notes, stays behind."""
    own = source.sidecar.get("columns")
    rows = []
    if titles_of(source.table, ()):
        for _, cells in read_table(source.table, ["participant"], keep_others=True, cut_off=[]):
            named = (name for name in own or cells if name in cells and name not in _WITHHELD)
            rows.append({name: unguarded(cells[name]) for name in named})
    names = {clean(row["participant"]) for row in rows} or {source.participant}
    if len(names) > 1:
        raise InputError(f"{source.path} has rows of several participants. Restore the file.")
    return _Session(source, names.pop(), rows)


def _tables(sessions: Sequence[_Session], codes: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    trials, participants, answers, typed = [], [], [], []
    for record, session in enumerate(sessions, start=1):
        who = {RECORD: record, "participant": codes[session.participant]}
        trials += [who | row | who for row in session.rows]
        who["session"] = session.number
        participants.append(who | _described(session))
        questions = {question.name: question for question in questions_of(session.source.sidecar)}
        stored, kept_in = session.source.questionnaire()
        for name, answer in stored.items():
            row = who | {
                "question": name,
                "type": questions[name].type if name in questions else TEXT,
            }
            shared = without_typing(answer, questions.get(name), kept_in)
            answers.append(row | {"answer": shared})
            if row["type"] == TEXT and answer != shared:
                typed.append(row | {"answer": answer})
    named = {session.participant for session in sessions}
    key = [(name, code) for name, code in codes.items() if name in named]
    return {
        exports.TRIALS: pd.DataFrame(trials, dtype=object),
        exports.PARTICIPANTS: pd.DataFrame(participants),
        exports.QUESTIONNAIRE: pd.DataFrame(answers, columns=_ANSWER_COLUMNS),
        exports.TYPED: pd.DataFrame(typed, columns=_ANSWER_COLUMNS),
        exports.KEY: pd.DataFrame(key, columns=["participant", "code"]),
    }


def _described(session: _Session) -> Cells:
    minutes = session.source.minutes
    return {
        "group": session.cell("group", DEFAULT_GROUP),
        **{name: session.cell(name) for name in ("list", "mode", "language")},
        "trials": len({(row.get("phase"), row.get("trial")) for row in session.rows}),
        "minutes": "" if minutes is None else round(minutes, 1),
        "finished": int(session.source.finished),
        **{flag: int(holds) for flag, holds in session.source.flags.items()},
    }


def _notes(session: _Session, codes: Mapping[str, str]) -> Cells:
    """What a report needs of a sidecar, with days for times."""
    notes, flags = session.source.sidecar, session.source.flags
    steps = ((step["phase"], step["block"]) for step in notes.get("plan", ()))
    shared = {
        "participant": codes[session.participant],
        "session": session.number,
        "list": session.cell("list"),
        "columns": list(dict.fromkeys(name for row in session.rows for name in row)),
        "plan": [[*step, len(list(alike))] for step, alike in groupby(steps)],
        "starts": [_start(start) for start in notes.get("starts", ())],
        "status": COMPLETE if session.source.finished else UNFINISHED,
        "minutes": session.source.minutes,
        "consent": bool(notes.get("consent")),
        "pilot": flags["pilot"],
        "second_finish": flags["second_finish"],
        **{name: notes[name] for name in _PLAIN_NOTES if name in notes},
    }
    for name, part in [("colour_check", "passed"), ("item_file", "sha256")]:
        if notes.get(name):
            shared[name] = {part: notes[name].get(part)}
    if "settings" in notes:
        shared["settings"] = {
            name: value
            for name, value in notes["settings"].items()
            if not isinstance(value, str) or name in _TEXT_SETTINGS or name.endswith("_key")
        }
        shared["settings"]["assent"] = bool(notes["settings"].get("assent"))
    return shared


def _start(start: Mapping[str, Any]) -> Cells:
    """The lab's screen is apparatus, but a participant's own helps to recognize them."""
    shared = {"time": start["time"][:10]} if "time" in start else {}
    if version := start.get("versions", {}).get("psychopy"):
        shared |= {"versions": {"psychopy": version}, "screen": start.get("screen")}
    return shared
