"""Recurrent cells (McCoy et al. 2020, sections 3 and 4), written for (..., features).

A line in `registry` makes a cell an encoder and a decoder.
"""

from collections.abc import Callable
from typing import Any, Self

from torch import Tensor, nn

from cogmodel.models.layers import StackedLinear

State = tuple[Tensor, ...]
"""The hidden state h, then the cell state c if there is one."""


class Cell(nn.Module):
    """Maps an input and a state to the next state.

    Its gates start from a linear map of the input plus one of h. As in torch's cells, each map has
    a bias; or, if `joint`, they are one map of [x; h] with one bias.
    """

    gates = 1
    states = 1
    joint = False

    def __init__(self, runs: int, input_size: int, size: int):
        super().__init__()
        outputs = self.gates * size
        fan_in = size + input_size if self.joint else size
        self.input = StackedLinear(runs, input_size, outputs, fan_in=fan_in)
        self.recurrent = StackedLinear(runs, size, outputs, bias=not self.joint, fan_in=fan_in)

    @classmethod
    def with_maps(cls, of_input: Callable[..., Any], of_state: Callable[..., Any]) -> Self:
        """The cell's equations, around two maps whose weights are kept elsewhere."""
        cell = cls.__new__(cls)
        nn.Module.__init__(cell)
        vars(cell).update(input=of_input, recurrent=of_state)
        return cell

    def input_maps(self) -> list[StackedLinear]:
        """The maps of x alone, which can serve a whole sentence in one product."""
        return [self.input]

    def gate_inputs(self, x: Tensor, h: Tensor) -> tuple[Tensor, ...]:
        return (self.input(x) + self.recurrent(h)).chunk(self.gates, dim=-1)


class SRN(Cell):
    """The simple recurrent network of Elman (1990)."""

    def forward(self, x: Tensor, state: State) -> State:
        (z,) = self.gate_inputs(x, *state)
        return (z.tanh(),)


class GRU(Cell):
    """The gated recurrent unit of Cho et al. (2014), as torch has it."""

    gates = 3

    def forward(self, x: Tensor, state: State) -> State:
        (h,) = state
        sizes = [2 * h.shape[-1], h.shape[-1]]
        x_gates, x_n = self.input(x).split(sizes, dim=-1)
        h_gates, h_n = self.recurrent(h).split(sizes, dim=-1)
        r, z = (x_gates + h_gates).sigmoid().chunk(2, dim=-1)
        n = (x_n + r * h_n).tanh()
        return (n + z * (h - n),)


class UnsquashedGRU(Cell):
    """A GRU whose two gates need not sum to 1, so that its state can grow, and count."""

    gates, joint = 3, True

    def __init__(self, runs: int, input_size: int, size: int):
        super().__init__(runs, input_size, size)
        self.candidate_input = StackedLinear(runs, input_size, size)
        self.candidate_recurrent = StackedLinear(runs, size, size)

    def input_maps(self) -> list[StackedLinear]:
        return [self.input, self.candidate_input]

    def forward(self, x: Tensor, state: State) -> State:
        (h,) = state
        r, z, v = (gate.sigmoid() for gate in self.gate_inputs(x, h))
        candidate = (self.candidate_input(x) + self.candidate_recurrent(r * h)).tanh()
        return (z * h + v * candidate,)


class LSTM(Cell):
    """The LSTM of Hochreiter and Schmidhuber (1997), with a forget gate."""

    gates, states = 4, 2

    def forward(self, x: Tensor, state: State) -> State:
        h, c = state
        i, f, g, o, *others = self.gate_inputs(x, h)
        i, f = self.balance(i.sigmoid(), f.sigmoid(), *others)
        c = f * c + i * g.tanh()
        return o.sigmoid() * c.tanh(), c

    def balance(self, i: Tensor, f: Tensor, *others: Tensor) -> tuple[Tensor, Tensor]:
        """The input and forget gates as they are applied, which is all that the variants change."""
        return i, f


class KerasLSTM(LSTM):
    """The LSTM with a single bias."""

    joint = True


class SquashedLSTM(LSTM):
    """An LSTM whose input and forget gates sum to 1, as a GRU's do."""

    joint = True

    def balance(self, i: Tensor, f: Tensor, *others: Tensor) -> tuple[Tensor, Tensor]:
        return i / (f + i), f / (f + i)


class ONLSTM(LSTM):
    """The ordered-neurons LSTM of Shen et al. (2019), with chunks of one unit."""

    gates, joint = 6, True

    def balance(self, i: Tensor, f: Tensor, *others: Tensor) -> tuple[Tensor, Tensor]:
        master_forget, closed = (gate.softmax(dim=-1).cumsum(dim=-1) for gate in others)
        master_input = 1 - closed
        overlap = master_forget * master_input
        return i * overlap + master_input - overlap, f * overlap + master_forget - overlap
