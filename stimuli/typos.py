"""Finding a factor's cell that was probably mistyped, in an item list or a response table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_TIMES_AS_MANY = 4


class Labelled(NamedTuple):
    """An item's condition, its level of one factor, and how a researcher can find it."""

    condition: str
    level: str
    place: str


def stray_levels(factor: str, items: Iterable[Labelled]) -> Iterator[str]:
    """A sentence for each level that is rare in its condition.

    That is only suspect where conditions fix the factor's level, as at least half of them must.
    """
    places: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        places[item.condition][item.level].append(item.place)
    fixed = [levels for levels in places.values() if len(levels) == 1]
    is_a_factor = len({_usual(levels) for levels in places.values()}) > 1
    if 2 * len(fixed) < len(places) or not is_a_factor:
        return
    for condition, levels in places.items():
        usual = _usual(levels)
        for level, its_places in levels.items():
            if _TIMES_AS_MANY * len(its_places) <= len(levels[usual]):
                others = f" and {len(its_places) - 1} more" if len(its_places) > 1 else ""
                yield (
                    f"In the condition {condition!r}, {factor} is {usual!r} {len(levels[usual])} "
                    f"times, but {level!r} in {its_places[0]}{others}. Is that a typo?"
                )


def _usual(levels: dict[str, list[str]]) -> str:
    return max(levels, key=lambda level: len(levels[level]))
