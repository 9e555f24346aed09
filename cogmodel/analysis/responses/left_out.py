"""Who is left out whatever their answers: on request, or for the kind of their session."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.responses.sources.source import Source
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

    def __init__(
        self, exclude: Iterable[str] = (), keep: Collection[str] = (), *, same_people: bool = False
    ):
        self._exclude = {_folded(name): name for name in exclude}
        self._keep = keep
        self._same_people = same_people
        self._met: set[str] = set()
        self._groups: dict[str, set[str]] = defaultdict(set)
        self._sessions: dict[str, list[str]] = {kind: [] for kind in REASONS}

    def excludes(self, source: Source, participant: str = "", group: str = "") -> bool:
        """Whether someone is named: by ID, as ``GROUP:ID``, or as they were recruited."""
        names = {participant, source.participant, *source.recruitment_ids} - {""}
        if group:
            names.add(f"{group}:{participant}")
            self._groups[_folded(participant)].add(_folded(group))
        named = self._exclude.keys() & map(_folded, names)
        self._met |= named
        return bool(named)

    def reasons(self, source: Source, trials: pd.DataFrame) -> list[str]:
        """Why each of a table's rows is left out. It is empty for most."""
        kinds = [kind for kind, holds in kinds_of(source).items() if holds]
        reason = ""
        if kind := next((kind for kind in kinds if kind not in self._keep), None):
            self._sessions[kind].append(source.name)
            reason = REASONS[kind]
        people = list(zip(trials["participant"], trials["group"], strict=True))
        of_each = {one: EXCLUDED if self.excludes(source, *one) else reason for one in set(people)}
        return [of_each[one] for one in people]

    def notes(self) -> Iterator[str]:
        """For the terminal: the sessions that are left out for their kind."""
        for kind, names in self._sessions.items():
            yield from apa.first_few(f"Left out, unless you add --keep {kind}", names)

    def check(self) -> None:
        """A mistyped ID would keep someone in who asked to be left out.

        One that several groups have could take out somebody else.
        """
        for key, name in self._exclude.items():
            if key not in self._met:
                raise InputError(
                    f"--exclude: nobody has the ID {name!r}. Give it as the column 'participant' "
                    "of agents.csv has it, or a recruitment ID together with JATOS's metadata."
                )
            if len(groups := sorted(self._groups[key])) > 1 and not self._same_people:
                raise InputError(
                    f"--exclude: the ID {name!r} is in the groups {apa.listed(groups)}. Name "
                    f"each one that you mean, as in --exclude {shlex.quote(f'{groups[0]}:{name}')}."
                )


def _folded(name: str) -> str:
    return clean(name).casefold()
