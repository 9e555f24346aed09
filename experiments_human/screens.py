"""The look of every screen."""

import re
import textwrap
from collections.abc import Sequence
from math import cos, pi, sin

from experiments_human.display import Choice, Point, Screen, Shape, Text
from experiments_human.keys import ESCAPE, SPACE, key_label
from experiments_human.settings import Settings
from stimuli.phrase.drawing import RADIUS, TRIANGLE
from stimuli.phrase.language import load_language
from stimuli.phrase.trials import COLOURS, PICTURE_LENGTH, Object, Trial

Parts = list[Shape | Text]
Button = tuple[str, str | None]
"""A response, which is also the name of the button's text, and its key."""

GO_ON: Button = ("go_on", SPACE)

_SPACING = 1.8
_TITLE_Y, _PHRASE_Y, _ROW_Y, _NOTE_Y, _BUTTON_Y = 4.6, 1.9, 0.0, -2.0, -4.0
_BUTTON = (3.9, 1.2)
_LINES_PER_PAGE, _LETTERS_PER_LINE = 12, 62


class Screens:
    """Builds the screens in a session's language and colours."""

    def __init__(self, settings: Settings):
        self.settings = settings
        self.language = load_language(settings.language)
        self.texts = self.language.texts
        self.consent_text = settings.consent or self.texts["consent"]
        self._soft = _blend(settings.background, settings.text, 0.68)
        self._faint = _blend(settings.background, settings.text, 0.09)

    def message(self, name: str, *buttons: Button, **blanks: int) -> Screen:
        """The language file's title and text of this name, above some buttons."""
        title = Text((0, 1.7), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)
        words = Text((0, 0), self.texts[name].format(**blanks), 0.42, self.settings.text, width=12)
        return self._screen(name, [title, words], buttons or [GO_ON])

    def question_to_quit(self) -> Screen:
        """What Escape leads to."""
        return self.message("quit", ("stop", ESCAPE), GO_ON)

    def consent(self) -> list[Screen]:
        """As many pages as the text needs. The last one asks."""
        *pages, last = _pages(self.consent_text)
        screens = [self._page("consent", page, [GO_ON]) for page in pages]
        return [*screens, self._page("consent", last, [("decline", None), ("agree", SPACE)])]

    def instructions(self) -> Screen:
        """The task, in words that favour neither reading."""
        keys = {answer: key_label(key) for answer, key in self.settings.answer_keys.items()}
        paragraphs = [self.texts[self.settings.mode], self.texts["pace"]]
        if keys:
            row = " ".join(map(key_label, self.settings.position_keys))
            paragraphs.insert(1, self.texts[f"{self.settings.mode}_keys"].format(keys=row, **keys))
        return self._page("instructions", "\n\n".join(paragraphs), [GO_ON])

    def key_check(self, wanted: str, *, missed: bool = False) -> Screen:
        """The answer keys, with the one to press marked."""
        keys = list(self.settings.answer_keys.values())
        parts = [self._title("key_check"), self._line(_PHRASE_Y, "key_check")]
        for x, key in zip(_spread(len(keys), 1.45), keys, strict=True):
            fill, ink = self._button_colours(marked=key == wanted)
            label = key_label(key)
            parts.append(Shape((x, _ROW_Y), _rounded(1.2, 1.2, 0.18), fill))
            parts.append(Text((x, _ROW_Y), label, 0.5 if len(label) == 1 else 0.32, ink))
        if missed:
            parts.append(self._line(_NOTE_Y, "key_check_wrong"))
        return self._screen(f"key_check {wanted}", parts, [("skip", None)])

    def colour_check(self, shown: Object) -> Screen:
        """One object, and a button for each colour word."""
        parts = [self._title("colour_check"), self._line(_PHRASE_Y, "colour_check")]
        buttons = [
            (colour, str(number) if self.settings.use_keys else None)
            for number, colour in enumerate(COLOURS, start=1)
        ]
        parts.append(self._object(shown, 0))
        return self._screen(f"colour_check {shown.colour}", parts, buttons)

    def example(self, trial: Trial, name: str) -> Screen:
        """A trial with its answer explained."""
        parts = [self._title("example"), *self._stimulus(trial, str(trial.hierarchical))]
        return self._screen(name, [*parts, self._line(_NOTE_Y, name)], [GO_ON])

    def fixation(self) -> Screen:
        """A cross where the phrase will be, so that it draws the eye to no object."""
        bars = (_rounded(0.6, 0.06, 0.02), _rounded(0.06, 0.6, 0.02))
        return Screen("fixation", tuple(Shape((0, _PHRASE_Y), b, self.settings.text) for b in bars))

    def trial(
        self, trial: Trial, name: str, *, marked: str | None = None, note: str = ""
    ) -> Screen:
        """The phrase above its objects. Afterwards also with an answer marked, and a note."""
        keys = self.settings.answer_keys
        parts = self._stimulus(trial, marked)
        if note:
            parts.append(self._line(_NOTE_Y, note))
        if self.settings.mode == "verification":
            return self._screen(name, parts, [(r, keys.get(r)) for r in ("no", "yes")], marked)

        places = [
            Choice(str(place), keys.get(str(place)), (x, _ROW_Y), (_SPACING, _SPACING))
            for place, x in enumerate(_spread(PICTURE_LENGTH, _SPACING), start=1)
        ]
        for place in places:
            if place.key and self.settings.label_positions:
                parts.append(Text((place.centre[0], -1.25), key_label(place.key), 0.32, self._soft))
        screen = self._screen(name, parts, [("absent", keys.get("absent"))], marked)
        return screen._replace(choices=(*places, *screen.choices))

    def _stimulus(self, trial: Trial, marked: str | None) -> Parts:
        phrase = self.language.phrases[trial.phrase]
        parts: Parts = [Text((0, _PHRASE_Y), phrase, 0.8, self.settings.text)]
        places = zip(_spread(PICTURE_LENGTH, _SPACING), trial.picture, strict=True)
        for place, (x, shown) in enumerate(places, start=1):
            if str(place) == marked:
                parts.append(Shape((x, _ROW_Y), _rounded(1.8, 1.8, 0.3), self.settings.text))
                parts.append(Shape((x, _ROW_Y), _rounded(1.7, 1.7, 0.25), self.settings.background))
            parts.append(self._object(shown, x))
        return parts

    def _object(self, shown: Object, x: float) -> Shape:
        width = self.settings.shape_size * _SPACING
        triangle = tuple((dx * width / 2 / RADIUS, dy * width / 2 / RADIUS) for dx, dy in TRIANGLE)
        corners = _rounded(width, width, width / 2) if shown.shape == "ball" else triangle
        return Shape((x, _ROW_Y), corners, self.settings.ink[shown.colour])

    def _page(self, name: str, words: str, buttons: Sequence[Button]) -> Screen:
        column = Text((0, 3.55), words, 0.38, self.settings.text, width=12.4, paragraphs=True)
        return self._screen(name, [self._title(name), column], buttons)

    def _title(self, name: str) -> Shape | Text:
        return Text((0, _TITLE_Y), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)

    def _line(self, y: float, name: str) -> Shape | Text:
        return Text((0, y), self.texts[name], 0.42, self.settings.text, width=14)

    def _screen(
        self, name: str, parts: Parts, buttons: Sequence[Button], marked: str | None = None
    ) -> Screen:
        """The parts with a row of buttons below them, each above the name of its key."""
        drawn, choices = list(parts), []
        for x, (response, key) in zip(_spread(len(buttons), 4.4), buttons, strict=True):
            fill, ink = self._button_colours(marked=response == marked)
            drawn.append(Shape((x, _BUTTON_Y), _rounded(*_BUTTON, 0.22), fill))
            drawn.append(Text((x, _BUTTON_Y), self.texts[response], 0.4, ink, width=_BUTTON[0]))
            if key:
                label = self.texts["space"] if key == SPACE else key_label(key)
                hint = self.texts["key"].format(key=label)
                drawn.append(Text((x, _BUTTON_Y - 0.95), hint, 0.28, self._soft))
            choices.append(Choice(response, key, (x, _BUTTON_Y), _BUTTON))
        return Screen(name, tuple(drawn), tuple(choices))

    def _button_colours(self, *, marked: bool) -> tuple[str, str]:
        """Fill and lettering. They are never blue, green or red, which belong to the objects."""
        settings = self.settings
        return (settings.text, settings.background) if marked else (self._faint, settings.text)


def _spread(count: int, step: float) -> list[float]:
    """Evenly spaced places around 0."""
    return [(index - (count - 1) / 2) * step for index in range(count)]


def _rounded(width: float, height: float, radius: float) -> tuple[Point, ...]:
    """A rectangle with round corners, which is a circle if the radius is half of each side."""
    corners = []
    for quarter, (right, up) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        x, y = right * (width / 2 - radius), up * (height / 2 - radius)
        angles = ((quarter + (step + 0.5) / 24) * pi / 2 for step in range(24))
        corners += [(x + radius * cos(angle), y + radius * sin(angle)) for angle in angles]
    return tuple(corners)


def _blend(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def _pages(text: str) -> list[str]:
    """A text in pieces that fit the screen, cut between paragraphs where possible."""
    pages: list[list[str]] = [[]]
    for paragraph in re.split(r"\n\s*\n", text):
        lines = [
            piece
            for line in paragraph.splitlines()
            for piece in textwrap.wrap(
                f"{line}\n", _LETTERS_PER_LINE, replace_whitespace=False, drop_whitespace=False
            )
        ]
        if len(lines) <= _LINES_PER_PAGE < len(pages[-1]) + len(lines):
            pages.append([])
        for line in lines:
            if len(pages[-1]) >= _LINES_PER_PAGE:
                pages.append([])
            pages[-1].append(line)
        pages[-1].append("\n")
    return [words for page in pages if (words := "".join(page).strip())]
