"""How well a language model predicts plain sentences."""

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.initial_weights import Weights
from cogmodel.seq2seq.trainers import Scorer
from cogmodel.training.seq2seq.early_stopping import Trainer


def surprisals(trainer: Trainer, weights: Weights, sentences: EncodedExamples) -> np.ndarray:
    """Of each whole sentence, end mark included, in bits."""
    assert isinstance(trainer, Scorer)
    return -trainer.log_probabilities(weights, sentences) / np.log(2)
