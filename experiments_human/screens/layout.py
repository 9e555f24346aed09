"""The screens that every paradigm has, and the pieces from which it builds its own."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from experiments_human.keys import BACK_KEY, ESCAPE, SPACE, key_label
from experiments_human.screens.display import (
    REPLAY,
    STAGE_HEIGHT,
    STAGE_WIDTH,
    Choice,
    Part,
    Point,
    Screen,
    Shape,
    Sound,
    Text,
)
from experiments_human.screens.lettering import Font, load_font
from experiments_human.screens.outlines import SYMBOLS, arrow, rounded, spread
from experiments_human.screens.recordings import sound_of, spoken_texts
from experiments_human.screens.steps import Step
from experiments_human.settings.common import Settings
from stimuli.io.errors import InputError
from stimuli.languages import Language

Parts = list[Part]
Button = tuple[str, str | None]
"""A response, which is also the name of the button's text, and its key."""

GO_ON: Button = ("go_on", SPACE)
BACK = "back"
"""The response that leads to the page before."""
DECLINE = "decline"
READ_ON = Choice("next", SPACE, (0, 0), (10 * STAGE_WIDTH, 10 * STAGE_HEIGHT))
"""The space bar, or a click anywhere."""
SIDES = ("left", "right")

TITLE_Y, PHRASE_Y, ROW_Y, NOTE_Y, BUTTON_Y = 4.6, 1.9, 0.0, -2.0, -4.0
_BUTTON = (3.9, 1.2)
_FOR_THE_RESEARCHER = {
    "go_on": Choice("go_on", SPACE, (7.1, 5.1), (1.1, 1.1)),
    BACK: Choice(BACK, BACK_KEY, (-7.1, 5.1), (1.1, 1.1)),
}
"""Small buttons in the top corners, away from where a child touches."""
_REPLAY_KEY = "r"
_LINES_PER_PAGE = 12
_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}


class Screens:
    """Builds the screens in a session's language and colours."""

    def __init__(self, settings: Settings, language: Language):
        self.settings = settings
        self.texts = language.texts
        self.soft = _blend(settings.background, settings.text, 0.68)
        self._faint = _blend(settings.background, settings.text, 0.09)
        self.wordless = settings.writing == "none"
        """Whether answers are symbols, and a text that is spoken is not also written."""

    @property
    def font(self) -> Font:
        """It is loaded only when a screen needs it."""
        return load_font(self.settings.font)

    @cached_property
    def spoken_texts(self) -> dict[str, Path]:
        """The study's recordings of texts, by the name of their screen."""
        return spoken_texts(Path(self.settings.media)) if self.settings.media else {}

    @property
    def consent_text(self) -> str:
        """The lab's own, or the language's."""
        return self.settings.consent or self.texts["consent"]

    def message(self, name: str, *buttons: Button, **blanks: int) -> Screen:
        """The language file's title and text of this name, above some buttons.

        A text with the mode's name in front, such as `maze_start`, takes the other's place.
        """
        text = self.texts.get(f"{self.settings.mode}_{name}") or self.texts[name]
        title = Text((0, 1.7), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)
        words = Text((0, 0), text.format(**blanks), 0.42, self.settings.text, width=12, lines=4)
        return self._spoken(self.with_buttons(name, [title, words], buttons or [GO_ON]))

    def question_to_quit(self) -> Screen:
        """What Escape leads to."""
        return self.message("quit", ("stop", ESCAPE), GO_ON)

    def farewell(self, name: str) -> Screen:
        """A last message."""
        return self.message(name, ("close", SPACE))

    def consent(self) -> list[Screen]:
        """As many pages as the text needs, of which the last asks. Then the same for assent."""
        pages = self._asking("consent", self.consent_text, [(DECLINE, None), ("agree", SPACE)])
        if self.settings.assent:
            *before, last = self._asking(
                "assent", self.settings.assent, [("no", None), ("yes", None)]
            )
            meant = {"no": DECLINE, "yes": "agree"}
            choices = (c._replace(response=meant.get(c.response, c.response)) for c in last.choices)
            pages += [self._handover(), *before, last._replace(choices=tuple(choices))]
        return self.bound(pages)

    def _handover(self) -> Screen:
        """It has nothing where the parent agreed, so no further tap there gives the assent."""
        title, words, *_ = self.message("handover").parts
        go_on = _FOR_THE_RESEARCHER["go_on"]
        return Screen("handover", (title, words, *self._symbol(go_on)), (go_on,))

    def pages(self, name: str, words: str) -> list[Screen]:
        """A long text under the language file's title of this name. None if it is empty."""
        return self.bound(self._asking(name, words, [GO_ON])) if self._paged(words) else []

    def bound(self, pages: Sequence[Screen]) -> list[Screen]:
        """Screens that are read in a row. From each but the first there is a way back."""
        return [*pages[:1], *map(self.with_back, pages[1:])]

    def with_back(self, screen: Screen) -> Screen:
        """The screen with a button to the page before, at the edge so that no other one moves."""
        if any(choice.response == BACK for choice in screen.choices):
            return screen
        if any(isinstance(part, Text) for part in screen.parts):
            choice = Choice(BACK, BACK_KEY, (-6.2, BUTTON_Y), (2.8, _BUTTON[1]))
            return _with(screen, choice, self._button(choice))
        return _with(screen, _FOR_THE_RESEARCHER[BACK], self._symbol(_FOR_THE_RESEARCHER[BACK]))

    def with_sound(self, screen: Screen, sound: Sound, *, replay: bool = True) -> Screen:
        """The screen with a recording, and a button to hear that again."""
        screen = screen._replace(sound=sound)
        if not replay:
            return screen
        is_free = self.settings.use_keys and all(c.key != _REPLAY_KEY for c in screen.choices)
        choice = Choice(REPLAY, _REPLAY_KEY if is_free else None, (6.8, -4.4), (1.3, 1.3))
        hint = self.key_hint((6.8, -5.4), _REPLAY_KEY)._replace(width=2.3)
        return _with(
            screen,
            choice,
            [*self._symbol(choice), *([hint] if is_free and not self.wordless else [])],
        )

    def note(self, y: float, name: str) -> Parts:
        """A remark on an answer, unless there is none or it is only spoken."""
        only_spoken = self.wordless and name in self.spoken_texts
        return [self.line(y, name)] if name and not only_spoken else []

    def recording_of(self, name: str) -> Sound | None:
        """That of a text, if the study has one."""
        return sound_of(self.spoken_texts[name]) if name in self.spoken_texts else None

    def ready(self) -> Step:
        """An empty screen that waits for the researcher."""
        start = _FOR_THE_RESEARCHER["go_on"]
        return Step(Screen("ready", tuple(self._symbol(start)), (start,)), neutral=True)

    def key_check(self, keys: Sequence[str], wanted: str, *, missed: bool = False) -> Screen:
        """The answer keys, with the one to press marked."""
        parts: Parts = [self.title("key_check"), self.line(PHRASE_Y, "key_check")]
        for x, key in zip(spread(len(keys), 1.45), keys, strict=True):
            fill, ink = self.button_colours(marked=key == wanted)
            parts.append(Shape((x, ROW_Y), rounded(1.2, 1.2, 0.18), fill))
            if key in _DIRECTIONS:
                parts.append(Shape((x, ROW_Y), arrow(*_DIRECTIONS[key]), ink))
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

    def _asking(self, name: str, words: str, buttons: Sequence[Button]) -> list[Screen]:
        """The pages of a text. The last one has these buttons."""
        pages, screens = self._paged(words) or [""], []
        if beyond := self.spoken_texts.get(f"{name}-{len(pages) + 1}"):
            raise InputError(f"there is no page for {beyond}. Start one with a line of ---.")
        for number, page in enumerate(pages, start=1):
            below = buttons if number == len(pages) else [GO_ON]
            screen = self.with_buttons(name, [self.title(name), self._column(page)], below)
            screens.append(self._spoken(screen, number))
        return screens

    def _spoken(self, screen: Screen, page: int = 1) -> Screen:
        """With its recording, if it has one. Consent is for an adult, and is always written too."""
        sound = self.recording_of(screen.name if page == 1 else f"{screen.name}-{page}")
        if not sound:
            return screen
        if not self.wordless or screen.name == "consent":
            return self.with_sound(screen, sound)
        choices = [Choice(REPLAY, None, (0, 0.8), (4.0, 4.0))]
        for choice in screen.choices:
            choices.append(_FOR_THE_RESEARCHER["go_on"] if choice.key == SPACE else choice)
        parts = (part for choice in choices for part in self._symbol(choice))
        return Screen(screen.name, tuple(parts), tuple(choices), sound=sound)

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

    def title(self, name: str) -> Text:
        """The language file's title of this name, at the top."""
        return Text((0, TITLE_Y), self.texts[f"{name}_title"], 0.72, self.settings.text, bold=True)

    def line(self, y: float, name: str) -> Text:
        """The language file's text of this name, at some height."""
        return Text((0, y), self.texts[name], 0.42, self.settings.text, width=14, lines=3)

    def with_buttons(
        self, name: str, parts: Parts, buttons: Sequence[Button], marked: str | None = None
    ) -> Screen:
        """The parts with a row of buttons below them, each above the name of its key."""
        drawn, choices = list(parts), []
        for x, (response, key) in zip(spread(len(buttons), 4.4), buttons, strict=True):
            if self.wordless and response in ("yes", "no", "absent"):
                choices.append(Choice(response, key, (x, BUTTON_Y), (3.2, 2.2)))
                drawn += self._symbol(choices[-1], marked=response == marked)
            else:
                choices.append(Choice(response, key, (x, BUTTON_Y), _BUTTON))
                drawn += self._button(choices[-1], marked=response == marked)
        return Screen(name, tuple(drawn), tuple(choices))

    def options(
        self,
        labels: Mapping[str, str],
        keys: Sequence[str | None],
        y: float,
        marked: str | None,
        width: float | None = None,
    ) -> tuple[Parts, tuple[Choice, ...]]:
        """Large buttons side by side, one for each response. Without a `width` they can grow."""
        size = (width or 4.8, 1.6)
        label = Text((0, 0), "", 0.62, self.settings.text, width=size[0] - 0.4)
        lines = (self.font.lines(label._replace(words=words)) for words in labels.values())
        if not width and max(map(len, lines)) > 1:
            size, label = (7.4, 3.0), label._replace(size=0.46, width=6.8, lines=4)
        parts: Parts = []
        choices = []
        places = spread(len(labels), size[0] + 0.5)
        for (response, words), key, x in zip(labels.items(), keys, places, strict=True):
            fill, ink = self.button_colours(marked=response == marked)
            parts.append(Shape((x, y), rounded(*size, 0.22), fill))
            parts.append(label._replace(position=(x, y), words=words, colour=ink))
            if key:
                parts.append(self.key_hint((x, y - size[1] / 2 - 0.35), key))
            choices.append(Choice(response, key, (x, y), size))
        return parts, tuple(choices)

    def stacked_options(
        self, labels: Mapping[str, str], keys: Sequence[str | None], top: float, marked: str | None
    ) -> tuple[Parts, tuple[Choice, ...]]:
        """Wide buttons below each other, one for each response."""
        parts: Parts = []
        choices = []
        for place, ((response, words), key) in enumerate(zip(labels.items(), keys, strict=True)):
            choices.append(choice := Choice(response, key, (0, top - 1.3 * place), (12.0, 1.18)))
            fill, ink = self.button_colours(marked=response == marked)
            parts.append(Shape(choice.centre, rounded(*choice.size, 0.22), fill))
            parts.append(Text(choice.centre, words, 0.42, ink, width=11.6, lines=2))
            if key:
                parts.append(self.key_hint((-7, choice.centre[1]), key)._replace(width=1.9))
        return parts, tuple(choices)

    def _button(self, choice: Choice, *, marked: bool = False) -> Parts:
        response, key, (x, y), size = choice
        fill, ink = self.button_colours(marked=marked)
        parts: Parts = [
            Shape((x, y), rounded(*size, 0.22), fill),
            Text((x, y), self.texts[response], 0.4, ink, width=size[0] - 0.2, lines=2),
        ]
        return [*parts, self.key_hint((x, y - 0.95), key)] if key else parts

    def _symbol(self, choice: Choice, *, marked: bool = False) -> Parts:
        """A button with a symbol in the place of words."""
        (fill, ink), scale = self.button_colours(marked=marked), 0.75 * min(choice.size)
        outlines = (
            tuple((x * scale, y * scale) for x, y in one) for one in SYMBOLS[choice.response]
        )
        return [
            Shape(choice.centre, rounded(*choice.size, 0.22), fill),
            *(Shape(choice.centre, outline, ink) for outline in outlines),
        ]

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


def _with(screen: Screen, choice: Choice, parts: Parts) -> Screen:
    return screen._replace(parts=(*screen.parts, *parts), choices=(choice, *screen.choices))


def _blend(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()
