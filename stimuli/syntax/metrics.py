"""Scoring outputs against inputs and targets, and the paper's proportions and error tables."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from sys import intern

import numpy as np
import pandas as pd

from stimuli.io.errors import check_whole_number
from stimuli.syntax.beyond_grammar import fronted_words
from stimuli.syntax.coverage import Coverage
from stimuli.syntax.grammar import BUILT_IN, Grammar
from stimuli.syntax.judge import MISSING, Judge, Rule, Sentence, words_of
from stimuli.syntax.phenomena import ERROR_TABLES, KINDS, TASK_TOKENS
from stimuli.syntax.phenomena.question import first_word_by_clause, fronted_by_deleted
from stimuli.syntax.trees import MAX_TOKENS, Tokens

__all__ = ["Scorer", "first_word_by_clause", "fronted_by_deleted", "proportions", "score"]


class Scorer:
    """Scores the outputs of any number of runs against the same inputs and targets.

    `linear` gives the linear rule's output for each input, or an empty one. `key_word` is the key
    word's position in the target, from 1. Either takes the place of what our grammar says.
    `grammar`, from `read_grammar`, is the one that the sentences were drawn from, if not ours.
    """

    def __init__(
        self,
        inputs: Iterable[Sentence],
        targets: Iterable[Sentence],
        *,
        grammar: Grammar | None = None,
        linear: Iterable[Sentence] = (),
        key_word: int | None = None,
    ):
        sources, wanted = _stored(inputs), _stored(targets)
        rivals = _stored(linear) or [()] * len(sources)
        if key_word is not None:
            check_whole_number("the key word's position", key_word, 1, MAX_TOKENS)
        self._anew = partial(
            Scorer, sources, wanted, grammar=grammar, linear=rivals, key_word=key_word
        )
        auxiliaries = cache(partial(fronted_words, sources, wanted))
        self._judges = [
            Judge(source, target, grammar, linear=rival, key_word=key_word, auxiliaries=auxiliaries)
            for source, target, rival in zip(sources, wanted, rivals, strict=True)
        ]
        grammars = [grammar] if grammar else BUILT_IN.values()
        shapes = dict.fromkeys(name for one in grammars for name in one.noun_phrases)
        self._about = {
            "task_token": pd.Categorical([j.task_token for j in self._judges], TASK_TOKENS),
            "subject": pd.Categorical([j.subject for j in self._judges], [*shapes]),
        }

    def __reduce__(self) -> tuple[Callable[[], "Scorer"], tuple[()]]:
        """Examiners are closures, so another process makes the judges anew."""
        return self._anew, ()

    @cached_property
    def coverage(self) -> Coverage:
        """For how many of the sentences the key word and the two rules are known."""
        return Coverage(self._judges)

    def score(self, outputs: Iterable[Sentence]) -> pd.DataFrame:
        """A row for each output. Letter case and brackets are ignored.

        `full`, `pos`: the words, or their parts of speech, are the target's.
        `key`: so is the key word, such as a question's first word or a main verb.
        `rule`: `hierarchical`, `linear` or `other`, by the first word at which the rules differ.
        `linear_full`: the words are those of the linear rule, where that differs from the other.
        `task_token`, `subject`: what the input asks for, and the shape of its subject.
        `fronted`, `deleted`, for `quest`: which auxiliary starts the output, and which one is all
        that the rest of the output lacks.
        `main_verb`, `number`, for `present`: whose form the main verb has, and whether its
        number is the target's.

        A value is missing where it does not apply, or is not known for the sentence.
        """
        rows = [judge.verdict(output) for judge, output in zip(self._judges, outputs, strict=True)]
        codes = np.frombuffer(b"".join(rows), np.int8).reshape(-1, 5 + len(KINDS))
        full, pos, key, linear_full, rule, *errors = codes.T.copy()
        return pd.DataFrame(
            {
                "full": full == 1,
                "pos": _true_or_missing(pos),
                "key": _true_or_missing(key),
                **self._about,
                **{
                    column: pd.Categorical.from_codes(values, [kind.name for kind in kinds])
                    for (column, kinds), values in zip(KINDS.items(), errors, strict=True)
                },
                "rule": pd.Categorical.from_codes(rule, [kind.name for kind in Rule]),
                "linear_full": _true_or_missing(linear_full),
            }
        )


def score(
    inputs: Iterable[Sentence],
    targets: Iterable[Sentence],
    outputs: Iterable[Sentence],
    *,
    grammar: Grammar | None = None,
    linear: Iterable[Sentence] = (),
    key_word: int | None = None,
) -> pd.DataFrame:
    """Score one run's outputs. Letter case and brackets are ignored.

    Args:
        inputs: Sentences with their task tokens, as text or tokens.
        targets: The right output for each.
        outputs: The run's output for each.
        grammar: From `read_grammar`, the one that the sentences were drawn from, if it is not ours.
        linear: The linear rule's output for each input, in place of what the grammar says.
        key_word: The key word's position in the target, from 1, in place of what the grammar says.

    Returns:
        A row for each output. A value is missing where it does not apply, or is not known.

        - `full`, `pos`, `key`: whether its words, parts of speech or key word are the target's.
        - `rule`, `linear_full`: the rule that it follows, and whether it does so in every word.
        - `task_token`, `subject`: what the input asks for, and the shape of its subject.
        - `fronted`, `deleted`, `main_verb`, `number` and others: kinds of answer, as `Scorer.score`
          describes them.

    Example:
        >>> scored = score(["my yak does read . quest"], ["does my yak read ?"], ["does my yak ?"])
        >>> scored[["full", "key"]].to_dict("records")
        [{'full': False, 'key': True}]
    """
    return Scorer(inputs, targets, grammar=grammar, linear=linear, key_word=key_word).score(outputs)


def proportions(scored: pd.DataFrame) -> dict[str, float]:
    """Sum up one run's scores.

    Args:
        scored: What `score` gave.

    Returns:
        `full`, `pos` and `key`, then each kind of answer, as in `fronted_first` or `rule_linear`.
        Each share is of the sentences for which it is known. With none, `pos` and `key` are NaN.

    Example:
        >>> from stimuli.syntax import Sizes, generate
        >>> from stimuli.syntax.metrics import score
        >>> inputs, targets, *_ = zip(*generate("question", sizes=Sizes(20, 2, 2, 20)).gen)
        >>> proportions(score(inputs, targets, outputs=targets))["fronted_main"]
        1.0
    """
    shares = {name: float(scored[name].astype(float).mean()) for name in ("full", "pos", "key")}
    for column in (*KINDS, "rule"):
        if scored[column].notna().any():
            kinds = scored[column].value_counts(normalize=True, sort=False)
            shares |= {f"{column}_{kind}": float(share) for kind, share in kinds.items()}
    if scored["linear_full"].notna().any():
        shares["linear_full"] = float(scored["linear_full"].astype(float).mean())
    return shares


def error_tables(scored: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The error tables of each phenomenon that these outputs are of, by name."""
    return {
        name: table.make(scored)
        for name, table in ERROR_TABLES.items()
        if scored[table.column].notna().any()
    }


def perplexity(surprisals: Iterable[float], sentences: Iterable[Sentence]) -> float:
    """Per token, from each sentence's surprisal in bits."""
    tokens = sum(len(text.split() if isinstance(text, str) else text) for text in sentences)
    with np.errstate(over="ignore"):
        return float(np.exp2(sum(surprisals) / tokens))


def _stored(sentences: Iterable[Sentence]) -> list[Tokens]:
    """Each word is stored once, however often it occurs."""
    return [tuple(map(intern, words_of(sentence))) for sentence in sentences]


def _true_or_missing(codes: np.ndarray) -> pd.arrays.BooleanArray:
    return pd.arrays.BooleanArray(codes == 1, codes == MISSING)
