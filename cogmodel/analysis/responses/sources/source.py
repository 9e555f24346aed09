"""A table, and what is known of the session that it is from.

Sessions in the lab, online and in an export all become a `Source` with a sidecar like the lab's.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stimuli.io.formats import RawTable
from stimuli.questionnaire import answers_path, questions_of, read_answers
from stimuli.responses import COMPLETE


class Source(NamedTuple):
    """A table, with its JSON sidecar. That is empty if another tool wrote the table."""

    table: RawTable
    name: str
    """What the terminal calls it: its path inside the folder, archive or workbook."""
    sidecar: Mapping[str, Any] = {}
    answers: dict[str, str] | None = None
    """To the questionnaire, if they are not in the lab's file beside the table."""
    recruitment_ids: frozenset[str] = frozenset()
    """Those under which an online participant came. Nothing that is written may hold them."""

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def finished(self) -> bool:
        return not self.sidecar or self.sidecar.get("status") == COMPLETE

    @property
    def participant(self) -> str:
        """Whose session it is, if it is one."""
        return str(self.sidecar.get("participant", ""))

    @property
    def minutes(self) -> float | None:
        """How long a complete session took, if that is known."""
        if "minutes" in self.sidecar:
            return self.sidecar["minutes"]
        starts = self.sidecar.get("starts", [])
        if not self.finished or not all(start.get("ended") for start in starts):
            return None
        spans = [pd.Timestamp(s["ended"]["time"]) - pd.Timestamp(s["time"]) for s in starts]
        return sum(span.total_seconds() for span in spans) / 60

    @property
    def flags(self) -> dict[str, bool]:
        """Whether the session is of each kind that is left out by default."""
        return {
            "pilot": bool(self.sidecar.get("trials_only") or self.sidecar.get("pilot")),
            "failed_colour_check": (self.sidecar.get("colour_check") or {}).get("passed") is False,
            "second_finish": bool(self.sidecar.get("second_finish")),
        }

    def questionnaire(self) -> tuple[dict[str, str], Path]:
        """The answers by the question's name, and where they are stored."""
        if self.answers is None and questions_of(self.sidecar):
            return read_answers(self.path), answers_path(self.path)
        return self.answers or {}, self.path
