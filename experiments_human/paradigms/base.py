"""What the rest of the program asks of a kind of trial."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from experiments_human.console import Console
from experiments_human.display import Screen
from experiments_human.options import CommonSettings, check_distinct
from experiments_human.screens import Screens
from stimuli.phrase.language import Language

Item = Mapping[str, str]
"""What one trial shows, by column. It is plain text, so a plan can be stored as it is."""

S = TypeVar("S", bound=CommonSettings)


class Paradigm(ABC, Generic[S]):
    """A kind of trial, with a study's settings and language."""

    default_items: ClassVar[Path]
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

    @abstractmethod
    def read_items(self, path: Path) -> list[Item]:
        """Read and check an item list."""

    @abstractmethod
    def kind(self, item: Item) -> str:
        """What the order should not repeat too often."""

    def practice(self, items: Sequence[Item]) -> list[Item]:
        """Items to practise on, before these."""
        return []

    def check_participant(
        self, console: Console, items: Sequence[Item], seed: str
    ) -> dict[str, Any]:
        """Test what the task needs of a person. Returns entries for the sidecar."""
        return {}

    @abstractmethod
    def instructions(self) -> str:
        """The task, in the study's language."""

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

    def cells(self, item: Item) -> Item:
        """What the data says of an item."""
        return item
