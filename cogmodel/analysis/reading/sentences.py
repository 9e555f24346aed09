"""What reading and rating share: the list of sentences, its questions, and the models' scores."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.paradigm import SESSION, ItemFinder, Paradigm
from cogmodel.analysis.report.document import Headline, Part, Rank
from stimuli import frequencies
from stimuli.io import numbers
from stimuli.io.cells import unguarded
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.lookup import ItemIndex
from stimuli.io.tables import Row
from stimuli.lists import CONTROL_CONDITIONS
from stimuli.reading import TEXT_COLUMNS, Sentence, read_sentences

_ABOUT_WORDS = ("segments", "regions", "critical")
_LAB_MODES = ("reading", "maze", "rating")
_MOST_UNKNOWN = 1 / 4
"""If wordfreq lacks a greater share of the words, they are in another language."""


class SentenceParadigm(Paradigm):
    """An item's versions are sentences. Any of them may be followed by a question."""

    control_noun = "filler"
    optional_columns: ClassVar[tuple[str, ...]] = (
        *_ABOUT_WORDS,
        "question_correct",
        "mode",
        "language",
    )
    controls_in_words = "comprehension questions"

    def example(self, items: pd.DataFrame) -> str:
        if items.empty:
            return ""
        return f"One sentence was “{shorten(items['sentence'].iloc[0], 160, placeholder='…')}”"

    def read_list(self, source: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
        sentences = read_sentences(source, columns, strict=False)
        rows = [Row(sentence.row or 0, sentence.cells) for sentence in sentences.rows]
        return ItemIndex(rows, TEXT_COLUMNS, sentences.name).find

    def usual_factors(self, compared: pd.DataFrame) -> list[str]:
        """Such a study is run for the difference between its conditions."""
        return ["condition"] if compared["condition"].nunique() > 1 else []


def parse_sentence(cells: Mapping[str, str]) -> tuple[Sentence, dict[str, Any]]:
    """A row's sentence, and the columns that every row of one has."""
    sentence = _sentence(cells["sentence"], *(cells.get(name, "") for name in _ABOUT_WORDS))
    mode = cells.get("mode", "").lower()
    return sentence, {
        "sentence": sentence.text,
        "words": sentence.words,
        "question_correct": right_or_wrong(cells.get("question_correct", ""), "question_correct"),
        "stated_mode": mode,
        # In another tool's table, this column may well be the participant's own language.
        "language": cells.get("language", "") if mode in _LAB_MODES else "",
    }


@lru_cache(maxsize=2**14)
def _sentence(text: str, *about_words: str) -> Sentence:
    cells = dict(zip(_ABOUT_WORDS, about_words, strict=True))
    return Sentence.parse({"sentence": unguarded(text), **cells})


@lru_cache(maxsize=2**8)
def right_or_wrong(cell: str, column: str) -> float:
    """1 or 0, and missing for an empty cell."""
    if numbers.is_missing(cell):
        return np.nan
    if not (numbers.is_true(cell) or numbers.is_false(cell)):
        raise InputError(
            f"{cell[:200]!r} does not say whether the answer was correct. Write 1 or 0, or "
            f"translate a lab's own codes with --recode {column}:right=1,wrong=0."
        )
    return float(numbers.is_true(cell))


def with_kinds(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `control` and `kind`. A sentence that has no item is one by itself."""
    condition = rows["condition"].str.lower()
    control = condition.isin(CONTROL_CONDITIONS)
    item_set = rows["item_set"].mask(rows["item_set"] == "", rows["sentence"])
    return rows.assign(
        control=control, kind=condition.where(control, "critical"), item_set=item_set
    )


def trial_numbers(rows: pd.DataFrame) -> pd.Series:
    """The same number for all rows of one person's sentence in a session."""
    return rows.groupby([*SESSION, "sentence"]).ngroup()


class Coverage(NamedTuple):
    """How many sentences people saw, and how many of those each model lacks, by its label."""

    sentences: int
    lacking: dict[str, int]


def coverage_of(comparison: Comparison) -> Coverage:
    """Refuses models that were all given other sentences than people."""
    sentences, models = set(comparison.shown["sentence"]), comparison.linked
    lacking = {
        comparison.groups.label(model.name): len(sentences - set(model.answers["sentence"]))
        for model in models
    }
    if sentences and set(lacking.values()) == {len(sentences)}:
        raise InputError(
            f"{models[0].source}: its models read none of the participants' sentences, such as "
            f"{min(sentences)[:200]!r}. Run them with --items set to the participants' list."
        )
    return Coverage(len(sentences), lacking)


def coverage_part(found: Coverage) -> Part:
    """A warning, if any model lacks a sentence."""
    texts = apa.first_few(
        f"Of {apa.counted(found.sentences, 'sentence')}, some were not given to a model, and are "
        "in none of its results",
        [f"{count:,} for {model}" for model, count in found.lacking.items() if count],
    )
    return Part([Headline(Rank.WARNING, text) for text in texts], [])


class WordFrequencies(NamedTuple):
    """A row for each different word, with its `zipf` and `log_probability`."""

    table: pd.DataFrame
    why_missing: str
    methods: str


def frequencies_of(comparison: Comparison, sentences: pd.DataFrame) -> WordFrequencies:
    """For the `words` of some sentences, in the language of the options or else of the tables."""
    words = sorted({word for own in sentences["words"] for word in own})
    stated = set(comparison.shown["language"]) - {""}
    language = comparison.options.language or (min(stated) if stated else "en")
    missing = pd.DataFrame(np.nan, words, ["zipf", "log_probability"])
    if len(stated) > 1 and not comparison.options.language:
        return WordFrequencies(missing, "the tables have several languages: give --language", "")
    try:
        found = frequencies.word_frequencies(words, language)
    except InputError as error:
        if comparison.options.language:
            raise
        return WordFrequencies(missing, str(error).rstrip("."), "")
    lacking = f"lacks {(~found.known).sum():,} of the {apa.counted(len(words), 'different word')}"
    if (~found.known).sum() > _MOST_UNKNOWN * len(words):
        why = f"wordfreq {lacking} in the language “{language}”: name theirs with --language"
        return WordFrequencies(missing, why, "")
    methods = f"Word frequencies are from {frequencies.source()}, in the language “{language}”."
    if not found.known.all():
        methods += f" It {lacking}, which counted as occurring once in a billion."
    table = missing.assign(zipf=found.zipf, log_probability=found.log_probability)
    return WordFrequencies(table, "", methods)


def on_runs(comparison: Comparison) -> Iterator[str]:
    """For the Methods, if any model has several runs."""
    if any(model.is_sample for model in comparison.linked):
        yield "A trained model's score for a word or sentence is the mean over its runs."
