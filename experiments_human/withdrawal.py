"""Removing a person's data from a lab folder, at their request."""

from collections.abc import Callable
from pathlib import Path

from experiments_human.session.folder import checked_id, label_of, sessions_of, write_json
from experiments_human.session.reservation import Reservation, alone_in
from experiments_human.session.table import REPLACED
from stimuli.io.errors import InputError
from stimuli.responses import WITHDRAWALS, count_withdrawals

_FOLDERS = ("questionnaire", REPLACED, "data")


def withdraw(folder: Path, participant: str, confirmed: Callable[[list[Path]], bool]) -> bool:
    """Delete a person's files, if that is `confirmed` for the list of them. Only a count stays."""
    participant = checked_id(participant)
    if not files_of(folder, participant):
        raise InputError(
            f"{folder} holds nothing of {participant}. Check the ID with --list, and --out."
        )
    with Reservation(folder, participant):
        count_withdrawals(folder)  # If it is damaged, say so before anything is deleted.
        files = files_of(folder, participant)
        if not confirmed(files):
            return False
        for path in files:
            path.unlink(missing_ok=True)
        with alone_in(folder):
            count = count_withdrawals(folder) + 1
            write_json(folder / WITHDRAWALS, {"format_version": 1, "participants": count})
    return True


def files_of(folder: Path, participant: str) -> list[Path]:
    """Also a sync client's conflicted copies, an editor's backups and what a crash left over."""
    sessions_of(folder, participant)  # It refuses an ID that is only nearly theirs.
    start = f"participant-{label_of(participant)}_session-"
    paths = (path for name in _FOLDERS for path in sorted((folder / name).glob("*")))
    return [path for path in paths if start in path.name and path.is_file()]
