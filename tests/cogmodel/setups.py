from random import Random

import numpy as np

from cogmodel.inputs.encoding import Encoder
from cogmodel.inputs.word_vectors import built_in_vectors
from cogmodel.models.initial_weights import phrase_lstm_weights
from cogmodel.training.phrase.learner import RunSetup
from stimuli.phrase.designs import DESIGNS, Regime


def make_setup(seed=0, *, hidden=20, word2vec=False, **regime):
    """A run's weights and training set, and the inputs of a test set."""
    regime = Regime(**{"training": "extrapolation", "train_size": 70} | regime)
    train, tests = regime.draw(Random(seed), Random(seed))
    vectors = built_in_vectors() if word2vec else None
    encoder = Encoder(DESIGNS[regime.design], regime.colours + regime.shapes, vectors)
    weights = phrase_lstm_weights(encoder.input_size, hidden, 9, np.random.default_rng(seed))
    setup = RunSetup(weights, encoder.encode(train.trials), np.array(train.targets) - 1)
    return setup, encoder.encode(tests.popitem()[1].trials)
