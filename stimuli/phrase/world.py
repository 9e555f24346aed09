"""The words, objects and row length from which trials are drawn: the paper's, or a list's own."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from stimuli.phrase.trials import ORDINALS, Object, Phrase, Trial

PAPER_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh")
COLOURS = ("blue", "green", "red")
SHAPES = ("ball", "triangle")
PAPER_LENGTH = 8
NOVEL_PHRASE = Phrase("third", ("red",), "ball")
"""The paper tests generalization on it."""


@dataclass(frozen=True)
class World:
    """Any ordinal goes with any description, and any object can stand anywhere in the row."""

    length: int
    ordinals: tuple[str, ...]
    descriptions: tuple[Object, ...]
    """The adjectives and the noun of each phrase."""
    objects: tuple[Object, ...]

    @classmethod
    def of(cls, trials: Collection[Trial]) -> "World":
        """What some trials say and show, in whichever order they come. The longest row counts."""
        ordinals = {trial.phrase.ordinal for trial in trials}
        return cls(
            max(len(trial.picture) for trial in trials),
            tuple(ordinal for ordinal in ORDINALS if ordinal in ordinals),
            tuple(sorted({trial.phrase.description for trial in trials})),
            tuple(sorted({shown for trial in trials for shown in trial.picture})),
        )

    @classmethod
    def of_paper(cls, objects: Iterable[Object]) -> "World":
        """The paper's ordinals and row length, with a phrase for each of these objects."""
        objects = tuple(objects)
        return cls(PAPER_LENGTH, PAPER_ORDINALS, objects, objects)

    @property
    def is_papers(self) -> bool:
        """Whether it has eight objects, and only such phrases and objects as the paper has."""
        return (
            self.length == PAPER_LENGTH
            and set(self.ordinals) <= set(PAPER_ORDINALS)
            and {*self.descriptions, *self.objects} <= set(coloured(COLOURS, SHAPES))
        )

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """Each ordinal with each description."""
        pairs = product(self.ordinals, self.descriptions)
        return tuple(Phrase(ordinal, *description) for ordinal, description in pairs)

    @property
    def words(self) -> tuple[str, ...]:
        """The adjectives and then the nouns that it says or shows."""
        everything = (*self.descriptions, *self.objects)
        adjectives = {word for shown in everything for word in shown.properties}
        return *sorted(adjectives), *sorted({shown.noun for shown in everything} - adjectives)

    @property
    def size(self) -> int:
        """How many trials there are."""
        return len(self.phrases) * len(self.objects) ** self.length

    def sample(self, count: int, rng: Random) -> list[Trial]:
        """Different trials, drawn evenly from all."""
        if self.size <= sys.maxsize:
            numbers = rng.sample(range(self.size), count)
        else:  # `range` cannot count them, and none will come up twice.
            numbers = [rng.randrange(self.size) for _ in range(count)]
        phrases, trials = self.phrases, []
        for number in numbers:
            picture = []
            for _ in range(self.length):
                number, which = divmod(number, len(self.objects))
                picture.append(self.objects[which])
            trials.append(Trial(phrases[number], tuple(reversed(picture))))
        return trials

    def showing(self, items: Collection[Trial]) -> "World":
        """The paper's world with the further colours and shapes of a list. Its own has them."""
        if not self.is_papers:
            return self
        words = {*self.words, *World.of(items).words}
        colours, shapes = ([word for word in kind if word in words] for kind in (COLOURS, SHAPES))
        return World.of_paper(coloured(colours, shapes))

    def without(self, word: str) -> "World":
        """Without the phrases and objects that have an adjective or noun."""
        return replace(
            self,
            descriptions=tuple(said for said in self.descriptions if word not in said.words),
            objects=tuple(shown for shown in self.objects if word not in shown.words),
        )


def coloured(colours: Iterable[str], shapes: Iterable[str]) -> list[Object]:
    """Each shape in each colour."""
    return [Object((colour,), shape) for colour, shape in product(colours, shapes)]


def own_world(items: Collection[Trial]) -> World | None:
    """A list's world, unless it fits into the paper's."""
    world = World.of(items)
    return None if world.is_papers else world
