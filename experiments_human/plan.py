"""Which trials one participant gets, and in which order."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from math import ceil
from random import Random
from typing import NamedTuple

from experiments_human.paradigms.base import Item, Paradigm
from stimuli.responses import TEST_PHASE

PRACTICE_PHASE = "practice"
LONGEST_RUN = 3
"""Trials of one kind in a row, unless the list has too few of the other kinds."""


class Step(NamedTuple):
    """A trial and its place in the session. `number` counts from 1 in each phase."""

    phase: str
    block: int
    number: int
    item: Item


def make_plan(
    items: Sequence[Item], paradigm: Paradigm, participant: str, session: int
) -> list[Step]:
    """Practice, then every item once, in blocks that each hold their share of every kind."""
    settings = paradigm.settings
    rng = Random(f"{settings.seed} {participant} {session}")
    practice = _mixed(paradigm.practice(items), [], paradigm.kind, rng)
    plan = [Step(PRACTICE_PHASE, 0, n, item) for n, item in enumerate(practice, start=1)]

    deck = sorted(rng.sample(items, len(items)), key=paradigm.kind)
    order: list[Item] = []
    for block in range(settings.blocks):
        for item in _mixed(deck[block :: settings.blocks], order, paradigm.kind, rng):
            order.append(item)
            plan.append(Step(TEST_PHASE, block + 1, len(order), item))
    return plan


def _mixed(
    items: Sequence[Item], before: Sequence[Item], kind_of: Callable[[Item], str], rng: Random
) -> list[Item]:
    """The items in a random order without long runs of one kind, to follow those `before`."""
    piles: dict[str, list[Item]] = {}
    for item in sorted(items, key=kind_of):
        piles.setdefault(kind_of(item), []).append(item)
    left = Counter({kind: len(pile) for kind, pile in piles.items()})
    most = max(left.values(), default=0)
    limit = max(LONGEST_RUN, ceil(most / (len(items) - most + 1)))
    kinds = [kind_of(item) for item in before[-limit:]]

    def may_follow(kind: str) -> bool:
        """Whether the run stays short, and enough is left to break up every later one."""
        run = 1 + len(list(takewhile(kind.__eq__, reversed(kinds))))
        rest = left - Counter([kind])
        return run <= limit and all(
            count + run * (other == kind) <= limit * (rest.total() - count + 1)
            for other, count in rest.items()
        )

    order = []
    for _ in items:
        options = [kind for kind in +left if may_follow(kind)] or list(+left)
        (kind,) = rng.choices(options, [left[option] for option in options])
        left[kind] -= 1
        kinds.append(kind)
        order.append(piles[kind].pop())
    return order
