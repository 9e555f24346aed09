"""What reading, exclusions and comparison need to know about a kind of trial."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from stimuli.io.frames import Frame

AGENT = ["group", "participant"]
"""The columns that identify a participant or a run."""
SESSION = [*AGENT, "session"]
USUAL_GROUPS = {"human": "participants", "simulated": "simulated participants"}
"""The groups of people that nobody has named, in words."""
MAX_GROUPS_OF_PEOPLE = 12
SIMULATED_ID = "simulated-"
"""How the names of our simulated participants start."""
KEY = "pressed key"
"""Beside `correct`, the cell with the key that gave the answer. It is empty after a timeout."""

Doubt = tuple[pd.DataFrame, str]
"""Rows that cannot be right, and a message in which a row's cells fill the braces."""
ItemFinder = Callable[[Mapping[str, str]], Mapping[str, str]]
"""Gives the row of an item list that some cells of a response table are about."""


def common_cells(rows: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """What all of an item's rows agree on. It may recur in several lists, for example."""
    return {name: cell for name, cell in rows[0].items() if all(r[name] == cell for r in rows)}


def how_answered(action: str, keys: str, settings: Mapping[str, Any]) -> str:
    """The Methods' sentence on the mouse and, if the settings allowed them, the keys."""
    or_keys = f", or used the keys {keys}" if settings.get("use_keys", True) else ""
    return f"Participants {action}{or_keys}."


class Paradigm(ABC):
    """A kind of trial: which columns identify its items, and what an answer means."""

    name: ClassVar[str]
    default_mode: ClassVar[str]
    identity: ClassVar[list[str]]
    """The columns that tell items apart."""
    required: ClassVar[tuple[str, ...]]
    """Those of them that a response table needs, unless it comes with an item list."""
    answer_columns: ClassVar[tuple[str, ...]] = ("response",)
    """A response table needs one of these."""
    derived: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Columns that `score` adds and that can be factors, with their values in order."""
    built_in_lists: ClassVar[tuple[str, ...]] = ()
    """Names that stand for an item list of this paradigm."""
    measures: ClassVar[dict[str, str]]
    """Each percentage of a participant, and the column of scored trials that it is the mean of.

    Groups are compared on the first.
    """

    graded: ClassVar[bool] = False
    """Whether a model's `outcome` is a probability, where a participant's is 1 or 0."""

    description: ClassVar[str]
    """For the Methods."""
    measures_in_words: ClassVar[str]
    controls_in_words: ClassVar[str]
    critical_in_words: ClassVar[str]
    times_in_words: ClassVar[str]
    """The response times that are analysed, which are never those of errors."""
    no_critical_answer: ClassVar[str]
    """Why someone who answered only controls is excluded."""

    @property
    def measure(self) -> str:
        """The percentage on which groups are compared."""
        return next(iter(self.measures))

    @property
    def outcome(self) -> str:
        """The column of scored trials behind `measure`. On a control, it says "right"."""
        return self.measures[self.measure]

    @abstractmethod
    def read_list(self, source: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
        """Read an item list. Raises `MissingColumnError` if it is not of this paradigm."""

    @abstractmethod
    def parse(self, cells: Mapping[str, str]) -> tuple[str, ...]:
        """A row's `identity` and its response, each in one spelling. A timeout is empty."""

    def doubts(self, trials: pd.DataFrame) -> Iterator[Doubt]:
        """Checks on a whole table, beyond those that all paradigms have."""
        yield from ()

    @abstractmethod
    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        """Add the columns of `measures`, the trial's `kind`, and whether it is a `control`."""

    @abstractmethod
    def score_runs(self, answers: pd.DataFrame, mode: str) -> pd.DataFrame:
        """The same for a model's answers, as if it had done the task in this mode."""

    @abstractmethod
    def modes(self, trials: pd.DataFrame) -> pd.Series:
        """Each trial's way of answering. Only trials of one mode are compared."""

    @abstractmethod
    def compared(self, scored: pd.DataFrame, mode: str) -> pd.Series:
        """Which trials groups are compared on."""

    def errors(self, scored: pd.DataFrame) -> pd.Series:
        """Which trials had a right answer, and got another."""
        return ~scored[self.outcome].astype(bool)

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        """For the Methods: how a session with these settings showed a trial and took its answer."""
        yield from ()
