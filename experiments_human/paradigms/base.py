"""What the rest of the program asks of a kind of trial."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import ClassVar, Generic, TypeVar

from experiments_human.screens.display import Screen, Sound
from experiments_human.screens.layout import Parts, Screens
from experiments_human.screens.recordings import find_recording, sound_of
from experiments_human.screens.steps import (
    NO_ANSWER,
    Consequence,
    Criterion,
    ParticipantCheck,
    Step,
)
from experiments_human.settings.common import Settings
from experiments_human.settings.declaration import check_distinct
from stimuli.io.cells import clean_optional
from stimuli.io.frames import Frame
from stimuli.io.tables import Row
from stimuli.languages import Language
from stimuli.responses import PRACTICE_PHASE

Item = Mapping[str, str]
"""What one trial shows, by column. It is plain text, so a plan can be stored as it is."""

AUDIO = "audio"
"""The column that names an item's recording, in a paradigm that has it among `list_columns`."""

S = TypeVar("S", bound=Settings)


class SessionParadigm(ABC, Generic[S]):
    """A kind of trial, with a study's settings and language."""

    settings_class: ClassVar[type[Settings]]
    default_items: ClassVar[Path]
    built_in_items: ClassVar[Mapping[str, Path]] = {}
    """Other lists that `--items` knows by name."""
    list_columns: ClassVar[tuple[str, ...]]
    """The columns of an item list that it reads."""
    dataset: ClassVar[dict[str, str]]
    """The name and description of a folder of its data."""
    columns: ClassVar[dict[str, str]]
    """Its own columns in the data, `response` included, each with its meaning."""
    decisive: ClassVar[tuple[str, ...]] = ()
    """Its settings, besides times, that may not change while an online session is under way."""

    def __init__(self, settings: S, language: Language):
        self.settings, self.language = settings, language
        self.screens = Screens(settings, language)
        self.answer_keys = self.keys(settings) if settings.use_keys else {}

    @staticmethod
    @abstractmethod
    def keys(settings: S) -> dict[str, str]:
        """The key for each way to answer."""

    def keys_needed(self, items: Sequence[Item]) -> list[str]:
        """Those that the key check asks for."""
        return list(self.answer_keys.values())

    @classmethod
    def check_settings(cls, settings: S) -> None:
        """Refuse settings that do not go together."""
        if settings.use_keys:
            check_distinct("key", list(cls.keys(settings).values()))
        check_distinct("colour", [settings.background.lower(), settings.text.lower()])

    @classmethod
    def item_file(cls, items: str) -> Path:
        """The file that the setting `items` means."""
        return cls.built_in_items.get(items.lower(), Path(items)) if items else cls.default_items

    @abstractmethod
    def read_rows(self, path: Path | Frame) -> list[Row]:
        """Read and check an item list, with all its columns."""

    def kind(self, item: Item) -> str:
        """What the order should not repeat too often."""
        return item.get("condition", "").casefold()

    def arrange(self, items: Sequence[Item], rng: Random) -> list[Item]:
        """One participant's items, with whatever else is drawn for each."""
        return list(items)

    def check_practice(self, item: Item) -> None:
        """Refuse an item that is unfit for practice with feedback."""

    def warning(self, item: Item) -> str:
        """What `--check` says of an item that can be shown, but not well."""
        return ""

    def practice(self, items: Sequence[Item]) -> list[Item]:
        """Items to practise on before these, if the list has none of its own."""
        return []

    def training_blocks(self, items: Sequence[Item], rng: Random) -> list[list[Item]]:
        """As many blocks of these training items as anyone may need."""
        return []

    def criterion(self, block: Sequence[Item]) -> Criterion | None:
        """What ends the training after such a block."""
        return None

    def checks(self, items: Sequence[Item], seed: str) -> list[ParticipantCheck]:
        """Tests of what the task needs of a person, such as colour vision."""
        return []

    @abstractmethod
    def instructions(self, items: Sequence[Item]) -> str:
        """The task, in the study's language."""

    def task(self, items: Sequence[Item]) -> str:
        """The lab's own instructions, or else the built-in ones."""
        if self.settings.instructions:
            return self.settings.instructions
        seconds = self.settings.timeout_seconds
        deadline = self.language.texts["deadline"].format(seconds=f"{seconds:g}") if seconds else ""
        words = f"{self.instructions(items)} {deadline}".rstrip()
        if not any(map(self.recording, items)):
            return words
        texts = self.language.texts
        waits = [] if self.settings.answer_during_sound else [texts["sound_wait"]]
        replays = [texts["sound_replay"]] if self.settings.replay else []
        return f"{words}\n\n{' '.join([texts['sound_on'], *waits, *replays])}"

    def examples(self, items: Sequence[Item]) -> list[Screen]:
        """Screens that follow the instructions."""
        return []

    @abstractmethod
    def describe(self, item: Item) -> str:
        """An item in one line, for the experimenter."""

    @abstractmethod
    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        """The screen to answer. Afterwards also with a response marked, and a note."""

    @abstractmethod
    def right_answer(self, item: Item) -> str:
        """The response that practice calls right."""

    def images(self, item: Item) -> list[Path]:
        """The files that an item is drawn from."""
        return []

    def recording(self, item: Item) -> Sound | None:
        """What an item sounds like. A session without media plays nothing, whatever its columns."""
        name = clean_optional(item.get(AUDIO, "")) if AUDIO in self.list_columns else ""
        if not (name and self.settings.media):
            return None
        return sound_of(find_recording(Path(self.settings.media), name))

    def is_written(self, item: Item) -> bool:
        """Whether the words that a recording would say are on the screen."""
        return self.settings.writing == "all" or not self.recording(item)

    def paced_steps(self, item: Item, phase: str, name: str) -> list[Step]:
        """The `steps`, after a wait for the researcher if they start each trial."""
        wait = [self.screens.ready()] if self.settings.researcher_starts else []
        return [*wait, *self.steps(item, phase, name)]

    def steps(self, item: Item, phase: str, name: str) -> list[Step]:
        """A trial from beginning to end. Unless a paradigm has more, a cross and one answer."""
        return [self.screens.fixation(), self.answer_step(item, phase, name)]

    def answer_step(self, item: Item, phase: str, name: str) -> Step:
        """The screen to answer, and then the answer marked. Only practice says if it was right."""
        taught = self.right_answer(item) if phase == PRACTICE_PHASE else None
        return self.with_recording(self.asking(partial(self.trial, item), name, taught), item)

    def with_recording(self, step: Step, item: Item) -> Step:
        """A step that plays the item's recording, if any. The time to answer begins at its end."""
        settings = self.settings
        if not (sound := self.recording(item)):
            return step
        return step._replace(
            screen=self.screens.with_sound(step.screen, sound, replay=settings.replay),
            seconds=step.seconds and sound.seconds + step.seconds,
            earliest=0 if settings.answer_during_sound else sound.seconds,
        )

    def asking(self, draw: Callable[..., Screen], name: str, taught: str | None) -> Step:
        """A step that stores its answer and marks it, or else marks the one that is `taught`.

        `draw` makes the screen, and takes what `trial` takes after the item.
        """
        settings, screen, consequences = self.settings, draw(name), {}
        for response in (*(choice.response for choice in screen.choices), NO_ANSWER):
            note = "" if response else "too_slow"
            if taught:
                note = note or ("right" if response == taught else "wrong")
            feedback = draw(note or "echo", marked=taught or response, note=note)
            seconds = settings.feedback_seconds if note else settings.echo_seconds
            if spoken := self.screens.recording_of(note):
                feedback = feedback._replace(sound=spoken)
                seconds = max(seconds, spoken.seconds + 0.3)
            consequences[response] = Consequence(feedback=feedback, seconds=seconds)
        return Step(screen, settings.timeout_seconds or None, row={}, consequences=consequences)

    def preview(self, item: Item) -> Screen:
        """An item on one screen, for `--render-items`."""
        return self.trial(item, "")

    def annotation(self, item: Item) -> Parts:
        """What a contact sheet adds to that screen, for the experimenter."""
        return []

    def added_columns(self, listed: Collection[str]) -> dict[str, str]:
        """Those that the data needs only for a list with these columns, each with its meaning."""
        return {}

    def cells(self, item: Item) -> Item:
        """What the data says of an item."""
        return item
