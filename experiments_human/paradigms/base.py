"""What the rest of the program asks of a kind of trial."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from experiments_human.screens.console import Console
from experiments_human.screens.display import Screen
from experiments_human.screens.layout import Parts, Screens
from experiments_human.settings.common import Settings
from experiments_human.settings.declaration import check_distinct
from stimuli.io.frames import Frame
from stimuli.io.tables import Row
from stimuli.languages import Language
from stimuli.responses import PRACTICE_PHASE

Item = Mapping[str, str]
"""What one trial shows, by column. It is plain text, so a plan can be stored as it is."""

S = TypeVar("S", bound=Settings)


class Stage(NamedTuple):
    """A screen before the one to answer. Without `seconds` it stays until a press."""

    screen: Screen
    seconds: float | None


class Shown(NamedTuple):
    """How long a stage took, and whether it came or went a refresh or more too late."""

    screen: Screen
    seconds: float
    late: bool


class Paradigm(ABC, Generic[S]):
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

    def __init__(self, settings: S, language: Language):
        self.settings, self.language = settings, language
        self.screens = Screens(settings, language)
        self.answer_keys = self.keys(settings) if settings.use_keys else {}

    @staticmethod
    @abstractmethod
    def keys(settings: S) -> dict[str, str]:
        """The key for each way to answer."""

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

    def practice(self, items: Sequence[Item]) -> list[Item]:
        """Items to practise on before these, if the list has none of its own."""
        return []

    def colour_questions(self, items: Sequence[Item], seed: str) -> list[tuple[Screen, str]]:
        """If the task needs colour vision: screens that ask for a colour, each with its answer."""
        return []

    def check_participant(
        self, console: Console, items: Sequence[Item], seed: str
    ) -> dict[str, Any]:
        """Test what the task needs of a person. Returns entries for the sidecar."""
        return {}

    @abstractmethod
    def instructions(self, items: Sequence[Item]) -> str:
        """The task, in the study's language."""

    def task(self, items: Sequence[Item]) -> str:
        """The lab's own instructions, or else the built-in ones."""
        if self.settings.instructions:
            return self.settings.instructions
        seconds = self.settings.timeout_seconds
        deadline = self.language.texts["deadline"].format(seconds=f"{seconds:g}") if seconds else ""
        return f"{self.instructions(items)} {deadline}".rstrip()

    def examples(self, items: Sequence[Item]) -> list[Screen]:
        """Screens that follow the instructions."""
        return []

    def introduction(self, items: Sequence[Item]) -> list[Screen]:
        """The instructions and the examples, which can be paged back."""
        pages = self.screens.pages("instructions", self.task(items))
        return self.screens.bound([*pages, *self.examples(items)])

    def own_screens(self, items: Sequence[Item]) -> list[Screen]:
        """One of each screen that it adds outside the trials, for proofreading."""
        return self.examples(items)

    def lead_in(self, item: Item) -> list[Stage]:
        """What comes between the cross and the screen to answer."""
        return []

    def measures(self, shown: Sequence[Shown]) -> Item:
        """What the data says of the lead-in."""
        return {}

    @abstractmethod
    def describe(self, item: Item) -> str:
        """An item in one line, for the experimenter."""

    @abstractmethod
    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        """The screen to answer. Afterwards also with a response marked, and a note."""

    @abstractmethod
    def right_answer(self, item: Item) -> str:
        """The response that practice calls right."""

    def reaction(self, item: Item, phase: str, response: str | None) -> tuple[Screen, float]:
        """The given answer marked, and for how long. Only practice says whether it was right."""
        marked, note = response, "" if response else "too_slow"
        if phase == PRACTICE_PHASE:
            marked = self.right_answer(item)
            note = note or ("right" if response == marked else "wrong")
        seconds = self.settings.feedback_seconds if note else self.settings.echo_seconds
        return self.trial(item, note or "echo", marked=marked, note=note), seconds

    def preview(self, item: Item) -> Screen:
        """An item on one screen, for `--render-items`."""
        return self.trial(item, "")

    def annotation(self, item: Item) -> Parts:
        """What a contact sheet adds to that screen, for the experimenter."""
        return []

    def cells(self, item: Item) -> Item:
        """What the data says of an item."""
        return item
