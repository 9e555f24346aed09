"""The studies of Coopmans et al. (2021), and the comparison with people, as data."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from cogmodel.phrase.config import BASELINE, INPUTS, LSTM, Condition
from stimuli.io.errors import InputError, check_choice
from stimuli.phrase.designs import DESIGNS, GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.trials import ANSWERS

STUDIES = ("generalization", "learning-curve", "ambiguous", "mixed", "all", "human")
TRAININGS = {"learning-curve": ("hierarchical", "linear"), "generalization": GENERALIZATIONS}
"""What `--training` chooses between, in the studies that have a choice."""

_SOURCES = {
    "paper": "Coopmans et al. (2021)",
    "released": "results released with the code of Coopmans et al. (2021)",
}
_PUBLISHED_F = {
    "paper": {"extrapolation": 5.12, "interpolation": 20.4},
    "released": {"extrapolation": 16.66, "interpolation": 15.54},
}
# The paper's sizes. Its hierarchically trained models reach their ceiling at 700 trials.
_HUMAN_SIZES = {"ambiguous": 100, "mixed": 100, "hierarchical": 700}


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a user may vary within a study. Whatever is left empty takes the paper's values."""

    models: Sequence[str] = (LSTM,)
    inputs: Sequence[str] = ()
    train_sizes: Sequence[int] = ()
    training: str | None = None
    ambiguous_shares: Sequence[float] = ()


def conditions(study: str, design: str, choices: Choices) -> list[Condition]:
    """The cells of a study."""
    check_choice("study", study, STUDIES)
    for name in choices.inputs:
        check_choice("input", name, INPUTS)
    if choices.training is not None:
        homes = {training: home for home, names in TRAININGS.items() for training in names}
        check_choice("training", choices.training, homes)
        home = homes[choices.training]
        if study != home and (study, home) != ("all", "learning-curve"):
            raise InputError(
                f"--training {choices.training} belongs to --study {home}. Add that, or drop it."
            )
    if choices.ambiguous_shares and study not in ("mixed", "human", "all"):
        raise InputError("--ambiguous-share belongs to --study mixed. Add that, or drop it.")
    cells = product(_cells(study, design, choices), choices.models or [LSTM])
    return list(dict.fromkeys(replace(cell, model=model) for cell, model in cells))


def _cells(study: str, design: str, choices: Choices) -> list[Condition]:
    def cross(training: str, sizes: Sequence[int], inputs: Sequence[str]) -> list[Condition]:
        shares = (choices.ambiguous_shares or [0.5]) if training == "mixed" else [None]
        return [
            Condition(
                study=study,
                training=training,
                ambiguous_share=share,
                train_size=size,
                input=name,
                withhold_items=study == "human",
            )
            for name, size, share in product(
                choices.inputs or inputs, choices.train_sizes or sizes, shares
            )
        ]

    def baselines(cells: list[Condition], labels: tuple[int, ...]) -> list[Condition]:
        return [replace(cell, input=BASELINE, random_labels=labels) for cell in cells]

    match study:
        case "learning-curve":
            return cross(choices.training or "hierarchical", range(100, 1001, 100), ["one-hot"])
        case "ambiguous" | "mixed":
            return cross(study, [100], ["one-hot"])
        case "generalization":
            trainings = [choices.training] if choices.training else GENERALIZATIONS
            tests = [cross(training, [500], INPUTS) for training in trainings]
            labels = DESIGNS[design].baseline_answers
            return [cell for cells in tests for cell in cells + baselines(cells, labels)]
        case "human":
            cells = [c for name, size in _HUMAN_SIZES.items() for c in cross(name, [size], INPUTS)]
            return cells + baselines(cells[-1:], ANSWERS)
        case _:
            fixed = replace(choices, train_sizes=(), training=None)
            parts = ("ambiguous", "mixed", "generalization")
            curve = _cells("learning-curve", design, choices)
            return curve + [cell for part in parts for cell in _cells(part, design, fixed)]


def contrasts(design: str, cells: Sequence[Condition]) -> dict[str, dict[str, Any]]:
    """The tests against chance: for each baseline, which rows of the summary it is compared in."""
    planned: dict[str, dict[str, Any]] = {}
    for cell in cells:
        if cell.input != BASELINE:
            continue
        name, rows, published_f = "lab items", dict[str, Any](test=LAB_TEST), None
        if cell.study == "generalization":
            name = f"{cell.training}, {cell.train_size} trials"
            rows = {"test": cell.training, "train_size": cell.train_size}
            published_f = _PUBLISHED_F[design][cell.training] if cell.train_size == 500 else None
        if cell.model != LSTM:
            name, published_f = f"{name}, {cell.model}", None
        planned[name] = {
            "rows": rows | {"model": cell.model},
            "measure": "hierarchical",
            "baseline": cell.name,
            "published": f"F(3, 396) = {published_f}" if published_f else "",
        }
    return planned


def published(design: str) -> list[dict[str, Any]]:
    """Means and SDs over 100 runs, in percent, each with its source."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row.pop("design") == design]
    return [
        {**row, "source": _SOURCES[design]}
        | {number: float(row[number]) if row[number] else None for number in ("mean", "sd")}
        for row in rows
    ]
