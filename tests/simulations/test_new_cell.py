"""A cell that is added by one class and one line in the registry."""

import pytest

from cogmodel.analysis.seq2seq.methods import seq2seq_methods
from cogmodel.models.cells import Cell
from cogmodel.models.registry import CELLS, CellType
from simulations.seq2seq import load_model, simulate
from simulations.seq2seq.__main__ import main
from simulations.seq2seq.plan import conditions

SMALL = {"hidden_size": 8, "sizes": (60, 10, 10, 10), "updates": 3, "runs": 1, "jobs": 1}
SMALL |= {"quiet": True, "device": "cpu"}


class MinimalGRU(Cell):
    gates = 2

    def forward(self, x, state):
        (h,) = state
        z, candidate = self.gate_inputs(x, h)
        return (h.lerp(candidate.tanh(), z.sigmoid()),)


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(CELLS, "MinimalGRU", CellType(f"{__name__}:MinimalGRU"))


def test_it_trains_in_torch_and_is_not_the_papers(registered, tmp_path):
    model = {"encoder": "MinimalGRU", "decoder": "GRU", "attention": "location"}
    results = simulate(**model, optimizer="sgd", engine="numba", out=tmp_path, **SMALL)

    assert results.manifest.engines == {
        "question_MinimalGRU_GRU_location_0.001_8_3updates": ["torch on cpu"]
    }
    assert results.medians["published"].isna().all()
    methods = seq2seq_methods(results, 1)
    assert "with a cell beyond the paper (MinimalGRU)" in methods
    assert "summed cross-entropy" in methods
    assert "The paper's models" not in methods
    assert "clipped" not in methods
    sentence = "my yak does read . quest"
    assert load_model(tmp_path).answer(sentence) == load_model(tmp_path, engine="torch").answer(
        sentence
    )


@pytest.mark.parametrize("side", ["encoder", "decoder"])
def test_it_has_the_protocol_of_models_beyond_the_paper(registered, side):
    (condition,) = conditions(None, **{side: "MinimalGRU"})
    assert (condition.optimizer, condition.batch_size, condition.min_updates) == ("adam", 32, 5000)


def test_the_command_offers_it(registered, capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert "MinimalGRU" in capsys.readouterr().out
