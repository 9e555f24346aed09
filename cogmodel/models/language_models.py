"""Decoder-only models: (batch, words) to the logits of each next word."""

from torch import Tensor, nn

from cogmodel.models.architecture import DROPOUT
from cogmodel.models.transformer import Cache, LayerStack


class TransformerLM(nn.Module):
    """A Transformer in which each word attends to those before it."""

    def __init__(self, words: int, size: int, layers: int):
        super().__init__()
        self.reader, self.output = (
            LayerStack(words, size, layers, causal=True),
            nn.Linear(size, words),
        )

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        return self.output(self.reader(tokens, None, {} if cache is None else cache))


class RecurrentLM(nn.Module):
    """Torch's GRU or LSTM, with dropout on the embeddings."""

    def __init__(self, words: int, size: int, layers: int, unit: str):
        super().__init__()
        self.embedding = nn.Sequential(nn.Embedding(words, size), nn.Dropout(DROPOUT))
        self.recurrent = {"GRU": nn.GRU, "LSTM": nn.LSTM}[unit](
            size, size, layers, batch_first=True
        )
        self.output = nn.Linear(size, words)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        cache = {} if cache is None else cache
        outputs, cache[self] = self.recurrent(self.embedding(tokens), cache.get(self))
        return self.output(outputs)
