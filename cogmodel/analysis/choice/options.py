"""Choices with more than two options, in tables of trials and of models' answers."""

import numpy as np
import pandas as pd
from scipy import special

from cogmodel.runs.choices import SURPRISALS
from stimuli.choice import Item

FURTHER = "further_rivals"
"""The column with a third and a fourth option. It is empty for a choice between two."""
_BETWEEN = "\n"  # No option has one.


def further_rivals(item: Item) -> str:
    """An item's cell, which is the same in whichever order its list has them."""
    return _BETWEEN.join(sorted(item.options[2:]))


def options_in(rows: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each row's target, and then its rivals."""
    further = rows.get(FURTHER, [""] * len(rows))
    cells = zip(rows["target"], rows["rival"], further, strict=True)
    return [(target, rival, *filter(None, more.split(_BETWEEN))) for target, rival, more in cells]


def probabilities(answers: pd.DataFrame) -> np.ndarray:
    """From stored surprisals, each option's share of the probability. The target's is first."""
    bits = answers[[name for name in SURPRISALS if name in answers]].fillna(np.inf).to_numpy(float)
    with np.errstate(invalid="ignore"):  # An item without a score stays without one.
        return special.softmax(-np.log(2) * bits, axis=1)


def target_is_likeliest(shares: np.ndarray) -> np.ndarray:
    """1 or 0 for each row of `probabilities`, and the target's part of a tie."""
    best = shares == shares.max(axis=1, keepdims=True)
    return np.where(np.isnan(shares[:, 0]), np.nan, best[:, 0] / best.sum(axis=1).clip(1))


def rival_entropy(shares: np.ndarray) -> np.ndarray:
    """In bits: what the choice among rivals adds to the entropy of "the target or a rival"."""
    rivals = shares[:, 1:]
    return (special.entr(rivals).sum(axis=1) - special.entr(rivals.sum(axis=1))) / np.log(2)
