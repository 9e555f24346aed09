import numpy as np
import pytest
import torch

from cogmodel.inputs.encoding import Encoder
from cogmodel.models.structured import FlatPhrase, StructuredPhrase
from cogmodel.phrase.config import Condition, Settings
from cogmodel.phrase.run import Simulation
from cogmodel.training.engines import Engine
from stimuli.phrase import read_items
from stimuli.phrase.designs import DESIGNS
from stimuli.phrase.world import World


def simulation(model, updates=1):
    condition = Condition(
        study="", training="ambiguous", train_size=100, input="one-hot", model=model
    )
    return Simulation(Settings(seed=77, updates=updates), condition, read_items())


def test_the_twins_have_the_same_parts_and_all_models_the_same_trials():
    structured, flat = (kind(1, 10, 8, 20).state_dict() for kind in (StructuredPhrase, FlatPhrase))
    assert {n: w.shape for n, w in structured.items()} == {n: w.shape for n, w in flat.items()}
    assert simulation("lstm").trials(3) == simulation("structured").trials(3)


def test_logits_are_log_probabilities():
    inputs = Encoder(DESIGNS["paper"], World.of(read_items())).encode(read_items()).dense()
    model = StructuredPhrase(1, 10, 8, 20)
    weights = model.random_weights(np.random.default_rng(0))
    model.load_state_dict({name: torch.tensor(w)[None] for name, w in weights.items()})
    assert (model(torch.tensor(inputs)[None]).exp().sum(-1) - 1).abs().max() < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(("model", "reading"), [("structured", "hierarchical"), ("flat", "linear")])
def test_structure_decides_the_reading_that_is_learned(model, reading):
    own = simulation(model, updates=1000)
    ((_, record),) = own.run([1], Engine("torch", "cpu"), lambda _: None)
    divergent = own.trials(1)[1]["divergent"].trials[:50]
    given = zip(divergent, record.answers["response"], strict=False)
    assert np.mean([str(getattr(trial, reading)) == answer for trial, answer in given]) > 0.7


def test_a_run_is_the_same_in_a_stack():
    own, engine = simulation("structured", updates=10), Engine("torch", "cpu")
    (*_, (_, stacked)), ((_, alone),) = (
        own.run(runs, engine, lambda _: None) for runs in ([1, 2], [2])
    )
    np.testing.assert_allclose(stacked.answers["p_3"], alone.answers["p_3"], atol=1e-5)
