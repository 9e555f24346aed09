"""The encoder and decoder that go through a sentence word by word."""

import torch
from torch import Tensor, nn

from cogmodel.models.architecture import Architecture
from cogmodel.models.attention import ATTENTIONS
from cogmodel.models.batch import Encoding, Sentences, TrainingNoise
from cogmodel.models.cells import State
from cogmodel.models.layers import StackedEmbedding, StackedLinear, hoisted, one_hot
from cogmodel.models.registry import CELLS


class SequentialEncoder(nn.Module):
    """Reads from left to right, starting from a state of zeros."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size = architecture.hidden_size
        self.embedding = StackedEmbedding(runs, architecture.words, size)
        self.cell = CELLS[architecture.encoder].load()(runs, size, size)

    def forward(self, source: Sentences) -> Encoding:
        words, mask = self.embedding(source.tokens), source.mask
        states: list[State] = [(torch.zeros_like(words[..., 0, :]),) * self.cell.states]
        with hoisted(self.cell.input_maps(), words) as steps:
            for word in steps:
                states.append(self.cell(word, states[-1]))
        # The cell has run on over the padding. Each sentence's state is that after its last word.
        outputs = [
            torch.stack(part, dim=-2).where(mask.unsqueeze(-1), 0)
            for part in zip(*states[1:], strict=True)
        ]
        last = one_hot(mask.sum(dim=-1, keepdim=True) - 1, mask.shape[-1], words.dtype)
        return Encoding(tuple((last @ part).squeeze(-2) for part in outputs), outputs[0], mask)


class SequentialDecoder(nn.Module):
    """Writes a word at a time, starting from token 0, up to a word for which `is_end` holds."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        size, attention = architecture.hidden_size, ATTENTIONS.get(architecture.attention)
        self.embedding = StackedEmbedding(runs, architecture.words, size)
        self.attention = attention(runs, size, architecture.slots) if attention else None
        self.cell = CELLS[architecture.decoder].load()(runs, size, size)
        self.output = StackedLinear(runs, size, architecture.words)
        for layer in self.cell.input_maps():
            layer.outside_recurrence = not attention

    def forward(
        self, encoding: Encoding, target: Sentences, noise: TrainingNoise, is_end: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits for each target word, and whether that step counts in the loss.

        A batch without teacher forcing is over once its first sentence has ended.
        """
        token, state, keys = self._start(encoding)
        forced, outputs, predicted = noise.forced[:, None], [], []
        for gold, dropout in zip(target.tokens.unbind(-1), noise.dropout.unbind(-2), strict=True):
            state = self._step(self.embedding(token) * dropout, state, encoding, keys)
            outputs.append(state[0])
            predicted.append(self._best_word(state))
            token = torch.where(forced, gold, predicted[-1])
        ends = is_end[torch.stack(predicted, dim=-1)[:, 0]] & ~forced  # (runs, words)
        going = ends.cumsum(dim=-1) == ends  # No end came before this step.
        return self.output(torch.stack(outputs, dim=-2)), going[:, None] & target.mask

    def decode(self, encoding: Encoding, target: Sentences, is_end: Tensor, limit: int) -> Tensor:
        """The best word at each step, and -1 after the end. The target plays no part."""
        token, state, keys = self._start(encoding)
        ended = torch.zeros_like(token, dtype=torch.bool)
        tokens: list[Tensor] = []
        while len(tokens) < limit and not ended.all():
            state = self._step(self.embedding(token), state, encoding, keys)
            token = self._best_word(state)
            tokens.append(token.masked_fill(ended, -1))
            ended |= is_end[token]
        return torch.stack(tokens, dim=-1)

    def _start(self, encoding: Encoding) -> tuple[Tensor, State, Tensor | None]:
        # After an encoder without a cell state, the decoder's starts at zero.
        state = (*encoding.state, torch.zeros_like(encoding.state[0]))[: self.cell.states]
        token = torch.zeros_like(encoding.mask[..., 0], dtype=torch.long)
        return token, state, self.attention.keys(encoding) if self.attention else None

    def _step(self, word: Tensor, state: State, encoding: Encoding, keys: Tensor | None) -> State:
        x = self.attention(word, state[0], encoding, keys) if self.attention else word
        return self.cell(x.relu(), state)

    @torch.no_grad()
    def _best_word(self, state: State) -> Tensor:
        return self.output(state[0]).argmax(dim=-1)
