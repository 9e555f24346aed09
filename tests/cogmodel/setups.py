from random import Random

import numpy as np

from cogmodel.inputs.encoding import Encoder
from cogmodel.inputs.word_vectors import built_in_vectors
from cogmodel.models.initial_weights import phrase_lstm_weights
from cogmodel.training.phrase.learner import RunSetup
from stimuli.phrase.designs import DESIGNS, Regime
from stimuli.phrase.trials import Object
from stimuli.phrase.world import World


def objects(names):
    return tuple(map(Object.parse, names.split()))


ANIMALS = objects("plain-bear plain-dog striped-bear striped-dog")
BEARS = World(6, ("second", "third", "fourth"), ANIMALS, ANIMALS)
RAGGED = World(
    5,
    ("first", "second", "third", "last"),
    objects("ball big-red-ball red-ball red-square"),
    objects("ball big-red-ball red-square small-red-ball"),
)
"""An odd row, phrases of three lengths, and objects with different numbers of properties."""


def make_setup(seed=0, *, hidden=20, word2vec=False, wording=None, **regime):
    """A run's weights and training set, and the inputs of a test set."""
    regime = Regime(**{"training": "extrapolation", "train_size": 70} | regime)
    train, tests = regime.draw(Random(seed), Random(seed))
    vectors = built_in_vectors() if word2vec else None
    encoder = Encoder(DESIGNS[regime.design], regime.world, vectors, wording)
    weights = phrase_lstm_weights(
        encoder.input_size, hidden, encoder.outputs, np.random.default_rng(seed)
    )
    setup = RunSetup(weights, encoder.encode(train.trials), encoder.labels(train.targets))
    return setup, encoder.encode(tests.popitem()[1].trials)
