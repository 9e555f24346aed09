"""Keeping an ID and a list for one booth, while others work in the same folder.

Each running program holds a lock on its ID, which the system frees if the program dies. Beside the
lock it says which list it has, so that the list counts from before consent.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from experiments_human.session.folder import label_of, list_sessions, read_sidecar, write_json
from experiments_human.session.session import Session
from experiments_human.study.study import Study
from stimuli.io.errors import InputError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOCKS = ".locks"
_PATIENCE_SECONDS = 120


class Use(NamedTuple):
    """A session's use of a list."""

    participant: str
    mode: str
    group: str
    list: str
    counts: bool
    """Whether it is, or may still become, one that a report analyses."""


class Reservation:
    """An ID that no other program can use until the `with` block ends."""

    def __init__(self, folder: Path, participant: str):
        self._folder, self._participant = folder, participant
        self._path = folder / _LOCKS / f"participant-{label_of(participant).lower()}.lock"

    def __enter__(self) -> "Reservation":
        with alone_in(self._folder):
            self._clear_away_the_dead()
            if not (lock := _acquired(self._path)):
                raise InputError(
                    f"the ID {self._participant}, or one much like it, is in use in "
                    f"{self._folder} right now. Choose another ID, or stop that session first."
                )
        self._lock = lock
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        with suppress(OSError, InputError), alone_in(self._folder):
            self._clear_away_the_dead()

    def new_session(
        self, number: int, study: Study, item_list: str | None, *, trials_only: bool
    ) -> Session:
        """Plan a session on the named list, or else on the one that is needed most."""
        with alone_in(self._folder):
            name = item_list or self._most_needed(study)
            session = Session.new(
                self._folder, self._participant, number, study, name, trials_only=trials_only
            )
            self.announce(session)
        return session

    def announce(self, session: Session) -> None:
        """Have the other booths count this session as one at work."""
        note = {"session": session.notes["session"], **_use_in(session.notes, True)._asdict()}
        write_json(self._path.with_suffix(".json"), note)

    def _most_needed(self, study: Study) -> str:
        """One that this person has not had, and that the fewest of their group finished or work on.

        Between equals, it is the one with which the fewest sessions began.
        """
        settings = study.settings
        uses = [use for use in self._uses() if use.mode == settings.mode]
        group = [use for use in uses if use.group.casefold() == settings.group.casefold()]
        had = Counter(use.list for use in uses if use.participant == self._participant)
        counted = Counter(use.list for use in group if use.counts)
        begun = Counter(use.list for use in uses)
        return min(study.lists.by_name, key=lambda name: (had[name], counted[name], begun[name]))

    def _uses(self) -> list[Use]:
        """Of the stored sessions, and of those that still wait for consent."""
        self._clear_away_the_dead()
        at_work = {}
        for path in self._path.parent.glob("participant-*.json"):
            running = json.loads(path.read_bytes())
            number = running.pop("session")
            at_work[running["participant"], number] = Use(**running)
        stored = {}
        for session in list_sessions(self._folder):
            key = session.participant, session.session
            with suppress(InputError, LookupError, TypeError):
                alive = session.complete or key in at_work
                stored[key] = _use_in(read_sidecar(session.table), alive)
        return list((at_work | stored).values())

    def _clear_away_the_dead(self) -> None:
        for path in self._path.parent.glob("participant-*.lock"):
            if lock := _acquired(path):
                lock.release()
                path.unlink(missing_ok=True)
        for path in self._path.parent.glob("participant-*.json"):
            if not path.with_suffix(".lock").exists():
                path.unlink()


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """For a moment, no other program takes or gives up an ID or a list in this folder."""
    (folder / _LOCKS).mkdir(exist_ok=True)
    if not (lock := _acquired(folder / _LOCKS / "folder.lock", _PATIENCE_SECONDS)):
        raise InputError(f"another program keeps {folder} locked. Stop it, and start again.")
    try:
        yield
    finally:
        lock.release()


def _acquired(path: Path, seconds: float = 0) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=0o666)  # The booths may run under different accounts.
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return None
    return lock


def _use_in(notes: Mapping[str, Any], alive: bool) -> Use:
    """`alive` says that the session is complete or at work."""
    settings, colours = notes["settings"], notes.get("colour_check") or {"passed": True}
    counts = alive and colours["passed"] and not notes["trials_only"]
    return Use(
        notes["participant"], settings["mode"], settings["group"], notes.get("list", ""), counts
    )
