"""Maze: a sentence is read by picking each next word from two (Forster et al. 2009)."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import ClassVar

from experiments_human.paradigms.base import Item
from experiments_human.paradigms.sentences import (
    LISTS,
    QUESTION_COLUMNS,
    WORD_COLUMNS,
    SentenceSettings,
    SentenceTask,
)
from experiments_human.screens.display import Screen, Text
from experiments_human.screens.layout import PHRASE_Y, SIDES, Parts
from experiments_human.screens.steps import Consequence, Step
from stimuli.reading import Sentence, SentenceList

DOUBLE_SECONDS = 0.2
"""Nobody reads and chooses faster, so only such a press doubles that for the word before."""


class Maze(SentenceTask[SentenceSettings]):
    """A wrong word, or none in time, ends the sentence. The words after it get no rows."""

    settings_class = SentenceSettings
    default_items = LISTS / "maze.csv"
    dataset: ClassVar = {
        "name": "Maze",
        "description": "How long people take to tell each word of a sentence from a distractor.",
    }
    columns: ClassVar = {
        **WORD_COLUMNS,
        "distractor": "What was shown beside the word.",
        "target_side": "Where the word was: left or right.",
        **QUESTION_COLUMNS,
        "response": "The text that was chosen; empty after a timeout.",
    }

    def check_list(self, sentences: SentenceList) -> None:
        super().check_list(sentences)
        sentences.check_distractors()

    def arrange(self, items: Sequence[Item], rng: Random) -> list[Item]:
        """Draw the side of each sentence's first word. The others follow from that."""
        return [{**item, "target_side": rng.choice(SIDES)} for item in items]

    def instructions(self, items: Sequence[Item]) -> str:
        texts = self.language.texts
        paragraphs = [texts["maze"], f"{self.by_keys_or_click('maze')} {texts['maze_pace']}"]
        return self.with_questions(paragraphs, items)

    def steps(self, item: Item, phase: str, name: str) -> list[Step]:
        sentence, steps = Sentence.parse(item), [self.screens.fixation()]
        turns = zip(sentence.words, sentence.distractors, _sides(item, sentence), strict=True)
        for position, (word, distractor, side) in enumerate(turns, start=1):
            pair = (word, distractor) if side == "left" else (distractor, word)
            shown = f"word {position}: {' | '.join(pair)}"
            step = self.asking(partial(self._pair, pair), shown, taught=word)
            ends = {r: wrong._replace(ends_trial=True) for r, wrong in step.consequences.items()}
            row = {"word": word, "distractor": distractor, "target_side": side}
            step = step._replace(
                row={"position": str(position), **row},
                consequences=ends | {word: Consequence()},
                double_seconds=DOUBLE_SECONDS if position > 1 else None,
            )
            steps.append(step.scored("correct", word))
        return [*steps, *self.question_steps(item, phase)]

    def trial(self, item: Item, name: str, *, marked: str | None = None, note: str = "") -> Screen:
        """For a contact sheet: the sentence above its distractors."""
        sentence, screens = Sentence.parse(item), self.screens
        words = Text((0, PHRASE_Y), sentence.text, 0.5, self.settings.text, lines=5)
        distractors = Text((0, -2), " ".join(sentence.distractors), 0.5, screens.soft, lines=5)
        return Screen(name, (words, distractors))

    def _pair(
        self, pair: Sequence[str], name: str, *, marked: str | None = None, note: str = ""
    ) -> Screen:
        """The buttons keep their size, whatever the words, so that nothing jumps."""
        labels, screens = {word: word for word in pair}, self.screens
        buttons, choices = screens.options(labels, self.side_keys, PHRASE_Y, marked, width=6.0)
        remark: Parts = screens.note(-1.1, "maze_wrong" if note == "wrong" else note)
        return Screen(name, (*buttons, *remark), choices)


def _sides(item: Item, sentence: Sentence) -> list[str]:
    """A sentence has one random pattern of sides, or its mirror image."""
    rng, first = Random(sentence.text), SIDES.index(item.get("target_side", "left"))
    return [SIDES[first], *(SIDES[first ^ rng.getrandbits(1)] for _ in sentence.words[1:])]
