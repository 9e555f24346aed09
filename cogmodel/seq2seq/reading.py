"""A trained language model's surprisal at each word of a list of sentences."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from cogmodel.inputs.sentences import encode
from cogmodel.models.architecture import LM
from cogmodel.runs import surprisals
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.surprisals import Score, SentenceScores
from cogmodel.seq2seq.forced_choice import check_finite, known_words
from cogmodel.seq2seq.trained import TrainedModel
from cogmodel.training.seq2seq.module_engine import ModuleSeq2Seq
from stimuli.io.errors import InputError
from stimuli.reading import SentenceList
from stimuli.spelling import as_tokens
from stimuli.syntax.examples import Example
from stimuli.syntax.tasks import TASKS
from stimuli.syntax.trees import MAX_TOKENS, Tokens

_TRAINED_ON = "the sentence was in its training set"
_UNKNOWN = "it was not trained on a word, and cannot read past that"
_TOO_LONG = f"it reads at most {MAX_TOKENS} tokens"


class SentenceScoring:
    """A list as the runs of one condition read it. Messages call that condition `name`."""

    def __init__(self, model: TrainedModel, sentences: SentenceList, name: str):
        if model.architecture.objective != LM or (model.task and TASKS[model.task].bracketed):
            raise InputError(
                f"{name} is not a language model of sentences as people read them, so it has no "
                "surprisal. Train one with --objective lm, or give this one a choice list."
            )
        known = known_words(model)
        self._words = [[as_tokens(word, known) for word in s.words] for s in sentences]
        self.examples = [
            Example((), tuple(token for word in words for token in word)) for words in self._words
        ]
        self._read = [
            tuple(takewhile(known.__contains__, example.target[:MAX_TOKENS]))
            for example in self.examples
        ]
        if all(len(r) < len(e.target) for r, e in zip(self._read, self.examples, strict=True)):
            first, read = self.examples[0].target, len(self._read[0])
            cause = _TOO_LONG if read == MAX_TOKENS else f"it was not trained on {first[read]!r}"
            raise InputError(
                f"{sentences.path}, row {sentences.items[0].row}: {name} can read neither this "
                f"sentence, as {cause}, nor any other to its end. Use words of its training set, "
                "or name another model."
            )

    @staticmethod
    def method(model: TrainedModel) -> str:
        """How this model's probabilities come about, in words."""
        return (
            "A word's surprisal is its own, in lower case and given the earlier words, plus that "
            "of its punctuation. A sentence's log probability is the sum over its words."
        )

    def record(self, model: TrainedModel, trained_on: np.ndarray, name: object) -> RunRecord:
        """One run's surprisals, but for the sentences that it was trained on."""
        readable = [Example((), tokens) for tokens in self._read if tokens]
        engine = ModuleSeq2Seq(
            model.architecture, model.vocabulary.is_end, model.engine.device, model.own
        )
        encoded = encode(readable, model.vocabulary, model.trees)
        found = engine.word_log_probabilities(model.weights, encoded)
        check_finite(np.concatenate(found), name)
        logs, scores = iter(found), []
        for words, read, is_trained_on in zip(self._words, self._read, trained_on, strict=True):
            own = list(_by_word(words, next(logs) if read else np.empty(0)))
            if is_trained_on:
                own = [_TRAINED_ON] * len(words)
            whole = own[-1] if isinstance(own[-1], str) else sum(map(float, own))
            scores.append(SentenceScores(whole, own))
        return surprisals.record(scores)


def _by_word(words: Sequence[Tokens], logs: np.ndarray) -> Iterator[Score]:
    """`logs` has a value for each token that was read."""
    stop = 0
    for tokens in words:
        start, stop = stop, stop + len(tokens)
        if stop <= len(logs):
            yield float(logs[start:stop].sum())
        else:
            yield _TOO_LONG if len(logs) == MAX_TOKENS else _UNKNOWN
