"""The Transformer of Vaswani et al. (2017), with the layer norm before each part of a block.

A model that is given a `Cache` keeps in it what it has read, and takes only the new words.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, scaled_dot_product_attention

from cogmodel.models.architecture import DROPOUT, HEADS

Cache = dict[nn.Module, Tensor]


class MultiHeadAttention(nn.Module):
    """Multi-head attention, from (batch, words, size) to the same shape."""

    def __init__(self, size: int):
        super().__init__()
        self.query, self.key_value = nn.Linear(size, size), nn.Linear(size, 2 * size)
        self.output = nn.Linear(size, size)

    def forward(self, x: Tensor, keys_values: Tensor, *, causal: bool = False) -> Tensor:
        heads = scaled_dot_product_attention(*self._split(x, keys_values, causal))
        return self.output(heads.transpose(1, 2).flatten(2))

    def weights(self, x: Tensor, keys_values: Tensor, *, causal: bool = False) -> Tensor:
        """(batch, heads, words, keys), which the fused product in `forward` never stores."""
        query, key, _, visible = self._split(x, keys_values, causal)
        scores = query @ key.mT / query.shape[-1] ** 0.5
        if visible is not None:
            scores = scores.masked_fill(~visible, -torch.inf)
        return scores.softmax(dim=-1)

    def _split(
        self, x: Tensor, keys_values: Tensor, causal: bool
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        """Queries, keys and values by head, and which keys each query may see."""
        parts = self.query(x), *keys_values.chunk(2, dim=-1)
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        new, known = x.shape[1], keys_values.shape[1]
        visible = x.new_ones(new, known, dtype=torch.bool).tril(known - new) if causal else None
        return query, key, value, visible


class Block(nn.Module):
    """Attention to the sentence itself, then to the source if there is one, then a feed-forward."""

    def __init__(self, size: int, *, causal: bool, cross_attention: bool):
        super().__init__()
        self._causal = causal
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(3 if cross_attention else 2))
        self.own = MultiHeadAttention(size)  # Stored weights call `self_attention` by this name.
        self.cross = MultiHeadAttention(size) if cross_attention else None
        self.feed = nn.Sequential(nn.Linear(size, 4 * size), nn.ReLU(), nn.Linear(4 * size, size))

    @property
    def self_attention(self) -> MultiHeadAttention:
        return self.own

    def forward(self, x: Tensor, source: Tensor | None, cache: Cache) -> Tensor:
        attention, normed = self.self_attention, self.norms[0](x)
        new = attention.key_value(normed)
        cache[attention] = torch.cat([cache[attention], new], dim=1) if attention in cache else new
        x = self._add(x, attention(normed, cache[attention], causal=self._causal))
        if self.cross is not None:
            if self.cross not in cache:
                cache[self.cross] = self.cross.key_value(source)
            x = self._add(x, self.cross(self.norms[1](x), cache[self.cross]))
        return self._add(x, self.feed(self.norms[-1](x)))

    def _add(self, x: Tensor, change: Tensor) -> Tensor:
        return x + dropout(change, DROPOUT, self.training)


class LayerStack(nn.Module):
    """Embeddings with sinusoidal positions, and blocks: (batch, words) to (batch, words, size)."""

    def __init__(
        self, words: int, size: int, layers: int, *, causal: bool, cross_attention: bool = False
    ):
        super().__init__()
        self.embedding, self.norm = nn.Embedding(words, size), nn.LayerNorm(size)
        self.blocks = nn.ModuleList(
            Block(size, causal=causal, cross_attention=cross_attention) for _ in range(layers)
        )

    def forward(self, tokens: Tensor, source: Tensor | None, cache: Cache) -> Tensor:
        x, first = self.embedding(tokens), cache[self][-1] + 1 if self in cache else 0
        cache[self] = first + torch.arange(x.shape[1], device=x.device)
        rates = 10_000 ** -(torch.arange(0, x.shape[2], 2, device=x.device) / x.shape[2])
        angles = cache[self][:, None] * rates
        x = x + torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
        for block in self.blocks:
            x = block(x, source, cache)
        return self.norm(x)


class TransformerSeq2Seq(nn.Module):
    """A source and the start of its target, to the logits of each next word."""

    def __init__(self, words: int, size: int, layers: int):
        super().__init__()
        self.encoder = LayerStack(words, size, layers, causal=False)
        self.decoder = LayerStack(words, size, layers, causal=True, cross_attention=True)
        self.output = nn.Linear(size, words)

    def forward(self, source: Tensor, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        encoded = None if cache else self.encoder(source, None, {})
        return self.output(self.decoder(tokens, encoded, {} if cache is None else cache))
