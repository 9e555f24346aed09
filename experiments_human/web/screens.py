"""The lab's screens as plain data for the page."""

from typing import Any

from experiments_human.screens.display import Choice, Mark, Screen, Shape, Text
from experiments_human.screens.layout import Screens
from experiments_human.screens.lettering import LINE_HEIGHT

_MARGIN = 0.2

Offer = tuple[tuple[Choice, ...], tuple[Mark, ...]]


class Catalogue:
    """Numbers the screens, their parts and their outlines, so that each is written once."""

    def __init__(self, screens: Screens):
        self._font, self._key_hint = screens.font, screens.key_hint
        self._screens: dict[tuple[str, tuple[int, ...], Offer], int] = {}
        self._parts: dict[Shape | Text, int] = {}
        self._in_trials: set[int] = set()
        self._on_tablets: dict[int, list[int]] = {}

    def add(self, screen: Screen) -> int:
        """The number by which the page knows this screen."""
        entry = (screen.name, tuple(map(self._part, screen.parts)), (screen.choices, screen.marks))
        if entry not in self._screens:
            self._screens[entry] = len(self._screens)
            keys = [choice.key for choice in screen.choices if choice.key]
            for part in screen.parts:
                if any(part == self._key_hint(part.position, key) for key in keys):
                    self.on_tablets(part, [])
        return self._screens[entry]

    def add_to_trial(self, screen: Screen) -> int:
        """The same, for a screen that must be seen whole however far the browser is zoomed in."""
        self._in_trials.add(number := self.add(screen))
        return number

    def on_tablets(self, part: Shape | Text, instead: list[Shape | Text]) -> None:
        """Say what a tablet shows in the place of a part that speaks of keys."""
        self._on_tablets[self._part(part)] = list(map(self._part, instead))

    @property
    def texts(self) -> list[Text]:
        """Everything that is to be read."""
        return [part for part in self._parts if isinstance(part, Text)]

    def content(self) -> dict[str, Any]:
        """The screens of `page/types.d.ts`, and all that they refer to."""
        choices: dict[tuple[Choice, ...], int] = {}
        marks: dict[tuple[Mark, ...], int] = {}
        screens = [
            {
                "name": name,
                "parts": shown,
                "choices": choices.setdefault(offered, len(choices)),
                "marks": marks.setdefault(marked, len(marks)),
                "inTrial": number in self._in_trials,
            }
            for (name, shown, (offered, marked)), number in self._screens.items()
        ]
        markers = [list(map(self._mark, marked)) for marked in marks]
        outlines: dict[str, int] = {}
        parts = []
        for part in self._parts:
            if isinstance(part, Shape):
                points = " ".join(f"{x:.3f},{-y:.3f}" for x, y in part.corners)
                look = {"outline": outlines.setdefault(points, len(outlines))}
            else:
                look = self._lettering(part)
            parts.append({"position": part.position, "colour": part.colour, **look})
        return {
            "outlines": list(outlines),
            "parts": parts,
            "choices": [[choice._asdict() for choice in offered] for offered in choices],
            "marks": markers,
            "onTablets": self._on_tablets,
            "screens": screens,
            "trialArea": self._trial_area(),
        }

    def _trial_area(self) -> dict[str, float]:
        """The box around all that the trials draw, with a margin."""
        parts, used = list(self._parts), set()
        for (_, shown, (_, marks)), number in self._screens.items():
            if number in self._in_trials:
                used |= {*(parts[place] for place in shown), *(p for m in marks for p in m.parts)}
        xs, ys = [], []
        for part in used:
            if isinstance(part, Shape):
                corners = part.corners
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

    def _part(self, part: Shape | Text) -> int:
        return self._parts.setdefault(part, len(self._parts))

    def _mark(self, mark: Mark) -> dict[str, Any]:
        parts = list(map(self._part, mark.parts))
        return {"response": mark.response, "parts": parts, "moves": dict(mark.moves)}

    def _lettering(self, text: Text) -> dict[str, Any]:
        return {
            "lines": self._font.directed_lines(text),
            "size": text.size,
            "width": text.width,
            "bold": text.bold,
            "paragraphs": text.paragraphs,
        }
