"""Layers that hold many independent runs along a leading axis."""

import torch
from torch import Tensor, nn

State = tuple[Tensor, Tensor]


class StackedLinear(nn.Module):
    """One linear map per run: (runs, batch, inputs) to (runs, batch, outputs)."""

    def __init__(self, runs: int, inputs: int, outputs: int, *, bias: bool = True):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(runs, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(runs, outputs)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return torch.bmm(x, self.weight)
        return torch.baddbmm(self.bias.unsqueeze(1), x, self.weight)


class LSTMCell(nn.Module):
    """The LSTM of Hochreiter and Schmidhuber (1997), with a forget gate and a single bias."""

    def __init__(self, runs: int, input_size: int, hidden_size: int):
        super().__init__()
        self.input = StackedLinear(runs, input_size, 4 * hidden_size)
        self.recurrent = StackedLinear(runs, hidden_size, 4 * hidden_size, bias=False)

    def forward(self, x: Tensor, state: State) -> State:
        h, c = state
        i, f, g, o = (self.input(x) + self.recurrent(h)).chunk(4, dim=-1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        return o.sigmoid() * c.tanh(), c
