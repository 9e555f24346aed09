"""The model of Coopmans et al. (2021, section 2.1)."""

from collections.abc import Sequence

from torch import Tensor, nn

from cogmodel.models.cells import KerasLSTM, State
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import StackedLinear, stack


class PhraseLSTM(nn.Module):
    """An LSTM reads the words and a picture, and its last state chooses the answer.

    It holds one run for each set of weights that it is given.
    """

    def __init__(self, runs: Sequence[Weights]):
        super().__init__()
        input_size = len(runs[0]["cell.input.weight"])
        self.hidden_size, n_outputs = runs[0]["output.weight"].shape
        self.cell = KerasLSTM(len(runs), input_size, self.hidden_size)
        self.output = StackedLinear(len(runs), self.hidden_size, n_outputs)
        self.load_state_dict(stack(runs))

    def forward(self, inputs: Tensor) -> Tensor:
        """(runs, trials, steps, input size) to logits (runs, trials, answers)."""
        return self.answer(inputs[..., -1, :], self.read(inputs[..., :-1, :]))

    def read(self, words: Tensor, *, skip_empty: bool = True) -> State:
        """The state after (runs, phrases, word steps, input size).

        A phrase with fewer adjectives than others has steps of all zeros, which are not read.
        """
        h = c = words.new_zeros(*words.shape[:-2], self.hidden_size)
        for word in words.unbind(dim=-2):
            new_h, new_c = self.cell(word, (h, c))
            if skip_empty:
                said = word.any(dim=-1, keepdim=True)
                new_h, new_c = new_h.where(said, h), new_c.where(said, c)
            h, c = new_h, new_c
        return h, c

    def answer(self, pictures: Tensor, state: State) -> Tensor:
        """The logits for (runs, trials, input size), given the state after each trial's phrase."""
        h, _ = self.cell(pictures, state)
        return self.output(h)
