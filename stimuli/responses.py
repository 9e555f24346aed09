"""The response table, which the lab program writes and the report reads. One row per answer."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stimuli.io.errors import InputError
from stimuli.io.formats import RawTable
from stimuli.io.tables import header_key, read_table, read_text

OPTIONAL_COLUMNS = ("rt", "group", "session", "phase", "simulated", "interrupted")
LABEL_COLUMNS = ("item", "condition")
"""Optional too. They come from the item list, where the versions of one item share its `item`."""

VERDICTS = ("yes", "no")
"""The responses of the verification task."""
DEFAULT_GROUP = "human"
TEST_PHASE = "test"
"""In a table with a `phase` column, only these rows are analysed."""
PRACTICE_PHASE = "practice"
TRAINING_PHASE = "training"
EXPOSURE, FEEDBACK = "exposure", "feedback"
"""The `teaching` of a training trial that shows its answer at once, and of one that asks first."""

DESCRIPTION = "dataset_description.json"
"""The file that marks a lab folder."""
WITHDRAWALS = "withdrawals.json"
"""In a lab folder: how many people had their data removed."""
SESSION_FORMAT_VERSION = 3
COMPLETE, UNFINISHED = "complete", "unfinished"
"""The `status` of a session with all its trials, and of any other."""

WEB_FORMAT_VERSION = 2
"""From format 2 on, the entry of a trial with several rows holds them under `rows`."""
WEB_COLUMNS = ("web_format", "web_event", "left_tab", "rows")
"""What a row from the web page has besides the lab's columns."""


def read_notes(table: Path, remedy: str) -> dict[str, Any]:
    """The JSON file beside a session's table. `remedy` says what to do if it is damaged."""
    path = table.with_suffix(".json")
    try:
        notes = dict(json.loads(read_text(path)))
        version = int(notes.get("format_version", 0))
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. {remedy}") from None
    if version > SESSION_FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, which is newer. Upgrade cogmodel.")
    return notes


def stored_responses(table: Path | RawTable) -> dict[str, str]:
    """The last response in each test trial of a session's table, by the trial's number."""
    rows = read_table(table, ("phase", "trial", "response", "mode"), cut_off=[])
    return {
        cells["trial"]: cells["response"]
        for _, cells in rows
        if cells["phase"] == TEST_PHASE and cells["mode"]
    }


def planned_trials(notes: Mapping[str, Any]) -> set[str]:
    """The numbers of a session's test trials."""
    return {str(step["trial"]) for step in notes["plan"] if step["phase"] == TEST_PHASE}


def status_of(notes: Mapping[str, Any], responses: Mapping[str, str]) -> str:
    """The rows decide, since the sidecar's own `status` knows of no crash and no lost row."""
    return COMPLETE if planned_trials(notes) <= responses.keys() else UNFINISHED


def count_withdrawals(folder: Path) -> int:
    """How many people have been removed from a lab folder."""
    path = folder / WITHDRAWALS
    if not path.is_file():
        return 0
    try:
        return int(json.loads(read_text(path))["participants"])
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is damaged. Restore it, or remove it.") from None


def is_training(cells: Mapping[str, str]) -> bool:
    """Whether a row of a list or a table has the phase `training`."""
    return any(
        cell.casefold() in (TRAINING_PHASE, "train") and header_key(name) == "phase"
        for name, cell in cells.items()
    )


def is_practice(cells: Mapping[str, str]) -> bool:
    """Whether a row of a list or a table has the condition, or the phase, `practice`.

    The lab calls a list's own phases, such as `main`, `item_phase`.
    """
    if PRACTICE_PHASE not in " ".join(cells.values()).casefold():  # Most rows, and quick to see.
        return False
    return any(
        cell.casefold() == PRACTICE_PHASE
        and header_key(name) in ("condition", "phase", "item_phase")
        for name, cell in cells.items()
    )
