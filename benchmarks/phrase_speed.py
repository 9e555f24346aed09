"""Time per update on one core: a plain `nn.LSTM` loop, the torch engine and the numba kernel.

Run it on an idle computer:  python -m benchmarks.phrase_speed
"""

from collections.abc import Callable
from random import Random

import numpy as np
import torch
from torch import nn

from benchmarks.limits import limit_in_milliseconds
from benchmarks.timing import milliseconds_per_update, use_one_core_fairly
from cogmodel.inputs.encoding import EMPTY, Encoder
from cogmodel.inputs.word_vectors import built_in_vectors
from cogmodel.models.initial_weights import phrase_lstm_weights
from cogmodel.training.phrase.kernel_engine import KernelLearner
from cogmodel.training.phrase.learner import BETAS, EPSILON, LEARNING_RATE, RunSetup
from cogmodel.training.phrase.torch_engine import TorchLearner
from stimuli.phrase import make_items, read_items
from stimuli.phrase.designs import DESIGNS, Regime
from stimuli.phrase.world import World

_BEARS = make_items(nouns=["bear", "dog"], adjectives=["striped", "plain"], length=6)
WORLDS = {"the paper's": None, "six bears and dogs": World.of(read_items(_BEARS))}
CASES = [
    ("the paper's", "interpolation", 500, "word2vec"),
    ("the paper's", "extrapolation", 500, "word2vec"),
    ("the paper's", "hierarchical", 100, "word2vec"),
    ("the paper's", "interpolation", 500, "one-hot"),
    ("the paper's", "hierarchical", 100, "one-hot"),
    ("six bears and dogs", "hierarchical", 500, "one-hot"),
    ("six bears and dogs", "hierarchical", 100, "one-hot"),
]
HIDDEN_SIZE = 100
ROUNDS = 7


def make_setup(training: str, size: int, words: str, world: World | None = None) -> RunSetup:
    regime = Regime(training=training, train_size=size, own_world=world)
    (trials, targets), _ = regime.draw(Random(0), Random(1))
    vectors = built_in_vectors() if words == "word2vec" else None
    encoder = Encoder(DESIGNS["paper"], regime.world, vectors)
    rng = np.random.default_rng(0)
    weights = phrase_lstm_weights(encoder.input_size, HIDDEN_SIZE, encoder.outputs, rng)
    return RunSetup(weights, encoder.encode(trials), encoder.labels(targets))


def plain_loop(setup: RunSetup) -> Callable[[int], None]:
    """The model as one would first write it, with its data already in tensors."""
    inputs, labels = torch.tensor(setup.inputs.dense()), torch.tensor(setup.labels)
    loss_weights = torch.tensor(setup.loss_weights(), dtype=torch.float32)
    lstm = nn.LSTM(setup.inputs.input_size, HIDDEN_SIZE, batch_first=True)
    output = nn.Linear(HIDDEN_SIZE, len(setup.weights["output.bias"]))
    parameters = [*lstm.parameters(), *output.parameters()]
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE, BETAS, EPSILON)

    def update(count: int) -> None:
        for _ in range(count):
            optimizer.zero_grad()
            logits = output(lstm(inputs)[0][:, -1])
            losses = nn.functional.cross_entropy(logits, labels, reduction="none")
            (losses @ loss_weights).backward()
            optimizer.step()

    return update


def arithmetic(setup: RunSetup) -> int:
    """Of the products that remain if each distinct start of a phrase is read once.

    A weight takes two operations forward, two for its gradient, and two for that of its input.
    """
    words, gates = setup.inputs.words, 4 * HIDDEN_SIZE
    phrases = {tuple(phrase[phrase != EMPTY]) for phrase in words}
    starts = {phrase[: n + 1] for phrase in phrases for n in range(len(phrase))}
    recurrent = 6 * len(starts) * HIDDEN_SIZE * gates
    output = 6 * len(words) * setup.weights["output.weight"].size
    return recurrent + output + 4 * setup.inputs.word_vectors.size * gates


def main() -> None:
    use_one_core_fairly()
    print("| objects | training | trials | input | plain, ms | torch, ms | kernel, ms ", end="")
    print("| speed-up | share of the limit |\n|---|---|--:|---|--:|--:|--:|--:|--:|")
    for world, training, size, words in CASES:
        setup = make_setup(training, size, words, WORLDS[world])
        loops = [
            (plain_loop(setup), 30),
            (TorchLearner([setup]).update, 30),
            (KernelLearner(setup).update, 700),
        ]
        plain, engine, kernel = milliseconds_per_update(loops, ROUNDS)
        limit = limit_in_milliseconds(arithmetic(setup))
        print(
            f"| {world} | {training} | {size} | {words} | {plain:.2f} | {engine:.2f} "
            f"| {kernel:.3f} | {plain / kernel:.0f} | {limit / kernel:.0%} |"
        )


if __name__ == "__main__":
    main()
