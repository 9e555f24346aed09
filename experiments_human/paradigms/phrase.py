"""What pointing and verification share: a phrase such as *second blue ball* above some objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import ClassVar, TypeVar

from experiments_human.paradigms.base import Item, SessionParadigm
from experiments_human.screens.display import Screen, Shape, Text
from experiments_human.screens.layout import GO_ON, NOTE_Y, PHRASE_Y, ROW_Y, Parts, rounded, spread
from experiments_human.screens.steps import ParticipantCheck
from experiments_human.settings.common import Settings
from experiments_human.settings.declaration import check_distinct, colour, number, setting
from stimuli.io.cells import clean_optional
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError, Row
from stimuli.languages import installed, load_language
from stimuli.phrase.drawing import OBJECT_WIDTH, reading_marks
from stimuli.phrase.items import BUILT_IN_LISTS, read_item_rows
from stimuli.phrase.objects import INK, check_looks, colour_of, drawing_of
from stimuli.phrase.sampling import controls
from stimuli.phrase.trials import Object, Trial, reading_name
from stimuli.phrase.world import COLOURS

SPACING = 1.8
"""From one object to the next."""

_parse = lru_cache(maxsize=2**12)(Trial.parse)


@dataclass(frozen=True, kw_only=True)
class PhraseSettings(Settings):
    """The look of the objects."""

    blue: str = setting(INK["blue"], colour, "The colours of the shapes.")
    green: str = setting(INK["green"], colour)
    red: str = setting(INK["red"], colour)
    shape_size: float = setting(
        OBJECT_WIDTH, number(0.3, 0.8), "A shape's width, where neighbours are 1 apart."
    )

    @property
    def ink(self) -> dict[str, str]:
        """The colour on screen for each colour word."""
        return {word: getattr(self, word) for word in COLOURS}


S = TypeVar("S", bound=PhraseSettings)


class PictureTask(SessionParadigm[S]):
    """The task of Coopmans et al. (2021), but for the way to answer."""

    built_in_items = BUILT_IN_LISTS
    list_columns = ("phrase", "picture", "text")
    dataset: ClassVar = {
        "name": "Second blue ball",
        "description": "How people read phrases such as 'second blue ball', after Coopmans et al.",
    }
    columns: ClassVar = {
        "phrase": "The phrase that is scored: in a built-in language, or else in English.",
        "text": "The phrase as it was shown.",
        "picture": "The objects from left to right, in English.",
        "kind": "How the two readings of the trial relate.",
        "response": "A position, counted from 1, or absent; yes or no; empty after a timeout.",
    }

    @classmethod
    def check_settings(cls, settings: S) -> None:
        super().check_settings(settings)
        colours = (settings.background, *settings.ink.values())
        check_distinct("colour", [code.lower() for code in colours])

    def read_rows(self, path: Path | Frame) -> list[Row]:
        try:
            rows = read_item_rows(path)
        except MissingColumnError as error:
            raise InputError(f"{error} A list of targets and rivals needs --mode choice.") from None
        check_looks(path, rows, ink=self.settings.ink)
        # The built-in lists spell out each kind, which the data has anyway.
        knows_kinds = all(row.cells.get("kind") in ("", trial.kind) for trial, row in rows)
        for trial, (_, cells) in rows:
            cells |= item_of(trial)
            if "text" in cells:
                cells["text"] = clean_optional(cells["text"])
            if knows_kinds:
                del cells["kind"]
        return [row for _, row in rows]

    def kind(self, item: Item) -> str:
        return super().kind(item) or trial_of(item).kind

    def check_practice(self, item: Item) -> None:
        if (trial := trial_of(item)).readings_differ:
            fault = f"is {trial.kind}"
            if trial.hierarchical == trial.linear:
                fault = "has a target for those who count only its shape or colour"
            raise InputError(
                f"this practice item {fault}, so its feedback would teach one reading. "
                "Practise on items for which all readings give the same answer."
            )

    def practice(self, items: Sequence[Item]) -> list[Item]:
        return teaching_items(items, self.settings.practice_trials, "practice")

    def checks(self, items: Sequence[Item], seed: str) -> list[ParticipantCheck]:
        """Have the colour of each object of the list named twice."""
        pictured = sorted({shown for item in items for shown in trial_of(item).picture})
        objects = 2 * [shown for shown in pictured if colour_of(shown) in COLOURS]
        Random(seed).shuffle(objects)
        questions = [(self._colour_check(shown), str(colour_of(shown))) for shown in objects]
        check = ParticipantCheck("colour_check", self.screens.fixation(), questions)
        return [check] if questions else []

    def examples(self, items: Sequence[Item]) -> list[Screen]:
        """A trial with a target and one without, each with its answer explained."""
        present, absent = teaching_items(items, 2, "examples")
        return [self._example(present, "example_present"), self._example(absent, "example_absent")]

    def describe(self, item: Item) -> str:
        return f"{item['phrase']}: {item['picture']}"

    def cells(self, item: Item) -> Item:
        trial = trial_of(item)
        code = self.language.code
        phrase = item["phrase"]
        if code in installed() and load_language(code).wording.knows(trial.phrase):
            phrase = load_language(code).wording.say(trial.phrase)
        return {**item, "phrase": phrase, "text": self.wording(item), "kind": trial.kind}

    def annotation(self, item: Item) -> Parts:
        """The kind, the readings that the item cannot tell apart, and each reading's target."""
        trial, ink = trial_of(item), self.screens.soft
        alike = trial.confounded if trial.has_mixed_shapes else ()
        heading = " · ".join([trial.kind, *(" = ".join(map(reading_name, same)) for same in alike)])
        parts: Parts = [Text((0, 3.2), heading, 0.4, ink)]
        places = spread(len(trial.picture), SPACING)
        for place, names in reading_marks(trial).items():
            parts.append(Text((places[place - 1], -1.7), "\n".join(names), 0.32, ink))
        return parts

    def wording(self, item: Item) -> str:
        """What is shown for an item's phrase."""
        return item.get("text") or self.language.wording.say(trial_of(item).phrase)

    def _example(self, item: Item, name: str) -> Screen:
        stimulus = self._stimulus(item, str(trial_of(item).hierarchical), name)
        return self.screens.with_buttons(name, [self.screens.title("example"), *stimulus], [GO_ON])

    def _colour_check(self, shown: Object) -> Screen:
        """One object, and a button for each colour word."""
        screens = self.screens
        parts = [screens.title("colour_check"), screens.line(PHRASE_Y, "colour_check")]
        buttons = [
            (word, str(place) if self.settings.use_keys else None)
            for place, word in enumerate(COLOURS, start=1)
        ]
        parts += self._object(shown, 0)
        return screens.with_buttons(f"colour_check {colour_of(shown)}", parts, buttons)

    def _stimulus(self, item: Item, marked: str | None, note: str) -> Parts:
        trial, settings = trial_of(item), self.settings
        parts: Parts = [Text((0, PHRASE_Y), self.wording(item), 0.8, settings.text, lines=2)]
        places = zip(spread(len(trial.picture), SPACING), trial.picture, strict=True)
        for place, (x, shown) in enumerate(places, start=1):
            if str(place) == marked:
                parts.append(Shape((x, ROW_Y), rounded(1.8, 1.8, 0.3), settings.text))
                parts.append(Shape((x, ROW_Y), rounded(1.7, 1.7, 0.25), settings.background))
            parts += self._object(shown, x)
        if note:
            parts.append(self.screens.line(NOTE_Y, note))
        return parts

    def _object(self, shown: Object, x: float) -> Parts:
        width = self.settings.shape_size * SPACING
        return [
            Shape((x, ROW_Y), tuple((dx * width, dy * width) for dx, dy in corners), colour)
            for corners, colour in drawing_of(shown, self.settings.ink) or ()
        ]


def trial_of(item: Item) -> Trial:
    """An item's phrase and picture, with their readings."""
    return _parse(item["phrase"], item["picture"])


def item_of(trial: Trial) -> Item:
    """A trial as an item."""
    return {"phrase": str(trial.phrase), "picture": trial.picture_text}


def teaching_items(items: Sequence[Item], count: int, purpose: str) -> list[Item]:
    """Trials on which the readings agree, so that feedback teaches neither. The same for all."""
    return list(map(item_of, controls(list(map(trial_of, items)), count, Random(purpose))))
