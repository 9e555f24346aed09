"""The response table, which the lab program writes and the report reads. One row per answer."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stimuli.io.errors import InputError
from stimuli.io.tables import header_key, read_text

REQUIRED_COLUMNS = ("participant", "phrase", "picture", "response")
"""In the phrase task."""
OPTIONAL_COLUMNS = ("rt", "group", "session", "phase", "simulated", "interrupted")
LABEL_COLUMNS = ("item", "condition")
"""Optional too. They come from the item list, where the versions of one item share its `item`."""

VERDICTS = ("yes", "no")
"""The responses of the verification task."""
DEFAULT_GROUP = "human"
TEST_PHASE = "test"
"""In a table with a `phase` column, only these rows are analysed."""
PRACTICE_PHASE = "practice"

DESCRIPTION = "dataset_description.json"
"""The file that marks a lab folder."""
SESSION_FORMAT_VERSION = 2
COMPLETE = "complete"
"""The `status` of a finished session, in the JSON file beside its table."""

WEB_FORMAT_VERSION = 1
WEB_COLUMNS = ("web_format", "web_event", "left_tab")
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
