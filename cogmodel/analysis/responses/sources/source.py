"""A table, and what is known of the session that it is from."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stimuli.io.formats import RawTable
from stimuli.responses import COMPLETE


class Source(NamedTuple):
    """A table, with its JSON sidecar if the lab program wrote it."""

    table: RawTable
    name: str
    """What the terminal calls it: its path inside the folder, archive or workbook."""
    sidecar: dict[str, Any] | None = None
    cut_off: bool = False
    """Whether a half-written last row was taken off the table."""
    answers: dict[str, str] | None = None
    """To the questionnaire, if they are not in the lab's file beside the table."""
    recruitment_ids: frozenset[str] = frozenset()
    """Those under which an online participant came. Nothing that is written may hold them."""

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def finished(self) -> bool:
        return self.sidecar is None or self.sidecar.get("status") == COMPLETE

    @property
    def participant(self) -> str:
        """Whose session it is, if it is one."""
        return str((self.sidecar or {}).get("participant", ""))

    @property
    def minutes(self) -> float | None:
        """How long a complete session took, if that is known."""
        notes = self.sidecar or {}
        if "minutes" in notes:
            return notes["minutes"]
        starts = notes.get("starts", [])
        if not self.finished or not all(start.get("ended") for start in starts):
            return None
        spans = [pd.Timestamp(s["ended"]["time"]) - pd.Timestamp(s["time"]) for s in starts]
        return sum(span.total_seconds() for span in spans) / 60
