"""Rating: a sentence above a Likert scale with labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from experiments_human.paradigms.base import Item
from experiments_human.paradigms.sentences import (
    LISTS,
    QUESTION_COLUMNS,
    SentenceSettings,
    SentenceTask,
)
from experiments_human.screens.display import Choice, Screen, Shape, Text
from experiments_human.screens.layout import PHRASE_Y, Parts
from experiments_human.screens.outlines import rounded, spread
from experiments_human.screens.steps import Step
from experiments_human.settings.declaration import matching, setting, whole
from stimuli.io.errors import InputError
from stimuli.responses import TEST_PHASE

_SCALE_Y, _SCALE_WIDTH, _WIDEST_SPACING = -1.9, 14.7, 2.6


def _labels(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f'{name} must be a list in brackets, such as ["bad", "good"].')
    return tuple(matching(".{0,100}", "a list of short texts")(name, label) for label in value)


@dataclass(frozen=True, kw_only=True)
class RatingSettings(SentenceSettings):
    """The scale."""

    scale_points: int = setting(
        7, whole(2, 9), "The scale runs from 1 to this. Digits are its keys."
    )
    scale_labels: tuple[str, ...] = setting(
        (),
        _labels,
        'A label for each end, as in ["bad", "good"], or for each point. Empty: how natural the '
        "sentence sounds. For another kind of rating, also change the instructions.",
    )


class Rating(SentenceTask[RatingSettings]):
    """No rating is right, so the practice gives no feedback on it."""

    settings_class = RatingSettings
    default_items = LISTS / "rating.csv"
    decisive = ("scale_points",)
    dataset: ClassVar = {"name": "Ratings", "description": "How people rate sentences."}
    columns: ClassVar = {
        "sentence": "The sentence that was rated.",
        "rating": "From 1 to scale_points. Empty after a timeout, and in the row of a question.",
        **QUESTION_COLUMNS,
        "response": "The rating, or the answer to the question; empty after a timeout.",
    }

    @staticmethod
    def keys(settings: RatingSettings) -> dict[str, str]:
        return {point: point for point in _points(settings)}

    @classmethod
    def check_settings(cls, settings: RatingSettings) -> None:
        super().check_settings(settings)
        if len(settings.scale_labels) not in (0, 2, settings.scale_points):
            raise InputError(
                f"scale_labels has {len(settings.scale_labels)} labels. Give 2 for the ends, or "
                f'{settings.scale_points} for all points, with "" for a point that has none.'
            )

    def instructions(self, items: Sequence[Item]) -> str:
        texts, highest, labels = self.language.texts, self.settings.scale_points, self._labels()
        task = texts["rating"].format(highest=highest, low=labels[0], high=labels[-1])
        how = texts["rating_keys" if self.answer_keys else "rating_click"]
        return self.with_questions([task, f"{how} {texts['rating_pace']}"], items)

    def steps(self, item: Item, phase: str, name: str) -> list[Step]:
        step = self.answer_step(item, TEST_PHASE, name)
        rated = {
            response: consequence._replace(cells={"rating": response})
            for response, consequence in step.consequences.items()
        }
        step = step._replace(consequences=rated)
        return [self.screens.fixation(), step, *self.question_steps(item, phase)]

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        screens, ink, points = self.screens, self.settings.text, _points(self.settings)
        parts: Parts = [Text((0, PHRASE_Y), item["sentence"], 0.56, ink, width=14.5, lines=5)]
        spacing, choices = min(_SCALE_WIDTH / len(points), _WIDEST_SPACING), []
        places = zip(points, spread(len(points), spacing), self._labels(), strict=True)
        for point, x, label in places:
            choice = Choice(point, self.answer_keys.get(point), (x, _SCALE_Y), (spacing - 0.2, 1.3))
            fill, lettering = screens.button_colours(marked=point == marked)
            parts.append(Shape(choice.centre, rounded(*choice.size, 0.22), fill))
            parts.append(Text(choice.centre, point, 0.55, lettering, width=spacing))
            if label:
                parts.append(Text((x, _SCALE_Y - 1.35), label, 0.28, ink, width=spacing, lines=3))
            choices.append(choice)
        return Screen(name, (*parts, *screens.note(-4.9, note)), tuple(choices))

    def _labels(self) -> Sequence[str]:
        """One for each point. It is empty if the point has none."""
        texts, count = self.language.texts, self.settings.scale_points
        labels = self.settings.scale_labels or (texts["rating_low"], texts["rating_high"])
        return labels if len(labels) == count else [labels[0], *[""] * (count - 2), labels[1]]


def _points(settings: RatingSettings) -> list[str]:
    return [str(point) for point in range(1, settings.scale_points + 1)]
