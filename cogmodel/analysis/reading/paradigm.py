"""Self-paced reading and the Maze, in which an observation is a word."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cogmodel.analysis.measures import Link, Measure, Unit
from cogmodel.analysis.paradigm import SESSION, BadRows
from cogmodel.analysis.reading.sentences import (
    SentenceParadigm,
    parse_sentence,
    right_or_wrong,
    trial_numbers,
    with_kinds,
)
from cogmodel.analysis.responses.exclusions import set_aside
from stimuli.io.cells import unguarded, without_zeros
from stimuli.io.errors import InputError
from stimuli.io.numbers import is_missing
from stimuli.reading import Sentence

MAZE = "maze"
READING_TIME = Measure(
    name="rt",
    column="rt",
    unit=Unit(
        name="milliseconds",
        symbol=" ms",
        digits=1,
        factor=1000,
        bounds=(0, inf),
        in_prose="{:,.0f} ms".format,
    ),
    family="lognormal",
    counts=lambda rows: rows["rt"].notna(),
    limits=(0.1, 5),
    margin=20,
    noun="reading times",
    axis="Reading time",
    had="had {} reading times",
    had_amount="took a mean of {} a word",
    more="longer",
    less="shorter",
)
TESTED_WORDS = {0: "at the critical word", 1: "one word later", 2: "two words later"}
"""An effect often spills over into the words after the one that causes it."""


def at_word(word: int) -> Measure:
    """The reading time of one of the `TESTED_WORDS`."""
    noun = f"reading times {TESTED_WORDS[word]}"
    return replace(READING_TIME, noun=noun, counts=lambda rows: rows["word"] == word)


class ReadingParadigm(SentenceParadigm):
    """The column `word` counts from the critical word, and `response` has the word's text."""

    name = default_mode = "reading"
    observation = "word"
    identity: ClassVar = ["sentence", "position"]
    required = ("sentence", "position")
    answer_columns = ("rt",)
    optional_columns = (*SentenceParadigm.optional_columns, "word", "correct")
    derived: ClassVar = {"condition": ()}
    measures = (READING_TIME,)
    times = READING_TIME
    links = (
        Link("ms_per_bit", "predicted time", "ms per bit"),
        Link("delta_loglik", "predicted time", "gain in log likelihood per word"),
    )

    description = "Participants read sentences word by word, and the time of each was measured."
    measures_in_words = "Mean reading time of a word, in milliseconds."
    controls_in_words = "comprehension questions, or in a Maze the choices of words"

    def parse(self, cells: Mapping[str, str]) -> dict[str, Any]:
        sentence, columns = parse_sentence(cells)
        position = _position(cells.get("position", ""))
        _check_word(sentence, sentence.words, position, cells.get("word", ""))
        return columns | {
            "position": _text(position),
            "response": "" if is_missing(cells["rt"]) else sentence.words[position - 1],
            "word": position - sentence.critical if sentence.critical else np.nan,
            "correct": right_or_wrong(cells.get("correct", ""), "correct"),
        }

    def bad_rows(self, trials: pd.DataFrame) -> Iterator[BadRows]:
        critical = (trials["position"].astype(int) - trials["word"]).astype("Int64")
        rows = trials.assign(critical=critical.astype(object).fillna("empty"))
        rows["first"] = rows.groupby("sentence")["critical"].transform("first")
        problem = (
            "the critical position of this sentence is {critical} here, and {first} in an earlier "
            "row. Make them alike, or give a list that settles it with --items."
        )
        yield rows[rows["critical"] != rows["first"]], problem

    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        """A question counts once, at the first word that tells of it.

        Some tools store the words after an error in a Maze as further errors, without a time.
        """
        trial, correct = trial_numbers(answers), answers["correct"]
        is_maze = _is_maze(answers, trial)
        position = answers["position"].astype(int)

        def first(rows: pd.Series) -> pd.Series:
            return position.where(rows).groupby(trial).transform("min")

        question = answers["question_correct"].fillna(correct.mask(is_maze))
        question = question.where(position == first(question.notna()))
        passed = np.fmin(question, correct.where(is_maze))
        not_shown = (position > first(is_maze & (correct == 0))) & answers["rt"].isna()
        answers = set_aside(answers, not_shown, "not shown, after an error")
        return with_kinds(answers).assign(passed=passed, is_maze=is_maze)

    def modes(self, trials: pd.DataFrame) -> pd.Series:
        return trials["is_maze"].map({True: MAZE, False: self.default_mode})

    def screened(self, trials: pd.DataFrame) -> pd.DataFrame:
        usable, dropped = trials["dropped"] == "", trials["dropped"]
        dropped = dropped.mask(usable & ~(trials["rt"] > 0), "interrupted, or in no time")
        is_wrong = trials["is_maze"] & (trials["correct"] == 0)
        return trials.assign(dropped=dropped.mask(usable & is_wrong, "word not chosen"))

    def tested(self, answers: pd.DataFrame) -> dict[str, Measure]:
        words = [word for word in TESTED_WORDS if (answers["word"] == word).any()]
        return {f"word {word}": at_word(word) for word in words} or {"": READING_TIME}

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        match settings:
            case {"mode": "maze"}:
                yield (
                    "In a Maze (Forster et al., 2009), each word was shown beside a distractor, "
                    "and participants chose the one that continued the sentence. An error ended "
                    "the sentence."
                )
            case {"mode": "reading"}:
                in_place = settings.get("presentation") == "in-place"
                where = "in one place" if in_place else "in a moving window"
                yield f"Reading was self-paced, with the words {where} (Just et al., 1982)."


READING = ReadingParadigm()
_text = lru_cache(maxsize=2**12)(str)


@lru_cache(maxsize=2**12)
def _position(cell: str) -> int:
    number = without_zeros(cell)
    if not number.isdecimal() or len(number) > 9:
        raise InputError(
            f"the position is {cell[:200]!r}. Write the word's place in its sentence, from 1, "
            "in a column 'position'."
        )
    return int(number)


@lru_cache(maxsize=2**16)
def _check_word(sentence: Sentence, words: tuple[str, ...], position: int, word: str) -> None:
    """Punctuation does not count. `words` is for the cache, to which only the text matters."""
    word = unguarded(word)
    if 1 <= position <= len(words) and _bare(word) == _bare(words[position - 1]):
        return
    sentence.check_word(position, word)


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word.casefold())


def _is_maze(rows: pd.DataFrame, trial: pd.Series) -> pd.Series:
    """Where no `mode` is stated, a group did a Maze if `correct` is about words.

    Most sentences with an error then have right words too. If it is about the question, it is the
    same for all words of a sentence.
    """
    share = rows["correct"].groupby(trial).transform("mean")
    partly = (share > 0).astype(float).where(share < 1)
    about_words = partly.groupby(rows["group"]).transform("mean") > 0.5
    stated = rows["stated_mode"]
    has_scores = rows.groupby(SESSION)["correct"].transform("count") > 0
    return (stated == MAZE) | ((stated != READING.name) & about_words & has_scores)
