"""Which trials one participant gets, and in which order."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, takewhile
from math import ceil
from random import Random
from typing import NamedTuple

from experiments_human.paradigms.base import Item, SessionParadigm
from experiments_human.study.study import Study
from stimuli.responses import PRACTICE_PHASE, TEST_PHASE, TRAINING_PHASE
from stimuli.rotation import FILLER

LONGEST_RUN = 3
"""Trials of one kind in a row, unless the list has too few of the other kinds."""


class PlannedTrial(NamedTuple):
    """An item and its place in the session. `number` counts from 1 in each phase."""

    phase: str
    block: int
    number: int
    item: Item

    @property
    def key(self) -> tuple[str, int]:
        """What tells it from the session's other trials."""
        return self.phase, self.number


def plan_session(
    study: Study, item_list: str, participant: str, session: int
) -> list[PlannedTrial]:
    """The plan of somebody who gets this list."""
    items, training = study.items(item_list), study.training(item_list)
    return make_plan(items, study.paradigm, participant, session, study.practice, training)


def make_plan(
    items: Sequence[Item],
    paradigm: SessionParadigm,
    participant: str,
    session: int,
    own_practice: Sequence[Item] = (),
    training: Sequence[Item] = (),
) -> list[PlannedTrial]:
    """Practice and training, then every item once, in blocks that have their share of each kind.

    With training, no practice is made up: it would teach what the list does not.
    """
    settings, kind = paradigm.settings, paradigm.kind
    rng = Random(f"{settings.seed} {participant} {session}")
    practice = paradigm.arrange(own_practice, rng)
    rng.shuffle(practice)
    if not practice and not training:
        practice = _pseudorandomized(paradigm.practice(items), [], kind, rng)
    numbered = enumerate(practice if settings.practice_trials else [], start=1)
    plan = [PlannedTrial(PRACTICE_PHASE, 0, number, item) for number, item in numbered]
    for block, taught in enumerate(paradigm.training_blocks(training, rng) if training else []):
        numbered = enumerate(taught, start=block * len(taught) + 1)
        plan += [PlannedTrial(TRAINING_PHASE, block + 1, number, item) for number, item in numbered]

    deck = rng.sample(paradigm.arrange(items, rng), len(items))
    deck.sort(key=lambda item: (kind(item) == FILLER, kind(item)))
    order: list[Item] = []
    for block in range(settings.blocks):
        share = deck[block :: settings.blocks]
        fillers = [item for item in share if kind(item) == FILLER]
        others = _pseudorandomized(
            [item for item in share if kind(item) != FILLER], order, kind, rng
        )
        for item in _interleaved(fillers, others, rng):
            order.append(item)
            plan.append(PlannedTrial(TEST_PHASE, block + 1, len(order), item))
    return plan


def _interleaved(fillers: Sequence[Item], others: Sequence[Item], rng: Random) -> list[Item]:
    """Both in turns that are as equal as can be, with a filler first."""
    turns = min(len(fillers), len(others))
    if not turns:
        return [*fillers, *others]

    def dealt(items: Sequence[Item]) -> list[Sequence[Item]]:
        sizes = [len(items[turn::turns]) for turn in range(turns)]
        rng.shuffle(sizes)
        return [items[start:end] for start, end in pairwise([0, *accumulate(sizes)])]

    pairs = zip(dealt(fillers), dealt(others), strict=True)
    return [item for first, second in pairs for item in (*first, *second)]


def _pseudorandomized(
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

    def may_follow(kind: str, top: list[tuple[str, int]], total: int) -> bool:
        """Whether the run stays short, and enough is left to break up every later one.

        Of the other kinds, the most frequent in the `total` that is left is the hardest case.
        """
        run = 1 + len(list(takewhile(kind.__eq__, reversed(kinds))))
        counts = [left[kind] - 1, next((count for other, count in top if other != kind), 0)]
        return run <= limit and all(
            count + started <= limit * (total - count)
            for count, started in zip(counts, (run, 0), strict=True)
            if count
        )

    order = []
    for _ in items:
        top, total = left.most_common(2), left.total()
        options = [kind for kind in +left if may_follow(kind, top, total)] or list(+left)
        (kind,) = rng.choices(options, [left[option] for option in options])
        left[kind] -= 1
        kinds.append(kind)
        order.append(piles[kind].pop())
    return order
