"""Which trials one participant gets, and in which order."""

from collections import Counter
from collections.abc import Sequence
from itertools import product, takewhile
from math import ceil
from random import Random
from typing import NamedTuple

from experiments_human.settings import Settings
from stimuli.phrase.sampling import Pool
from stimuli.phrase.trials import COLOURS, ORDINALS, Kind, Object, Phrase, Trial
from stimuli.responses import TEST_PHASE

PRACTICE_PHASE = "practice"
LONGEST_RUN = 3
"""Trials of one kind in a row, unless the list has too few of the other kinds."""


class Step(NamedTuple):
    """A trial and its place in the session. `number` counts from 1 in each phase."""

    phase: str
    block: int
    number: int
    trial: Trial


def make_plan(
    items: Sequence[Trial], settings: Settings, participant: str, session: int
) -> list[Step]:
    """Practice, then every item once, in blocks that each hold their share of every kind."""
    rng = Random(f"{settings.seed} {participant} {session}")
    practice = _mixed(_teaching_trials(items, settings.practice_trials, "practice"), [], rng)
    plan = [Step(PRACTICE_PHASE, 0, n, trial) for n, trial in enumerate(practice, start=1)]

    deck = sorted(rng.sample(items, len(items)), key=lambda trial: trial.kind)
    order: list[Trial] = []
    for block in range(settings.blocks):
        for trial in _mixed(deck[block :: settings.blocks], order, rng):
            order.append(trial)
            plan.append(Step(TEST_PHASE, block + 1, len(order), trial))
    return plan


def examples(items: Sequence[Trial]) -> list[Trial]:
    """For the instructions: a trial with a target and one without."""
    return _teaching_trials(items, 2, "examples")


def _teaching_trials(items: Sequence[Trial], count: int, purpose: str) -> list[Trial]:
    """Trials on which the readings agree, so that feedback teaches neither. The same for everyone.

    They use the list's objects, and are not on the list unless it has nearly all there are.
    """
    objects = {shown for item in items for shown in (item.phrase.match, *item.picture)}
    if len(objects) == 1:
        objects |= {Object(colour, items[0].phrase.shape) for colour in COLOURS[:2]}
    phrases = [Phrase(ordinal, *shown) for ordinal, shown in product(ORDINALS, sorted(objects))]
    rng, trials = Random(purpose), []
    for kind, size in ((Kind.CONVERGENT, ceil(count / 2)), (Kind.NEITHER, count // 2)):
        pool = Pool(tuple(phrases), tuple(sorted(objects)), frozenset({kind}))
        taken = {item for item in items if item in pool}
        trials += pool.draw(size, taken if len(taken) + size <= len(pool) else set(), rng)
    return trials


def _mixed(trials: Sequence[Trial], before: Sequence[Trial], rng: Random) -> list[Trial]:
    """The trials in a random order without long runs of one kind, to follow those `before`."""
    piles = {kind: [trial for trial in trials if trial.kind == kind] for kind in Kind}
    left = Counter({kind: len(pile) for kind, pile in piles.items()})
    most = max(left.values())
    limit = max(LONGEST_RUN, ceil(most / (len(trials) - most + 1)))
    kinds = [trial.kind for trial in before[-limit:]]

    def may_follow(kind: Kind) -> bool:
        """Whether the run stays short, and enough is left to break up every later one."""
        run = 1 + len(list(takewhile(kind.__eq__, reversed(kinds))))
        rest = left - Counter([kind])
        return run <= limit and all(
            count + run * (other == kind) <= limit * (rest.total() - count + 1)
            for other, count in rest.items()
        )

    order = []
    for _ in trials:
        options = [kind for kind in +left if may_follow(kind)] or list(+left)
        (kind,) = rng.choices(options, [left[option] for option in options])
        left[kind] -= 1
        kinds.append(kind)
        order.append(piles[kind].pop())
    return order
