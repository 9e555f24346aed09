"""How many participants a comparison needs, found by simulating the experiment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.phrase.simulated import Readers
from cogmodel.analysis.stats.intervals import exact_interval
from cogmodel.analysis.stats.score_test import score_p
from cogmodel.analysis.stats.verdicts import PlannedPairs, Verdict
from stimuli.io.errors import InputError
from stimuli.phrase.scoring import critical
from stimuli.phrase.trials import Trial

SIZES = (3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
_PERMUTATIONS = 999
_PEOPLE = "people"

Scores = Callable[[int, np.random.Generator], np.ndarray]
"""Draws a group for an experiment with so many participants: (members, items), as 0 or 100.

An item that a run was trained on is missing.
"""


class Power(NamedTuple):
    """The percentage of simulated experiments that find a difference, with its 95% interval."""

    participants: int
    power: float
    low: float
    high: float


def population_scores(population: Readers, items: Sequence[Trial]) -> Scores:
    """Scores of simulated participants on the items that the report would compare."""
    compared = _compared(items, population.mode)
    expected = population.spelled(np.array([item.hierarchical for item in compared]))
    return lambda count, rng: 100.0 * (population.answers(compared, count, rng) == expected)


def model_scores(model: ModelGroup, items: Sequence[Trial], mode: str) -> Scores:
    """Scores of as many runs as are stored, drawn from those with replacement."""
    texts = [(str(item.phrase), item.picture_text) for item in _compared(items, mode)]
    listed = pd.DataFrame(texts, columns=["phrase", "picture"]).reset_index(names="item")
    trials = model.trials(mode, listed).astype({"hierarchical": float})
    by_run = trials.pivot_table("hierarchical", "participant", "item")
    runs = 100 * by_run.reindex(columns=listed["item"]).to_numpy(float)
    if len(runs) < 2:
        raise InputError(
            f"{model.source}: fewer than two runs of {model.name} answered these items. "
            "Train more runs, and give the same --items here as there."
        )
    return lambda _, rng: rng.choice(runs, len(runs))


def power_curve(
    people: Scores,
    others: Mapping[str, Scores],
    against: str,
    *,
    models: bool,
    test: str,
    experiments: int,
    seed: int,
) -> Iterator[Power]:
    """How often a report on these groups finds people to differ from one, at rising sizes.

    `models` says whether the others are models' runs.
    """
    pairs = [(_PEOPLE, name) for name in others]
    for size in SIZES:
        rng, found = np.random.default_rng([seed, size]), 0
        for experiment in range(experiments):
            groups = {name: draw(size, rng) for name, draw in {_PEOPLE: people, **others}.items()}
            scores = {name: np.nanmean(answers, axis=1) for name, answers in groups.items()}
            by_item = {name: np.ma.masked_invalid(a).mean(axis=0) for name, a in groups.items()}
            plan = PlannedPairs(
                scores,
                pairs,
                test,
                experiment,
                by_items={(a, b): (by_item[a] - by_item[b]).compressed() for a, b in pairs},
                score_p={(a, b): _score_p(groups[a], by_item[b]) for a, b in pairs if models},
                least_permutations=_PERMUTATIONS,
            )
            verdict = plan.conclusions()[pairs.index((_PEOPLE, against))].verdict
            if verdict in (Verdict.HIGHER, Verdict.LOWER):
                found += 1
        yield Power(size, 100 * found / experiments, *exact_interval(found, experiments))


def _score_p(people: np.ndarray, model: np.ma.MaskedArray) -> float:
    answers = people[:, ~np.ma.getmaskarray(model)]
    return score_p(answers.ravel() / 100, np.tile(model.compressed(), len(people)) / 100)


def _compared(items: Sequence[Trial], mode: str) -> list[Trial]:
    wanted = critical(pd.Series([item.kind.value for item in items]), mode)
    if not wanted.any():
        raise InputError(f"no item separates the readings in {mode} mode. Use another list.")
    return [item for item, keep in zip(items, wanted, strict=True) if keep]
