"""Self-paced reading: each press shows the next word (Just et al. 1982)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from experiments_human.paradigms.base import Item
from experiments_human.paradigms.sentences import (
    LISTS,
    QUESTION_COLUMNS,
    WORD_COLUMNS,
    SentenceSettings,
    SentenceTask,
)
from experiments_human.screens.display import Screen, Shape, Text
from experiments_human.screens.layout import PHRASE_Y, READ_ON
from experiments_human.screens.lettering import is_right_to_left
from experiments_human.screens.steps import Step
from experiments_human.settings.declaration import number, one_of, setting
from stimuli.io.errors import InputError
from stimuli.reading import Sentence

MOVING_WINDOW, IN_PLACE = PRESENTATIONS = ("moving-window", "in-place")

_LINE_WIDTH, _LOWEST_Y = 15.2, -5.4
_LINE_SPACING, _WORD_SPACING = 2.0, 0.36
"""In letter sizes."""
_SPILLOVER = 2
"""So many words after the critical one are analysed too."""


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(SentenceSettings):
    """How the words appear."""

    presentation: str = setting(
        MOVING_WINDOW,
        one_of(PRESENTATIONS),
        "moving-window: each word in its place in the sentence, among lines for the others. "
        "in-place: all words in the middle.",
    )
    letter_size: float = setting(
        0.36,
        number(0.25, 0.8),
        "In the moving window, where the screen is 12 high. At 0.36, a line has about 80 letters.",
    )


class Place(NamedTuple):
    """Where a word stands in the moving window: its middle, and its width."""

    x: float
    y: float
    width: float


class Reading(SentenceTask[ReadingSettings]):
    """A word stays until the press, however long that takes."""

    settings_class = ReadingSettings
    default_items = LISTS / "reading.csv"
    decisive = ("presentation", "letter_size")
    dataset: ClassVar = {
        "name": "Self-paced reading",
        "description": "How long people take over each word of a sentence.",
    }
    columns: ClassVar = {
        **WORD_COLUMNS,
        "presentation": "moving-window or in-place.",
        **QUESTION_COLUMNS,
        "response": "next for a word, or the answer to the question; empty after a timeout.",
    }

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        task = texts[f"reading_{self.settings.presentation.replace('-', '_')}"]
        return self.with_questions(
            [f"{task} {texts['reading_press']}", texts["reading_pace"]], items
        )

    def steps(self, item: Item, phase: str, name: str) -> list[Step]:
        """Reading on is as quick as a double press, so only the first screen guards against one."""
        sentence, ink = Sentence.parse(item), self.settings.text
        shown: list[tuple[Shape | Text, ...]]
        if self.settings.presentation == IN_PLACE:
            steps = [self.screens.fixation()]
            shown = [(Text((0, PHRASE_Y), word, 0.7, ink, lines=2),) for word in sentence.words]
        else:
            steps, shown = self._moving_window(sentence)
        for position, (word, parts) in enumerate(zip(sentence.words, shown, strict=True), start=1):
            screen = Screen(f"word {position}: {word}", parts, (READ_ON,))
            guard = 0 if steps[-1].screen.choices else None
            row = {"position": str(position), "word": word}
            steps.append(Step(screen, row=row, double_seconds=guard))
        return [*steps, *self.question_steps(item, phase)]

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        """For a contact sheet: all words at once, where the moving window has them."""
        sentence = Sentence.parse(item)
        if self.settings.presentation == IN_PLACE:
            return Screen(name, (Text((0, 0), sentence.text, 0.4, self.settings.text, lines=20),))
        return Screen(name, tuple(map(self._word, sentence.words, self._places(sentence))))

    def warning(self, item: Item) -> str:
        """The eyes' way back to the start of a line takes time, which would pass for an effect."""
        sentence = Sentence.parse(item)
        if self.settings.presentation == IN_PLACE or not sentence.critical:
            return ""
        analysed = slice(max(0, sentence.critical - 2), sentence.critical + _SPILLOVER)
        if len({place.y for place in self._places(sentence)[analysed]}) == 1:
            return ""
        return (
            f"a new line starts at the critical word or the {_SPILLOVER} after it, which slows "
            "reading. Shorten the sentence, or change letter_size."
        )

    def cells(self, item: Item) -> Item:
        return {**super().cells(item), "presentation": self.settings.presentation}

    def _moving_window(
        self, sentence: Sentence
    ) -> tuple[list[Step], list[tuple[Shape | Text, ...]]]:
        """A cross where the first word will be and a screen of lines, then each word among them."""
        places = self._places(sentence)
        lines = tuple(map(self._line, places))
        cross = self.screens.fixation((places[0].x, places[0].y))
        return [cross, Step(Screen("word 0", lines, (READ_ON,)), neutral=True)], [
            (self._word(word, place), *lines[:index], *lines[index + 1 :])
            for index, (word, place) in enumerate(zip(sentence.words, places, strict=True))
        ]

    def _places(self, sentence: Sentence) -> list[Place]:
        """Lines start at the left, or at the right in a script that runs from there."""
        font, size = self.screens.font, self.settings.letter_size
        direction = -1 if is_right_to_left(sentence.text) else 1
        places, used, y = [], 0.0, PHRASE_Y
        for word, (_, end) in zip(sentence.words, sentence.spans, strict=True):
            width = font.width(word) * size
            if used and used + width > _LINE_WIDTH:
                used, y = 0.0, y - _LINE_SPACING * size
            if y < _LOWEST_Y:
                raise InputError(
                    "this text is too long for the moving window. Split it, lower letter_size, "
                    f'or set presentation = "{IN_PLACE}".'
                )
            places.append(Place(direction * (used + (width - _LINE_WIDTH) / 2), y, width))
            used += width + (_WORD_SPACING * size if sentence.text[end : end + 1] == " " else 0)
        return places

    def _word(self, word: str, place: Place) -> Text:
        size, room = self.settings.letter_size, min(place.width + 0.2, _LINE_WIDTH)
        return Text((place.x, place.y), word, size, self.settings.text, width=room)

    def _line(self, place: Place) -> Shape:
        """It lies where the word's letters would stand. Few lengths make for few outlines."""
        size = self.settings.letter_size
        x, y = max(round(place.width / 2 - 0.03 * size, 2), 0.02), 0.04 * size
        corners = ((-x, -y), (x, -y), (x, y), (-x, y))
        return Shape((place.x, place.y - 0.32 * size), corners, self.settings.text)
