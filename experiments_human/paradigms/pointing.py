"""Pointing: which of the eight objects does the phrase describe, if any?"""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments_human.display import Choice, Screen, Text
from experiments_human.keys import key_label
from experiments_human.options import key, list_of, setting, switch
from experiments_human.paradigms.base import Item
from experiments_human.paradigms.phrase import SPACING, PhraseParadigm, PhraseSettings, trial_of
from experiments_human.screens import ROW_Y, spread
from stimuli.phrase.items import ITEM_LISTS
from stimuli.phrase.trials import PICTURE_LENGTH, answer_text


@dataclass(frozen=True, kw_only=True)
class PointingSettings(PhraseSettings):
    """The keys for pointing."""

    position_keys: tuple[str, ...] = setting(
        tuple("12345678"), list_of(PICTURE_LENGTH, key), "Keys: the shapes, then 'not there'."
    )
    absent_key: str = setting("0", key)
    label_positions: bool = setting(
        False, switch, "Print each key under its shape. Digits there invite the linear reading."
    )


class Pointing(PhraseParadigm[PointingSettings]):
    """The answer is an object, or "not there"."""

    settings_class = PointingSettings
    default_items = ITEM_LISTS["pointing"]

    @staticmethod
    def keys(settings: PointingSettings) -> dict[str, str]:
        positions = {str(place): key for place, key in enumerate(settings.position_keys, start=1)}
        return positions | {"absent": settings.absent_key}

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        paragraphs = [texts["pointing"]]
        if self.answer_keys:
            *row, absent = map(key_label, self.answer_keys.values())
            paragraphs.append(texts["pointing_keys"].format(keys=" ".join(row), absent=absent))
        return "\n\n".join([*paragraphs, texts["pace"]])

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        keys, screens = self.answer_keys, self.screens
        parts = self._stimulus(item, marked, note)
        places = [
            Choice(str(place), keys.get(str(place)), (x, ROW_Y), (SPACING, SPACING))
            for place, x in enumerate(spread(PICTURE_LENGTH, SPACING), start=1)
        ]
        for place in places:
            if place.key and self.settings.label_positions:
                label = key_label(place.key)
                parts.append(Text((place.centre[0], -1.25), label, 0.32, screens.soft))
        screen = screens.with_buttons(name, parts, [("absent", keys.get("absent"))], marked)
        return screen._replace(choices=(*places, *screen.choices))

    def right_answer(self, item: Item) -> str:
        return answer_text(trial_of(item).hierarchical)
