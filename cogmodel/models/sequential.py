"""The encoder and decoder that go through a sentence word by word."""

import torch
from torch import Tensor, nn

from cogmodel.models.architecture import Architecture
from cogmodel.models.attention import ATTENTIONS
from cogmodel.models.batch import Encoding, Sentences, Teaching
from cogmodel.models.cells import CELLS, State
from cogmodel.models.layers import StackedEmbedding, StackedLinear


class SequentialEncoder(nn.Module):
    """Reads from left to right, starting from a state of zeros."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size = architecture.hidden_size
        self.embedding = StackedEmbedding(runs, architecture.words, size)
        self.cell = CELLS[architecture.encoder](runs, size, size)

    def forward(self, source: Sentences) -> Encoding:
        words, real = self.embedding(source.tokens), source.real.unsqueeze(-1)
        state: State = (torch.zeros_like(words[..., 0, :]),) * self.cell.states
        outputs = []
        for word, inside in zip(words.unbind(-2), real.unbind(-2), strict=True):
            pairs = zip(self.cell(word, state), state, strict=True)
            state = tuple(torch.where(inside, new, old) for new, old in pairs)
            outputs.append(state[0])
        return Encoding(state, torch.stack(outputs, dim=-2) * real, source.real)


class SequentialDecoder(nn.Module):
    """Writes a word at a time, starting from token 0, up to a word for which `is_end` holds."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size, attention = architecture.hidden_size, ATTENTIONS.get(architecture.attention)
        self.embedding = StackedEmbedding(runs, architecture.words, size)
        self.attention = attention(runs, size, architecture.slots) if attention else None
        self.cell = CELLS[architecture.decoder](runs, size, size)
        self.output = StackedLinear(runs, size, architecture.words)

    def forward(
        self, encoding: Encoding, target: Sentences, teaching: Teaching, is_end: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits for each target word, and whether that step counts in the loss.

        A batch without teacher forcing is over once its first sentence has ended.
        """
        token, state, keys = self._start(encoding)
        going, steps, taken = torch.ones_like(teaching.forced), [], []
        for right, dropout in zip(
            target.tokens.unbind(-1), teaching.dropout.unbind(-2), strict=True
        ):
            logits, state = self._step(self.embedding(token) * dropout, state, encoding, keys)
            steps.append(logits)
            taken.append(going)
            best = logits.argmax(dim=-1)
            going = going & (teaching.forced | ~is_end[best[:, 0]])
            token = torch.where(teaching.forced[:, None], right, best)
        return torch.stack(steps, dim=-2), torch.stack(taken, dim=-1)[:, None] & target.real

    def decode(self, encoding: Encoding, target: Sentences, is_end: Tensor, limit: int) -> Tensor:
        """The best word at each step, and -1 after the end. The target plays no part."""
        token, state, keys = self._start(encoding)
        ended = torch.zeros_like(token, dtype=torch.bool)
        tokens: list[Tensor] = []
        while len(tokens) < limit and not ended.all():
            logits, state = self._step(self.embedding(token), state, encoding, keys)
            token = logits.argmax(dim=-1)
            tokens.append(token.masked_fill(ended, -1))
            ended |= is_end[token]
        return torch.stack(tokens, dim=-1)

    def _start(self, encoding: Encoding) -> tuple[Tensor, State, Tensor | None]:
        # After an encoder without a cell state, the decoder's starts at zero.
        state = (*encoding.state, torch.zeros_like(encoding.state[0]))[: self.cell.states]
        token = torch.zeros_like(encoding.real[..., 0], dtype=torch.long)
        return token, state, self.attention.keys(encoding) if self.attention else None

    def _step(
        self, word: Tensor, state: State, encoding: Encoding, keys: Tensor | None
    ) -> tuple[Tensor, State]:
        x = self.attention(word, state[0], encoding, keys) if self.attention else word
        state = self.cell(x.relu(), state)
        return self.output(state[0]), state
