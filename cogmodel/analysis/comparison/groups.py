"""Runs in the role of participants: their answers to the items that people get."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.paradigm import Paradigm

_CERTAIN = 0.0005
"""A model this near to 0 or 1 on average shows as 0.0% or 100.0%, and is tested as that.

What varies in its last decimals would otherwise give a t in the millions.
"""


class ModelGroup(NamedTuple):
    """A condition's runs.

    `answers` has `participant`, the paradigm's identity as categories, `trained_on`, and whatever
    the paradigm scores.
    """

    paradigm: Paradigm
    name: str
    in_words: str
    taught: bool
    """Whether its training showed it the answers that follow a reading."""
    baseline: bool
    answers: pd.DataFrame
    source: str
    is_sample: bool = True
    """False for a pretrained model, which is one observation however often it was asked."""
    caveat: str = ""
    """What a reader must know beside its scores."""
    listed: pd.DataFrame | None = None
    """Its item list with `item_set`, `condition` and the factors, for a report without people."""
    label: str = ""
    """Its name in figures and tables, if `name` is not for readers."""
    brief: str = ""
    """For a plain sentence, if the label is too long: ``the LSTM with ambiguous training``."""
    gloss: str = ""
    """A sentence that explains the terms in its label."""
    uncertainty: Callable[[], pd.DataFrame] | None = None
    """Gives each item's identity and `bits`, the entropy of the answer as a mean over runs."""

    def trials(self, mode: str, items: pd.DataFrame | None = None) -> pd.DataFrame:
        """The scored answers to some items, but for those that a run was trained on."""
        answers, identity = self.answers[~self.answers["trained_on"]], self.paradigm.identity
        if items is not None:  # Matching categories is far quicker than matching text.
            known = np.all([items[c].isin(answers[c].cat.categories) for c in identity], axis=0)
            answers = answers.merge(items[known].astype(dict(answers[identity].dtypes)))
        scored = self.paradigm.score_runs(answers, mode)
        outcome = scored[self.paradigm.measure.column]
        if (self.paradigm.link.kind == "probability") and (
            outcome - outcome.round()
        ).abs().mean() < _CERTAIN:
            scored[self.paradigm.measure.column] = outcome.round()
        return scored.astype({"participant": str, "response": str}).assign(group=self.name)


def told_apart(studies: Sequence[Sequence[ModelGroup]]) -> list[ModelGroup]:
    """The groups of all studies. A name that several share gets each one's number."""
    uses = Counter(group.name for groups in studies for group in groups)
    named = []
    for number, groups in enumerate(studies, start=1):
        for group in groups:
            origin = "" if uses[group.name] == 1 else f" in study {number}"
            texts = {
                field: getattr(group, field) for field in ("name", "in_words", "label", "brief")
            }
            named.append(group._replace(**{f: text + origin for f, text in texts.items() if text}))
    return named
