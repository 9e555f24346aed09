"""Your own model on question formation.

python -m simulations.seq2seq --model examples/own_seq2seq_model.py:DotAttention --updates 3000
"""

import torch
from torch import nn

from simulations.seq2seq import simulate


class DotAttention(nn.Module):
    def __init__(self, n_words):
        super().__init__()
        self.embedding = nn.Embedding(n_words, 64)
        self.encoder = nn.GRU(64, 64, batch_first=True)
        self.decoder = nn.GRU(64, 64, batch_first=True)
        self.output = nn.Linear(128, n_words)

    def forward(self, source, written):
        """Word numbers, each (batch, length), to the logits of what follows each written word."""
        memory, state = self.encoder(self.embedding(source))
        states, _ = self.decoder(self.embedding(written), state)
        context = (states @ memory.transpose(1, 2)).softmax(dim=-1) @ memory
        return self.output(torch.cat([states, context], dim=-1))


def main(updates=3000, **options):
    return simulate(task="question", model=DotAttention, updates=updates, **options)


if __name__ == "__main__":
    print(main())
