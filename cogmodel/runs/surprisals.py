"""A results folder of surprisals on one list of sentences, from pretrained or trained models."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cogmodel.runs import choices
from cogmodel.runs.folder import RunRecord

TASK = "surprisal"
WHOLE = 0
"""The `position` of the row that has a whole sentence's surprisal."""

prepare_folder = partial(choices.prepare_folder, task=TASK)

Score = float | str
"""The natural log of a probability, or else why there is none, as a clause after "because"."""


class SentenceScores(NamedTuple):
    """What one model makes of a sentence, and of each of its words."""

    whole: Score
    words: Sequence[Score]


def record(sentences: Sequence[SentenceScores]) -> RunRecord:
    """A run's surprisals in bits, in the list's order. A run that failed in training has none."""
    scores = [score for whole, words in sentences for score in (whole, *words)]
    logs = np.array([np.nan if isinstance(score, str) else score for score in scores], np.float64)
    positions = [position for s in sentences for position in range(WHOLE, len(s.words) + 1)]
    answers = {
        "position": np.array(positions, np.int32),
        "surprisal": -logs / np.log(2),
        "why_missing": np.array([s if isinstance(s, str) else "" for s in scores], str),
    }
    return RunRecord(answers, {"failed": not sentences})
