"""Drawing trials of given kinds, without repeats."""

from bisect import bisect
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from random import Random

from stimuli.phrase.trials import ORDINALS, PICTURE_LENGTH, Kind, Object, Phrase, Trial, kind_of


class _Cell:
    """The pictures that make one phrase a trial of the wanted kinds.

    There can be a million, so they are numbered instead of listed: first by the pattern of
    matching objects, which decides the kind, then by the objects in the other places.
    """

    def __init__(self, phrase: Phrase, objects: tuple[Object, ...], kinds: frozenset[Kind]):
        self.phrase = phrase
        self.others = [shown for shown in objects if shown != phrase.match]
        self.patterns = [
            matches
            for matches in product((False, True), repeat=PICTURE_LENGTH)
            if kind_of(ORDINALS[phrase.ordinal], matches) in kinds
        ]
        counts = (len(self.others) ** matches.count(False) for matches in self.patterns)
        self.starts = list(accumulate(counts, initial=0))
        self.size = self.starts[-1]

    def trial(self, number: int) -> Trial:
        pattern = bisect(self.starts, number) - 1
        digits = number - self.starts[pattern]
        picture = [self.phrase.match] * PICTURE_LENGTH
        for place, matches in enumerate(self.patterns[pattern]):
            if not matches:
                digits, other = divmod(digits, len(self.others))
                picture[place] = self.others[other]
        return Trial(self.phrase, tuple(picture))


_cell = cache(_Cell)


@dataclass(frozen=True)
class Pool:
    """Every trial of some kinds that some phrases and objects allow."""

    phrases: tuple[Phrase, ...]
    objects: tuple[Object, ...]
    kinds: frozenset[Kind]

    def __len__(self) -> int:
        return sum(cell.size for cell in self._cells())

    def __contains__(self, trial: Trial) -> bool:
        return (
            trial.phrase in self.phrases
            and trial.kind in self.kinds
            and set(trial.picture) <= set(self.objects)
        )

    def __and__(self, other: "Pool") -> "Pool":
        return Pool(
            tuple(phrase for phrase in self.phrases if phrase in other.phrases),
            tuple(shown for shown in self.objects if shown in other.objects),
            self.kinds & other.kinds,
        )

    def draw(self, count: int, taken: set[Trial], rng: Random) -> list[Trial]:
        """Draw trials that are not in `taken`, and add them to it.

        The phrase is uniform, then the picture. A repeat starts again from the phrase, so
        phrases with few pictures (*seventh*) end up rarer.
        """
        if count + len(taken) > len(self) and count + sum(t in self for t in taken) > len(self):
            raise ValueError(f"fewer than {count} trials are left in the pool")
        cells = self._cells()
        tried: set[tuple[_Cell, int]] = set()
        drawn: list[Trial] = []
        while len(drawn) < count:
            cell = rng.choice(cells)
            number = rng.randrange(cell.size)
            if (cell, number) not in tried:
                tried.add((cell, number))
                if (trial := cell.trial(number)) not in taken:
                    taken.add(trial)
                    drawn.append(trial)
        return drawn

    def _cells(self) -> list[_Cell]:
        return [_cell(phrase, self.objects, self.kinds) for phrase in self.phrases]
