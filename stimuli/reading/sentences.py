"""A sentence of a list, and what the list says about its words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stimuli.io.cells import folded, without_zeros
from stimuli.io.errors import InputError
from stimuli.lists import Version, cleaned
from stimuli.spelling import segments

TEXT_COLUMNS = ("sentence",)
"""The column from which a sentence's identity follows."""
MAX_CHARACTERS = 20_000
_POSITION = re.compile(r"\d{1,9}")


@dataclass(frozen=True, order=True)
class Sentence(Version):
    """A sentence, or a longer text. Its words end at spaces, and keep their punctuation."""

    text: str
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    row: int | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, cells: Mapping[str, str], row: int | None = None) -> "Sentence":
        """The checked sentence of a table's row, which needs `sentence`."""
        others = cleaned(cells)
        sentence = cls(others.pop("sentence"), others, row)
        if not sentence.text:
            raise InputError("the sentence is empty. Write it, or remove the row.")
        if len(sentence.text) > MAX_CHARACTERS:
            raise InputError(
                f"the sentence has over {MAX_CHARACTERS:,} characters. "
                "Split it, or look for a stray quote."
            )
        count = len(sentence.words)
        for name, parts in (("regions", sentence.regions), ("distractors", sentence.distractors)):
            if parts and len(parts) != count:
                raise InputError(
                    f"the cell {name!r} has {len(parts)} where the sentence's words need {count}. "
                    "Give one for each word, with spaces or | between them."
                )
        if others.get("critical"):
            others["critical"] = str(sentence._position_of(others["critical"]))
        return sentence

    @property
    def cells(self) -> dict[str, str]:
        return {"sentence": self.text, **self.columns}

    @cached_property
    def spans(self) -> tuple[tuple[int, int], ...]:
        """Where each word starts and ends in the text."""
        written = [place for place, character in enumerate(self.text) if character != " "]
        spans, done = [], 0
        for segment in segments(self.text, self.columns.get("segments", "")):
            length = len(segment.replace(" ", ""))
            spans.append((written[done], written[done + length - 1] + 1))
            done += length
        return tuple(spans)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """What is shown at once. If the list has `segments`, each of those counts as a word."""
        return tuple(self.text[start:end] for start, end in self.spans)

    @property
    def critical(self) -> int | None:
        """The position of the critical word, from 1."""
        return int(self.columns["critical"]) if self.columns.get("critical") else None

    @property
    def regions(self) -> tuple[str, ...]:
        """A name for each word, or none at all."""
        return self._for_each_word("regions")

    @property
    def distractors(self) -> tuple[str, ...]:
        """What a Maze shows beside each word, or nothing at all."""
        return self._for_each_word("distractors")

    @property
    def question(self) -> str:
        """The comprehension question. Empty if there is none."""
        return self.columns.get("question", "")

    @property
    def answer(self) -> str:
        """The right answer to the question, as the list spells it."""
        return self.columns.get("answer", "")

    def check_word(self, position: int, word: str = "") -> None:
        """Refuse a position that the sentence lacks, or a word that is not the one there.

        Letter case and the shape of quotes do not count.
        """
        if not 1 <= position <= len(self.words):
            raise InputError(
                f"{self.text[:200]!r} has {len(self.words)} words, and none at position "
                f"{position}. Count them from 1."
            )
        if word and folded(word) != folded(self.words[position - 1]):
            raise InputError(
                f"word {position} of {self.text[:200]!r} is {self.words[position - 1]!r}, not "
                f"{word[:200]!r}. Correct the row. Words end at spaces, and count from 1."
            )

    def _for_each_word(self, column: str) -> tuple[str, ...]:
        cell = self.columns.get(column, "")
        parts = cell.split("|") if "|" in cell else cell.split()
        return tuple(part.strip() for part in parts if part.strip())

    def _position_of(self, critical: str) -> int:
        """A region's name stands for its first word."""
        if _POSITION.fullmatch(number := without_zeros(critical)):
            if 1 <= int(number) <= len(self.words):
                return int(number)
            raise InputError(
                f"the critical position is {number}, and the sentence has {len(self.words)} "
                "words. Count them from 1, or leave the cell empty."
            )
        if position := first_word_of(critical, self.regions):
            return position
        raise InputError(
            f"the cell 'critical' has {critical[:200]!r}. Write the critical word's position, "
            "counted from 1, or the name of its region."
        )


def first_word_of(region: str, regions: tuple[str, ...]) -> int | None:
    """The position at which a region starts, given the region of each word."""
    names = list(map(folded, regions))
    return names.index(folded(region)) + 1 if folded(region) in names else None
