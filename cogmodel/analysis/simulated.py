"""Simulated participants, for trying the analysis and planning a study. They are not data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.paradigm import SIMULATED_ID
from stimuli.io.errors import InputError, check_seed, check_share, check_whole_number
from stimuli.io.tables import header_key, read_table
from stimuli.io.writing import write_atomically
from stimuli.responses import OPTIONAL_COLUMNS

MAX_PARTICIPANTS = 10_000
_MAX_ROWS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Population(ABC):
    """Each member keeps to one rule, but for lapses: trials on which they guess."""

    hierarchical_share: float
    lapse_rate: float

    def __post_init__(self) -> None:
        check_share("the share of hierarchical readers", self.hierarchical_share)
        check_share("the lapse rate", self.lapse_rate)

    @abstractmethod
    def answers(self, items: Sequence[Any], count: int, rng: np.random.Generator) -> np.ndarray:
        """The responses of some members, (participants, items)."""

    @abstractmethod
    def cells(self, item: Any) -> Mapping[str, str]:
        """An item's columns in a response table."""

    def shown(self, items: Sequence[Any], count: int) -> np.ndarray:
        """Which items each member gets, (participants, items)."""
        return np.ones((count, len(items)), bool)


def simulate_participants(
    population: Population, items: Sequence[Any], count: int, *, group: str, seed: int
) -> pd.DataFrame:
    """A response table in which every row is marked as simulated. Its times mean nothing."""
    most = min(MAX_PARTICIPANTS, _MAX_ROWS // len(items))
    check_whole_number("the number of participants", count, 1, most)
    check_seed(seed)
    rng = np.random.default_rng(seed)
    responses = population.answers(items, count, rng)
    listed = pd.DataFrame(map(population.cells, items))
    ours = ("participant", "response", *OPTIONAL_COLUMNS)
    listed = listed[[name for name in listed if header_key(name) not in ours]]
    table = pd.DataFrame(
        {
            "participant": np.repeat(
                [f"{SIMULATED_ID}{n + 1:03d}" for n in range(count)], len(items)
            ),
            **{name: np.tile(cells, count) for name, cells in listed.items()},
            "response": responses.ravel(),
            "rt": rng.lognormal(0.6, 0.3, responses.size).round(3),
            "group": group,
            "simulated": True,
        }
    )
    return table[population.shown(items, count).ravel()].reset_index(drop=True)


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
