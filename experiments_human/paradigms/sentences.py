"""What reading, Maze and rating share: a list of sentences, of which some have a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from experiments_human.keys import key_label
from experiments_human.paradigms.base import Item, SessionParadigm
from experiments_human.screens.display import Screen, Text
from experiments_human.screens.layout import PHRASE_Y
from experiments_human.screens.steps import Step
from experiments_human.settings.common import Settings
from experiments_human.settings.declaration import check_distinct, key, number, setting
from stimuli.io.cells import folded
from stimuli.io.errors import InputError, located
from stimuli.io.frames import Frame
from stimuli.io.tables import Row, header_key
from stimuli.reading import LIST_COLUMNS, Sentence, SentenceList, read_sentences
from stimuli.responses import PRACTICE_PHASE

LISTS = Path(__file__).with_name("lists")
MAX_WORDS = 200
"""The row of each word holds the whole text, so a longer one would swell the data."""

QUESTION_COLUMNS = {
    "question": "In the row of a comprehension question: that question. Otherwise empty.",
    "answer": "Its right answer.",
    "correct": "1 if the response was the right one, and 0 if not. Empty where none is right.",
}
WORD_COLUMNS = {
    "sentence": "The whole sentence.",
    "position": "The word's position in it, from 1. Empty in the row of a question.",
    "word": "The word, or the segment.",
}

_SPELLINGS = {"no": ("no", "n", "false"), "yes": ("yes", "y", "true")}


@dataclass(frozen=True, kw_only=True)
class SentenceSettings(Settings):
    """The keys for two options. As is usual in these tasks, there is no deadline."""

    timeout_seconds: float = setting(0.0, number(0, 600), "The time to answer. 0: no limit.")
    left_key: str = setting("f", key, "The keys for two options. In a question, left is no.")
    right_key: str = setting("j", key)


S = TypeVar("S", bound=SentenceSettings)


class SentenceTask(SessionParadigm[S]):
    """A question follows its sentence, and is stored as one more row of that trial."""

    list_columns: ClassVar = (*LIST_COLUMNS, "options")

    @staticmethod
    def keys(settings: S) -> dict[str, str]:
        return {"left": settings.left_key, "right": settings.right_key}

    @classmethod
    def check_settings(cls, settings: S) -> None:
        super().check_settings(settings)
        check_distinct("key", [settings.left_key, settings.right_key])

    @property
    def side_keys(self) -> list[str | None]:
        """For the left and the right option."""
        settings = self.settings
        return [settings.left_key, settings.right_key] if settings.use_keys else [None, None]

    def check_list(self, sentences: SentenceList) -> None:
        """Refuse a list that this task cannot show."""
        sentences.check_questions()

    def read_rows(self, path: Path | Frame) -> list[Row]:
        sentences, rows = read_sentences(path), []
        self.check_list(sentences)
        for sentence in sentences.rows:
            with located(path, sentence.row):
                rows.append(Row(sentence.row or 0, self._checked(sentence)))
        return rows

    def describe(self, item: Item) -> str:
        return item["sentence"]

    def right_answer(self, item: Item) -> str:
        return item["answer"]

    def cells(self, item: Item) -> Item:
        """Those that differ between a trial's rows are left to its steps."""
        own = ("question", "answer", "target_side")
        return {name: cell for name, cell in item.items() if name not in own}

    def with_questions(self, paragraphs: list[str], items: Sequence[Item]) -> str:
        """The instructions, with a paragraph on the questions if the list has any."""
        texts = self.language.texts
        if any(item.get("question") for item in items):
            how = self.by_keys_or_click("comprehension")
            paragraphs = [*paragraphs, f"{texts['comprehension']} {how}"]
        return "\n\n".join(paragraphs)

    def by_keys_or_click(self, name: str) -> str:
        """The language's sentence on how to pick one of two options."""
        left, right = self.side_keys
        if left and right:
            words = self.language.texts[f"{name}_keys"]
            return words.format(left=key_label(left), right=key_label(right))
        return self.language.texts[f"{name}_click"]

    def question_steps(self, item: Item, phase: str) -> list[Step]:
        """The item's question, if it has one."""
        if not item.get("question"):
            return []
        right = self.right_answer(item)
        taught = right if phase == PRACTICE_PHASE else None
        step = self.asking(partial(self._question, item), "comprehension", taught)
        row = {"question": item["question"], "answer": right}
        return [step._replace(row=row).scored("correct", right)]

    def _question(
        self, item: Item, name: str, *, marked: str | None = None, note: str = ""
    ) -> Screen:
        screens, texts = self.screens, self.language.texts
        labels = {one: one for one in _options(item.get("options", ""))}
        labels = labels or {answer: texts[answer] for answer in _SPELLINGS}
        parts, choices = screens.options(labels, self.side_keys, -1.9, marked)
        question = Text((0, PHRASE_Y), item["question"], 0.56, self.settings.text, False, 14.5, 4)
        return Screen(name, (question, *screens.note(-4.9, note), *parts), choices)

    def _checked(self, sentence: Sentence) -> dict[str, str]:
        """Its cells, with the answer as the response to its question will be stored."""
        if len(sentence.words) > MAX_WORDS:
            raise InputError(
                f"this text has {len(sentence.words):,} words, and a trial can have {MAX_WORDS}. "
                "Split it over several rows."
            )
        cells = sentence.cells
        if not sentence.question:
            return cells
        listed = "".join(cell for name, cell in cells.items() if header_key(name) == "options")
        return cells | {"answer": self._answer(sentence.answer, _options(listed))}

    def _answer(self, typed: str, options: list[str]) -> str:
        if options and (len(options) != 2 or folded(options[0]) == folded(options[1])):
            raise InputError("a question needs two different options, as in 'the man | the deer'.")
        texts = self.language.texts
        spellings = {one: [one] for one in options}
        spellings = spellings or {one: [texts[one], *more] for one, more in _SPELLINGS.items()}
        for answer, spelled in spellings.items():
            if folded(typed) in map(folded, spelled):
                return answer
        raise InputError(
            f"the answer is {typed[:200]!r}. Write {' or '.join(map(repr, spellings))}, or give "
            "the question's two 'options' in a column of that name, as in 'the man | the deer'."
        )


def _options(cell: str) -> list[str]:
    return [option.strip() for option in cell.split("|") if option.strip()]
