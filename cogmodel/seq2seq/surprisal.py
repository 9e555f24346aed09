"""How well a language model predicts plain sentences."""

from typing import Protocol, runtime_checkable

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.initial_weights import Weights
from cogmodel.training.seq2seq.early_stopping import Trainer


@runtime_checkable
class Scorer(Protocol):
    """What the trainers of language models also offer."""

    def log_probabilities(self, weights: Weights, examples: EncodedExamples) -> np.ndarray:
        """The natural log of each target's probability, given its input."""


def surprisals(trainer: Trainer, weights: Weights, sentences: EncodedExamples) -> np.ndarray:
    """Of each whole sentence, end mark included, in bits."""
    assert isinstance(trainer, Scorer)
    return -trainer.log_probabilities(weights, sentences) / np.log(2)
