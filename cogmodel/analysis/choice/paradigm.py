"""The sentence-choice task as participants and models do it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.choice.options import FURTHER, further_rivals, options_in
from cogmodel.analysis.measures import Link, response_times, share_of
from cogmodel.analysis.paradigm import (
    KEY,
    SESSION,
    BadRows,
    ItemFinder,
    Paradigm,
    how_answered,
)
from stimuli.choice import CONTROL_CONDITIONS, FURTHER_RIVALS, TEXT_COLUMNS, Item, read_list
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.lookup import ItemIndex
from stimuli.io.numbers import is_false, is_missing, is_true
from stimuli.io.tables import Row

_UNTIMED_BY_CHANCE = 4
_OPTIONS = (*TEXT_COLUMNS, *FURTHER_RIVALS)


class ChoiceParadigm(Paradigm):
    """An item is a context and some options. `correct` says whether the target was chosen."""

    name = default_mode = "choice"
    identity: ClassVar = list(TEXT_COLUMNS)
    required = ("target", "rival")
    answer_columns = ("response", "correct")
    optional_columns = FURTHER_RIVALS
    has_training = True
    measures = (share_of("target", "correct"),)
    times = response_times("response times of target answers", lambda rows: rows["correct"] == 1)
    links = (Link("p_target", "probability", "mean target probability"),)

    topic = "Sentence choice"
    description = (
        "In the sentence-choice task, a trial is a context and two continuations: the target, "
        "which is the grammatical or hierarchical one, and a rival. A participant chose one. A "
        "model's score is the target's share of the probability that it gave the two."
    )
    measures_in_words = "Percent of target answers; for a model, the target's mean probability."
    controls_in_words = "fillers and controls"

    def read_list(self, source: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
        items = read_list(source, columns, strict=False)
        rows = [Row(item.row or 0, item.cells) for item in (*items.rows, *items.training)]
        return ItemIndex(rows, self.identity, items.name).find

    def example(self, items: pd.DataFrame) -> str:
        for item in items[self.identity].head(1).itertuples(index=False):
            context, target, rival = (shorten(text, 90, placeholder="…") for text in item)
            after = f" after “{context}”" if context else ""
            return f"In one item, the target{after} is “{target}” and the rival “{rival}”."
        return ""

    def parse(self, cells: Mapping[str, str]) -> dict[str, Any]:
        item = _item(*(cells.get(name, "") for name in _OPTIONS))
        if "response" in cells:
            choice = _chosen(item, cells["response"])
        else:
            choice = _implied(item, cells["correct"], cells.get(KEY))
        return {
            "context": item.context,
            "target": item.target,
            "rival": item.rival,
            FURTHER: further_rivals(item),
            "response": choice,
        }

    def taught(self, cells: Mapping[str, str]) -> str:
        item = _item(*(cells.get(name, "") for name in _OPTIONS))
        return item.taught(_unguarded(cells["taught"]))

    def bad_rows(self, trials: pd.DataFrame) -> Iterator[BadRows]:
        lone_words = (trials["context"] == "") & ~trials["target"].str.contains(r"\W")
        bare = trials[lone_words.groupby(trials["file"]).transform("all")]
        yield (
            bare[bare.duplicated([*SESSION, *self.identity]) & ~bare["has_session"]],
            (
                "the choice between {target!r} and {rival!r} recurs, and no row has a context "
                "to tell the items apart. Name that column with --column context=HEADER."
            ),
        )
        yield _untimed_errors(trials)
        usual = trials.groupby(self.identity)[FURTHER].transform("first")
        yield (
            trials[trials[FURTHER] != usual],
            (
                "the choice between {target!r} and {rival!r} has other further rivals here than "
                "in an earlier row. Give both the same 'rival_2' and 'rival_3'."
            ),
        )

    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        condition = answers["condition"].str.lower()
        control = condition.isin(CONTROL_CONDITIONS)
        correct = (answers["response"] == answers["target"]).astype(float)
        kind, passed = condition.where(control, "critical"), correct.where(control)
        return answers.assign(correct=correct, control=control, kind=kind, passed=passed)

    def score_runs(self, answers: pd.DataFrame, mode: str) -> pd.DataFrame:
        likelier = np.where(answers["target_is_likeliest"], answers["target"], answers["rival"])
        return answers.assign(correct=answers["p_target"], response=likelier)

    def materials(self, trials: pd.DataFrame) -> Iterator[str]:
        counts = list(map(len, options_in(trials.drop_duplicates(self.identity))))
        if max(counts) > 2:
            yield (
                f"Here an item had {apa.span(counts)} options, of which all but the target were "
                "rivals. A model's score is the target's share among all of them."
            )

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        match settings:
            case {"mode": "choice", "left_key": left, "right_key": right}:
                yield _presentation(settings)
                action = "clicked on one of two continuations, shown left and right"
                yield how_answered(action, f"{left} and {right}", settings)
                if "option_order" in settings.get("columns", ()):
                    yield "Three or four options stood below each other, with digits as keys."


CHOICE = ChoiceParadigm()


def _presentation(settings: Mapping[str, Any]) -> str:
    if settings.get("presentation") == "word-by-word":
        word, gap = (apa.milliseconds(settings[name]) for name in ("word_seconds", "gap_seconds"))
        return f"The context was shown word by word, each for {word} with a blank of {gap}."
    if settings.get("presentation") == "self-paced":
        return "The context was read word by word, at the participant's own pace."
    return f"{'Any other' if settings.get('spoken') else 'The'} context was shown whole."


@lru_cache(maxsize=2**14)
def _item(*texts: str) -> Item:
    return Item.parse(dict(zip(_OPTIONS, map(_unguarded, texts), strict=True)))


@lru_cache(maxsize=2**15)
def _chosen(item: Item, response: str) -> str:
    """A word such as "none" is a timeout only if it is neither choice."""
    try:
        return item.chosen(_unguarded(response))
    except InputError as error:
        if is_missing(response):
            return ""
        raise InputError(
            f"{error} --recode response:THEIRS=OURS translates a lab's own codes, "
            "--column correct=HEADER uses a column of scores instead, and "
            "--select COLUMN=VALUE keeps only the rows with answers."
        ) from None


def _implied(item: Item, correct: str, key: str | None) -> str:
    """PsychoPy, OpenSesame and others score a trial without an answer as 0."""
    if is_missing(correct):
        return ""
    if not (is_true(correct) or is_false(correct)):
        raise InputError(
            f"{correct[:200]!r} does not say whether the answer was correct. Write 1 for the "
            "target and 0 for the rival, or leave the cell empty for a timeout. "
            "--recode correct:right=1,wrong=0 translates a lab's own codes."
        )
    if is_true(correct):
        return item.target
    timed_out = key is not None and is_missing(key) and key.lower() != item.rival.lower()
    return "" if timed_out else item.rival


def _untimed_errors(trials: pd.DataFrame) -> BadRows:
    """Without the keys, such a 0 cannot be told from an error whose time was removed."""
    timed = trials["rt"].notna()
    has_times = timed.groupby([trials[key] for key in SESSION]).transform("any")
    untimed = trials[has_times & ~timed & trials["score_only"] & (trials["response"] != "")]
    if len(untimed) <= _UNTIMED_BY_CHANCE or (untimed["response"] == untimed["target"]).any():
        untimed = untimed.head(0)
    return untimed, (
        "only wrong answers lack a response time, so they may be timeouts. Empty their 'correct' "
        "if they are, or add a column 'response' with the key that was pressed and give "
        "--column correct=HEADER."
    )


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running text such as "-ed"."""
    return re.sub(r"^'(?=[-=+@])", "", cell)
