"""Scoring outputs against inputs and targets, and the paper's proportions and error tables."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from stimuli.syntax.grammar import BUILT_IN, Grammar
from stimuli.syntax.phenomena import ERROR_TABLES, KINDS, TASK_TOKENS
from stimuli.syntax.phenomena.question import first_word_by_clause, fronted_by_deleted
from stimuli.syntax.verdicts import MISSING, Judge, Sentence

__all__ = ["Scorer", "first_word_by_clause", "fronted_by_deleted", "proportions", "score"]


class Scorer:
    """Scores the outputs of any number of runs against the same inputs and targets."""

    def __init__(
        self,
        inputs: Iterable[Sentence],
        targets: Iterable[Sentence],
        *,
        grammar: Grammar | None = None,
    ):
        self._judges = [Judge(i, t, grammar) for i, t in zip(inputs, targets, strict=True)]
        grammars = [grammar] if grammar else BUILT_IN.values()
        shapes = dict.fromkeys(name for one in grammars for name in one.noun_phrases)
        self._about = {
            "task_token": pd.Categorical([j.task_token for j in self._judges], TASK_TOKENS),
            "subject": pd.Categorical([j.subject for j in self._judges], [*shapes]),
        }

    def score(self, outputs: Iterable[Sentence]) -> pd.DataFrame:
        """A row for each output. Letter case and brackets are ignored.

        `full`, `pos`: the words, or their parts of speech, are the target's.
        `key`: so is the main verb (tense, and only if `pos`) or else the first word.
        `task_token`, `subject`: what the input asks for, and the shape of its subject.
        `fronted`, `deleted`, for `quest`: which auxiliary starts the output, and which one is all
        that the rest of the output lacks.
        `main_verb`, `number`, for `present`: whose form the main verb has, and whether its
        number is the target's.

        A value is missing where it does not apply, or the grammar does not cover the sentence.
        """
        rows = [judge.verdict(output) for judge, output in zip(self._judges, outputs, strict=True)]
        codes = np.fromiter(chain.from_iterable(rows), np.int8).reshape(-1, 3 + len(KINDS))
        full, pos, key, *errors = codes.T
        return pd.DataFrame(
            {
                "full": full == 1,
                "pos": pd.arrays.BooleanArray(pos == 1, pos == MISSING),
                "key": key == 1,
                **self._about,
                **{
                    column: pd.Categorical.from_codes(values, [kind.name for kind in kinds])
                    for (column, kinds), values in zip(KINDS.items(), errors, strict=True)
                },
            }
        )


def score(
    inputs: Iterable[Sentence], targets: Iterable[Sentence], outputs: Iterable[Sentence]
) -> pd.DataFrame:
    """Score one run. `Scorer.score` describes the columns."""
    return Scorer(inputs, targets).score(outputs)


def proportions(scored: pd.DataFrame) -> dict[str, float]:
    """`full`, `pos` and `key`, then each kind of answer, as in `fronted_first` or `number_wrong`.

    A kind's share is of the sentences it applies to: in a generalization set, all of them.
    """
    shares = {name: float(scored[name].astype(float).mean()) for name in ("full", "pos", "key")}
    for column in KINDS:
        if scored[column].notna().any():
            kinds = scored[column].value_counts(normalize=True, sort=False)
            shares |= {f"{column}_{kind}": float(share) for kind, share in kinds.items()}
    return shares


def error_tables(scored: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The error tables of each phenomenon that these outputs are of, by name."""
    return {
        name: table.make(scored)
        for name, table in ERROR_TABLES.items()
        if scored[table.column].notna().any()
    }
