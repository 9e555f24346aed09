"""Forward pass, gradients and updates of the phrase LSTM. Its engine lays out the arrays.

Trials that start alike share their first steps, so the inputs form a tree: a root, then a node for
each distinct first word, each first two words, and so on, and for each trial below its phrase. A
node is one LSTM step. Its gates are the sum of three rows that are computed once per update: its
parent's recurrent term, and two input terms (a word and nothing, or the two halves of a picture).

Names that start with `d_` are gradients of the loss.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import (
    WIDE,
    AdamStep,
    Parameter,
    adam,
    adam_step,
    add_to,
    clear,
    exp,
    load,
    load_wide,
    product,
    product_transposed,
    sigmoid,
    tanh,
)
from cogmodel.training.kernels.jit import entry_point, inlined, kernel
from cogmodel.training.kernels.simd import (
    LANES,
    Vector,
    flush_denormals,
    maximum,
    restore_denormals,
    store,
    total,
    zeros,
)

BLOCK = LANES
"""Trials go forward and backward in blocks, so that their activations stay in the cache."""
GRADIENT_ROWS = 12
"""For the same reason, a large gradient is computed and applied this many rows at a time."""


class Parameters(NamedTuple):
    """The weights. H is the hidden size, padded with units that stay at zero."""

    word: Parameter  # (word width, 4H)
    picture: Parameter  # (features in use, 4H)
    recurrent: Parameter  # (hidden size, 4H)
    bias: Parameter  # (1, 4H)
    output: Parameter  # (answers, H)
    output_bias: Parameter  # (1, answers padded)


class Tree(NamedTuple):
    """The inputs."""

    nodes: np.ndarray  # (nodes, 3): the parent and the rows of the two input terms
    starts: np.ndarray  # the first node of each word step, and last the first trial's
    word_vectors: np.ndarray  # (vocabulary, word width)
    halves: np.ndarray  # (distinct half pictures, features): rows of `Parameters.picture`
    half_sizes: np.ndarray  # how many features each half has
    feature_value: float


class Work(NamedTuple):
    """Intermediate values. States have a row per word node, then one per trial of a block."""

    input_terms: np.ndarray  # (vocabulary + halves + a zero row, 4H)
    d_input_terms: np.ndarray
    recurrent_terms: np.ndarray  # (word nodes, 4H)
    d_recurrent_terms: np.ndarray
    gates: np.ndarray  # (states, 4H): sigmoids, all four
    steepness: np.ndarray  # (1, 4H): 2 for the cell gate, since tanh(z) = 2 sigmoid(2z) - 1
    c: np.ndarray  # (states, H)
    d_c: np.ndarray
    tanh_c: np.ndarray
    h: np.ndarray
    d_h: np.ndarray
    scores: np.ndarray  # (answers, BLOCK): logits, then probabilities, then d_logits
    d_picture: np.ndarray
    d_output: np.ndarray
    d_output_bias: np.ndarray
    d_rows: np.ndarray  # (GRADIENT_ROWS, 4H)


@inlined
def _spread(work: Work, parent: int, left: int, right: int, column: int, d_gate: Vector) -> None:
    add_to(work.d_recurrent_terms, parent, column, d_gate)
    add_to(work.d_input_terms, left, column, d_gate)
    add_to(work.d_input_terms, right, column, d_gate)


@inlined
def _gates(work: Work, row: int, unit: int) -> tuple[Vector, Vector, Vector, Vector]:
    gates, size = work.gates, work.h.shape[1]
    i, f = load(gates, row, unit), load(gates, row, size + unit)
    return i, f, 2 * load(gates, row, 2 * size + unit) - 1, load(gates, row, 3 * size + unit)


@kernel
def _cells_forward(work: Work, nodes: np.ndarray, first_row: int) -> None:
    """Take one LSTM step for each node, into the state rows from `first_row` on."""
    size = work.h.shape[1]
    for n in range(len(nodes)):
        parent, left, right, row = nodes[n, 0], nodes[n, 1], nodes[n, 2], first_row + n
        for column in range(0, 4 * size, WIDE):
            z = load_wide(work.recurrent_terms, parent, column)
            z += load_wide(work.input_terms, left, column)
            z += load_wide(work.input_terms, right, column)
            store(work.gates, row, column, sigmoid(z * load_wide(work.steepness, 0, column)))
    for n in range(len(nodes)):
        parent, row = nodes[n, 0], first_row + n
        for unit in range(0, size, LANES):
            i, f, g, o = _gates(work, row, unit)
            c = f * load(work.c, parent, unit) + i * g
            tanh_c = tanh(c)
            store(work.c, row, unit, c)
            store(work.tanh_c, row, unit, tanh_c)
            store(work.h, row, unit, o * tanh_c)


@kernel
def _cells_backward(work: Work, nodes: np.ndarray, first_row: int) -> None:
    """Pass each node's d_h and d_c on to its parent and its input terms."""
    size = work.h.shape[1]
    for n in range(len(nodes)):
        parent, left, right, row = nodes[n, 0], nodes[n, 1], nodes[n, 2], first_row + n
        for unit in range(0, size, LANES):
            i, f, g, o = _gates(work, row, unit)
            tanh_c, d_h = load(work.tanh_c, row, unit), load(work.d_h, row, unit)
            d_c = load(work.d_c, row, unit) + d_h * o * (1 - tanh_c * tanh_c)
            d_f = d_c * f * (1 - f) * load(work.c, parent, unit)
            add_to(work.d_c, parent, unit, d_c * f)
            _spread(work, parent, left, right, unit, d_c * i * (1 - i) * g)
            _spread(work, parent, left, right, size + unit, d_f)
            _spread(work, parent, left, right, 2 * size + unit, d_c * i * (1 - g * g))
            _spread(work, parent, left, right, 3 * size + unit, d_h * o * (1 - o) * tanh_c)


@kernel
def _project_words(weights: Parameters, tree: Tree, work: Work) -> None:
    product(work.input_terms, tree.word_vectors, weights.word.value, False)


@kernel
def _project_pictures(weights: Parameters, tree: Tree, work: Work) -> None:
    first = len(tree.word_vectors)
    for half in range(len(tree.halves)):
        for column in range(0, work.gates.shape[1], WIDE):
            term = zeros(WIDE)
            for k in range(tree.half_sizes[half]):
                term += load_wide(weights.picture.value, tree.halves[half, k], column)
            store(work.input_terms, first + half, column, term * tree.feature_value)


@kernel
def _pictures_backward(tree: Tree, work: Work) -> None:
    first = len(tree.word_vectors)
    for half in range(len(tree.halves)):
        for column in range(0, work.gates.shape[1], WIDE):
            d_term = load_wide(work.d_input_terms, first + half, column) * tree.feature_value
            for k in range(tree.half_sizes[half]):
                row = tree.halves[half, k]
                store(work.d_picture, row, column, load_wide(work.d_picture, row, column) + d_term)


@kernel
def _words_forward(weights: Parameters, tree: Tree, work: Work) -> None:
    """Read all phrases, which leaves the recurrent terms that the trials need."""
    for node in range(tree.starts[-1]):
        for column in range(0, work.gates.shape[1], LANES):
            store(work.recurrent_terms, node, column, load(weights.bias.value, 0, column))
    recurrent = weights.recurrent.value
    for time in range(len(tree.starts) - 1):
        start, stop = tree.starts[time], tree.starts[time + 1]
        _cells_forward(work, tree.nodes[start:stop], start)
        hidden = work.h[start:stop, : len(recurrent)]
        product(work.recurrent_terms[start:stop], hidden, recurrent, True)


@kernel
def _words_backward(weights: Parameters, tree: Tree, work: Work) -> None:
    for time in range(len(tree.starts) - 2, -1, -1):
        start, stop = tree.starts[time], tree.starts[time + 1]
        d_terms = work.d_recurrent_terms[start:stop]
        product_transposed(work.d_h[start:stop], d_terms, weights.recurrent.value)
        _cells_backward(work, tree.nodes[start:stop], start)


@kernel
def _block_forward(weights: Parameters, tree: Tree, work: Work, trial: int) -> None:
    """Leave the probabilities of a block of trials in `work.scores`, one trial per lane."""
    first, scores = tree.starts[-1], work.scores
    _cells_forward(work, tree.nodes[first + trial : first + trial + BLOCK], first)
    product_transposed(scores, weights.output.value, work.h[first:])
    highest = zeros(LANES) - np.inf
    for answer in range(len(scores)):
        add_to(scores, answer, 0, weights.output_bias.value[0, answer])
        highest = maximum(highest, load(scores, answer, 0))
    normalizer = zeros(LANES)
    for answer in range(len(scores)):
        store(scores, answer, 0, exp(load(scores, answer, 0) - highest))
        normalizer += load(scores, answer, 0)
    for answer in range(len(scores)):
        store(scores, answer, 0, load(scores, answer, 0) / normalizer)


@kernel
def _block_backward(
    weights: Parameters, tree: Tree, work: Work, trial: int, targets: np.ndarray
) -> None:
    first, scores = tree.starts[-1], work.scores
    loss_weight = zeros(LANES)
    for answer in range(len(scores)):
        loss_weight += load(targets, answer, trial)
    for answer in range(len(scores)):
        d_logit = loss_weight * load(scores, answer, 0) - load(targets, answer, trial)
        store(scores, answer, 0, d_logit)
        work.d_output_bias[0, answer] += total(d_logit)
    product(work.d_output, scores, work.h[first:], True)
    product(work.d_h[first:], scores.T, weights.output.value, False)
    _cells_backward(work, tree.nodes[first + trial : first + trial + BLOCK], first)


@kernel
def _update_words(weights: Parameters, tree: Tree, work: Work, step: AdamStep) -> None:
    """Update the word weights, and project the words again while those rows are in the cache."""
    for start in range(0, len(weights.word.value), GRADIENT_ROWS):
        vectors = tree.word_vectors[:, start : start + GRADIENT_ROWS]
        gradient = work.d_rows[: vectors.shape[1]]
        product(gradient, vectors.T, work.d_input_terms, False)
        adam(weights.word, start, gradient, step)
        product(work.input_terms, vectors, weights.word.value[start:], start > 0)


@kernel
def _update_recurrent(weights: Parameters, tree: Tree, work: Work, step: AdamStep) -> None:
    size, nodes = len(weights.recurrent.value), tree.starts[-1]
    for start in range(0, size, GRADIENT_ROWS):
        hidden = work.h[1:nodes, start : min(start + GRADIENT_ROWS, size)]
        gradient = work.d_rows[: hidden.shape[1]]
        product(gradient, hidden.T, work.d_recurrent_terms[1:], False)
        adam(weights.recurrent, start, gradient, step)
    d_bias = work.d_rows[:1]
    clear(d_bias)
    for node in range(nodes):
        for column in range(0, d_bias.shape[1], LANES):
            add_to(d_bias, 0, column, load(work.d_recurrent_terms, node, column))
    adam(weights.bias, 0, d_bias, step)


@entry_point
def update(
    weights: Parameters,
    tree: Tree,
    work: Work,
    targets: np.ndarray,
    done: int,
    count: int,
    optimizer: tuple[float, tuple[float, float], float],
) -> None:
    """Make `count` more updates. `targets`, (answers, trials), has each loss weight at its label.

    `optimizer` holds Adam's rate, betas and epsilon.
    """
    mode = flush_denormals()
    _project_words(weights, tree, work)
    for number in range(done + 1, done + count + 1):
        clear(work.d_input_terms)
        clear(work.d_recurrent_terms)
        clear(work.d_c)
        clear(work.d_picture)
        clear(work.d_output)
        clear(work.d_output_bias)

        _project_pictures(weights, tree, work)
        _words_forward(weights, tree, work)
        for trial in range(0, targets.shape[1], BLOCK):
            _block_forward(weights, tree, work, trial)
            _block_backward(weights, tree, work, trial, targets)
        _words_backward(weights, tree, work)
        _pictures_backward(tree, work)

        step = adam_step(number, *optimizer)
        adam(weights.output, 0, work.d_output, step)
        adam(weights.output_bias, 0, work.d_output_bias, step)
        adam(weights.picture, 0, work.d_picture, step)
        _update_recurrent(weights, tree, work, step)
        _update_words(weights, tree, work, step)
    restore_denormals(mode)


@entry_point
def predict(weights: Parameters, tree: Tree, work: Work, out: np.ndarray) -> None:
    """Write the probabilities into `out`, (answers, trials)."""
    _project_words(weights, tree, work)
    _project_pictures(weights, tree, work)
    _words_forward(weights, tree, work)
    for trial in range(0, out.shape[1], BLOCK):
        _block_forward(weights, tree, work, trial)
        for answer in range(len(out)):
            store(out, answer, trial, load(work.scores, answer, 0))
