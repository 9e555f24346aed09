"""The one scorer, for the answers of people and of models."""

from functools import lru_cache

import numpy as np
import pandas as pd

from stimuli.phrase.trials import ALL_READINGS, Kind, Trial, answer_text


@lru_cache(maxsize=2**15)
def _meaning(phrase: str, picture: str) -> tuple[str | bool, ...]:
    trial = Trial.parse(phrase, picture)
    answers = tuple(map(answer_text, trial.readings.values()))
    flags = len(set(answers)) > 1, trial.shapes_matter
    return trial.kind.value, trial.phrase.ordinal, *flags, *answers


def score(answers: pd.DataFrame) -> pd.DataFrame:
    """Add what each answer means to a table with `phrase`, `picture` and `response`.

    New columns: the trial's `kind` and `ordinal`; whether its `readings_differ` and its
    `shapes_matter`; each reading's answer (`hierarchical_answer`, and so on); and whether the
    response is that answer (`hierarchical`, `linear`, `by_shape`, `by_colour`). A response of
    *yes* or *no* follows a reading if it says rightly whether that reading finds a target.
    """
    which = answers.groupby(["phrase", "picture"], observed=True).ngroup().to_numpy()
    items = answers.iloc[np.unique(which, return_index=True)[1]]
    meanings = pd.DataFrame(
        map(_meaning, items["phrase"].tolist(), items["picture"].tolist()),
        columns=["kind", "ordinal", "readings_differ", "shapes_matter", *ALL_READINGS],
    )

    def per_answer(column: str) -> pd.Categorical:
        return pd.Categorical(meanings[column].tolist()).take(which)

    added = {"kind": per_answer("kind"), "ordinal": per_answer("ordinal")}
    given, responses = pd.factorize(answers["response"], use_na_sentinel=False)
    for reading in ALL_READINGS:
        expected = per_answer(reading)
        agrees = [[_agrees(r, answer) for answer in expected.categories] for r in responses]
        added[f"{reading}_answer"] = expected
        added[reading] = np.array(agrees, dtype=bool, ndmin=2)[given, expected.codes]
    for flag in ("readings_differ", "shapes_matter"):
        added[flag] = meanings[flag].to_numpy(bool)[which]
    return answers.assign(**added)


def separates(kinds: pd.Series) -> pd.Series:
    """Which trials have different answers under the hierarchical and the linear reading."""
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
