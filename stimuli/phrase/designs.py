"""Which trials a model is trained and tested on, in the paper and in the authors' code release."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

from stimuli.io.errors import InputError, check_choice, check_share, check_whole_number
from stimuli.phrase.sampling import Pool
from stimuli.phrase.trials import ORDINALS, Kind, Phrase, Trial
from stimuli.phrase.world import COLOURS, NOVEL_PHRASE, SHAPES, World, coloured

GENERALIZATIONS = ("extrapolation", "interpolation")
TRAININGS = ("hierarchical", "linear", "ambiguous", "mixed", *GENERALIZATIONS)
TEST_SIZE = 100
_LEFT_FOR_EACH_TESTED = 3
"""In a list's own world, a test takes at most one in so many of the trials of a kind."""
MAX_TRAIN_SIZE = 20_000


class Recipe(NamedTuple):
    """The kinds of trial in the two halves of a set, and the reading that labels them."""

    present: set[Kind]
    absent: set[Kind]
    reading: str = "hierarchical"


_AMBIGUOUS = Recipe({Kind.CONVERGENT}, {Kind.NEITHER})
_DIVERGENT = Recipe({Kind.DIVERGENT}, {Kind.NEITHER})
_LINEAR = Recipe({Kind.DIVERGENT}, {Kind.HIERARCHICAL_ONLY}, reading="linear")


@dataclass(frozen=True)
class Design:
    """Everything in which the paper and the release differ."""

    hierarchical: Recipe
    generalization: Recipe
    tests_after_ambiguous: tuple[str, ...]
    test_after_mixed: Recipe
    same_generalization_test_in_every_run: bool
    baseline_has_only_possible_answers: bool
    least_word_width: int
    object_width: int
    object_width_with_red: int

    def baseline_labels(self, length: int, novel: Phrase) -> tuple[int, ...]:
        """What a generalization baseline is taught: positions, and one more for *absent*."""
        if self.baseline_has_only_possible_answers:
            return tuple(range(max(ORDINALS[novel.ordinal], 0) + 1, length + 2))
        return tuple(range(1, length + 1))


DESIGNS = {
    "paper": Design(
        hierarchical=Recipe({Kind.HIERARCHICAL_ONLY}, {Kind.NEITHER}),
        generalization=Recipe({Kind.HIERARCHICAL_ONLY}, {Kind.NEITHER}),
        tests_after_ambiguous=("divergent", "hierarchical"),
        test_after_mixed=_DIVERGENT,
        same_generalization_test_in_every_run=True,
        baseline_has_only_possible_answers=False,
        least_word_width=10,
        object_width=20,
        object_width_with_red=20,
    ),
    "released": Design(
        hierarchical=Recipe({Kind.DIVERGENT}, {Kind.LINEAR_ONLY}),
        generalization=Recipe(
            {Kind.DIVERGENT, Kind.HIERARCHICAL_ONLY}, {Kind.LINEAR_ONLY, Kind.NEITHER}
        ),
        tests_after_ambiguous=("divergent",),
        test_after_mixed=Recipe({Kind.DIVERGENT}, {Kind.LINEAR_ONLY}),
        same_generalization_test_in_every_run=False,
        baseline_has_only_possible_answers=True,
        least_word_width=9,
        object_width=6,
        object_width_with_red=8,
    ),
}


class TrialSet(NamedTuple):
    """Trials and the answers that count as correct."""

    trials: list[Trial]
    targets: list[int]


class _Part(NamedTuple):
    """The trials that one set takes from one pool."""

    pool: Pool
    size: int
    reading: str


@dataclass(frozen=True, kw_only=True)
class Regime:
    """A way to train and test. One that some seed could not fill is refused on creation.

    `ambiguous_share` applies to mixed training. `withheld` trials occur in none of the sets.
    An `own_world` takes the place of the paper's. Generalization is tested on the `novel` phrase,
    and extrapolation training never shows its `novel_word`.
    """

    training: str
    train_size: int
    design: str = "paper"
    ambiguous_share: float | None = None
    triangles: bool = False
    withheld: frozenset[Trial] = frozenset()
    own_world: World | None = None
    novel: Phrase = NOVEL_PHRASE

    def __post_init__(self) -> None:
        check_choice("design", self.design, DESIGNS)
        check_choice("training", self.training, TRAININGS)
        check_whole_number("the training size", self.train_size, 2, MAX_TRAIN_SIZE)
        if self.train_size % 2:
            raise InputError(
                f"the training size must be even, not {self.train_size}, "
                "because half of the trials are target-present."
            )
        if self.training == "mixed":
            check_share("the ambiguous share", self.ambiguous_share)
        if not self._fits(self.train_size):
            raise self._too_few()

    @cached_property
    def world(self) -> World:
        """What occurs in training or test."""
        colours = COLOURS if self.training in GENERALIZATIONS else COLOURS[:2]
        shapes = SHAPES if self.triangles else SHAPES[:1]
        return self.own_world or World.of_paper(coloured(colours, shapes))

    def draw(self, rng: Random, shared_rng: Random) -> tuple[TrialSet, dict[str, TrialSet]]:
        """Draw a training set, then the test sets by name. No trial occurs twice.

        `shared_rng` draws the test trials that the design keeps the same in every run.
        """
        taken = set(self.withheld)
        training = _draw_set(self._training_parts(self.train_size), taken, rng)
        shared = DESIGNS[self.design].same_generalization_test_in_every_run
        test_rng = shared_rng if shared and self.training in GENERALIZATIONS else rng
        tests = self._test_parts.items()
        return training, {name: _draw_set(parts, taken, test_rng) for name, parts in tests}

    def _training_parts(self, size: int) -> list[_Part]:
        design = DESIGNS[self.design]
        match self.training:
            case "hierarchical":
                return self._halves(design.hierarchical, size)
            case "linear":
                return self._halves(_LINEAR, size)
            case "ambiguous":
                return self._halves(_AMBIGUOUS, size)
            case "mixed":
                ambiguous = 2 * round((self.ambiguous_share or 0) * size / 2)
                return [
                    *self._halves(_AMBIGUOUS, ambiguous),
                    *self._halves(design.hierarchical, size - ambiguous),
                ]
            case "extrapolation":
                familiar = self.world.without(novel_word(self.novel))
                return self._halves(design.generalization, size, familiar)
            case _:
                return self._halves(design.generalization, size)

    @cached_property
    def _test_parts(self) -> dict[str, list[_Part]]:
        design = DESIGNS[self.design]
        if self.training in GENERALIZATIONS:
            parts = self._halves(design.generalization, TEST_SIZE)
            novel = [p._replace(pool=replace(p.pool, phrases=(self.novel,))) for p in parts]
            return {self.training: self._shrunk(novel)}
        recipes = {
            "hierarchical": design.hierarchical,
            "linear": _LINEAR,
            "divergent": design.test_after_mixed if self.training == "mixed" else _DIVERGENT,
        }
        names = {"ambiguous": design.tests_after_ambiguous, "mixed": ("divergent",)}
        return {
            name: self._shrunk(self._halves(recipes[name], TEST_SIZE))
            for name in names.get(self.training, (self.training,))
        }

    def _shrunk(self, test: list[_Part]) -> list[_Part]:
        """A small world gets a smaller test, which leaves trials to train on."""
        if self.own_world is None:
            return test
        left = min(part.pool.left(self.withheld) for part in test)
        size = max(1, min(TEST_SIZE // 2, left // _LEFT_FOR_EACH_TESTED))
        return [part._replace(size=size) for part in test]

    def _halves(self, recipe: Recipe, size: int, world: World | None = None) -> list[_Part]:
        """The target-present and target-absent halves of a set without the novel phrase."""
        world = world or self.world
        phrases = world.phrases
        if self.training in GENERALIZATIONS:
            phrases = tuple(phrase for phrase in phrases if phrase != self.novel)
        return [
            _Part(Pool(phrases, world.objects, world.length, kinds), size // 2, recipe.reading)
            for kinds in map(frozenset, (recipe.present, recipe.absent))
        ]

    def _parts(self, train_size: int) -> list[_Part]:
        tests = self._test_parts.values()
        return self._training_parts(train_size) + [part for test in tests for part in test]

    def _fits(self, train_size: int) -> bool:
        """Whether each part can be filled, however much of its pool the earlier parts took."""
        parts = self._parts(train_size)
        for index, part in enumerate(parts):
            used = sum(min(other.size, (other.pool & part.pool).size) for other in parts[:index])
            if part.size and part.size + used > part.pool.left(self.withheld):
                return False
        return True

    def _too_few(self) -> "TooFewTrialsError":
        sizes = range(2, self.train_size, 2)
        largest = 2 * bisect(sizes, False, key=lambda size: not self._fits(size))
        problem = (
            f"there are too few different trials for {self.training} training on "
            f"{self.train_size:,} and its tests."
        )
        remedy = f"Use a training size of at most {largest:,}."
        if self.own_world and largest:
            remedy = f"{remedy[:-1]} (--train-size), or a list with more words or a longer row."
        elif not largest:
            pools = (part.pool for part in self._parts(self.train_size) if part.size)
            kinds = " or ".join(sorted(min(pools, key=lambda p: p.left(self.withheld)).kinds))
            remedy = (
                f"The list's words allow too few {kinds} trials. Use more kinds of object, a "
                "longer row, or further ordinals: first and last are never divergent."
            )
            if self.training == "extrapolation":
                remedy = (
                    f"Without {novel_word(self.novel)!r}, too few {kinds} trials are left. Use "
                    "more words, another --novel-phrase, or --training interpolation."
                )
        return TooFewTrialsError(f"{problem} {remedy}", largest)


class TooFewTrialsError(InputError):
    """A training size that the words and the row do not allow, with the `largest` that they do."""

    def __init__(self, message: str, largest: int = 0):
        super().__init__(message)
        self.largest = largest


def novel_word(novel: Phrase) -> str:
    """What extrapolation withholds: the adjective next to the noun, or else the noun."""
    return novel.adjectives[-1] if novel.adjectives else novel.noun


def _draw_set(parts: Iterable[_Part], taken: set[Trial], rng: Random) -> TrialSet:
    drawn = TrialSet([], [])
    for pool, size, reading in parts:
        for trial in pool.draw(size, taken, rng):
            drawn.trials.append(trial)
            drawn.targets.append(getattr(trial, reading))
    return drawn
