"""The order in which the nodes of a batch of trees are computed.

Nodes of one height do not depend on each other, so they share a pass over the weights. Left and
right children meet different weights. So a matrix of nodes has three zones of rows: the left
children, the right children and the roots. The first two are sorted by height.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.jit import kernel
from cogmodel.training.kernels.seq2seq.batch import Sentences

_FIELDS = ("sentence", "word", "depth", "height", "side", "parent", "child", "row")
NODE = np.dtype([(field, np.int64) for field in _FIELDS])
"""`word` is a node's first word, and `child` its left child, which the right one follows."""
ROOT = 2
"""The side of a root. Left is 0 and right is 1."""
ALL = 2


class Forest(NamedTuple):
    """A plan for one batch."""

    nodes: np.ndarray
    order: np.ndarray  # the nodes by height, leaves first
    below: np.ndarray  # (heights + 1, 3): how many left, right and `ALL` nodes are below a height
    zone: int  # its number of rows


@kernel
def _add(
    nodes: np.ndarray, n: int, sentence: int, word: int, depth: int, side: int, parent: int
) -> None:
    node = nodes[n]
    node.sentence, node.word, node.depth, node.height = sentence, word, depth, 0
    node.side, node.parent = side, parent


@kernel
def _list_nodes(nodes: np.ndarray, sentences: Sentences) -> int:
    """List parents before their children. Returns the number of nodes."""
    count = n = 0
    for b in range(len(sentences.lengths)):
        if sentences.lengths[b]:
            _add(nodes, count, b, 0, 0, ROOT, -1)
            count += 1
    while n < count:
        b, word, depth = nodes[n].sentence, nodes[n].word, nodes[n].depth
        shape = sentences.shapes[b]
        if depth < sentences.turns.shape[1] and sentences.turns[shape, depth, word]:
            nodes[n].child = count
            _add(nodes, count, b, word, depth + 1, 0, n)
            _add(
                nodes,
                count + 1,
                b,
                np.int64(sentences.siblings[shape, depth, word]),
                depth + 1,
                1,
                n,
            )
            count += 2
        n += 1
    return count


@kernel
def plan(forest: Forest, sentences: Sentences) -> int:
    """Give each node its row. Returns the number of heights."""
    nodes, order, below, zone = forest
    count, heights = _list_nodes(nodes, sentences), 1
    for n in range(count - 1, -1, -1):
        heights = max(heights, nodes[n].height + 1)
        if nodes[n].side != ROOT:
            parent = nodes[nodes[n].parent]
            parent.height = max(parent.height, nodes[n].height + 1)
    for height in range(heights):
        counts = below[height + 1]
        for column in range(3):
            counts[column] = below[height, column]
        for n in range(count):
            node = nodes[n]
            if node.height == height:
                order[counts[ALL]] = n
                counts[ALL] += 1
                if node.side == ROOT:
                    node.row = ROOT * zone + node.sentence
                else:
                    node.row = node.side * zone + counts[node.side]
                    counts[node.side] += 1
    return heights
