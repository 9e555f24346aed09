"""One participant's session: its plan, the answers so far, and the notes in its sidecar."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from experiments_human.paradigms.base import Item
from experiments_human.screens.steps import Cells, Step
from experiments_human.session.folder import (
    as_json,
    describe_dataset,
    read_sidecar,
    table_path,
    write_json,
)
from experiments_human.session.plan import PlannedTrial, plan_session
from experiments_human.session.table import SessionTable
from experiments_human.session.timeline import Timeline, make_timeline, trials_due
from experiments_human.settings.common import FONT_SUFFIXES
from experiments_human.study.columns import columns_of
from experiments_human.study.media import Media
from experiments_human.study.settings_file import make_settings, paradigm_of
from experiments_human.study.study import Study
from stimuli.io.errors import InputError, located
from stimuli.io.writing import LOCKED, write_together
from stimuli.questionnaire import Question, read_answers, write_answers
from stimuli.responses import COMPLETE, SESSION_FORMAT_VERSION, TEST_PHASE, UNFINISHED

_MATERIALS = "materials"
"""The folder for a copy of the study's font file and media, with which a session can be resumed."""
_FORMAT_1_COLUMNS = (
    *("participant", "session", "group", "phase", "block", "trial", "phrase", "picture", "kind"),
    *("response", "rt", "device", "onset", "dropped_frames", "interrupted", "language", "mode"),
)


class Session:
    """A new session touches no file until `begin`, which follows consent."""

    def __init__(
        self, path: Path, notes: dict[str, Any], computer: Mapping[str, Any] | None = None
    ):
        self.path, self.notes = path, notes
        values = notes["settings"]
        if _is_font_file(values.get("font", "")):
            # Format 2 has a whole path, which this leaves as it is.
            values = values | {"font": str(self._materials.absolute() / values["font"])}
        if values.get("media"):
            values = values | {"media": str(self._materials.absolute() / values["media"])}
        self.settings = make_settings(**values | dict(computer or {}))
        self.paradigm = paradigm_of(self.settings, notes.get("language_file"))
        self.columns = _FORMAT_1_COLUMNS if notes["format_version"] == 1 else notes["columns"]
        self.plan = [_trial(dict(entry)) for entry in notes["plan"]]
        self.stored: dict[tuple[str, int], Sequence[Cells]] = {}
        """The rows of each trial that is done."""
        self.answers: dict[str, str] = {}
        """To the questionnaire, by the question's name."""
        self._table: SessionTable | None = None
        self._media: Media | None = None

    @classmethod
    def new(
        cls,
        folder: Path,
        participant: str,
        number: int,
        study: Study,
        item_list: str,
        *,
        trials_only: bool = False,
    ) -> "Session":
        """Plan a session on one of the study's lists."""
        items, settings = study.items(item_list), study.settings
        trials = plan_session(study, item_list, participant, number)
        plan = [
            {"phase": phase, "block": block, "trial": n, **item}
            for phase, block, n, item in trials
            if phase == TEST_PHASE or not trials_only
        ]
        notes = {
            "format_version": SESSION_FORMAT_VERSION,
            "status": UNFINISHED,
            "participant": participant,
            "session": number,
            "trials_only": trials_only,
            "list": item_list,
            "consent": None,
            "key_check": None,
            "colour_check": None,
            "starts": [],
            "waiting_after": 0,
            **study.notes,
            "language_file": study.language,
            "columns": list(columns_of(study.paradigm, items[0])),
            "plan": plan,
        }
        files = {"font": settings.font, "media": settings.media}
        session = cls(table_path(folder, participant, number), notes, files)
        session._media = study.media
        return session

    @classmethod
    def resume(cls, path: Path, computer: Mapping[str, Any] | None = None) -> "Session":
        """Take up a stored session with its order and settings, but for those of `computer`."""
        notes = read_sidecar(path)
        with located(path.with_suffix(".json")):
            try:
                session = cls(path, notes, computer)
            except (KeyError, TypeError):
                raise InputError("an entry is missing. Restore it, or use --new-session.") from None
        if (media := session.settings.media) and not Path(media).is_dir():
            raise InputError(
                f"{media} is missing, which holds this session's images and recordings. Restore "
                "it, or use --new-session."
            )
        with ExitStack() as on_failure:
            on_failure.callback(session.close)
            try:
                session._table = SessionTable.reopen(path, session.columns)
            except PermissionError:
                raise InputError(f"{path}: {LOCKED}, without saving.") from None
            session.answers = read_answers(path)
            session._replay(session._table)
            on_failure.pop_all()
        return session

    @property
    def begun(self) -> bool:
        """Whether the session has its files."""
        return self._table is not None

    @property
    def items(self) -> list[Item]:
        """The test trials."""
        return [trial.item for trial in self.plan if trial.phase == TEST_PHASE]

    @cached_property
    def timeline(self) -> Timeline:
        """All of the session, whatever is done of it."""
        trials_only = self.notes["trials_only"]
        return make_timeline(self.paradigm, self.plan, self.path.name, trials_only=trials_only)

    @property
    def complete(self) -> bool:
        """Whether no trial is due."""
        return not any(trials_due(self.timeline.blocks, self.stored))

    @property
    def next_trial_seen(self) -> bool:
        """Whether the next trial may have been on the screen before this start."""
        return self.notes.get("waiting_after") != self._rows

    @property
    def has_sound(self) -> bool:
        """Whether it needs a loudspeaker."""
        recordings = (self.paradigm.recording(trial.item) for trial in self.plan)
        return bool(self.paradigm.screens.spoken_texts) or any(recordings)

    def steps_of(self, trial: PlannedTrial) -> list[Step]:
        """They are made when they are needed. Their name is what `--verbose` prints."""
        name = f"{trial.phase} {trial.number}: {self.paradigm.describe(trial.item)}"
        return self.paradigm.paced_steps(trial.item, trial.phase, name)

    def begin(self, computer: Mapping[str, Any]) -> None:
        """Create the files if the session is new, and note this start."""
        self._copy_font()
        if self._media:
            self._media.copy_into(self._materials)
        start = {"time": _now(), "rows_before": self._rows, "ended": None, **computer}
        starts = {"starts": [*self.notes["starts"], start]}
        if self._table:
            self.note(**starts)
            return
        columns = columns_of(self.paradigm, self.items[0])
        describe_dataset(self.path.parent.parent, self.paradigm.dataset, columns)
        sidecar = {self.path.with_suffix(".json"): as_json(self.notes | starts)}
        self._table = SessionTable.create(self.path, self.columns, sidecar)
        self.notes |= starts

    def note_waiting(self, waiting: bool) -> None:
        """Say whether the next trial is still unseen, for a resume after a crash."""
        after = self._rows if waiting else None
        if after != self.notes.get("waiting_after"):
            self.note(waiting_after=after)

    def note(self, **entries: Any) -> None:
        """Change the sidecar."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_json(self.path.with_suffix(".json"), self.notes | entries)
        self.notes |= entries

    def record(self, trial: PlannedTrial, rows: Sequence[Cells]) -> None:
        """Store what happened in a trial."""
        assert self._table, "begin() comes first"
        settings = self.settings
        shared = {
            "session": str(self.notes["session"]),
            "group": settings.group,
            "block": str(trial.block),
            "list": self.notes.get("list", ""),
            "language": settings.language,
            "mode": settings.mode,
            **self._planned(trial),
        }
        self._table.append([{**shared, **row} for row in rows])
        self.stored[trial.key] = rows
        if trial is self.plan[-1]:
            self.restore()

    def record_answer(self, question: Question, answer: str) -> None:
        """Store an answer to the questionnaire."""
        self._write_answers(self.answers | {question.name: answer})

    def end(self, reason: str) -> None:
        """Note why this start ended."""
        *earlier, start = self.notes["starts"]
        self.notes["starts"] = [*earlier, start | {"ended": {"time": _now(), "reason": reason}}]
        self.restore()

    def restore(self) -> None:
        """See to it that the files hold everything, whatever another program did to them."""
        assert self._table, "begin() comes first"
        self._table.restore()
        if self.answers:
            self._write_answers(self.answers)
        self.note(status=COMPLETE if self.complete else UNFINISHED)

    def close(self) -> None:
        """Let go of the table."""
        if self._table:
            self._table.close()

    @property
    def _rows(self) -> int:
        return len(self._table.rows) if self._table else 0

    @property
    def _materials(self) -> Path:
        return self.path.parent.with_name(_MATERIALS)

    def _copy_font(self) -> None:
        """Under the name that the sidecar has, unless a resume has changed to another font."""
        font = Path(self.settings.font)
        if _is_font_file(font.name) and font.name == self.notes["settings"].get("font"):
            copy, content = self._materials / font.name, font.read_bytes()
            if not copy.exists() or copy.read_bytes() != content:
                write_together({copy: content})

    def _write_answers(self, answers: dict[str, str]) -> None:
        asked = [(q, answers[q.name]) for q in self.settings.questions if q.name in answers]
        write_answers(self.path, self.notes["participant"], self.notes["session"], asked)
        self.answers = answers

    def _planned(self, trial: PlannedTrial) -> Cells:
        """What a trial's rows must hold, whatever the answers."""
        place = {"phase": trial.phase, "trial": str(trial.number)}
        return {
            "participant": self.notes["participant"],
            **place,
            **self.paradigm.cells(trial.item),
        }

    def _replay(self, table: SessionTable) -> None:
        """Go through the timeline with the stored answers, to where they end.

        If a power cut has left only some rows of the last trial, they are taken out.
        """
        left = deque(table.rows)
        for _, trial in trials_due(self.timeline.blocks, self.stored):
            rows: list[Cells] = []
            for step in (step for step in self.steps_of(trial) if step.row is not None):
                if not left:
                    table.drop_last(len(rows))
                    return
                planned = {**self._planned(trial), **(step.row or {})}
                if any(
                    left[0].get(name) != planned[name] for name in planned.keys() & self.columns
                ):
                    raise self._foreign(len(left))
                rows.append(left.popleft())
                if step.consequence(rows[-1].get("response", "")).ends_trial:
                    break
            self.stored[trial.key] = rows
        if left:
            raise self._foreign(len(left))

    def _foreign(self, from_the_end: int) -> InputError:
        return InputError(
            f"{self.path}, row {self._rows - from_the_end + 2}: this is not the row that the "
            "session wrote. Restore the file, or use --new-session."
        )


def _is_font_file(font: str) -> bool:
    return font.lower().endswith(FONT_SUFFIXES)


def _trial(entry: dict[str, Any]) -> PlannedTrial:
    return PlannedTrial(entry.pop("phase"), entry.pop("block"), entry.pop("trial"), entry)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
