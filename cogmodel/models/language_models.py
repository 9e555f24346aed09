"""Decoder-only models: (batch, words) to the logits of each next word."""

from torch import Tensor, nn

from cogmodel.models.cells import GRU, LSTM
from cogmodel.models.stackable import Dropout, Embedding, Linear, stacked_recurrence
from cogmodel.models.transformer import Cache, LayerStack


class TransformerLM(nn.Module):
    """A Transformer in which each word attends to those before it."""

    def __init__(self, words: int, size: int, layers: int):
        super().__init__()
        self.reader = LayerStack(words, size, layers, causal=True)
        self.output = Linear(size, words)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        return self.output(self.reader(tokens, None, {} if cache is None else cache))


class RecurrentLM(nn.Module):
    """Torch's GRU or LSTM, with dropout on the embeddings."""

    def __init__(self, words: int, size: int, layers: int, unit: str):
        super().__init__()
        in_torch, self._cell = {"GRU": (nn.GRU, GRU), "LSTM": (nn.LSTM, LSTM)}[unit]
        self.embedding = nn.Sequential(Embedding(words, size), Dropout())
        self.recurrent = in_torch(size, size, layers, batch_first=True)
        self.output = Linear(size, words)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        cache = {} if cache is None else cache
        x, state = self.embedding(tokens), cache.get(self)
        if self.output.weight.ndim == 2:
            outputs, cache[self] = self.recurrent(x, state)
        else:
            outputs, cache[self] = stacked_recurrence(self.recurrent, self._cell, x, state)
        return self.output(outputs)
