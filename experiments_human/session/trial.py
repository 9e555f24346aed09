"""Taking a trial's steps, each due when the last one ends, and making rows of what happened."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from experiments_human.screens.console import Console
from experiments_human.screens.display import Press
from experiments_human.screens.steps import NO_ANSWER, Cells, Consequence, Step


class Onset(NamedTuple):
    """When a screen appeared, and by how many refreshes that was late."""

    time: float
    late: int
    date: datetime


class Taken(NamedTuple):
    """What happened at a step. Its times count from `start`."""

    step: Step
    onset: Onset
    start: Onset
    response: str
    press: Press | None
    replays: int

    @property
    def consequence(self) -> Consequence:
        return self.step.consequence(self.response)

    @property
    def timed_out(self) -> bool:
        return bool(self.step.screen.choices) and not self.press


class Presenter:
    """Shows one trial after another."""

    def __init__(self, console: Console, *, seen: bool):
        self._console, self._display = console, console.display
        self.seen = seen
        """Whether the item that is due may have been on the screen."""

    def present(self, steps: Sequence[Step]) -> tuple[list[Taken], list[Cells]]:
        """The steps that were taken, and their rows. The last feedback is left to the caller."""
        interrupted = {"interrupted": str(int(self.seen))}
        taken: list[Taken] = []
        due = None
        for step in steps:
            if taken:
                self.give_feedback(taken[-1].consequence)
            onset = self._show(step, due)
            start = taken[-1].start if step.same_clock else onset
            due = None if step.screen.choices else self._end_of(step, onset)
            response, press = NO_ANSWER, None
            if step.screen.choices or step is steps[-1]:
                until = None if step.seconds is None else start.time + step.seconds
                since = onset.time + step.earliest
                chosen = self._console.choose(step.screen, until, step.double_seconds, since)
                response, press = chosen or (response, press)
            taken.append(Taken(step, onset, start, response, press, self._console.replays))
            if taken[-1].consequence.ends_trial:
                break
        return taken, [{**_listed(taken), **row, **interrupted} for row in _rows(taken)]

    def give_feedback(self, consequence: Consequence) -> None:
        if consequence.feedback and consequence.seconds:
            self._console.hold(consequence.feedback, consequence.seconds)

    def _show(self, step: Step, due: float | None) -> Onset:
        time = self._display.show(step.screen, at=due)
        self.seen = self.seen or not step.neutral
        late = 0 if due is None else round((time - due) / self._display.frame_seconds)
        return Onset(time, max(0, late), datetime.now(UTC))

    def _end_of(self, step: Step, onset: Onset) -> float:
        """A whole number of refreshes after the onset."""
        refresh = self._display.frame_seconds
        return onset.time + max(1, round((step.seconds or 0) / refresh)) * refresh


def _rows(taken: Sequence[Taken]) -> Iterator[Cells]:
    for step, _, start, response, press, replays in taken:
        if step.row is not None:
            yield {
                **step.row,
                **step.consequence(response).cells,
                **({"replays": str(replays)} if step.screen.sound else {}),
                "response": response,
                "rt": f"{press.time - start.time:.4f}" if press else "",
                "device": ("keyboard" if press.key else "mouse") if press else "",
                "onset": start.date.isoformat(timespec="milliseconds"),
                "dropped_frames": str(start.late),
            }


def _listed(taken: Sequence[Taken]) -> Cells:
    """A step lasts until its press. A timed one is late if it came or went a refresh too late."""
    lists: dict[str, list[str]] = {}
    for (step, onset, _, _, press, _), following in pairwise(taken):
        if step.listed_in:
            times, late = (lists.setdefault(column, []) for column in step.listed_in)
            times.append(f"{(press or following.onset).time - onset.time:.4f}")
            if not press and (onset.late or following.onset.late):
                late.append(str(len(times)))
    return {column: " ".join(values) for column, values in lists.items()}
