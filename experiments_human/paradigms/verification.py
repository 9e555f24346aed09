"""Verification: is the object that the phrase describes in the row?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from experiments_human.keys import key_label
from experiments_human.paradigms.base import Item
from experiments_human.paradigms.phrase import PhraseSettings, PictureTask, trial_of
from experiments_human.screens.display import Screen
from experiments_human.settings.declaration import key, setting
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import Row
from stimuli.phrase.items import ITEM_LISTS
from stimuli.phrase.trials import ABSENT, Kind


@dataclass(frozen=True, kw_only=True)
class VerificationSettings(PhraseSettings):
    """The keys for verification."""

    yes_key: str = setting("j", key, "The keys for the two answers.")
    no_key: str = setting("f", key)


class Verification(PictureTask[VerificationSettings]):
    """The answer is yes or no."""

    settings_class = VerificationSettings
    default_items = ITEM_LISTS["verification"]

    @staticmethod
    def keys(settings: VerificationSettings) -> dict[str, str]:
        return {"no": settings.no_key, "yes": settings.yes_key}

    def read_rows(self, path: Path | Frame) -> list[Row]:
        rows = super().read_rows(path)
        kinds = {trial_of(row.cells).kind for row in rows}
        if Kind.DIVERGENT in kinds and not kinds & {Kind.HIERARCHICAL_ONLY, Kind.LINEAR_ONLY}:
            raise InputError(
                f"{path} is a list for pointing: in verification its divergent items are 'yes' "
                "under both readings. Start from the list of --write-defaults with "
                "--mode verification."
            )
        return rows

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        paragraphs = [self._text("verification", items)]
        if labels := {answer: key_label(key) for answer, key in self.answer_keys.items()}:
            paragraphs.append(texts["verification_keys"].format(**labels))
        return "\n\n".join([*paragraphs, texts["pace"]])

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        buttons = [(answer, self.answer_keys.get(answer)) for answer in ("no", "yes")]
        return self.screens.with_buttons(name, self._stimulus(item, marked, note), buttons, marked)

    def right_answer(self, item: Item) -> str:
        return "no" if trial_of(item).hierarchical == ABSENT else "yes"
