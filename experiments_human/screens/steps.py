"""A trial as data: steps, each with its screen, its time and what its answers lead to.

A paradigm builds steps. `session/trial.py` takes them in the lab, and `trial.js` in a browser.
"""

from collections.abc import Mapping
from typing import NamedTuple

from experiments_human.screens.display import Screen

Cells = Mapping[str, str]
"""Some cells of a row of the data, by column."""

NO_ANSWER = ""
"""The response of a step whose time ran out."""


class Consequence(NamedTuple):
    """What one response to a step leads to."""

    cells: Mapping[str, str] = {}
    """They are added to the step's row."""
    feedback: Screen | None = None
    """It is shown for `seconds`, whatever is pressed."""
    seconds: float = 0
    ends_trial: bool = False


class Step(NamedTuple):
    """One screen of a trial. The next one follows as soon as it is answered, or its time is up."""

    screen: Screen
    seconds: float | None = None
    """The time to answer, or how long a screen without choices stays. None: no limit."""
    row: Cells | None = None
    """If given, the step is stored as a row: these cells, the response and its time."""
    consequences: Mapping[str, Consequence] = {}
    """By response. One that is not among them leads straight on."""
    listed_in: tuple[str, str] | None = None
    """Two columns of the trial, which list how long such steps took, and which were late."""
    neutral: bool = False
    """It gives nothing of the item away, so a trial that is left here counts as unseen."""
    same_clock: bool = False
    """Its times count from the onset of the step before, such as a sound."""
    double_seconds: float | None = None
    """Where answers come quickly: a press doubles the last one only within so short a time."""
    earliest: float = 0
    """No answer is taken until so many seconds after its onset, as while a sound plays."""

    def consequence(self, response: str) -> Consequence:
        """What this response leads to."""
        return self.consequences.get(response, Consequence())

    def scored(self, column: str, right: str) -> "Step":
        """The step with a 1 in this column after the right response, and a 0 after any other."""
        scored = {
            response: after._replace(cells={**after.cells, column: str(int(response == right))})
            for response, after in self.consequences.items()
        }
        return self._replace(consequences=scored)


class Criterion(NamedTuple):
    """A block meets it if so many of its trials have a 1 in this column."""

    column: str
    needed: int


class ParticipantCheck(NamedTuple):
    """A test of what the task needs of a person. A mistake is noted, and stops nothing."""

    name: str
    """Its entry in the sidecar."""
    pause: Step
    """What comes before each question."""
    questions: list[tuple[Screen, str]]
    """Each with its right answer."""
