"""The one scorer, for the answers of people and of models."""

from functools import lru_cache

import numpy as np
import pandas as pd

from stimuli.phrase.trials import Kind, Trial, answer_text

READINGS = ("hierarchical", "linear")
_parse = lru_cache(maxsize=2**15)(Trial.parse)


def score(answers: pd.DataFrame) -> pd.DataFrame:
    """Add what each answer means to a table with `phrase`, `picture` and `response`.

    New columns: the trial's `kind` and `ordinal`; each reading's answer (`hierarchical_answer`,
    `linear_answer`); and whether the response is that answer (`hierarchical`, `linear`). A response
    of *yes* or *no* follows a reading if it says rightly whether that reading finds a target.
    """
    which = answers.groupby(["phrase", "picture"], observed=True).ngroup().to_numpy()
    items = answers.iloc[np.unique(which, return_index=True)[1]]
    trials = list(map(_parse, items["phrase"].tolist(), items["picture"].tolist()))

    def per_answer(values: list[str]) -> pd.Categorical:
        return pd.Categorical(values).take(which)

    scored = answers.assign(
        kind=per_answer([trial.kind.value for trial in trials]),
        ordinal=per_answer([trial.phrase.ordinal for trial in trials]),
    )
    given, responses = pd.factorize(answers["response"], use_na_sentinel=False)
    for reading in READINGS:
        expected = per_answer([answer_text(getattr(trial, reading)) for trial in trials])
        agrees = [[_agrees(r, answer) for answer in expected.categories] for r in responses]
        scored[f"{reading}_answer"] = expected
        scored[reading] = np.array(agrees, dtype=bool, ndmin=2)[given, expected.codes]
    return scored


def separates(kinds: pd.Series) -> pd.Series:
    """Which trials have different answers under the two readings."""
    return ~kinds.isin([Kind.CONVERGENT, Kind.NEITHER])


def critical(kinds: pd.Series, mode: str) -> pd.Series:
    """The trials on which people are compared with models.

    When pointing, those are the divergent ones, if there are any. Both readings say *yes* to
    these, so verification takes the trials in which only one reading finds a target.
    """
    divergent = kinds == Kind.DIVERGENT
    return divergent if mode == "pointing" and divergent.any() else separates(kinds) & ~divergent


def _agrees(response: object, answer: str) -> bool:
    return str(response) in (answer, "no" if answer == "absent" else "yes")
