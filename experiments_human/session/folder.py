"""A study's folder in the Psych-DS layout: its file names, and the sessions that it holds."""

import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stimuli.io.errors import InputError
from stimuli.io.tables import read_text
from stimuli.io.writing import write_atomically
from stimuli.responses import (
    COMPLETE,
    DESCRIPTION,
    planned_trials,
    read_notes,
    status_of,
    stored_responses,
)

DEFAULT_FOLDER = Path("results", "lab")
FINISHED = "finished"
"""Why a start ended that went on to the closing screen."""

_NAME = re.compile(r"participant-([A-Za-z0-9]+)_session-(\d+)_data\.csv")


class Summary(NamedTuple):
    """Where a session stands. `answered` and `planned` count test trials."""

    participant: str
    session: int
    status: str
    answered: int
    planned: int
    started: str
    table: Path

    @property
    def complete(self) -> bool:
        """Whether every trial is stored."""
        return self.status == COMPLETE

    @property
    def resumable(self) -> bool:
        """Whether anything is left, if only a question or the debriefing."""
        if not self.complete:
            return True
        ended = read_sidecar(self.table)["starts"][-1]["ended"]
        return not ended or ended["reason"] != FINISHED


def checked_id(participant: str) -> str:
    """An ID without the spaces around it, if it is safe in a file name and in a spreadsheet."""
    participant = str(participant).strip()
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", participant):
        raise InputError(
            f"{participant!r:.50} cannot be a participant ID. Use up to 32 letters (a to z), "
            "digits, hyphens and underscores, and start with a letter or digit, as in P01."
        )
    return participant


def table_path(folder: Path, participant: str, session: int) -> Path:
    """Where a session's answers go."""
    return folder / "data" / f"participant-{label_of(participant)}_session-{session}_data.csv"


def list_sessions(folder: Path | str = DEFAULT_FOLDER) -> list[Summary]:
    """Say where each session in a lab's folder stands.

    Args:
        folder: What `run_session` was given as `out`.

    Returns:
        A named tuple per session, by participant. `pandas.DataFrame` makes a table of them.

        - `participant`, `session`: the ID and the session's number.
        - `status`: `complete` if every trial is stored, `unfinished`, or `damaged` if its files
          cannot be read.
        - `answered`, `planned`: numbers of test trials. A timeout is not answered.
        - `started`: the date and time.
        - `table`: the path of its answers.

    Example:
        >>> [session.status for session in list_sessions("results/lab")]
        ['complete']
    """
    if not Path(folder, "data").is_dir():
        raise InputError(f"{folder} holds no sessions. Give the study's folder with --out.")
    return [summarise(table) for _, _, table in _tables(Path(folder))]


def sessions_of(folder: Path, participant: str) -> list[Summary]:
    """One participant's sessions, oldest first. An ID that is nearly theirs is refused."""
    label = label_of(participant).lower()
    sessions = [summarise(table) for other, _, table in _tables(folder) if other == label]
    others = [one for one in sessions if one.participant != participant and one.planned]
    if others and not any(one.participant == participant for one in sessions):
        raise InputError(
            f"the ID {participant} is too much like {others[0].participant}, which is used in "
            f"{folder}. Type it that way for the same person, or choose another ID."
        )
    return [one for one in sessions if one not in others]


def summarise(table: Path) -> Summary:
    """Where the session with this table stands. One that cannot be read is called damaged."""
    try:
        notes = read_sidecar(table)
        responses = stored_responses(table)
        answered, planned = sum(map(bool, responses.values())), len(planned_trials(notes))
        who, started = (notes["participant"], notes["session"]), notes["starts"][0]["time"]
        return Summary(*who, status_of(notes, responses), answered, planned, started, table)
    except (InputError, LookupError, TypeError):
        label, session = _NAME.findall(table.name)[0]
        return Summary(label, int(session), "damaged", 0, 0, "", table)


def read_sidecar(table: Path) -> dict[str, Any]:
    """The JSON file beside a session's table."""
    return read_notes(table, "Restore it, or use --new-session.")


def list_of(table: Path) -> str:
    """The name of a stored session's list, or nothing if it has none or is damaged."""
    with suppress(InputError):
        return str(read_sidecar(table).get("list", ""))
    return ""


def check_writable(folder: Path) -> None:
    """Make the folder, and try it with as much as a session writes."""
    try:
        (folder / "data").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder / "data") as file:
            file.write(bytes(2**17))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"nothing can be saved in {folder} ({error.strerror}). "
            "Make room there, or choose another folder with --out."
        ) from None


def describe_dataset(folder: Path, about: dict[str, str], columns: dict[str, str]) -> None:
    """Write Psych-DS's description of the folder, or add new columns. The lab may edit it."""
    path = folder / DESCRIPTION
    description: Any = {"@context": "https://schema.org/", "@type": "Dataset", **about}
    try:
        if path.exists():
            description = json.loads(read_text(path))
        variables = description.setdefault("variableMeasured", [])
        known = {entry["name"] if isinstance(entry, dict) else entry for entry in variables}
    except (ValueError, AttributeError, LookupError, TypeError):
        return  # The lab's own edit, which is not ours to replace.
    if new := [name for name in columns if name not in known]:
        variables += [{"@type": "PropertyValue", "name": n, "description": columns[n]} for n in new]
        write_json(path, description)


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Replace a file in one step, so that a crash leaves the old or the new one."""
    write_atomically(path, as_json(content))


def as_json(content: dict[str, Any]) -> bytes:
    """What a JSON file of the folder holds."""
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def label_of(participant: str) -> str:
    """Psych-DS allows only letters and digits in the values of a file name."""
    return re.sub("[_-]", "", participant)


def _tables(folder: Path) -> list[tuple[str, int, Path]]:
    """Each session's label, number and table, also if only its sidecar is left."""
    paths = {path.with_suffix(".csv") for path in folder.glob("data/*_data.*")}
    names = ((_NAME.fullmatch(path.name), path) for path in paths if not _never_began(path))
    return sorted((name[1].lower(), int(name[2]), path) for name, path in names if name)


def _never_began(table: Path) -> bool:
    """A crash or a full disk right after consent can leave a table without rows or a sidecar."""
    if table.with_suffix(".json").exists() or not table.is_file():
        return False
    return len(table.read_bytes().splitlines()) < 2
