"""The tasks as text, for a language model that chooses between possible answers."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stimuli.phrase.trials import ABSENT, Trial
from stimuli.spelling import as_written
from stimuli.syntax.choices import ForcedChoice


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """An entry of `prompts.toml`."""

    name: str
    start: str
    examples: int
    item: str
    object: str = ""
    separator: str = ""
    absent: str = ""

    def texts(
        self, item: Trial | ForcedChoice, solved: Sequence[Trial | ForcedChoice]
    ) -> list[str]:
        """The whole text with each answer. The first few of `solved` serve as examples."""
        examples = [
            self._with_answers(one)[_right_answer(one)] + "\n\n" for one in solved[: self.examples]
        ]
        return ["".join([self.start, *examples, text]) for text in self._with_answers(item)]

    def _with_answers(self, item: Trial | ForcedChoice) -> list[str]:
        if isinstance(item, ForcedChoice):
            sentence, answers = as_written(item.input[:-1]), (item.target, item.rival)
            return [self.item.format(sentence=sentence, answer=as_written(a)) for a in answers]
        objects = self.separator.join(
            self.object.format(position=position, object=_spoken(shown.words))
            for position, shown in enumerate(item.picture, start=1)
        )
        phrase = _spoken(item.phrase.words)
        options = [self.absent if answer == ABSENT else answer for answer in item.answers]
        return [self.item.format(objects=objects, phrase=phrase, answer=a) for a in options]


def _right_answer(item: Trial | ForcedChoice) -> int:
    return item.answers.index(item.hierarchical) if isinstance(item, Trial) else 0


def _spoken(words: Sequence[str]) -> str:
    return " ".join(words).replace("_", " ")


_FILE = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))
PROMPTS = {task: [Prompt(**entry) for entry in entries] for task, entries in _FILE.items()}
