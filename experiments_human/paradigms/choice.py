"""Sentence choice: a context, whole or word by word, and two to four continuations."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import ClassVar

from experiments_human.keys import key_label
from experiments_human.paradigms.base import AUDIO, Item
from experiments_human.paradigms.training import Trainable, TrainingSettings
from experiments_human.screens.display import (
    Screen,
    Sound,
    Text,
)
from experiments_human.screens.layout import PHRASE_Y, READ_ON, SIDES, Parts
from experiments_human.screens.steps import Step
from experiments_human.settings.declaration import key, number, one_of, setting
from stimuli.choice import BUILT_IN_LISTS, FURTHER_RIVALS, TEXT_COLUMNS, read_list
from stimuli.choice.items import choices_of
from stimuli.io.errors import InputError, located
from stimuli.io.frames import Frame
from stimuli.io.tables import Row, header_key
from stimuli.spelling import segments

WHOLE, WORD_BY_WORD, SELF_PACED = PRESENTATIONS = ("whole", "word-by-word", "self-paced")

_WORD_COLUMNS = ("word_times", "late_words")


@dataclass(frozen=True, kw_only=True)
class ChoiceSettings(TrainingSettings):
    """The keys, and the pace of the context."""

    left_key: str = setting("f", key, "The keys for the two choices.")
    right_key: str = setting("j", key)
    presentation: str = setting(
        WHOLE, one_of(PRESENTATIONS), f"How the context appears: {', '.join(PRESENTATIONS)}."
    )
    word_seconds: float = setting(
        0.25, number(0.01, 10), "Word by word: each word, and the blank after it."
    )
    gap_seconds: float = setting(0.15, number(0, 10))


class SentenceChoice(Trainable[ChoiceSettings]):
    """The response is the text that was chosen."""

    settings_class = ChoiceSettings
    default_items = Path(__file__).with_name("agreement.csv")
    built_in_items = BUILT_IN_LISTS
    list_columns = (*TEXT_COLUMNS, *FURTHER_RIVALS, "segments", AUDIO)
    decisive = ("presentation", "criterion", "training_blocks")
    dataset: ClassVar = {
        "name": "Sentence choice",
        "description": "Which of two continuations people choose after a context.",
    }
    columns: ClassVar = {
        "context": "What was read before the choice. Empty for a pair of whole sentences.",
        "target": "The grammatical, or hierarchical, choice.",
        "rival": "The other choice.",
        "target_side": "left or right. Among three or four options: its place from the top.",
        "presentation": "whole, word-by-word or self-paced.",
        "word_times": "Seconds for each word: on the screen, or until the press if self-paced.",
        "late_words": "Word by word: the positions of the words that came or went late.",
        "response": "The text that was chosen; empty after a timeout.",
    }

    @staticmethod
    def keys(settings: ChoiceSettings) -> dict[str, str]:
        return {"left": settings.left_key, "right": settings.right_key}

    def read_rows(self, path: Path | Frame) -> list[Row]:
        items = read_list(path)
        if items.equal_pairs:
            raise InputError(
                f"{path}, row {items.equal_pairs[0]}: the target and the rival are the same "
                "sentence. Change one, or remove the row."
            )
        rows = [Row(item.row or 0, item.cells) for item in (*items.training, *items.rows)]
        headers = [name for name in rows[0].cells if header_key(name) == "segments"]
        for row, cells in rows:
            for header in headers:
                with located(path, row):
                    segments(cells["context"], cells[header])
        return rows

    def arrange(self, items: Sequence[Item], rng: Random) -> list[Item]:
        """Put the target on each side in turn, within each condition and for each target."""
        shuffled = rng.sample(items, len(items))
        targets = list(dict.fromkeys(item["target"] for item in shuffled))
        rank = {target: place for place, target in enumerate(targets)}
        shuffled.sort(key=lambda item: (self.kind(item), rank[item["target"]]))
        first = rng.randrange(2)
        if any(map(_is_stacked, items)):
            first = rng.randrange(12)
        return [_placed(item, turn) for turn, item in enumerate(shuffled, first)]

    def keys_needed(self, items: Sequence[Item]) -> list[str]:
        keys = (key for item in items for key in self._keys_of(item) if key)
        return sorted(
            set(keys), key=lambda key: (key.isdigit(), key != self.settings.left_key, key)
        )

    def added_columns(self, listed: Collection[str]) -> dict[str, str]:
        order = {"option_order": "Of three or four options: their columns, from top to bottom."}
        return super().added_columns(listed) | (order if set(FURTHER_RIVALS) & set(listed) else {})

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        opening = self.settings.presentation.replace("-", "_")
        if not any(item["context"] for item in items):
            opening = "pairs"
        if any(map(self.recording, items)):
            opening = "spoken"
        if any(map(_is_stacked, items)):
            return self._instructions_for_several(opening)
        paragraphs = [texts[f"choice_{opening}"]]
        if labels := {side: key_label(key) for side, key in self.answer_keys.items()}:
            paragraphs.append(texts["choice_keys"].format(**labels))
        else:
            paragraphs.append(texts["choice_click"])
        return "\n\n".join([*paragraphs, texts["choice_pace"]])

    def describe(self, item: Item) -> str:
        return f"{item['context']}: {' | '.join(_in_order(item))}"

    def steps(self, item: Item, phase: str, name: str) -> list[Step]:
        """Reading on is as quick as a double press, so only the first word guards against one."""
        settings, steps = self.settings, [self.screens.fixation()]
        for place, word in enumerate(self._words(item), start=1):
            screen = Screen(f"word {place}", (Text((0, PHRASE_Y), word, 0.7, settings.text),))
            if settings.presentation == SELF_PACED:
                screen, guard = screen._replace(choices=(READ_ON,)), 0 if place > 1 else None
                steps.append(Step(screen, listed_in=_WORD_COLUMNS, double_seconds=guard))
                continue
            steps.append(Step(screen, settings.word_seconds, listed_in=_WORD_COLUMNS))
            if settings.gap_seconds:
                steps.append(Step(Screen("gap", ()), settings.gap_seconds))
        return [*steps, self.answer_step(item, phase, name)]

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        screens, ink = self.screens, self.settings.text
        parts: Parts = []
        y = PHRASE_Y  # Where the eyes are, unless the context stands there.
        if self.settings.presentation == WHOLE and item["context"] and self.is_written(item):
            parts.append(Text((0, PHRASE_Y), item["context"], 0.56, ink, width=14.5, lines=5))
            y = -1.9
        labels, keys = {words: words for words in _in_order(item)}, self._keys_of(item)
        if _is_stacked(item):
            top = -0.7 if parts else PHRASE_Y + 1.3
            buttons, choices = screens.stacked_options(labels, keys, top, marked)
            parts += screens.note(top - 1.3 * len(labels) + 0.3, note)
        else:
            buttons, choices = screens.options(labels, keys, y, marked)
            parts += screens.note(y - 3, note)
        return Screen(name, (*parts, *buttons), choices)

    def recording(self, item: Item) -> Sound | None:
        if (sound := super().recording(item)) and self.settings.presentation != WHOLE:
            raise InputError(
                f"a recording sets its own pace, so it cannot be {self.settings.presentation}. "
                f'Set presentation = "{WHOLE}", or remove the column {AUDIO}.'
            )
        return sound

    def right_answer(self, item: Item) -> str:
        return item["target"]

    def preview(self, item: Item) -> Screen:
        whole = SentenceChoice(replace(self.settings, presentation=WHOLE), self.language)
        return whole.trial(item, "")

    def cells(self, item: Item) -> Item:
        return {**item, "presentation": self.settings.presentation}

    def _keys_of(self, item: Item) -> list[str | None]:
        """One for each option. Three or four are numbered."""
        if not _is_stacked(item):
            return list(map(self.answer_keys.get, SIDES))
        numbers = range(1, len(choices_of(item)) + 1)
        return [str(number) if self.settings.use_keys else None for number in numbers]

    def _instructions_for_several(self, opening: str) -> str:
        """The usual ones speak of two options."""
        texts = self.language.texts
        task = texts["choice_several_sentences" if opening == "pairs" else "choice_several"]
        if opening == "self_paced":
            task = f"{task} {texts['reading_press']}"
        how = texts["choice_several_keys" if self.answer_keys else "choice_click"]
        return "\n\n".join([task, how, texts["choice_pace"]])

    def _words(self, item: Item) -> list[str]:
        """The pieces in which the context appears before the choices."""
        if self.settings.presentation == WHOLE:
            return []
        return segments(item["context"], item.get("segments", ""))


def _is_stacked(item: Item) -> bool:
    """Whether it has too many options to stand side by side."""
    return any(map(item.get, FURTHER_RIVALS))


def _placed(item: Item, turn: int) -> Item:
    """The item with its target in the place whose turn it is. The rivals move round with it."""
    if not _is_stacked(item):
        return {**item, "target_side": SIDES[turn % 2]}
    columns = [name for name in ("rival", *FURTHER_RIVALS) if item.get(name)]
    Random(item["context"] + item["target"]).shuffle(columns)
    columns.insert(0, "target")
    place = turn % len(columns)
    order = [columns[(index - place) % len(columns)] for index in range(len(columns))]
    return {**item, "target_side": str(place + 1), "option_order": " ".join(order)}


def _in_order(item: Item) -> tuple[str, ...]:
    """The options from left to right, or from top to bottom."""
    if _is_stacked(item) and item.get("option_order"):
        return tuple(item[column] for column in item["option_order"].split())
    return choices_of(item)[:: -1 if item.get("target_side") == "right" else 1]
