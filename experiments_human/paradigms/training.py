"""Training before the test: exposure and feedback trials, in blocks that repeat."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TypeVar

from experiments_human.paradigms.base import Item, SessionParadigm
from experiments_human.screens.display import Screen, Text
from experiments_human.screens.steps import Criterion, Step
from experiments_human.settings.common import Settings
from experiments_human.settings.declaration import number, setting, whole
from stimuli.io.errors import InputError
from stimuli.responses import EXPOSURE, FEEDBACK, TRAINING_PHASE
from stimuli.teaching import meets

_AS_TAUGHT = "as_taught"
_COLUMNS = {
    "criterion": "In training: the share of a block's feedback trials that ends it, if any does.",
    _AS_TAUGHT: "In a training trial with feedback: 1 if the response was the taught one, else 0.",
}


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    """They count only if the item list has rows for training."""

    criterion: float = setting(
        0.8,
        number(0, 1),
        "If the list has training rows, they repeat in blocks until this share of one block's "
        "answers is right, but at most training_blocks times. 0: always that often.",
    )
    training_blocks: int = setting(5, whole(1, 20))
    exposure_seconds: float = setting(
        3.0,
        number(0.1, 60),
        "How long a training item is shown with its answer, if nothing is asked.",
    )


S = TypeVar("S", bound=TrainingSettings)


class Trainable(SessionParadigm[S]):
    """A paradigm with one answer in a trial, which its list's training rows can teach."""

    def added_columns(self, listed: Collection[str]) -> dict[str, str]:
        return dict(_COLUMNS) if "taught" in listed and "teaching" in listed else {}

    def training_blocks(self, items: Sequence[Item], rng: Random) -> list[list[Item]]:
        """Each has every item, in a new order in which the exposure comes first."""
        asks = any(item["teaching"] == FEEDBACK for item in items)
        criterion = str(self.settings.criterion) if asks and self.settings.criterion else ""
        blocks: list[list[Item]] = []
        for _ in range(self.settings.training_blocks):
            block: list[Item] = [
                {**item, "criterion": criterion} for item in self.arrange(items, rng)
            ]
            rng.shuffle(block)
            blocks.append(sorted(block, key=lambda item: item["teaching"] != EXPOSURE))
        return blocks

    def criterion(self, block: Sequence[Item]) -> Criterion | None:
        if not (share := block[0]["criterion"]):
            return None
        asked = sum(item["teaching"] == FEEDBACK for item in block)
        enough = (right for right in range(asked + 1) if meets(right, asked, float(share)))
        return Criterion(_AS_TAUGHT, min(enough))

    def answer_step(self, item: Item, phase: str, name: str) -> Step:
        if phase != TRAINING_PHASE:
            return super().answer_step(item, phase, name)
        taught, step = item["taught"], self.asking(partial(self.trial, item), name, item["taught"])
        responses = [choice.response for choice in step.screen.choices]
        if taught not in responses:
            raise InputError(
                f"the taught answer is {taught!r}, which cannot be given in {self.settings.mode}. "
                f"Write one of: {', '.join(responses)}."
            )
        if item["teaching"] == EXPOSURE:
            return self._exposure(item)
        return self.with_recording(step.scored(_AS_TAUGHT, taught), item)

    def _exposure(self, item: Item) -> Step:
        """Nothing can be pressed, so no key is named. The time begins when a recording ends."""
        shown, sound = (
            self.trial(item, "", marked=item["taught"], note=EXPOSURE),
            self.recording(item),
        )
        parts = tuple(part for part in shown.parts if not (isinstance(part, Text) and part.key))
        seconds = self.settings.exposure_seconds + (sound.seconds if sound else 0)
        return Step(Screen(EXPOSURE, parts, sound=sound), seconds, row={})
