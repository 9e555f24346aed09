"""Trials as a DataFrame that spells out what a probe might look for, and back."""

from collections.abc import Iterable
from itertools import accumulate

import pandas as pd

from stimuli.io.errors import InputError, located
from stimuli.io.frames import column_of
from stimuli.phrase.trials import Trial, answer_text


def trial_table(trials: Iterable[Trial]) -> pd.DataFrame:
    """A row per trial, with the columns that docs/reference/activations.md describes."""
    rows = []
    for trial in trials:
        counts = accumulate(map(int, trial.matches))
        rows.append(
            {
                "phrase": str(trial.phrase),
                "picture": trial.picture_text,
                "ordinal": trial.phrase.ordinal,
                "colour": " ".join(trial.phrase.adjectives),
                "shape": trial.phrase.noun,
                "kind": trial.kind.value,
                "hierarchical_answer": answer_text(trial.hierarchical),
                "linear_answer": answer_text(trial.linear),
                **{f"object_{n}": str(shown) for n, shown in enumerate(trial.picture, 1)},
                **{f"count_{n}": count for n, count in enumerate(counts, 1)},
            }
        )
    return pd.DataFrame(rows)


def trials_in(table: pd.DataFrame) -> list[Trial]:
    """The trial of each row, repeated ones too, from the columns `phrase` and `picture`."""
    columns = []
    for name in ("phrase", "picture"):
        if (column := column_of(table, name)) is None:
            raise InputError(f"the DataFrame of trials has no column {name!r}. Add it.")
        columns.append(column)
    trials = []
    for label, phrase, picture in zip(table.index, *columns, strict=True):
        with located(f"the DataFrame of trials, at index {label!r}"):
            trials.append(Trial.parse(str(phrase), str(picture)))
    return trials
