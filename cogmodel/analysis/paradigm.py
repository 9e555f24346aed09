"""What reading, exclusions and comparison need to know about a kind of trial."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from cogmodel.analysis.measures import Link, Measure
from cogmodel.analysis.options import Options
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame

AGENT = ["group", "participant"]
"""The columns that identify a participant or a run."""
SESSION = [*AGENT, "session"]
USUAL_GROUPS = {"human": "participants", "simulated": "simulated participants"}
"""The groups of people that nobody has named, in words."""
PUBLISHED = "published means"
"""The group of a table that has means over people, and no participants."""
MAX_GROUPS_OF_PEOPLE = 12
SIMULATED_ID = "simulated-"
"""How the names of our simulated participants start."""
KEY = "pressed key"
"""Beside `correct`, the cell with the key that gave the answer. It is empty after a timeout."""

BadRows = tuple[pd.DataFrame, str]
"""Rows that cannot be right, and a message in which a row's cells fill the braces."""
ItemFinder = Callable[[Mapping[str, str]], Mapping[str, str]]
"""Gives the row of an item list that some cells of a response table are about."""


def how_answered(action: str, keys: str, settings: Mapping[str, Any]) -> str:
    """The Methods' sentence on the mouse and, if the settings allowed them, the keys."""
    or_keys = f", or used the keys {keys}" if settings.get("use_keys", True) else ""
    return f"Participants {action}{or_keys}."


class Paradigm(ABC):
    """A kind of trial: which columns identify its items, and what an answer means.

    A row of its tables is an observation: a trial, or in reading one word of a trial.
    """

    name: ClassVar[str]
    default_mode: ClassVar[str]
    observation: ClassVar[str] = "trial"
    """What a row is called wherever rows are counted."""
    control_noun: ClassVar[str] = "control"
    """What the field calls an item that is not critical."""
    identity: ClassVar[list[str]]
    """The columns that tell apart what was shown."""
    required: ClassVar[tuple[str, ...]]
    """Those of them that a response table needs, unless it comes with an item list."""
    answer_columns: ClassVar[tuple[str, ...]] = ("response",)
    """A response table needs one of these."""
    optional_columns: ClassVar[tuple[str, ...]] = ()
    """Further columns that a table or its item list may have, which `parse` gets too."""
    derived: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Columns that `score` adds and that can be factors, with their values in order."""
    built_in_lists: ClassVar[tuple[str, ...]] = ()
    """Names that stand for an item list of this paradigm."""
    has_training: ClassVar[bool] = False
    """Whether its rows of the phase `training` are read. It then says what each has `taught`."""

    measures: ClassVar[tuple[Measure, ...]]
    """What each participant is scored on. Groups are compared on the first."""
    times: ClassVar[Measure]
    """The times that are analysed. Its `limits` say which rows are too fast or too slow."""
    links: ClassVar[tuple[Link, ...]]
    """How a model can be set against the first measure."""

    topic: ClassVar[str] = ""
    """How the title of a report starts, unless that is with the first measure."""
    description: ClassVar[str]
    """For the top of the page, and for the Methods."""
    measures_in_words: ClassVar[str]
    """For the caption of the groups' scores."""
    controls_in_words: ClassVar[str]
    """The rows that can be `passed`."""
    no_critical_answer: ClassVar[str] = "no answer to a critical item"
    """Why someone who answered only controls is excluded."""

    @property
    def measure(self) -> Measure:
        """The one on which groups are compared."""
        return self.measures[0]

    @property
    def link(self) -> Link:
        """The first of `links`. They are all of one kind."""
        return self.links[0]

    @property
    def by_word(self) -> bool:
        """Whether a row is one word of a text, which its `position` names."""
        return "position" in self.identity

    @property
    def text_columns(self) -> list[str]:
        """Those of `identity` that an item list has."""
        return [name for name in self.identity if name != "position"]

    def time_limits(self, least: float | None, most: float | None) -> tuple[float, float]:
        """In seconds: those that the user set, or else those that suit the times."""
        usual_least, usual_most = self.times.limits
        least, most = usual_least if least is None else least, usual_most if most is None else most
        if not least < most:
            raise InputError(f"--min-rt ({least}) must be below --max-rt ({most}).")
        return least, most

    @abstractmethod
    def read_list(self, source: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
        """Read an item list. Raises `MissingColumnError` if it is not of this paradigm."""

    @abstractmethod
    def parse(self, cells: Mapping[str, str]) -> dict[str, Any]:
        """A row's `identity`, `response` and further columns, each in one spelling.

        The response of a timeout is empty.
        """

    def example(self, items: pd.DataFrame) -> str:
        """A sentence that shows one of these items, if the `description` has none."""
        return ""

    def taught(self, cells: Mapping[str, str]) -> str:
        """A training row's answer, spelled as `parse` spells a response."""
        raise NotImplementedError

    def bad_rows(self, trials: pd.DataFrame) -> Iterator[BadRows]:
        """Checks on a whole table, beyond those that all paradigms have."""
        yield from ()

    def rows_against(self, trials: pd.DataFrame, options: Options) -> Iterator[BadRows]:
        """Such checks that depend on the options."""
        yield from ()

    @abstractmethod
    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        """Add the measures' columns, and three facts about each row.

        `kind` names its sort of trial. A `control` is no part of any comparison. `passed` is 1 or
        0 where the row tests a participant's attention, and missing elsewhere.
        """

    def screened(self, trials: pd.DataFrame) -> pd.DataFrame:
        """What follows once the general rules have given rows their reason in `dropped`.

        It may drop more, add a measure that rests on all of a person's usable rows, and give the
        rows of someone who must be excluded a reason in `unfit`.
        """
        return trials

    def score_runs(self, answers: pd.DataFrame, mode: str) -> pd.DataFrame:
        """The same for a model on people's scale, as if it had done the task in this mode."""
        return self.score(answers)

    def modes(self, trials: pd.DataFrame) -> pd.Series:
        """Each trial's way of answering. Only trials of one mode are compared."""
        return pd.Series(self.default_mode, trials.index)

    def compared(self, scored: pd.DataFrame, mode: str) -> pd.Series:
        """Which rows groups are compared on."""
        return ~scored["control"]

    def usual_factors(self, compared: pd.DataFrame) -> list[str]:
        """Those of `derived` that are tested if the researcher names no factor."""
        return []

    def tested(self, answers: pd.DataFrame) -> dict[str, Measure]:
        """The measures on which conditions are tested. If there are several, each has a name."""
        return {"": self.measure}

    def materials(self, trials: pd.DataFrame) -> Iterator[str]:
        """For the Methods: what the items of people's trials were made of."""
        yield from ()

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        """For the Methods: how a session with these settings showed a trial and took its answer."""
        yield from ()
