"""Which trials a model is trained and tested on, in the paper and in the authors' code release."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import NamedTuple

from stimuli.io.errors import InputError, check_choice, check_share, check_whole_number
from stimuli.phrase.sampling import Pool
from stimuli.phrase.trials import ABSENT, COLOURS, ORDINALS, SHAPES, Kind, Object, Phrase, Trial

GENERALIZATIONS = ("extrapolation", "interpolation")
TRAININGS = ("hierarchical", "linear", "ambiguous", "mixed", *GENERALIZATIONS)
NOVEL_PHRASE = Phrase("third", "red", "ball")
TEST_SIZE = 100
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
    baseline_answers: tuple[int, ...]
    least_word_width: int
    object_width: int
    object_width_with_red: int


DESIGNS = {
    "paper": Design(
        hierarchical=Recipe({Kind.HIERARCHICAL_ONLY}, {Kind.NEITHER}),
        generalization=Recipe({Kind.HIERARCHICAL_ONLY}, {Kind.NEITHER}),
        tests_after_ambiguous=("divergent", "hierarchical"),
        test_after_mixed=_DIVERGENT,
        same_generalization_test_in_every_run=True,
        baseline_answers=(1, 2, 3, 4, 5, 6, 7, 8),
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
        baseline_answers=(4, 5, 6, 7, 8, ABSENT),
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
    """

    training: str
    train_size: int
    design: str = "paper"
    ambiguous_share: float | None = None
    triangles: bool = False
    withheld: frozenset[Trial] = frozenset()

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
            sizes = range(self.train_size - 2, 0, -2)
            largest = next((size for size in sizes if self._fits(size)), 0)
            raise InputError(
                f"there are too few different trials for {self.training} training on "
                f"{self.train_size:,} and its tests. Use a training size of at most {largest:,}."
            )

    @property
    def colours(self) -> tuple[str, ...]:
        """The colours that occur in training or test."""
        return COLOURS if self.training in GENERALIZATIONS else COLOURS[:2]

    @property
    def shapes(self) -> tuple[str, ...]:
        """The shapes that occur in training or test."""
        return SHAPES if self.triangles else SHAPES[:1]

    def draw(self, rng: Random, shared_rng: Random) -> tuple[TrialSet, dict[str, TrialSet]]:
        """Draw a training set, then the test sets by name. No trial occurs twice.

        `shared_rng` draws the test trials that the design keeps the same in every run.
        """
        taken = set(self.withheld)
        training = _draw_set(self._training_parts(self.train_size), taken, rng)
        shared = DESIGNS[self.design].same_generalization_test_in_every_run
        test_rng = shared_rng if shared and self.training in GENERALIZATIONS else rng
        tests = self._test_parts().items()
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
                return self._halves(design.generalization, size, colours=COLOURS[:2])
            case _:
                return self._halves(design.generalization, size)

    def _test_parts(self) -> dict[str, list[_Part]]:
        design = DESIGNS[self.design]
        if self.training in GENERALIZATIONS:
            parts = self._halves(design.generalization, TEST_SIZE)
            novel = [p._replace(pool=replace(p.pool, phrases=(NOVEL_PHRASE,))) for p in parts]
            return {self.training: novel}
        recipes = {
            "hierarchical": design.hierarchical,
            "linear": _LINEAR,
            "divergent": design.test_after_mixed if self.training == "mixed" else _DIVERGENT,
        }
        names = {"ambiguous": design.tests_after_ambiguous, "mixed": ("divergent",)}
        return {
            name: self._halves(recipes[name], TEST_SIZE)
            for name in names.get(self.training, (self.training,))
        }

    def _halves(self, recipe: Recipe, size: int, colours: tuple[str, ...] = ()) -> list[_Part]:
        """The target-present and target-absent halves of a set without the novel phrase."""
        objects = tuple(Object(*pair) for pair in product(colours or self.colours, self.shapes))
        phrases = (Phrase(ordinal, *shown) for ordinal, shown in product(ORDINALS, objects))
        familiar = tuple(phrase for phrase in phrases if phrase != NOVEL_PHRASE)
        return [
            _Part(Pool(familiar, objects, frozenset(kinds)), size // 2, recipe.reading)
            for kinds in (recipe.present, recipe.absent)
        ]

    def _fits(self, train_size: int) -> bool:
        """Whether each part can be filled, however much of its pool the earlier parts took."""
        parts = self._training_parts(train_size)
        parts += [part for test in self._test_parts().values() for part in test]
        for index, part in enumerate(parts):
            used = sum(min(other.size, len(other.pool & part.pool)) for other in parts[:index])
            used += sum(trial in part.pool for trial in self.withheld)
            if part.size and part.size + used > len(part.pool):
                return False
        return True


def _draw_set(parts: Iterable[_Part], taken: set[Trial], rng: Random) -> TrialSet:
    drawn = TrialSet([], [])
    for pool, size, reading in parts:
        for trial in pool.draw(size, taken, rng):
            drawn.trials.append(trial)
            drawn.targets.append(getattr(trial, reading))
    return drawn
