"""Your own model on the phrase task, beside the paper's LSTM.

python -m simulations.phrase --study ambiguous --model lstm examples/own_phrase_model.py:PhraseGRU
"""

from torch import nn

from simulations.phrase import simulate


class PhraseGRU(nn.Module):
    def __init__(self, input_size, n_outputs):
        super().__init__()
        self.gru = nn.GRU(input_size, 32, batch_first=True)
        self.output = nn.Linear(32, n_outputs)

    def forward(self, trials):
        """(batch, steps, input_size): the words and last the picture, to (batch, n_outputs)."""
        states, _ = self.gru(trials)
        return self.output(states[:, -1])


def main(runs=5, **options):
    return simulate("ambiguous", model=["lstm", PhraseGRU], runs=runs, **options)


if __name__ == "__main__":
    print(main())
