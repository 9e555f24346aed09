"""The numba engine: one run of the phrase LSTM, laid out for `kernels.phrase_lstm`."""

from collections.abc import Sequence

import numpy as np

from cogmodel.inputs.encoding import EMPTY, EncodedTrials
from cogmodel.models.initial_weights import Weights
from cogmodel.training.kernels import phrase_lstm
from cogmodel.training.kernels.arithmetic import Parameter
from cogmodel.training.kernels.phrase_lstm import BLOCK, GRADIENT_ROWS, Parameters, Tree, Work
from cogmodel.training.kernels.simd import aligned_zeros, padded
from cogmodel.training.phrase.learner import BETAS, EPSILON, LEARNING_RATE, RunSetup


class KernelLearner:
    """Trains a stack of one run, on one core."""

    def __init__(self, setup: RunSetup):
        self._network = _Network(setup.weights, setup.inputs)
        trials = np.arange(len(setup.labels))
        self._targets = aligned_zeros(len(setup.weights["output.bias"]), padded(len(trials)))
        self._targets[setup.labels, trials] = setup.loss_weights()
        self._done = 0

    def update(self, count: int) -> None:
        optimizer = (LEARNING_RATE, BETAS, EPSILON)
        phrase_lstm.update(*self._network.arrays, self._targets, self._done, count, optimizer)
        self._done += count

    def predict(self, inputs: Sequence[EncodedTrials]) -> list[np.ndarray]:
        (trials,) = inputs
        out = aligned_zeros(len(self._targets), padded(len(trials)))
        phrase_lstm.predict(*_Network(self._network.weights(), trials).arrays, out)
        return [out.T[: len(trials)].copy()]

    def weights(self) -> list[Weights]:
        return [self._network.weights()]


class _Network:
    """The kernel's arrays for some weights and trials.

    Rows of the input weights that no picture turns on have no gradient, so they are left out.
    """

    def __init__(self, weights: Weights, trials: EncodedTrials):
        self._input_weight = weights["cell.input.weight"]
        self._features = np.unique(trials.features[trials.features != EMPTY])
        self._parameters = Parameters(
            word=_parameter(self._input_weight[: trials.word_vectors.shape[1]], parts=4),
            picture=_parameter(self._input_weight[self._features], parts=4),
            recurrent=_parameter(weights["cell.recurrent.weight"], parts=4),
            bias=_parameter(weights["cell.input.bias"][None], parts=4),
            output=_parameter(weights["output.weight"].T),
            output_bias=_parameter(weights["output.bias"][None]),
        )
        tree = _tree(trials, self._features)
        self.arrays = self._parameters, tree, _work(self._parameters, tree)

    def weights(self) -> Weights:
        word, picture, recurrent, bias, output, output_bias = (p.value for p in self._parameters)
        size = len(recurrent)

        def gates(matrix: np.ndarray) -> np.ndarray:
            return matrix.reshape(len(matrix), 4, -1)[..., :size].reshape(len(matrix), -1).copy()

        input_weight = self._input_weight.copy()
        input_weight[: len(word)], input_weight[self._features] = gates(word), gates(picture)
        return {
            "cell.input.weight": input_weight,
            "cell.input.bias": gates(bias)[0],
            "cell.recurrent.weight": gates(recurrent),
            "output.weight": output[:, :size].T.copy(),
            "output.bias": output_bias[0, : len(output)].copy(),
        }


def _parameter(matrix: np.ndarray, parts: int = 1) -> Parameter:
    """Pad each of the parts that make up a row to whole vectors."""
    rows, size = len(matrix), matrix.shape[1] // parts
    parameter = Parameter(*(aligned_zeros(rows, parts * padded(size)) for _ in Parameter._fields))
    parameter.value.reshape(rows, parts, -1)[..., :size] = matrix.reshape(rows, parts, size)
    return parameter


def _tree(trials: EncodedTrials, in_use: np.ndarray) -> Tree:
    vocabulary = len(trials.word_vectors)
    halves, half_rows = _distinct_rows(_halves(trials, in_use))
    zero_row = vocabulary + len(halves)

    levels = [np.zeros((1, 3), dtype=np.int64)]  # the root
    starts = [1]
    parents = np.zeros(len(trials), dtype=np.int64)
    for words in trials.words.T:
        if (said := words != EMPTY).any():
            steps = np.c_[parents, words, np.full(len(trials), zero_row)]
            level, which = _distinct_rows(steps[said])
            parents[said] = starts[-1] + which
            levels.append(level)
            starts.append(starts[-1] + len(level))
    levels.append(np.c_[parents, vocabulary + half_rows.reshape(-1, 2)])
    nodes, sizes = np.concatenate(levels), (halves < len(in_use)).sum(axis=1)
    return Tree(nodes, np.array(starts), trials.word_vectors, halves, sizes, trials.feature_value)


def _halves(trials: EncodedTrials, in_use: np.ndarray) -> np.ndarray:
    """Each picture as two rows of places in `in_use`, filled up with the place past its end."""
    places = np.full(trials.input_size + 1, len(in_use))  # The last is for `EMPTY`.
    places[in_use] = np.arange(len(in_use))
    features = trials.features
    if features.shape[1] % 2:
        features = np.pad(features, ((0, 0), (0, 1), (0, 0)), constant_values=EMPTY)
    return np.sort(places[features].reshape(2 * len(trials), -1), axis=1)


def _distinct_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a matrix in order, and which of them each row is.

    `np.unique` with an axis takes several times as long, which each check in training would pay.
    """
    order = np.lexsort(matrix.T[::-1])
    is_new = np.r_[True, np.diff(matrix[order], axis=0).any(axis=1)]
    which = np.empty_like(order)
    which[order] = is_new.cumsum() - 1
    return matrix[order[is_new]], which


def _work(parameters: Parameters, tree: Tree) -> Work:
    answers, size = parameters.output.value.shape
    terms, word_nodes = len(tree.word_vectors) + len(tree.halves) + 1, tree.starts[-1]
    states = word_nodes + BLOCK
    return Work(
        input_terms=aligned_zeros(terms, 4 * size),
        d_input_terms=aligned_zeros(terms, 4 * size),
        recurrent_terms=aligned_zeros(word_nodes, 4 * size),
        d_recurrent_terms=aligned_zeros(word_nodes, 4 * size),
        gates=aligned_zeros(states, 4 * size),
        steepness=np.repeat(np.array([[1, 1, 2, 1]], np.float32), size, axis=1),
        c=aligned_zeros(states, size),
        d_c=aligned_zeros(states, size),
        tanh_c=aligned_zeros(states, size),
        h=aligned_zeros(states, size),
        d_h=aligned_zeros(states, size),
        scores=aligned_zeros(answers, BLOCK),
        d_picture=aligned_zeros(*parameters.picture.value.shape),
        d_output=aligned_zeros(answers, size),
        d_output_bias=aligned_zeros(1, padded(answers)),
        d_rows=aligned_zeros(GRADIENT_ROWS, 4 * size),
    )
