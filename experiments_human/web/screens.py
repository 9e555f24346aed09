"""The lab's screens as plain data for the page."""

from collections.abc import Hashable
from typing import Any, TypeVar

from experiments_human.screens.display import (
    Choice,
    Mark,
    Part,
    Picture,
    Point,
    Screen,
    Shape,
    Text,
)
from experiments_human.screens.lettering import LINE_HEIGHT, Font
from experiments_human.web.media import MediaFiles

_MARGIN = 0.2

T = TypeVar("T", bound=Hashable)


class Numbering(dict[T, int]):
    """Things in the order in which they first came."""

    def of(self, thing: T) -> int:
        """Its number, from 0."""
        return self.setdefault(thing, len(self))


class Catalogue:
    """Numbers the screens, their parts and their outlines, so that each is written once."""

    def __init__(self, font: Font):
        self._font = font
        self.media = MediaFiles()
        self._screens: Numbering[Screen] = Numbering()
        self._parts: Numbering[Part] = Numbering()
        self._in_trials: set[Screen] = set()

    def add(self, screen: Screen) -> int:
        """The number by which the page knows this screen."""
        return self._screens.of(screen)

    def add_to_trial(self, screen: Screen) -> int:
        """The same, for a screen that must be seen whole however far the browser is zoomed in."""
        self._in_trials.add(screen)
        return self.add(screen)

    @property
    def texts(self) -> list[Text]:
        """Everything that is to be read."""
        return [part for part in self._parts if isinstance(part, Text)]

    def content(self) -> dict[str, Any]:
        """The screens of `page/types.d.ts`, and all that they refer to."""
        choices: Numbering[tuple[Choice, ...]] = Numbering()
        marks: Numbering[tuple[Mark, ...]] = Numbering()
        outlines: Numbering[tuple[Point, ...]] = Numbering()
        screens = [
            {
                "name": screen.name,
                "parts": list(map(self._parts.of, screen.parts)),
                "choices": choices.of(screen.choices),
                "marks": marks.of(screen.marks),
                "sound": self.media.sound(screen.sound.file) if screen.sound else None,
                "inTrial": screen in self._in_trials,
            }
            for screen in self._screens
        ]
        markers = [list(map(self._mark, marked)) for marked in marks]
        parts = []
        for part in self._parts:
            look: dict[str, Any]
            if isinstance(part, Picture):
                look = {"file": self.media.image(part.file), "size": part.size}
            elif isinstance(part, Shape):
                look = {"colour": part.colour, "outline": outlines.of(part.corners)}
            else:
                look = {"colour": part.colour, **self._lettering(part)}
            parts.append({"position": part.position, **look})
        return {
            "outlines": [" ".join(f"{x:.3f},{-y:.3f}" for x, y in one) for one in outlines],
            "parts": parts,
            "choices": [[choice._asdict() for choice in offered] for offered in choices],
            "marks": markers,
            "screens": screens,
            "trialArea": self._trial_area(),
        }

    def _trial_area(self) -> dict[str, float]:
        """The box around all that the trials draw, with a margin."""
        used = {part for screen in self._in_trials for part in screen.parts}
        used |= {part for screen in self._in_trials for mark in screen.marks for part in mark.parts}
        xs, ys = [], []
        for part in used:
            if isinstance(part, Shape):
                corners = part.corners
            elif isinstance(part, Picture):
                corners = ((-part.size / 2, -part.size / 2), (part.size / 2, part.size / 2))
            else:
                height = LINE_HEIGHT * part.size * len(self._font.lines(part))
                corners = ((-part.width / 2, -height / 2), (part.width / 2, height / 2))
            xs += [abs(part.position[0] + x) for x, _ in corners]
            ys += [part.position[1] + y for _, y in corners]
        return {
            "width": 2 * (max(xs) + _MARGIN),
            "top": max(ys) + _MARGIN,
            "bottom": min(ys) - _MARGIN,
        }

    def _mark(self, mark: Mark) -> dict[str, Any]:
        parts = list(map(self._parts.of, mark.parts))
        return {"response": mark.response, "parts": parts, "moves": dict(mark.moves)}

    def _lettering(self, text: Text) -> dict[str, Any]:
        return {
            "lines": self._font.directed_lines(text),
            "size": text.size,
            "width": text.width,
            "bold": text.bold,
            "paragraphs": text.paragraphs,
            "key": text.key,
        }
