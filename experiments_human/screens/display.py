"""What the experiment asks of a window, in plain Python.

Screens are laid out on a stage of 16 by 12 with (0, 0) in the middle and y upward. The stage is
as large as fits, so every monitor shows the same proportions.
"""

from collections.abc import Mapping
from math import dist
from pathlib import Path
from typing import Any, NamedTuple, Protocol

STAGE_WIDTH, STAGE_HEIGHT = 16, 12
BACKSPACE = "\b"
"""The typed text that takes back a letter."""
REPLAY = "replay"
"""The response that plays the screen's sound again, and does not end the screen."""
DOUBLE_PRESS_SECONDS, DOUBLE_CLICK_DISTANCE = 0.4, 0.5
"""The same key, or a click at nearly the same place, so soon after an answer is part of it."""

Point = tuple[float, float]


class Shape(NamedTuple):
    """A polygon. Its corners are relative to its position."""

    position: Point
    corners: tuple[Point, ...]
    colour: str


class Text(NamedTuple):
    """Centred words, or with `paragraphs` a column that hangs from its position."""

    position: Point
    words: str
    size: float
    colour: str
    bold: bool = False
    width: float = 15
    lines: int = 1
    """How many there is room for."""
    paragraphs: bool = False
    key: str | None = None
    """The key that it names, if any. A tablet then leaves it out."""


class Picture(NamedTuple):
    """An image file, fitted into a square of this width."""

    position: Point
    file: Path
    size: float


Part = Shape | Text | Picture


class Sound(NamedTuple):
    """A recording, and how long it is."""

    file: Path
    seconds: float


class Press(NamedTuple):
    """A key by name, a click by place or some typed text, and when it came."""

    time: float
    key: str | None = None
    point: Point | None = None
    text: str | None = None

    def doubles(self, earlier: "Press", within: float | None = None) -> bool:
        """Whether this is the second half of a double click or press."""
        if self.time - earlier.time >= (DOUBLE_PRESS_SECONDS if within is None else within):
            return False
        if self.point and earlier.point:
            return dist(self.point, earlier.point) < DOUBLE_CLICK_DISTANCE
        return self.key is not None and self.key == earlier.key


class Choice(NamedTuple):
    """A response, and the key and the area that give it."""

    response: str
    key: str | None
    centre: Point = (0, 0)
    size: Point = (0, 0)

    def given_by(self, press: Press) -> bool:
        """Whether this is the key that was pressed, or the area that was clicked."""
        if press.point is None:
            return press.key is not None and press.key == self.key
        axes = zip(press.point, self.centre, self.size, strict=True)
        return all(abs(at - middle) < extent / 2 for at, middle, extent in axes)


class Mark(NamedTuple):
    """A place of the marker that the keyboard moves. Space or Enter gives its response."""

    response: str | None
    parts: tuple[Shape, ...]
    moves: tuple[tuple[str, int], ...]
    """Keys, each with the index of the mark that it leads to."""


class Screen(NamedTuple):
    """What is drawn, back to front, and what can be answered."""

    name: str
    parts: tuple[Part, ...]
    choices: tuple[Choice, ...] = ()
    marks: tuple[Mark, ...] = ()
    """The marker starts at the first, where it is not seen and gives no response."""
    sound: Sound | None = None
    """It starts with the screen, whose onset is then the sound's. The next screen cuts it off."""

    def response_to(self, press: Press) -> str | None:
        """That of the choice which the press gives, if any."""
        return next((choice.response for choice in self.choices if choice.given_by(press)), None)


class Escape(Exception):
    """Someone pressed Escape or closed the window."""


class Stop(Exception):
    """The session must end now, for the reason given."""


class Display(Protocol):
    """A window with a keyboard and a mouse. `show` and `wait` may raise `Escape` and `Stop`."""

    frame_seconds: float
    computer: Mapping[str, Any]
    """The screen and the versions, for the sidecar."""

    def show(self, screen: Screen, at: float | None = None) -> float:
        """Show a screen, now or at a given time. Forget earlier presses, and return the onset."""

    def update(self, screen: Screen) -> None:
        """Change what is shown before the next wait, and keep the presses so far."""

    def replay(self) -> None:
        """Play the screen's sound again, from its start."""

    def wait(self, until: float | None = None) -> Press | None:
        """The next press, or None if there is none by then."""


def stage_unit(width: float, height: float) -> float:
    """The length of one stage unit in a window of this size."""
    return min(width / STAGE_WIDTH, height / STAGE_HEIGHT)


def on_stage(x: float, y: float, width: float, height: float) -> Point:
    """A point measured from the window's bottom left, in the same unit as the window's size."""
    unit = stage_unit(width, height)
    return (x - width / 2) / unit, (y - height / 2) / unit
