"""Pointing: which object of the row does the phrase describe, if any?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from experiments_human.keys import key_label
from experiments_human.paradigms.base import Item
from experiments_human.paradigms.phrase import PhraseSettings, PictureTask, layout_of, trial_of
from experiments_human.screens.display import Choice, Mark, Screen, Shape, Text
from experiments_human.screens.outlines import rounded
from experiments_human.settings.declaration import key, list_of, or_empty, setting, switch
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import Row
from stimuli.phrase.items import ITEM_LISTS
from stimuli.phrase.trials import LONGEST_ROW, SHORTEST_ROW, answer_text


@dataclass(frozen=True, kw_only=True)
class PointingSettings(PhraseSettings):
    """The keys for pointing."""

    position_keys: tuple[str, ...] = setting(
        (),
        or_empty(list_of(SHORTEST_ROW, key, LONGEST_ROW), ()),
        "Empty: people point, or move a marker with the arrow keys. Otherwise a key for each "
        "place of the row. Digits invite the linear reading: 2 for 'second'.",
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

    def read_rows(self, path: Path | Frame) -> list[Row]:
        rows, keys = super().read_rows(path), len(self.settings.position_keys)
        longest = max(rows, key=lambda row: layout_of(row.cells).length)
        if self.settings.use_keys and keys not in (0, length := layout_of(longest.cells).length):
            raise InputError(
                f"{path}, row {longest.number}: the longest row has {length} objects, and there "
                f"are {keys} position_keys. Give a key for each place, or none."
            )
        return rows

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        paragraphs = [self._text("pointing", items)]
        if self._has_marker:
            paragraphs.append(texts["pointing_marker"])
        elif self.answer_keys:
            *row, absent = map(key_label, self.answer_keys.values())
            words = self._text("pointing_keys", items)
            paragraphs.append(words.format(keys=" ".join(row), absent=absent))
        return "\n\n".join([*paragraphs, texts["pace"]])

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        keys, screens, row = self.answer_keys, self.screens, layout_of(item)
        parts = self._stimulus(item, marked, note)
        places = [
            Choice(str(number), keys.get(str(number)), place, (row.spacing, row.height))
            for number, place in enumerate(row.places, start=1)
        ]
        for place in places:
            if place.key and self.settings.label_positions:
                label = key_label(place.key)
                parts.append(Text((place.centre[0], row.bottom - 0.35), label, 0.32, screens.soft))
        screen = screens.with_buttons(name, parts, [("absent", keys.get("absent"))], marked)
        marks = self._marks(places, *screen.choices) if self._has_marker else ()
        return screen._replace(choices=(*places, *screen.choices), marks=marks)

    def _marks(self, places: Sequence[Choice], absent: Choice) -> tuple[Mark, ...]:
        """The marker enters in the middle: from the left, two presses would reach "second"."""

        def mark(choice: Choice, y: float, **moves: int) -> Mark:
            bar = Shape(
                (choice.centre[0], y),
                rounded(min(1.2, choice.size[0] - 0.2), 0.16, 0.08),
                self.settings.text,
            )
            return Mark(choice.response, (bar,), tuple(moves.items()))

        last, middle = len(places), len(places) // 2
        entry = {"left": middle, "right": middle + 1}
        marks = [Mark(None, (), tuple((entry | {"down": last + 1}).items()))]
        for number, place in enumerate(places, start=1):
            left, right = max(number - 1, 1), min(number + 1, last)
            marks.append(
                mark(
                    place,
                    place.centre[1] - place.size[1] / 2 - 0.1,
                    left=left,
                    right=right,
                    down=last + 1,
                )
            )
        y = absent.centre[1] - absent.size[1] / 2 - (0.75 if absent.key else 0.25)
        return (*marks, mark(absent, y, up=middle, **entry))

    def right_answer(self, item: Item) -> str:
        return answer_text(trial_of(item).hierarchical)
