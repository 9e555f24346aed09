import math

import numpy as np
import pytest

from cogmodel.training.seq2seq.early_stopping import Check, Run, TrainingSettings, train


def train_on(curves, done=(), **changes):
    """Train runs whose dev accuracy follows a script. A run's one weight counts its updates."""
    rules = {"check_every": 10, "min_updates": 30, "patience": 3, "max_updates": None} | changes
    training = TrainingSettings(optimizer="sgd", lr=1, batch_size=1, **rules)
    runs = [Run(n, {"w": np.zeros(())}, {"w": np.zeros(())}) for n in range(len(curves))]
    for run, checks in zip(runs, done, strict=False):
        run.checks = [Check(10 * (n + 1), 1, curves[run.number][n], 0) for n in range(checks)]

    def advance(stack, count):
        assert len({run.updates for run in stack}) == 1
        for run in stack:
            run.weights = {"w": np.array(run.updates + count)}
        return [1 + curves[run.number][len(run.checks)] for run in stack]

    def measure(stack):  # Gen accuracy always rises, and must not matter.
        return [(curves[run.number][len(run.checks)], len(run.checks)) for run in stack]

    finished = train(runs, training, advance=advance, measure=measure, save=lambda _: None)
    return [(r.number, r.outcome(training), r.updates, r.best["w"]) for rs in finished for r in rs]


@pytest.mark.parametrize(
    ("curve", "changes", "expected"),
    [
        ([0.1, 0.5, 0.4, 0.3, 0.2, 0.9], {}, ("converged", 50, 20)),
        ([0.1, 0.5, 0.4, 0.5, 0.2, 0.9], {}, ("converged", 50, 40)),
        ([0.5, 0.4, 0.4, 0.6, 0.1, 0.1, 0.1], {}, ("converged", 70, 40)),
        ([0] * 9, {"min_updates": 60}, ("converged", 60, 60)),
        ([0.1, 0.2, 0.3, 0.4], {"max_updates": 25}, ("max_updates", 25, 25)),
        ([0.1, math.nan], {}, ("failed", 20, 10)),
    ],
    ids=["stalls", "a tie replaces", "recovers", "flat start", "limit", "nan"],
)
def test_when_a_run_stops_and_which_weights_it_keeps(curve, changes, expected):
    assert train_on([curve], **changes) == [(0, *expected)]


def test_stacked_runs_stop_on_their_own_even_when_resumed_apart():
    curves = [[0.1, 0.2, 0.3, 0.4, 0.4, 0.4, 0.4], [0.5, 0.1, 0.1, 0.1]]
    expected = [(1, "converged", 40, 10), (0, "converged", 70, 70)]
    assert train_on(curves) == train_on(curves, done=[2, 0]) == expected
