import numpy as np
import torch
from torch import nn

from cogmodel.models.initial_weights import phrase_lstm_weights
from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.training.phrase.torch_engine import TorchLearner
from tests.cogmodel.setups import make_setup


class Stock(nn.Module):
    """torch's own layers with the given weights. Keras has one bias, so the second stays zero."""

    def __init__(self, weights):
        super().__init__()
        hidden, answers = weights["output.weight"].shape
        self.lstm = nn.LSTM(len(weights["cell.input.weight"]), hidden, batch_first=True)
        self.output = nn.Linear(hidden, answers)
        state = {
            "lstm.weight_ih_l0": weights["cell.input.weight"].T,
            "lstm.weight_hh_l0": weights["cell.recurrent.weight"].T,
            "lstm.bias_ih_l0": weights["cell.input.bias"],
            "lstm.bias_hh_l0": np.zeros(4 * hidden),
            "output.weight": weights["output.weight"].T,
            "output.bias": weights["output.bias"],
        }
        self.double().load_state_dict({name: torch.tensor(v) for name, v in state.items()})
        self.lstm.bias_hh_l0.requires_grad_(False)

    def forward(self, inputs):
        return self.output(self.lstm(inputs)[0][:, -1])


def test_each_run_equals_nn_lstm():
    rng = np.random.default_rng(0)
    runs = [phrase_lstm_weights(13, 7, 9, rng) for _ in range(3)]
    inputs = torch.tensor(rng.normal(size=(3, 5, 4, 13)))
    expected = torch.stack([Stock(run)(x) for run, x in zip(runs, inputs, strict=True)])
    torch.testing.assert_close(PhraseLSTM(runs).double()(inputs), expected)


def test_training_equals_a_plain_loop_with_class_weights():
    setup, test = make_setup(word2vec=True)
    learner = TorchLearner([setup], dtype=torch.float64)
    learner.update(20)

    stock, labels = Stock(setup.weights), torch.tensor(setup.labels)
    counts = labels.bincount(minlength=9).double()
    loss = nn.CrossEntropyLoss(len(labels) / (counts.count_nonzero() * counts.clamp(min=1)))
    optimizer = torch.optim.Adam(stock.parameters(), lr=0.001, eps=1e-7)
    for _ in range(20):
        optimizer.zero_grad()
        loss(stock(torch.tensor(setup.inputs.dense()).double()), labels).backward()
        optimizer.step()
    expected = stock(torch.tensor(test.dense()).double()).softmax(dim=-1).detach()
    np.testing.assert_allclose(learner.predict([test])[0], expected, atol=1e-10)


def test_keras_initialization():
    weights = phrase_lstm_weights(170, 100, 9, np.random.default_rng(0))
    recurrent = weights["cell.recurrent.weight"]
    np.testing.assert_allclose(recurrent @ recurrent.T, np.eye(100), atol=1e-6)
    for name, fan in [("cell.input.weight", 570), ("output.weight", 109)]:
        np.testing.assert_allclose(np.abs(weights[name]).max(), np.sqrt(6 / fan), rtol=0.01)
    assert list(np.flatnonzero(weights["cell.input.bias"] == 1)) == list(range(100, 200))
