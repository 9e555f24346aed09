"""How many participants a comparison needs, found by simulating the experiment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.groups import phrase_groups
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.simulated import Readers, spelled
from cogmodel.analysis.planning.options import Comparisons, Sizes
from cogmodel.analysis.planning.results import Power, estimate, percent, with_interval
from cogmodel.analysis.stats.score_test import score_p
from cogmodel.analysis.stats.verdicts import PlannedPairs, Verdict
from cogmodel.runs.progress import Progress
from stimuli.io.errors import InputError, check_choice
from stimuli.phrase.scoring import critical
from stimuli.phrase.trials import Trial

SIZES = (3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
_PERMUTATIONS, _EXPERIMENTS = 999, 500
_PEOPLE = "people"

Scores = Callable[[int, np.random.Generator], np.ndarray]
"""Draws a group for an experiment with so many participants: (members, items), as 0 or 100.

An item that a run was trained on is missing.
"""


def power_between_groups(
    people: Readers, items: Sequence[Trial], against: Comparisons, sizes: Sizes, seed: int
) -> Power:
    """Unless the sizes are given, they rise until the power is enough."""
    name, others, described = _others(people, items, against)
    experiments, scores = sizes.experiments or _EXPERIMENTS, population_scores(people, items)
    tried, rows = sorted(set(sizes.participants or SIZES)), []
    progress = Progress(
        len(tried), sum(tried), "sizes", quiet=sizes.quiet, may_end_early=not sizes.participants
    )
    with progress:
        for size in tried:
            rng = np.random.default_rng([seed, size])
            found = sum(
                _differ({_PEOPLE: scores, **others}, name, size, against, experiment, rng)
                for experiment in range(experiments)
            )
            rows.append({"participants": size} | estimate(found, experiments))
            progress.advance(cost=size, runs=1)
            if found / experiments >= sizes.power and not sizes.participants:
                break
    table = pd.DataFrame(rows)
    table.insert(0, "effect", "group")
    table.insert(2, "items", len(_compared(items, people.mode)))

    assumed = f"participants with {people.in_words()}"
    wanted, enough = percent(sizes.power), table[table["power"] >= sizes.power]
    conclusion = f"Even {tried[-1]} participants per group do not give {wanted} power."
    preregistration = ""
    for row in enough.head(1).itertuples():
        conclusion = f"{row.participants} participants per group give at least {wanted} power."
        preregistration = (
            f"We will analyse {row.participants} participants per group on {row.items} items. In "
            f"{experiments:,} simulated studies of this size, {assumed} differed significantly "
            f"from {described} in {with_interval(row)}."
        )
    assumptions = f"Simulated {assumed},\nagainst {described}."
    return Power(table, sizes.power, assumptions, [conclusion], preregistration)


def _others(
    people: Readers, items: Sequence[Trial], options: Comparisons
) -> tuple[str, dict[str, Scores], str]:
    """The name of the group that counts, all other groups of the report, and the first in words."""
    if options.against is None:
        share = 0.5 if options.against_share is None else options.against_share
        second = population_scores(replace(people, hierarchical_share=share), items)
        return "others", {"others": second}, f"as many with a share of {share:g}"
    models = {m.name: m for m in phrase_groups(PhraseResults(Path(options.against)), Options())}
    name = options.condition or next(iter(models))
    check_choice("condition", name, models)
    scores = {own: model_scores(model, items, people.mode) for own, model in models.items()}
    described = f"the runs of {name}, in a report with its folder's {len(models)} conditions"
    return name, scores, described


def population_scores(population: Readers, items: Sequence[Trial]) -> Scores:
    """Scores of simulated participants on the items that the report would compare."""
    compared = _compared(items, population.mode)
    expected = spelled(np.array([item.hierarchical for item in compared]), population.mode)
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


def _differ(
    draws: Mapping[str, Scores],
    other: str,
    size: int,
    options: Comparisons,
    experiment: int,
    rng: np.random.Generator,
) -> bool:
    """Whether a report on one draw of these groups finds people to differ from the `other`."""
    groups = {name: draw(size, rng) for name, draw in draws.items()}
    pairs = [(_PEOPLE, name) for name in groups if name != _PEOPLE]
    by_item = {name: np.ma.masked_invalid(own).mean(axis=0) for name, own in groups.items()}
    plan = PlannedPairs(
        {name: np.nanmean(answers, axis=1) for name, answers in groups.items()},
        pairs,
        options.test,
        experiment,
        by_items={(a, b): (by_item[a] - by_item[b]).compressed() for a, b in pairs},
        score_p={(a, b): _score_p(groups[a], by_item[b]) for a, b in pairs if options.against},
        least_permutations=_PERMUTATIONS,
    )
    verdict = plan.conclusions()[pairs.index((_PEOPLE, other))].verdict
    return verdict in (Verdict.HIGHER, Verdict.LOWER)


def _score_p(people: np.ndarray, model: np.ma.MaskedArray) -> float:
    answers = people[:, ~np.ma.getmaskarray(model)]
    return score_p(answers.ravel() / 100, np.tile(model.compressed(), len(people)) / 100)


def _compared(items: Sequence[Trial], mode: str) -> list[Trial]:
    wanted = critical(pd.Series([item.kind.value for item in items]), mode)
    if not wanted.any():
        raise InputError(f"no item separates the readings in {mode} mode. Use another list.")
    return [item for item, keep in zip(items, wanted, strict=True) if keep]
