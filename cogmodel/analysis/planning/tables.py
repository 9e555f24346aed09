"""Tables of simulated participants, for trying the analysis. They are not data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.paradigm import SIMULATED_ID
from cogmodel.analysis.planning.materials import MAX_OBSERVATIONS, Materials, PlannedStudy
from cogmodel.analysis.planning.options import MAX_PARTICIPANTS
from cogmodel.analysis.planning.population import Population
from stimuli.io.errors import InputError, check_share, check_whole_number
from stimuli.io.tables import header_key, read_table
from stimuli.io.writing import write_atomically
from stimuli.responses import OPTIONAL_COLUMNS

ASSUMPTIONS = "assumptions"
"""Where a table's `attrs` say what it was drawn from."""


@dataclass(frozen=True, kw_only=True)
class RuleFollowers(ABC):
    """Each member keeps to one rule, but for lapses: trials on which they guess."""

    hierarchical_share: float
    lapse_rate: float

    def __post_init__(self) -> None:
        check_share("the share of hierarchical readers", self.hierarchical_share)
        check_share("the lapse rate", self.lapse_rate)

    def in_words(self) -> str:
        """``a hierarchical share of 0.9 and a lapse rate of 0.05``."""
        share, lapses = self.hierarchical_share, self.lapse_rate
        return f"a hierarchical share of {share:g} and a lapse rate of {lapses:g}"

    @abstractmethod
    def answers(self, items: Sequence[Any], count: int, rng: np.random.Generator) -> np.ndarray:
        """The responses of some members, (participants, items)."""


def any_times(count: int, rng: np.random.Generator) -> np.ndarray:
    """Response times in seconds, where those are not the measure. They mean nothing."""
    return rng.lognormal(0.6, 0.3, count).round(3)


def table_by_rules(
    materials: Materials, people: RuleFollowers, count: int, *, group: str, seed: int
) -> pd.DataFrame:
    """Each person has an answer to every row, and keeps those of their list."""
    size, lists = len(materials.rows), materials.lists(by_name_of_item=True)
    most = min(MAX_PARTICIPANTS, MAX_OBSERVATIONS // size)
    check_whole_number("the number of participants", count, 1, most)
    rng = np.random.default_rng(seed)
    answers = people.answers(materials.versions, count, rng).ravel()
    responses = pd.DataFrame({"response": answers, "rt": any_times(len(answers), rng)})
    in_list = np.array([np.isin(np.arange(size), rows) for rows in lists.values()])
    shown = in_list[np.arange(count) % len(lists)]
    participant, rows = np.nonzero(shown)
    table = _table(materials, list(lists), participant, rows, responses[shown.ravel()], group)
    table.attrs[ASSUMPTIONS] = f"They have {people.in_words()}."
    return table


def table_by_means(
    study: PlannedStudy, population: Population, count: int, *, group: str, seed: int
) -> pd.DataFrame:
    """One draw of the studies that a power analysis simulates."""
    check_whole_number("the number of participants", count, 1, MAX_PARTICIPANTS)
    rng, trials = np.random.default_rng(seed), study.trials(count)
    (values,) = population.draw(trials, 1, rng)
    observations = study.observations.iloc[trials.observation]
    responses = study.materials.responses(observations, values, rng)
    rows = observations["row"].to_numpy()
    table = _table(study.materials, list(study.lists), trials.participant, rows, responses, group)
    table.attrs[ASSUMPTIONS] = population.in_words()
    return table


def _table(
    materials: Materials,
    lists: list[str],
    participant: np.ndarray,
    rows: np.ndarray,
    responses: pd.DataFrame,
    group: str,
) -> pd.DataFrame:
    """A response table in which every row is marked as simulated."""
    ours = ("participant", "response", *OPTIONAL_COLUMNS, *responses)
    listed = materials.table[[name for name in materials.table if header_key(name) not in ours]]
    table = listed.iloc[rows].reset_index(drop=True)
    if "list" in table:  # A row may be in several lists, and a person has one.
        table["list"] = np.array(lists)[participant % len(lists)]
    names = np.array([f"{SIMULATED_ID}{n + 1:03d}" for n in range(participant.max() + 1)])
    table.insert(0, "participant", names[participant])
    return table.join(responses.reset_index(drop=True)).assign(group=group, simulated=True)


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
