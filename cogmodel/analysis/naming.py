"""The groups that a researcher renames, orders or leaves out."""

from collections.abc import Iterable, Mapping, Sequence

from cogmodel.analysis import apa
from stimuli.io.errors import InputError


class Naming:
    """A group answers to any of its names, in any letter case."""

    def __init__(self, rename: Mapping[str, str], order: Sequence[str], leave_out: Sequence[str]):
        self._requested = [*rename, *order, *leave_out]
        self._rename = {_key(old): " ".join(new.split()) for old, new in rename.items()}
        self._order = list(map(_key, order))
        self._leave_out = set(map(_key, leave_out))
        self._known: set[str] = set()
        self._offered: list[str] = []
        self._shown: dict[str, str] = {}
        self.left_out: list[str] = []
        if not all(self._rename.values()):
            raise InputError("a new name is empty. Write --rename OLD=NEW.")

    def arrange(self, groups: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """The groups that stay, in order, each with its new name or an empty one.

        `groups` has each stored name with the others that it answers to, the readable one first.
        """
        kept, places = {}, {}
        for stored, others in groups.items():
            names = [stored, *others]
            new = self._new_name(names)
            keys = {_key(name) for name in [*names, new] if name}
            self._known |= keys
            self._offered.append(stored)
            if keys & self._leave_out:
                self.left_out.append(others[0])
                continue
            self._check_distinct(stored, new or others[0])
            kept[stored], places[stored] = new, self.place([*names, new])
        return {stored: kept[stored] for stored in sorted(kept, key=places.__getitem__)}

    def place(self, names: Iterable[str]) -> int:
        """Where the group with these names comes. Those that were not ordered come last."""
        places = [self._order.index(key) for key in map(_key, names) if key in self._order]
        return min(places, default=len(self._order))

    def check(self) -> None:
        """Refuse a name that no group had, or a report without any group."""
        for requested in self._requested:
            if _key(requested) not in self._known:
                names = apa.listed([repr(name) for name in dict.fromkeys(self._offered)])
                raise InputError(f"no group is called {requested!r}. The groups are {names}.")
        if len(self.left_out) == len(self._offered):
            raise InputError("every group is left out. Keep at least one.")

    def _new_name(self, names: Sequence[str]) -> str:
        return next((self._rename[key] for key in map(_key, names) if key in self._rename), "")

    def _check_distinct(self, stored: str, shown: str) -> None:
        if shown in self._rename.values() and self._shown.get(shown, stored) != stored:
            raise InputError(
                f"{self._shown[shown]!r} and {stored!r} would both be called {shown!r}. "
                "Give each group a name of its own."
            )
        self._shown[shown] = stored


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
