"""Who is left out whatever their answers: on request, or for the kind of their session."""

from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.sources import Source
from stimuli.io.cells import clean
from stimuli.io.errors import InputError

EXCLUDED = "excluded on request"
REASONS = {
    "pilots": "pilot session",
    "failed-colour-checks": "failed colour check",
    "second-finishes": "second finish under one recruitment ID",
}
"""By what ``--keep`` calls such sessions."""


def kinds_of(source: Source) -> dict[str, bool]:
    """Whether a session is of each kind in `REASONS`."""
    notes = source.sidecar or {}
    return {
        "pilots": bool(notes.get("trials_only") or notes.get("pilot")),
        "failed-colour-checks": (notes.get("colour_check") or {}).get("passed") is False,
        "second-finishes": bool(notes.get("second_finish")),
    }


class LeftOut:
    """Applies ``--exclude`` and ``--keep``, and notes whom that concerns."""

    def __init__(self, exclude: Iterable[str] = (), keep: Collection[str] = ()):
        self._exclude = {_folded(name): name for name in exclude}
        self._keep = keep
        self._met: set[str] = set()
        self._sessions: dict[str, list[str]] = {kind: [] for kind in REASONS}

    def excludes(self, source: Source, participant: str = "") -> bool:
        """Whether someone is named, by their ID or by the one under which they were recruited."""
        names = {participant, source.participant, *source.recruitment_ids} - {""}
        named = self._exclude.keys() & map(_folded, names)
        self._met |= named
        return bool(named)

    def reasons(self, source: Source, participants: pd.Series) -> pd.Series:
        """Why each of a table's rows is left out. It is empty for most."""
        kinds = [kind for kind, holds in kinds_of(source).items() if holds]
        reason = ""
        if kind := next((kind for kind in kinds if kind not in self._keep), None):
            self._sessions[kind].append(source.name)
            reason = REASONS[kind]
        of_each = {
            name: EXCLUDED if self.excludes(source, name) else reason
            for name in participants.unique()
        }
        return participants.map(of_each)

    def notes(self) -> Iterator[str]:
        """For the terminal: the sessions that are left out for their kind."""
        for kind, names in self._sessions.items():
            yield from apa.first_few(f"Left out, unless you add --keep {kind}", names)

    def check(self) -> None:
        """A mistyped ID would keep someone in who asked to be left out."""
        for key, name in self._exclude.items():
            if key not in self._met:
                raise InputError(
                    f"--exclude: nobody has the ID {name!r}. Give it as the column 'participant' "
                    "of agents.csv has it, or a recruitment ID together with JATOS's metadata."
                )


def _folded(name: str) -> str:
    return clean(name).casefold()
