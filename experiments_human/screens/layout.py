"""The screens that every paradigm has, and the pieces from which it builds its own."""

import re
from collections.abc import Sequence
from functools import cache
from math import cos, pi, sin

from experiments_human.keys import BACK_KEY, ESCAPE, SPACE, key_label
from experiments_human.screens.display import Choice, Point, Screen, Shape, Text
from experiments_human.screens.lettering import Font, load_font
from experiments_human.screens.steps import Step
from experiments_human.settings.common import Settings
from stimuli.languages import Language

Parts = list[Shape | Text]
Button = tuple[str, str | None]
"""A response, which is also the name of the button's text, and its key."""

GO_ON: Button = ("go_on", SPACE)
BACK = "back"
"""The response that leads to the page before."""

TITLE_Y, PHRASE_Y, ROW_Y, NOTE_Y, BUTTON_Y = 4.6, 1.9, 0.0, -2.0, -4.0
_BUTTON = (3.9, 1.2)
_LINES_PER_PAGE = 12
_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}


class Screens:
    """Builds the screens in a session's language and colours."""

    def __init__(self, settings: Settings, language: Language):
        self.settings = settings
        self.texts = language.texts
        self.soft = _blend(settings.background, settings.text, 0.68)
        self._faint = _blend(settings.background, settings.text, 0.09)

    @property
    def font(self) -> Font:
        """It is loaded only when a screen needs it."""
        return load_font(self.settings.font)

    @property
    def consent_text(self) -> str:
        """The lab's own, or the language's."""
        return self.settings.consent or self.texts["consent"]

    def message(self, name: str, *buttons: Button, **blanks: int) -> Screen:
        """The language file's title and text of this name, above some buttons."""
        title = Text((0, 1.7), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)
        words = Text(
            (0, 0), self.texts[name].format(**blanks), 0.42, self.settings.text, width=12, lines=4
        )
        return self.with_buttons(name, [title, words], buttons or [GO_ON])

    def question_to_quit(self) -> Screen:
        """What Escape leads to."""
        return self.message("quit", ("stop", ESCAPE), GO_ON)

    def farewell(self, name: str) -> Screen:
        """A last message."""
        return self.message(name, ("close", SPACE))

    def consent(self) -> list[Screen]:
        """As many pages as the text needs. The last one asks."""
        *pages, last = self._paged(self.consent_text) or [""]
        screens = [self._page("consent", page, [GO_ON]) for page in pages]
        asking = self._page("consent", last, [("decline", None), ("agree", SPACE)])
        return self.bound([*screens, asking])

    def pages(self, name: str, words: str) -> list[Screen]:
        """A long text under the language file's title of this name. None if it is empty."""
        return self.bound([self._page(name, page, [GO_ON]) for page in self._paged(words)])

    def bound(self, pages: Sequence[Screen]) -> list[Screen]:
        """Screens that are read in a row. From each but the first there is a way back."""
        return [*pages[:1], *map(self.with_back, pages[1:])]

    def with_back(self, screen: Screen) -> Screen:
        """The screen with a button to the page before, at the edge so that no other one moves."""
        if any(choice.response == BACK for choice in screen.choices):
            return screen
        choice = Choice(BACK, BACK_KEY, (-6.2, BUTTON_Y), (2.8, _BUTTON[1]))
        parts = (*screen.parts, *self._button(choice))
        return screen._replace(parts=parts, choices=(choice, *screen.choices))

    def key_check(self, keys: Sequence[str], wanted: str, *, missed: bool = False) -> Screen:
        """The answer keys, with the one to press marked."""
        parts = [self.title("key_check"), self.line(PHRASE_Y, "key_check")]
        for x, key in zip(spread(len(keys), 1.45), keys, strict=True):
            fill, ink = self.button_colours(marked=key == wanted)
            parts.append(Shape((x, ROW_Y), rounded(1.2, 1.2, 0.18), fill))
            if key in _DIRECTIONS:
                parts.append(Shape((x, ROW_Y), _arrow(*_DIRECTIONS[key]), ink))
            else:
                parts.append(Text((x, ROW_Y), key_label(key), 0.5, ink))
        if missed:
            parts.append(self.line(NOTE_Y, "key_check_wrong"))
        return self.with_buttons(f"key_check {wanted}", parts, [("skip", None)])

    def fixation(self, position: Point = (0, PHRASE_Y)) -> Step:
        """A cross where the words will be, so that it draws the eye to no object."""
        bars = (rounded(0.6, 0.06, 0.02), rounded(0.06, 0.6, 0.02))
        cross = Screen("fixation", tuple(Shape(position, bar, self.settings.text) for bar in bars))
        return Step(cross, self.settings.fixation_seconds, neutral=True)

    def _page(self, name: str, words: str, buttons: Sequence[Button]) -> Screen:
        return self.with_buttons(name, [self.title(name), self._column(words)], buttons)

    def _column(self, words: str) -> Text:
        ink = self.settings.text
        return Text((0, 3.55), words, 0.38, ink, width=12.4, lines=_LINES_PER_PAGE, paragraphs=True)

    def _paged(self, text: str) -> list[str]:
        """A text in pieces that fit the screen, cut at --- and between paragraphs if possible."""
        pages: list[list[str]] = []
        plain = "\n".join(text.replace("\t", "    ").splitlines())
        for part in re.split(r"(?m)^ *-{3,} *$", plain):
            pages.append([])
            for paragraph in re.split(r"\n\s*\n", part.strip()):
                lines = self.font.lines(self._column(f"{paragraph}\n"))
                if len(lines) <= _LINES_PER_PAGE < len(pages[-1]) + len(lines):
                    pages.append([])
                for line in lines:
                    if len(pages[-1]) >= _LINES_PER_PAGE:
                        pages.append([])
                    pages[-1].append(line)
                pages[-1].append("\n")
        return [words for page in pages if (words := "".join(page).strip())]

    def title(self, name: str) -> Shape | Text:
        """The language file's title of this name, at the top."""
        return Text((0, TITLE_Y), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)

    def line(self, y: float, name: str) -> Shape | Text:
        """The language file's text of this name, at some height."""
        return Text((0, y), self.texts[name], 0.42, self.settings.text, width=14, lines=3)

    def with_buttons(
        self, name: str, parts: Parts, buttons: Sequence[Button], marked: str | None = None
    ) -> Screen:
        """The parts with a row of buttons below them, each above the name of its key."""
        drawn, choices = list(parts), []
        for x, (response, key) in zip(spread(len(buttons), 4.4), buttons, strict=True):
            choices.append(Choice(response, key, (x, BUTTON_Y), _BUTTON))
            drawn += self._button(choices[-1], marked=response == marked)
        return Screen(name, tuple(drawn), tuple(choices))

    def _button(self, choice: Choice, *, marked: bool = False) -> Parts:
        response, key, (x, y), size = choice
        fill, ink = self.button_colours(marked=marked)
        parts: Parts = [
            Shape((x, y), rounded(*size, 0.22), fill),
            Text((x, y), self.texts[response], 0.4, ink, width=size[0] - 0.2, lines=2),
        ]
        return [*parts, self.key_hint((x, y - 0.95), key)] if key else parts

    def key_hint(self, position: Point, key: str) -> Text:
        """The name of a button's key."""
        label = self.texts["space"] if key == SPACE else key_label(key)
        return Text(
            position, self.texts["key"].format(key=label), 0.28, self.soft, width=4.2, key=key
        )

    def button_colours(self, *, marked: bool) -> tuple[str, str]:
        """Fill and lettering. They are never blue, green or red, which belong to the objects."""
        settings = self.settings
        return (settings.text, settings.background) if marked else (self._faint, settings.text)


def spread(count: int, step: float) -> list[float]:
    """Evenly spaced places around 0."""
    return [(index - (count - 1) / 2) * step for index in range(count)]


@cache
def rounded(width: float, height: float, radius: float) -> tuple[Point, ...]:
    """A rectangle with round corners, which is a circle if the radius is half of each side."""
    corners = []
    for quarter, (right, up) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        x, y = right * (width / 2 - radius), up * (height / 2 - radius)
        angles = ((quarter + (step + 0.5) / 24) * pi / 2 for step in range(24))
        corners += [(x + radius * cos(angle), y + radius * sin(angle)) for angle in angles]
    return tuple(corners)


def _arrow(dx: int, dy: int) -> tuple[Point, ...]:
    """As on an arrow key. Not every font has one."""
    half = ((-0.34, 0.05), (0.06, 0.05), (0.06, 0.2))
    outline = (*half, (0.36, 0), *((along, -across) for along, across in reversed(half)))
    return tuple((along * dx - across * dy, along * dy + across * dx) for along, across in outline)


def _blend(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()
