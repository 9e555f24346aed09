"""Who is left out whatever their answers: on request, or for the kind of their session."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.cells import folded
from stimuli.io.errors import InputError

EXCLUDED = "excluded on request"
KINDS = {
    "pilot": ("pilots", "pilot session"),
    "failed_colour_check": ("failed-colour-checks", "failed colour check"),
    "second_finish": ("second-finishes", "second finish under one recruitment ID"),
}
"""For each of a source's `flags`, what ``--keep`` calls such sessions, and the report's reason."""


class LeftOut:
    """Applies ``--exclude`` and ``--keep``, and notes whom that concerns."""

    def __init__(
        self, exclude: Iterable[str] = (), keep: Collection[str] = (), *, same_people: bool = False
    ):
        self._exclude = {folded(name): name for name in exclude}
        self._keep = keep
        self._same_people = same_people
        self._met: set[str] = set()
        self._groups: dict[str, set[str]] = defaultdict(set)
        self._sessions: dict[str, list[str]] = {kind: [] for kind, _ in KINDS.values()}

    def excludes(self, source: Source, participant: str = "", group: str = "") -> bool:
        """Whether someone is named: by ID, as ``GROUP:ID``, or as they were recruited."""
        names = {participant, source.participant, *source.recruitment_ids} - {""}
        if group:
            names.add(f"{group}:{participant}")
            self._groups[folded(participant)].add(folded(group))
        named = self._exclude.keys() & map(folded, names)
        self._met |= named
        return bool(named)

    def reasons(self, source: Source, trials: pd.DataFrame) -> list[str]:
        """Why each of a table's rows is left out. It is empty for most."""
        kinds = (KINDS[flag] for flag, holds in source.flags.items() if holds)
        kind, reason = next((one for one in kinds if one[0] not in self._keep), ("", ""))
        if kind:
            self._sessions[kind].append(source.name)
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
