"""Simulated participants, for trying the analysis and planning a study. They are not data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cogmodel.analysis.formats import to_csv
from stimuli.io.errors import InputError, check_seed, check_share, check_whole_number
from stimuli.io.tables import read_table
from stimuli.io.writing import write_atomically
from stimuli.phrase.trials import ABSENT, ANSWERS, Trial, answer_text

MAX_PARTICIPANTS = 10_000
_MAX_ROWS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Population:
    """Each member keeps to one reading, but for lapses: trials on which they guess."""

    hierarchical_share: float
    lapse_rate: float
    mode: str = "pointing"

    def __post_init__(self) -> None:
        check_share("the share of hierarchical readers", self.hierarchical_share)
        check_share("the lapse rate", self.lapse_rate)

    def answers(self, items: Sequence[Trial], count: int, rng: np.random.Generator) -> np.ndarray:
        """The responses of some members, (participants, items)."""
        hierarchical, linear = np.array([(item.hierarchical, item.linear) for item in items]).T
        intended = np.where(rng.random((count, 1)) < self.hierarchical_share, hierarchical, linear)
        guesses = rng.choice(ANSWERS if self.mode == "pointing" else (1, ABSENT), intended.shape)
        chosen = np.where(rng.random(intended.shape) < self.lapse_rate, guesses, intended)
        return self.spelled(chosen)

    def spelled(self, answers: np.ndarray) -> np.ndarray:
        """Answers as this task's responses."""
        if self.mode == "verification":
            return np.where(answers == ABSENT, "no", "yes")
        return np.array([answer_text(answer) for answer in ANSWERS])[answers - 1]


def simulate_participants(
    population: Population, items: Sequence[Trial], count: int, *, group: str, seed: int
) -> pd.DataFrame:
    """A response table in which every row is marked as simulated. Its times mean nothing."""
    most = min(MAX_PARTICIPANTS, _MAX_ROWS // len(items))
    check_whole_number("the number of participants", count, 1, most)
    check_seed(seed)
    rng = np.random.default_rng(seed)
    responses = population.answers(items, count, rng)
    return pd.DataFrame(
        {
            "participant": np.repeat([f"simulated-{n + 1:03d}" for n in range(count)], len(items)),
            "phrase": [str(item.phrase) for item in items] * count,
            "picture": [item.picture_text for item in items] * count,
            "response": responses.ravel(),
            "rt": rng.lognormal(0.6, 0.3, responses.size).round(3),
            "group": group,
            "simulated": True,
        }
    )


def save_simulated(table: pd.DataFrame, path: Path) -> None:
    """Write simulated participants, but never over a file that may hold real ones."""
    if path.exists() and not _is_simulated(path):
        raise InputError(f"{path} exists and is not simulated data. Choose another name (--out).")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, to_csv(table))


def _is_simulated(path: Path) -> bool:
    try:
        return all(row.cells["simulated"] == "True" for row in read_table(path, ["simulated"]))
    except InputError:
        return False
