"""The Tree-GRU encoder and decoder, a height at a time. `forest` says which row a node has."""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import add_to, load, sigmoid, tanh
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.linear import Linear, backward, forward, sgd_step
from cogmodel.training.kernels.rows import (
    add_row,
    clear_rows,
    copy_row,
    cross_entropy,
    highest,
    width,
)
from cogmodel.training.kernels.seq2seq.batch import Encoding, Sentences
from cogmodel.training.kernels.seq2seq.cells import (
    Cell,
    cell_sgd_step,
    load_three,
    step,
    step_backward,
    store_three,
)
from cogmodel.training.kernels.seq2seq.forest import ALL, ROOT, Forest, plan
from cogmodel.training.kernels.simd import LANES, store


class Nodes(NamedTuple):
    """The encoder's rows for all nodes."""

    h: np.ndarray
    d_h: np.ndarray
    terms: np.ndarray  # its part of the parent's five gates; then a left child holds the gates


class Encoder(NamedTuple):
    """Pairs are for the left and the right child."""

    embedding: np.ndarray
    forest: Forest
    nodes: Nodes
    gates: tuple[Linear, Linear]  # from a zone of `nodes.h` to that of `nodes.terms`
    candidates: tuple[Linear, Linear]  # with a row for each parent, in the forest's order


class Decoder(NamedTuple):
    """The roots' zone of `h` is the `Encoding`."""

    forest: Forest
    h: np.ndarray
    d_h: np.ndarray
    cells: tuple[Cell, Cell]  # Each writes a zone of `h`.
    output: Linear  # with a row for each leaf, in the forest's order
    words: int


@inlined
def _family(forest: Forest, parent: int) -> tuple[int, int, int]:
    """The rows of a parent and its children. Parents are numbered in the forest's order."""
    node = forest.nodes[forest.order[forest.below[1, ALL] + parent]]
    return node.row, forest.nodes[node.child].row, forest.nodes[node.child + 1].row


@inlined
def _parents(forest: Forest, height: int) -> tuple[int, int]:
    leaves = forest.below[1, ALL]
    return forest.below[height, ALL] - leaves, forest.below[height + 1, ALL] - leaves


@kernel
def _compose(forest: Forest, nodes: Nodes, candidates: tuple[Linear, Linear], height: int) -> None:
    (h, _, terms), (start, stop) = nodes, _parents(forest, height)
    size, from_left, from_right = width(h), candidates[0], candidates[1]
    for n in range(start, stop):
        _, left, right = _family(forest, n)
        for column in range(0, 5 * size, LANES):
            gate = sigmoid(load(terms, left, column) + load(terms, right, column))
            store(terms, left, column, gate)
        for unit in range(0, size, LANES):
            store(from_left.x, n, unit, load(terms, left, unit) * load(h, left, unit))
            store(from_right.x, n, unit, load(terms, left, size + unit) * load(h, right, unit))
    forward(from_left, start, stop)
    forward(from_right, start, stop)
    for n in range(start, stop):
        row, left, right = _family(forest, n)
        for unit in range(0, size, LANES):
            z_left, z_right, z = load_three(terms, left, 2 * size + unit, size)
            candidate = tanh(load(from_right.y, n, unit))
            store(from_right.y, n, unit, candidate)
            kept = z_left * load(h, left, unit) + z_right * load(h, right, unit)
            store(h, row, unit, kept + z * candidate)


@kernel
def _compose_backward(
    forest: Forest, nodes: Nodes, candidates: tuple[Linear, Linear], height: int
) -> None:
    (h, d_h, terms), (start, stop) = nodes, _parents(forest, height)
    size, d_candidates = width(h), candidates[0].y
    for n in range(start, stop):
        row, left, right = _family(forest, n)
        for unit in range(0, size, LANES):
            z_left, z_right, z = load_three(terms, left, 2 * size + unit, size)
            d, candidate = load(d_h, row, unit), load(d_candidates, n, unit)
            d_left = d * load(h, left, unit) * z_left * (1 - z_left)
            d_right = d * load(h, right, unit) * z_right * (1 - z_right)
            d_z = d * candidate * z * (1 - z)
            store_three(terms, left, 2 * size + unit, size, d_left, d_right, d_z)
            store(d_candidates, n, unit, d * z * (1 - candidate * candidate))
            add_to(d_h, left, unit, d * z_left)
            add_to(d_h, right, unit, d * z_right)
    for side in range(2):
        backward(candidates[side], start, stop)
    for n in range(start, stop):
        _, left, right = _family(forest, n)
        for side in range(2):
            child, d_x = right if side else left, candidates[side].d_x
            for unit in range(0, size, LANES):
                r, d = load(terms, left, side * size + unit), load(d_x, n, unit)
                store(terms, left, side * size + unit, d * load(h, child, unit) * r * (1 - r))
                add_to(d_h, child, unit, d * r)
        copy_row(terms, right, terms, left)


@kernel
def encode(encoder: Encoder, source: Sentences, encoding: Encoding) -> int:
    """Compose a batch of trees. Returns the number of heights."""
    embedding, forest, nodes, gates, candidates = encoder
    heights, below = plan(forest, source), forest.below
    for n in range(below[1, ALL]):
        leaf = forest.nodes[forest.order[n]]
        copy_row(nodes.h, leaf.row, embedding, source.tokens[leaf.sentence, leaf.word])
    for height in range(1, heights):
        for side in range(2):
            forward(gates[side], below[height - 1, side], below[height, side])
        _compose(forest, nodes, candidates, height)
    for b in range(len(source.lengths)):
        copy_row(encoding.h, b, nodes.h, ROOT * forest.zone + b)
    clear_rows(encoding.c, 0, len(source.lengths))
    return heights


@kernel
def train_encoder(
    encoder: Encoder, source: Sentences, encoding: Encoding, heights: int, rate: float
) -> None:
    """Go back through the batch that was just composed, and take an SGD step."""
    embedding, forest, nodes, gates, candidates = encoder
    below = forest.below
    for b in range(len(source.lengths)):
        copy_row(nodes.d_h, ROOT * forest.zone + b, encoding.d_h, b)
    for height in range(heights - 1, 0, -1):
        _compose_backward(forest, nodes, candidates, height)
        for side in range(2):
            backward(gates[side], below[height - 1, side], below[height, side])
    for side in range(1, -1, -1):
        sgd_step(gates[side], below[heights, side], rate)
        sgd_step(candidates[side], below[heights, side], rate)
    for n in range(below[1, ALL]):
        leaf = forest.nodes[forest.order[n]]
        add_row(embedding, source.tokens[leaf.sentence, leaf.word], nodes.d_h, leaf.row, -rate)


@kernel
def _unfold(decoder: Decoder, target: Sentences) -> int:
    """Compute the logits of all leaves. Returns the number of heights."""
    forest, h, _, cells, output, _ = decoder
    heights = plan(forest, target)
    nodes, order, below, zone = forest
    for height in range(heights - 2, -1, -1):
        for side in range(2):
            cell, start, stop = cells[side], below[height, side], below[height + 1, side]
            for n in range(below[height, ALL], below[height + 1, ALL]):
                node = nodes[order[n]]
                if node.side == side:
                    copy_row(cell.recurrent.x, node.row - side * zone, h, nodes[node.parent].row)
            forward(cell.input, start, stop)
            step(cell, start, stop)
    for n in range(below[1, ALL]):
        copy_row(output.x, n, h, nodes[order[n]].row)
    forward(output, 0, below[1, ALL])
    return heights


@kernel
def train_decoder(decoder: Decoder, target: Sentences, rate: float) -> float:
    """Go down a batch of trees and back, and take an SGD step. Returns the loss."""
    (nodes, order, below, zone), _, d_h, cells, output, words = decoder
    heights, loss = _unfold(decoder, target), 0.0
    leaves = below[1, ALL]
    for n in range(leaves):
        leaf = nodes[order[n]]
        loss += cross_entropy(output.y, n, words, target.tokens[leaf.sentence, leaf.word])

    backward(output, 0, leaves)
    sgd_step(output, leaves, rate)
    clear_rows(d_h, ROOT * zone, ROOT * zone + len(target.lengths))
    for n in range(leaves):
        copy_row(d_h, nodes[order[n]].row, output.d_x, n)
    for height in range(heights - 1):
        for side in range(1, -1, -1):
            cell = cells[side]
            step_backward(cell, below[height, side], below[height + 1, side])
            for n in range(below[height, ALL], below[height + 1, ALL]):
                node = nodes[order[n]]
                if node.side == side:
                    parent = nodes[node.parent].row
                    add_row(d_h, parent, cell.recurrent.d_x, node.row - side * zone, 1.0)
    for side in range(2):
        cell_sgd_step(cells[side], below[heights, side], rate)
    return loss


@inlined
def decode(decoder: Decoder, target: Sentences, out: np.ndarray) -> None:
    """Write the best word for each leaf into `out`."""
    _unfold(decoder, target)
    nodes, order, below, _ = decoder.forest
    for n in range(below[1, ALL]):
        leaf = nodes[order[n]]
        if leaf.word < out.shape[1]:
            out[leaf.sentence, leaf.word] = highest(decoder.output.y, n, 0, decoder.words)
