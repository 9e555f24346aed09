"""What pointing and verification share: a phrase such as *second blue ball*, and a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import ClassVar, NamedTuple, TypeVar

from experiments_human.paradigms.base import AUDIO, Item
from experiments_human.paradigms.training import Trainable, TrainingSettings
from experiments_human.screens.display import Picture, Point, Screen, Shape, Text
from experiments_human.screens.layout import GO_ON, PHRASE_Y, ROW_Y, Parts
from experiments_human.screens.outlines import rounded, spread
from experiments_human.screens.steps import ParticipantCheck
from experiments_human.settings.declaration import check_distinct, colour, number, setting
from stimuli.io.cells import clean_optional
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError, Row
from stimuli.languages import installed, load_language
from stimuli.phrase.drawing import OBJECT_WIDTH, reading_marks
from stimuli.phrase.items import BUILT_IN_LISTS, read_item_rows
from stimuli.phrase.objects import IMAGES, INK, check_looks, colour_of, image_file, look_of
from stimuli.phrase.sampling import controls
from stimuli.phrase.trials import Object, Trial, reading_name
from stimuli.phrase.world import COLOURS

_parse = lru_cache(maxsize=2**12)(Trial.parse)


@dataclass(frozen=True, kw_only=True)
class PhraseSettings(TrainingSettings):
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


class RowLayout(NamedTuple):
    """Where a row's objects are. Up to six get more room, and nine or more get less."""

    length: int

    @property
    def spacing(self) -> float:
        """From one object to the next."""
        return min(2.4 if self.length <= 6 else 1.8, 15.6 / self.length)

    @property
    def height(self) -> float:
        return max(self.spacing, 1.8)

    @property
    def bottom(self) -> float:
        """A higher row grows downward, away from the phrase."""
        return ROW_Y + 0.9 - self.height

    @property
    def places(self) -> list[Point]:
        return [(x, self.bottom + self.height / 2) for x in spread(self.length, self.spacing)]


S = TypeVar("S", bound=PhraseSettings)


class PictureTask(Trainable[S]):
    """The task of Coopmans et al. (2021), but for the way to answer."""

    built_in_items = BUILT_IN_LISTS
    list_columns = ("phrase", "picture", "text", AUDIO)
    decisive = ("criterion", "training_blocks")
    dataset: ClassVar = {
        "name": "Second blue ball",
        "description": "How people read phrases such as 'second blue ball', after Coopmans et al.",
    }
    columns: ClassVar = {
        "phrase": "The phrase that is scored: in a built-in language, or else in English.",
        "text": "The phrase as it was shown or spoken.",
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
        check_looks(path, rows, self._images, self.settings.ink)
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
                fault = "has a target for those who count only by its noun or its adjectives"
            raise InputError(
                f"this practice item {fault}, so its feedback would teach one reading. "
                "Practise on items for which all readings give the same answer."
            )

    def practice(self, items: Sequence[Item]) -> list[Item]:
        return self.teaching_items(items, self.settings.practice_trials, "practice")

    def checks(self, items: Sequence[Item], seed: str) -> list[ParticipantCheck]:
        """Where phrases name colours, have those of a few drawn objects named twice."""
        trials = list(map(trial_of, items))
        if self.screens.wordless or not any(colour_of(t.phrase.description) for t in trials):
            return []
        pictured = {shown for trial in trials for shown in trial.picture}
        drawn = sorted(shown for shown in pictured if not image_file(shown, self._images))
        few = ([shown for shown in drawn if colour_of(shown) == word][:2] for word in COLOURS)
        objects = 2 * sorted(shown for of_one_colour in few for shown in of_one_colour)
        Random(seed).shuffle(objects)
        questions = [(self._colour_check(shown), str(colour_of(shown))) for shown in objects]
        check = ParticipantCheck("colour_check", self.screens.fixation(), questions)
        return [check] if questions else []

    def examples(self, items: Sequence[Item]) -> list[Screen]:
        """A trial with a target and one without, each with its answer explained."""
        if self.screens.wordless:
            return []
        names, shown = (
            ("example_present", "example_absent"),
            self.teaching_items(items, 2, "examples"),
        )
        return [self._example(item, name, items) for item, name in zip(shown, names, strict=True)]

    def images(self, item: Item) -> list[Path]:
        trial = trial_of(item)
        objects = dict.fromkeys((*trial.picture, trial.phrase.description))
        return [file for shown in objects if (file := image_file(shown, self._images))]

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
        row = layout_of(item)
        for place, names in reading_marks(trial).items():
            parts.append(
                Text((row.places[place - 1][0], row.bottom - 0.8), "\n".join(names), 0.32, ink)
            )
        return parts

    def wording(self, item: Item) -> str:
        """What is shown for an item's phrase."""
        return item.get("text") or self.language.wording.say(trial_of(item).phrase)

    def teaching_items(self, items: Sequence[Item], count: int, purpose: str) -> list[Item]:
        """Trials on which the readings agree, so that feedback teaches neither. The same for all.

        In a list with recordings, each borrows that of an item with its phrase.
        """
        spoken = {trial_of(item).phrase: item for item in reversed(items) if self.recording(item)}
        trials = controls(list(map(trial_of, items)), count, Random(purpose), tuple(sorted(spoken)))
        return [
            {
                **item_of(trial),
                **{n: c for n, c in spoken.get(trial.phrase, {}).items() if n in ("text", AUDIO)},
            }
            for trial in trials
        ]

    @property
    def _images(self) -> Path | None:
        return Path(self.settings.media, IMAGES) if self.settings.media else None

    def _text(self, name: str, items: Sequence[Item]) -> str:
        """A text about the row, which says that it is heard or has pictures if that is so."""
        texts = self.language.texts
        is_spoken = not all(map(self.is_written, items))
        if is_spoken and name == self.settings.mode:
            return texts[f"{name}_spoken"]
        return texts[f"{name}_pictures" if is_spoken or any(map(self.images, items)) else name]

    def _example(self, item: Item, name: str, items: Sequence[Item]) -> Screen:
        screens, y = self.screens, layout_of(item).bottom - 1.1
        stimulus = self._stimulus(item, str(trial_of(item).hierarchical), "")
        note = screens.line(y, name)._replace(words=self._text(name, items))
        screen = screens.with_buttons(name, [screens.title("example"), *stimulus, note], [GO_ON])
        return screens.with_sound(screen, sound) if (sound := self.recording(item)) else screen

    def _colour_check(self, shown: Object) -> Screen:
        """One object, and a button for each colour word."""
        screens = self.screens
        parts: Parts = [screens.title("colour_check"), screens.line(PHRASE_Y, "colour_check")]
        buttons = [
            (word, str(place) if self.settings.use_keys else None)
            for place, word in enumerate(COLOURS, start=1)
        ]
        parts += self._object(shown, (0, ROW_Y), 1.8)
        return screens.with_buttons(f"colour_check {colour_of(shown)}", parts, buttons)

    def _stimulus(self, item: Item, marked: str | None, note: str) -> Parts:
        settings, row, parts = self.settings, layout_of(item), Parts()
        if self.is_written(item):
            parts.append(Text((0, PHRASE_Y), self.wording(item), 0.8, settings.text, lines=2))
        objects = zip(row.places, trial_of(item).picture, strict=True)
        for position, (place, shown) in enumerate(objects, start=1):
            if str(position) == marked:
                outer, inner = row.spacing, row.spacing - 0.1
                parts.append(Shape(place, rounded(outer, outer, 0.3), settings.text))
                parts.append(Shape(place, rounded(inner, inner, 0.25), settings.background))
            parts += self._object(shown, place, row.spacing)
        return parts + self.screens.note(row.bottom - 1.1, note)

    def _object(self, shown: Object, place: Point, spacing: float) -> Parts:
        width = self.settings.shape_size * spacing
        look = look_of(shown, self._images, self.settings.ink)
        if isinstance(look, Path):
            return [Picture(place, look, width)]
        return [Shape(place, _scaled(corners, width), colour) for corners, colour in look]


@cache
def _scaled(corners: tuple[Point, ...], width: float) -> tuple[Point, ...]:
    return tuple((x * width, y * width) for x, y in corners)


def layout_of(item: Item) -> RowLayout:
    """That of an item's row."""
    return RowLayout(len(trial_of(item).picture))


def trial_of(item: Item) -> Trial:
    """An item's phrase and picture, with their readings."""
    return _parse(item["phrase"], item["picture"])


def item_of(trial: Trial) -> Item:
    """A trial as an item."""
    return {"phrase": str(trial.phrase), "picture": trial.picture_text}
