"""The studies of Coopmans et al. (2021), and the comparison with people, as data."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from cogmodel.phrase.config import BASELINE, INPUTS, LSTM, Condition, Settings
from stimuli.io.errors import InputError, check_choice
from stimuli.io.options import Flag
from stimuli.phrase.designs import DESIGNS, GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.world import PAPER_LENGTH

STUDIES = ("generalization", "learning-curve", "ambiguous", "mixed", "all", "human")
TRAININGS = dict.fromkeys(("hierarchical", "linear"), "learning-curve")
"""What `--training` chooses between, each with the study that has this choice."""
TRAININGS |= dict.fromkeys(GENERALIZATIONS, "generalization")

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
    """The conditions.

    Whatever is left empty takes the paper's values.
    """

    input: Annotated[Sequence[str], Flag(choices=INPUTS)] = ()
    """Any of `one-hot`, `word2vec` and `word2vec-reduced`. By default all three for
    `generalization` and `human` if the words have vectors, and otherwise the first."""
    model: Annotated[Sequence[str | type], Flag("NAME")] = (LSTM,)
    """Any of `lstm`, `structured` and `flat`, or your own as a class or ``FILE.py:Class``."""
    training: Annotated[str | None, Flag(choices=TRAININGS)] = None
    """For a learning curve, `hierarchical` (the default) or `linear`. For generalization,
    `extrapolation` or `interpolation` alone."""
    train_size: Sequence[int] = ()
    """One or several numbers of training trials. By default, the paper's."""
    ambiguous_share: Annotated[Sequence[float], Flag("SHARE")] = ()
    """Of the trials in mixed training, one share or several. By default 0.5."""


def conditions(
    settings: Settings, choices: Choices, length: int = PAPER_LENGTH, has_vectors: bool = True
) -> list[Condition]:
    """The cells of a study with rows of this length."""
    study = settings.study
    check_choice("study", study, STUDIES)
    for name in choices.input:
        check_choice("input", name, INPUTS)
    if choices.training is not None:
        check_choice("training", choices.training, TRAININGS)
        home = TRAININGS[choices.training]
        if study != home and (study, home) != ("all", "learning-curve"):
            raise InputError(
                f"--training {choices.training} belongs to --study {home}. Add that, or drop it."
            )
    if choices.ambiguous_share and study not in ("mixed", "human", "all"):
        raise InputError("--ambiguous-share belongs to --study mixed. Add that, or drop it.")
    if not has_vectors:
        choices = replace(choices, input=choices.input or INPUTS[:1])
    cells = product(_cells(study, settings, choices, length), choices.model or [LSTM])
    return list(dict.fromkeys(replace(cell, model=str(model)) for cell, model in cells))


def _cells(study: str, settings: Settings, choices: Choices, length: int) -> list[Condition]:
    def cross(training: str, sizes: Sequence[int], inputs: Sequence[str]) -> list[Condition]:
        shares = (choices.ambiguous_share or [0.5]) if training == "mixed" else [None]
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
                choices.input or inputs, choices.train_size or sizes, shares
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
            labels = DESIGNS[settings.design].baseline_labels(length, settings.novel)
            return [cell for cells in tests for cell in cells + baselines(cells, labels)]
        case "human":
            cells = [c for name, size in _HUMAN_SIZES.items() for c in cross(name, [size], INPUTS)]
            return cells + baselines(cells[-1:], tuple(range(1, length + 2)))
        case _:
            fixed = replace(choices, train_size=(), training=None)
            parts = ("ambiguous", "mixed", "generalization")
            curve = _cells("learning-curve", settings, choices, length)
            return curve + [
                cell for part in parts for cell in _cells(part, settings, fixed, length)
            ]


def contrasts(
    design: str, cells: Sequence[Condition], *, as_published: bool
) -> dict[str, dict[str, Any]]:
    """The tests against chance: for each baseline, which rows of the summary it is compared in."""
    planned: dict[str, dict[str, Any]] = {}
    for cell in cells:
        if cell.input != BASELINE:
            continue
        name, rows, published_f = "lab items", dict[str, Any](test=LAB_TEST), None
        if cell.study == "generalization":
            name = f"{cell.training}, {cell.train_size} trials"
            rows = {"test": cell.training, "train_size": cell.train_size}
            if as_published and cell.train_size == 500:
                published_f = _PUBLISHED_F[design][cell.training]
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
