"""Pointing: which of the eight objects does the phrase describe, if any?"""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments_human.keys import key_label
from experiments_human.paradigms.base import Item
from experiments_human.paradigms.phrase import SPACING, PhraseSettings, PictureTask, trial_of
from experiments_human.screens.display import Choice, Mark, Screen, Shape, Text
from experiments_human.screens.layout import ROW_Y, rounded, spread
from experiments_human.settings.declaration import key, list_of, or_empty, setting, switch
from stimuli.phrase.items import ITEM_LISTS
from stimuli.phrase.trials import answer_text
from stimuli.phrase.world import PAPER_LENGTH


@dataclass(frozen=True, kw_only=True)
class PointingSettings(PhraseSettings):
    """The keys for pointing."""

    position_keys: tuple[str, ...] = setting(
        (),
        or_empty(list_of(PAPER_LENGTH, key), ()),
        "Empty: people point, or move a marker with the arrow keys. Otherwise a key for each of "
        "the eight shapes. Digits invite the linear reading: 2 for 'second'.",
    )
    absent_key: str = setting(
        "", or_empty(key), "A key for 'not there'. Empty: 0 if there are position_keys."
    )
    label_positions: bool = setting(False, switch, "Print the position_keys under the shapes.")


class Pointing(PictureTask[PointingSettings]):
    """The answer is an object, or "not there"."""

    settings_class = PointingSettings
    default_items = ITEM_LISTS["pointing"]

    @staticmethod
    def keys(settings: PointingSettings) -> dict[str, str]:
        if not settings.position_keys:
            arrows = {"left": "left", "right": "right"}
            return arrows | {"absent": settings.absent_key} if settings.absent_key else arrows
        positions = {str(place): key for place, key in enumerate(settings.position_keys, start=1)}
        return positions | {"absent": settings.absent_key or "0"}

    @property
    def _has_marker(self) -> bool:
        return self.settings.use_keys and not self.settings.position_keys

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        paragraphs = [texts["pointing"]]
        if self._has_marker:
            paragraphs.append(texts["pointing_marker"])
        elif self.answer_keys:
            *row, absent = map(key_label, self.answer_keys.values())
            paragraphs.append(texts["pointing_keys"].format(keys=" ".join(row), absent=absent))
        return "\n\n".join([*paragraphs, texts["pace"]])

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        keys, screens = self.answer_keys, self.screens
        parts = self._stimulus(item, marked, note)
        places = [
            Choice(str(place), keys.get(str(place)), (x, ROW_Y), (SPACING, SPACING))
            for place, x in enumerate(spread(len(trial_of(item).picture), SPACING), start=1)
        ]
        for place in places:
            if place.key and self.settings.label_positions:
                label = key_label(place.key)
                parts.append(Text((place.centre[0], -1.25), label, 0.32, screens.soft))
        screen = screens.with_buttons(name, parts, [("absent", keys.get("absent"))], marked)
        marks = self._marks(places, *screen.choices) if self._has_marker else ()
        return screen._replace(choices=(*places, *screen.choices), marks=marks)

    def _marks(self, places: Sequence[Choice], absent: Choice) -> tuple[Mark, ...]:
        """The marker enters in the middle: from the left, two presses would reach "second"."""

        def mark(choice: Choice, y: float, **moves: int) -> Mark:
            bar = Shape((choice.centre[0], y), rounded(1.2, 0.16, 0.08), self.settings.text)
            return Mark(choice.response, (bar,), tuple(moves.items()))

        last, middle = len(places), len(places) // 2
        entry = {"left": middle, "right": middle + 1}
        marks = [Mark(None, (), tuple((entry | {"down": last + 1}).items()))]
        for number, place in enumerate(places, start=1):
            left, right = max(number - 1, 1), min(number + 1, last)
            marks.append(mark(place, ROW_Y - 1.0, left=left, right=right, down=last + 1))
        y = absent.centre[1] - (1.35 if absent.key else 0.85)
        return (*marks, mark(absent, y, up=middle, **entry))

    def right_answer(self, item: Item) -> str:
        return answer_text(trial_of(item).hierarchical)
