"""A model that did not learn its task is said to follow no rule."""

import json

import pytest

from cogmodel import write_report
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Headline, Rank
from cogmodel.analysis.seq2seq.sections import seq2seq_sections
from cogmodel.analysis.seq2seq.tables import DID_NOT_LEARN
from cogmodel.seq2seq.run import Simulation
from simulations.seq2seq import simulate
from stimuli.syntax.phenomena.question import move_first

SMALL = {"updates": 1, "sizes": (100, 5, 100, 20), "engine": "torch", "jobs": 1, "quiet": True}


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    """By hidden size: how many test sentences each run gets right, and its rule on the gen set."""

    def results(models):
        right = {size: iter(counts) for size, (counts, _) in models.items()}

        def answers(self, trainer, weights):
            size = self.condition.hidden_size
            (_, test), (inputs, gen) = self.corpus.text("test"), self.corpus.text("gen")
            if models[size][1] == "linear":
                gen = [" ".join(move_first(tuple(text.split()[:-1]))) for text in inputs]
            for _ in weights:
                count = next(right[size])
                outputs = [*test[:count], *["?"] * (100 - count), *gen]
                yield {"split": ["test"] * 100 + ["gen"] * 20, "output": outputs}

        monkeypatch.setattr(Simulation, "answers", answers)
        return simulate(hidden_size=list(models), runs=4, out=tmp_path / "runs", **SMALL)

    return results


@pytest.mark.slow
def test_it_is_neither_linear_nor_the_most_hierarchical(scripted):
    results = scripted(
        {
            4: ([2, 1, 0, 3], "linear"),
            5: ([49, 48, 49, 90], "hierarchical"),
            6: ([95, 90, 10, 97], "linear"),
        }
    )
    assert list(results.rules["mostly"]) == [DID_NOT_LEARN, DID_NOT_LEARN, "linear"]
    assert list(results.unlearned.values()) == pytest.approx([0.015, 0.49])
    assert results.unlearned_runs == 1
    findings = next(seq2seq_sections(results, 1, Options())).findings
    headlines = {f.rank: f.text for f in findings if isinstance(f, Headline)}
    named = {
        rank: [size for size in (4, 5, 6) if f"{size} units" in text]
        for rank, text in headlines.items()
    }
    assert named == {Rank.RESULT: [6], Rank.WARNING: [4, 5]}


@pytest.mark.slow
def test_models_that_never_vary_get_no_test_statistic(scripted, tmp_path):
    results = scripted({4: ([100] * 4, "hierarchical"), 5: ([100] * 4, "linear")})
    assert list(results.rules["mostly"]) == ["hierarchical", "linear"]
    page = write_report(results, out=tmp_path / "report")
    numbers = []
    json.loads(page.with_name("results.json").read_text(), parse_float=numbers.append)
    assert max(abs(float(number)) for number in numbers) == 100
