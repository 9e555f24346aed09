"""The Tree-GRU encoder and decoder (McCoy et al. 2020, section 4.2; Chen et al. 2017, 2018).

A node's vector is kept in the place of its first word. So a level of every tree in every run is one
step on one tensor, however the trees differ.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from cogmodel.models.architecture import Architecture
from cogmodel.models.batch import Encoding, Sentences, TrainingNoise
from cogmodel.models.cells import GRU
from cogmodel.models.layers import StackedEmbedding, StackedLinear, one_hot


class TreeEncoder(nn.Module):
    """Composes the words' embeddings bottom-up. The root is the encoding."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size = architecture.hidden_size
        self.embedding = StackedEmbedding(runs, architecture.words, size)
        self.left_gates = StackedLinear(runs, size, 5 * size)
        self.right_gates = StackedLinear(runs, size, 5 * size)
        self.left = StackedLinear(runs, size, size)
        self.right = StackedLinear(runs, size, size)

    def parent(self, left: Tensor, right: Tensor) -> Tensor:
        gates = (self.left_gates(left) + self.right_gates(right)).sigmoid()
        r_left, r_right, z_left, z_right, z = gates.chunk(5, dim=-1)
        candidate = (self.left(r_left * left) + self.right(r_right * right)).tanh()
        return z_left * left + z_right * right + z * candidate

    def forward(self, source: Sentences) -> Encoding:
        nodes = self.embedding(source.tokens)
        for lefts, rights in reversed(list(_levels(source, nodes.dtype))):
            nodes = _put(self.parent(lefts @ nodes, rights @ nodes), lefts, nodes)
        return Encoding((nodes[..., 0, :],), nodes, source.mask)


class TreeDecoder(nn.Module):
    """Unfolds the encoding top-down along the target's tree, which it is given at test time too."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size = architecture.hidden_size
        self.left, self.right = GRU(runs, 0, size), GRU(runs, 0, size)  # They have no input.
        self.output = StackedLinear(runs, size, architecture.words)

    def split(self, parent: Tensor) -> tuple[Tensor, Tensor]:
        """A node's left and right child."""
        nothing = parent.detach()[..., :0]
        (left,), (right,) = self.left(nothing, (parent,)), self.right(nothing, (parent,))
        return left, right

    def leaves(self, encoding: Encoding, target: Sentences) -> Tensor:
        """The logits at each leaf of the target's tree."""
        nodes = encoding.state[0].unsqueeze(-2).expand(*target.mask.shape, -1)
        for lefts, rights in _levels(target, nodes.dtype):
            left, right = self.split(lefts @ nodes)
            nodes = _put(right, rights, _put(left, lefts, nodes))
        return self.output(nodes)

    def forward(
        self, encoding: Encoding, target: Sentences, noise: TrainingNoise, is_end: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits for each target word, and which of them count in the loss."""
        return self.leaves(encoding, target), target.mask

    def decode(self, encoding: Encoding, target: Sentences, is_end: Tensor, limit: int) -> Tensor:
        """The best word at each leaf, and -1 after the last."""
        return self.leaves(encoding, target).argmax(dim=-1).masked_fill(~target.mask, -1)


def _levels(sentences: Sentences, dtype: torch.dtype) -> Iterator[tuple[Tensor, Tensor]]:
    """From the root down, the places of the left and the right children: (..., nodes, words)."""
    forks = sentences.forks.permute(4, 2, 0, 1, 3).contiguous()
    lefts, rights = one_hot(forks, sentences.tokens.shape[-1], dtype)
    return zip(lefts, rights, strict=True)


def _put(vectors: Tensor, places: Tensor, nodes: Tensor) -> Tensor:
    """`nodes`, with `vectors` in these places."""
    return torch.where(places.any(dim=-2).unsqueeze(-1), places.mT @ vectors, nodes)
