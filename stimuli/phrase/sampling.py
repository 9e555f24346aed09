"""Drawing trials of given kinds, without repeats."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, cycle, islice, product
from math import ceil
from random import Random

from stimuli.phrase.trials import ORDINALS, Kind, Object, Phrase, Trial, kind_of
from stimuli.phrase.world import COLOURS, World, coloured

_MOST_TRIES = 100
"""For each practice trial. Nearly any that is drawn will do."""


@cache
def _patterns(ordinal: str, length: int, kinds: frozenset[Kind]) -> list[tuple[bool, ...]]:
    """The patterns of matching objects that make a trial of these kinds."""
    every = product((False, True), repeat=length)
    return [matches for matches in every if kind_of(ORDINALS[ordinal], matches) in kinds]


@cache
def _starts(
    ordinal: str, length: int, kinds: frozenset[Kind], matching: int, others: int
) -> list[int]:
    """The number of each pattern's first picture, and last the number of all pictures."""
    counts = (
        matching ** sum(matches) * others ** matches.count(False)
        for matches in _patterns(ordinal, length, kinds)
    )
    return list(accumulate(counts, initial=0))


class _Cell:
    """The pictures that make one phrase a trial of the wanted kinds.

    There can be millions, so they are numbered instead of listed: first by the pattern of
    matching objects, which decides the kind, then by the object in each place.
    """

    def __init__(
        self, phrase: Phrase, objects: tuple[Object, ...], length: int, kinds: frozenset[Kind]
    ):
        self.phrase = phrase
        self.matching = [shown for shown in objects if phrase.matches(shown)]
        self.others = [shown for shown in objects if not phrase.matches(shown)]
        self.patterns = _patterns(phrase.ordinal, length, kinds)
        self.starts = _starts(phrase.ordinal, length, kinds, len(self.matching), len(self.others))
        self.size = self.starts[-1]

    def trial(self, number: int) -> Trial:
        pattern = bisect(self.starts, number) - 1
        digits = number - self.starts[pattern]
        picture = []
        for matches in self.patterns[pattern]:
            objects = self.matching if matches else self.others
            digits, which = divmod(digits, len(objects))
            picture.append(objects[which])
        return Trial(self.phrase, tuple(picture))


_cell = cache(_Cell)


@dataclass(frozen=True)
class Pool:
    """Every trial of some kinds that some phrases and objects allow, in rows of one length."""

    phrases: tuple[Phrase, ...]
    objects: tuple[Object, ...]
    length: int
    kinds: frozenset[Kind]

    @cached_property
    def size(self) -> int:
        """How many there are, which can be more than `len` may return."""
        return sum(cell.size for cell in self._cells)

    def __contains__(self, trial: Trial) -> bool:
        return (
            trial.phrase in self.phrases
            and len(trial.picture) == self.length
            and trial.kind in self.kinds
            and set(trial.picture) <= set(self.objects)
        )

    def __and__(self, other: "Pool") -> "Pool":
        phrases = set(other.phrases)
        return Pool(
            tuple(phrase for phrase in self.phrases if phrase in phrases),
            tuple(shown for shown in self.objects if shown in other.objects),
            self.length,
            self.kinds & other.kinds,
        )

    def draw(self, count: int, taken: set[Trial], rng: Random) -> list[Trial]:
        """Draw trials that are not in `taken`, and add them to it.

        The phrase is uniform, then the picture. A repeat starts again from the phrase, so
        phrases with few pictures (*seventh*) end up rarer.
        """
        if count + len(taken) > self.size and count > self.left(taken):
            raise ValueError(f"fewer than {count} trials are left in the pool")
        tried: set[tuple[_Cell, int]] = set()
        drawn: list[Trial] = []
        while len(drawn) < count:
            cell = rng.choice(self._cells)
            number = rng.randrange(cell.size)
            if (cell, number) not in tried:
                tried.add((cell, number))
                if (trial := cell.trial(number)) not in taken:
                    taken.add(trial)
                    drawn.append(trial)
        return drawn

    def left(self, taken: set[Trial] | frozenset[Trial]) -> int:
        """How many of its trials are not taken."""
        return self.size - sum(trial in self for trial in taken)

    @cached_property
    def _cells(self) -> list[_Cell]:
        cells = (_cell(phrase, self.objects, self.length, self.kinds) for phrase in self.phrases)
        return [cell for cell in cells if cell.size]


def controls(
    listed: Sequence[Trial], count: int, rng: Random, only: tuple[Phrase, ...] = ()
) -> list[Trial]:
    """Trials on which all readings agree, so that their answers teach none: for practice.

    The first half has a target. They use the list's objects, its commonest row length and, unless
    it has the paper's words, its phrases. They are on the list only if it has nearly all there are.
    `only` names the phrases that may be used, such as those that have been recorded.
    """
    world = World.of(listed)
    phrases, objects = tuple(sorted({trial.phrase for trial in listed})), set(world.objects)
    if world.is_papers or len(objects) == 1:
        objects |= set(world.descriptions)
    if len(objects) == 1:
        objects |= set(coloured(COLOURS[:2], [listed[0].phrase.noun]))
    if world.is_papers:
        phrases = World.of_paper(sorted(objects)).phrases
    ((length, _),) = Counter(len(trial.picture) for trial in listed).most_common(1)
    trials: list[Trial] = []
    for kind, size in ((Kind.CONVERGENT, ceil(count / 2)), (Kind.NEITHER, count // 2)):
        pool = Pool(only or phrases, tuple(sorted(objects)), length, frozenset({kind}))
        drawn = _agreeing(pool, size, set(listed), rng)
        if len(drawn) < size:
            drawn = _agreeing(pool, size, set(), rng)
        trials += islice(cycle(drawn), size)
    return trials


def _agreeing(pool: Pool, count: int, taken: set[Trial], rng: Random) -> list[Trial]:
    """As many as can be found. Among several nouns, a third reading may find a target."""
    left = min(pool.left(taken), _MOST_TRIES * count)
    found: list[Trial] = []
    while left and len(found) < count:
        drawn = pool.draw(min(left, count - len(found)), taken, rng)
        found += [trial for trial in drawn if not trial.readings_differ]
        left -= len(drawn)
    return found
