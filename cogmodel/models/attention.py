"""Attention over a fixed number of slots (McCoy et al. 2020, section 3.2).

As in the authors' models, slots past the end of the sentence are not masked. They hold zero
vectors, so attending to them lets a decoder ignore the input.
"""

import torch
from torch import Tensor, nn

from cogmodel.models.batch import Encoding
from cogmodel.models.layers import StackedLinear


class Attention(nn.Module):
    """Combines an embedded word with a weighted sum of the encoder's outputs."""

    def __init__(self, runs: int, size: int, slots: int):
        super().__init__()
        self.slots = slots
        self.combine = StackedLinear(runs, 2 * size, size)

    def keys(self, encoding: Encoding) -> Tensor:
        """The part of the scores that is the same at every step."""
        return encoding.outputs

    def scores(self, word: Tensor, h: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """(..., slots)"""
        raise NotImplementedError

    def weights(self, word: Tensor, h: Tensor, encoding: Encoding, keys: Tensor) -> Tensor:
        """(..., slots), summing to 1"""
        return self.scores(word, h, keys, encoding.mask).softmax(dim=-1)

    def forward(self, word: Tensor, h: Tensor, encoding: Encoding, keys: Tensor) -> Tensor:
        weights = self.weights(word, h, encoding, keys)
        context = weights[..., None, : encoding.mask.shape[-1]] @ encoding.outputs
        return self.combine(torch.cat([word, context.squeeze(-2)], dim=-1))


class LocationAttention(Attention):
    """Scores positions, whatever they hold."""

    def __init__(self, runs: int, size: int, slots: int):
        super().__init__(runs, size, slots)
        self.query = StackedLinear(runs, 2 * size, slots)

    def scores(self, word: Tensor, h: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        return self.query(torch.cat([word, h], dim=-1))


class ContentAttention(Attention):
    """Scores what the positions hold: v · tanh(W [output; h; word]). Empty slots score 0."""

    def __init__(self, runs: int, size: int, slots: int):
        super().__init__(runs, size, slots)
        self.key = StackedLinear(runs, size, size, bias=False, fan_in=3 * size)
        self.query = StackedLinear(runs, 2 * size, size, fan_in=3 * size)
        # v starts uniform on -1 to 1, as in the authors' code.
        self.v = StackedLinear(runs, size, 1, bias=False, fan_in=1)

    def keys(self, encoding: Encoding) -> Tensor:
        return self.key(encoding.outputs)

    def scores(self, word: Tensor, h: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        query = self.query(torch.cat([h, word], dim=-1))
        scores = self.v((keys + query.unsqueeze(-2)).tanh()).squeeze(-1) * mask
        return nn.functional.pad(scores, (0, self.slots - mask.shape[-1]))


ATTENTIONS = {"location": LocationAttention, "content": ContentAttention}
