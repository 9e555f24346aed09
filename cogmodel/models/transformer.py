"""The Transformer of Vaswani et al. (2017), with the layer norm before each part of a block.

A model that is given a `Cache` keeps in it what it has read, and takes only the new words.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from cogmodel.models.architecture import HEADS
from cogmodel.models.stackable import Dropout, Embedding, LayerNorm, Linear

Cache = dict[nn.Module, Any]


class Encoded(NamedTuple):
    """The encoder's output, (batch, words, size), and the mask that hides its padding."""

    states: Tensor | None
    mask: Tensor


class MultiHeadAttention(nn.Module):
    """From (batch, words, size) to the same shape. A mask is added to the scores."""

    def __init__(self, size: int):
        super().__init__()
        self.query, self.key_value = Linear(size, size), Linear(size, 2 * size)
        self.output = Linear(size, size)

    def forward(self, x: Tensor, keys_values: Tensor, mask: Tensor) -> Tensor:
        heads = scaled_dot_product_attention(*self._by_head(x, keys_values), mask)
        return self.output(heads.transpose(1, 2).flatten(2))

    def weights(self, x: Tensor, keys_values: Tensor, mask: Tensor) -> Tensor:
        """(batch, heads, words, keys), which the fused product in `forward` never stores."""
        query, key, _ = self._by_head(x, keys_values)
        return (query @ key.mT / query.shape[-1] ** 0.5 + mask).softmax(dim=-1)

    def _by_head(self, x: Tensor, keys_values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        parts = self.query(x), *keys_values.chunk(2, dim=-1)
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        return query, key, value


class Block(nn.Module):
    """Attention to the sentence itself, then to the source if there is one, then a feed-forward."""

    def __init__(self, size: int, *, cross_attention: bool):
        super().__init__()
        parts = range(3 if cross_attention else 2)
        self.norms = nn.ModuleList(LayerNorm(size) for _ in parts)
        self.dropouts = nn.ModuleList(Dropout() for _ in parts)
        self.own = MultiHeadAttention(size)  # Stored weights call `self_attention` by this name.
        self.cross = MultiHeadAttention(size) if cross_attention else None
        self.feed = nn.Sequential(Linear(size, 4 * size), nn.ReLU(), Linear(4 * size, size))

    @property
    def self_attention(self) -> MultiHeadAttention:
        return self.own

    def forward(self, x: Tensor, mask: Tensor, source: Encoded | None, cache: Cache) -> Tensor:
        attention, normed = self.self_attention, self.norms[0](x)
        keys_values = _appended(cache, attention, attention.key_value(normed))
        x = x + self.dropouts[0](attention(normed, keys_values, mask))
        if self.cross is not None and source is not None:
            if self.cross not in cache:
                cache[self.cross] = self.cross.key_value(source.states)
            x = x + self.dropouts[1](self.cross(self.norms[1](x), cache[self.cross], source.mask))
        return x + self.dropouts[-1](self.feed(self.norms[-1](x)))


class LayerStack(nn.Module):
    """Embeddings with sinusoidal positions, and blocks: (batch, words) to (batch, words, size)."""

    def __init__(
        self, words: int, size: int, layers: int, *, causal: bool, cross_attention: bool = False
    ):
        super().__init__()
        self._causal = causal
        self.embedding, self.norm = Embedding(words, size), LayerNorm(size)
        self.blocks = nn.ModuleList(
            Block(size, cross_attention=cross_attention) for _ in range(layers)
        )

    def forward(self, tokens: Tensor, source: Encoded | None, cache: Cache) -> Tensor:
        x, first = self.embedding(tokens.clamp(min=0)), cache.get(self, 0)
        cache[self] = end = first + x.shape[1]
        rates = 10_000 ** -(torch.arange(0, x.shape[2], 2, device=x.device) / x.shape[2])
        angles = torch.arange(first, end, device=x.device)[:, None] * rates
        x = x + torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(x.dtype)
        if self._causal:
            mask = x.new_full((x.shape[1], end), -torch.inf).triu(first + 1)
        else:
            mask = _padding_mask(tokens, x.dtype)
        for block in self.blocks:
            x = block(x, mask, source, cache)
        return self.norm(x)


class TransformerSeq2Seq(nn.Module):
    """A source, padded with -1, and the start of its target, to the logits of each next word."""

    def __init__(self, words: int, size: int, layers: int):
        super().__init__()
        self.encoder = LayerStack(words, size, layers, causal=False)
        self.decoder = LayerStack(words, size, layers, causal=True, cross_attention=True)
        self.output = Linear(size, words)

    def forward(self, source: Tensor, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        states = None if cache else self.encoder(source, None, {})
        encoded = Encoded(states, _padding_mask(source, self.output.weight.dtype))
        return self.output(self.decoder(tokens, encoded, {} if cache is None else cache))


def _appended(cache: Cache, layer: nn.Module, new: Tensor) -> Tensor:
    """All that a layer has read. The cache doubles its room, so that a word is seldom copied."""
    if layer not in cache:
        cache[layer] = new, new.shape[1]
        return new
    room, known = cache[layer]
    end = known + new.shape[1]
    if end > room.shape[1]:
        old, room = room, new.new_empty(len(new), 2 * end, new.shape[2])
        room[:, :known] = old[:, :known]
    room[:, known:end], cache[layer] = new, (room, end)
    return room[:, :end]


def _padding_mask(tokens: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.where(tokens < 0, -torch.inf, 0).to(dtype)[:, None, None]
