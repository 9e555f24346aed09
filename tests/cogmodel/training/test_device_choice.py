from types import SimpleNamespace

import pytest
import torch

from cogmodel import InputError
from cogmodel.training import dispatch
from cogmodel.training.engines import RUNS_PER_CORE, Engine
from simulations.execution import Execution
from tests.cogmodel.seq2seq.small_models import simulation_of

LARGE = 4 * RUNS_PER_CORE


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.mark.parametrize(
    ("options", "runs", "cores", "expected"),
    [
        (("auto", "auto"), 1, 1, ("numba", "cpu")),
        (("auto", "auto"), LARGE - 1, 4, ("numba", "cpu")),
        (("auto", "auto"), LARGE, 4, ("torch", "cuda")),
        (("auto", "auto"), 10_000, 64, ("numba", "cpu")),
        (("torch", "auto"), 1, 4, ("torch", "cuda")),
        (("numba", "auto"), 100, 1, ("numba", "cpu")),
        (("auto", "cpu"), 100, 1, ("numba", "cpu")),
        (("auto", "cuda"), 1, 64, ("torch", "cuda")),
    ],
)
def test_the_gpu_is_taken_where_it_should_win(gpu, options, runs, cores, expected):
    engine, _ = Engine.choose(*options).placed(runs, cores)
    assert (engine.name, engine.device) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [(("auto", "auto"), ("torch", "cuda")), (("auto", "cpu"), ("numba", "cpu"))],
)
def test_one_transformer_takes_the_gpu_although_it_has_a_kernel(gpu, options, expected):
    simulation = simulation_of(("lm", "Transformer"), "adam")
    engine, _ = simulation.engine(Engine.choose(*options)).placed(1, 64)
    assert (engine.name, engine.device) == expected


def test_many_cores_are_named_as_the_reason_for_many_runs(gpu):
    assert "32 cores should beat" in Engine.choose().placed(10_000, 32)[1]


def test_without_a_gpu_everything_stays_on_the_cores(no_gpu):
    for wanted in (Engine.choose(), Engine.choose().in_torch()):
        assert wanted.placed(100, 1) == (wanted, "since no GPU was found")


def test_each_condition_gets_its_device_and_the_first_line_says_why(gpu, monkeypatch, capsys):
    def simulation(name, engine):
        methods = {"engine": engine, "try_out": lambda _: None, "stack_size": lambda _: 1}
        return SimpleNamespace(name=name, cost=1, on_all_cores=False, **methods)

    folder = SimpleNamespace(path="out", finished=lambda name, with_weights: [1])
    simulations = [simulation("covered", lambda e: e), simulation("own", Engine.in_torch)]
    study, workers_used = SimpleNamespace(simulations=simulations, prepare=lambda: folder), []
    monkeypatch.setattr(
        dispatch, "run_jobs", lambda _, workers, quiet: workers_used.append(workers)
    )
    Execution(runs=3, jobs=2).train(study, [1, 2, 3])
    assert workers_used == [1, 2]
    assert capsys.readouterr().err == (
        "2 of 6 runs are in out. Running 2 with torch on the GPU, since no kernel is used. "
        "Running 2 with numba on 2 cores, "
        f"since a GPU needs a stack of {RUNS_PER_CORE} runs per core to gain.\n"
    )


@pytest.mark.parametrize("asked", [{"gpus": 1}, {"sbatch": "gres=gpu:a100:1"}])
def test_a_job_that_asks_for_a_gpu_uses_it(gpu, asked):
    assert Execution(runs=1, cluster="slurm", **asked).wanted_engine() == Engine("torch", "cuda")


def test_a_job_may_leave_unused_a_gpu_that_its_partition_demands(no_gpu):
    execution = Execution(runs=1, cluster="slurm", sbatch="gres=gpu:1", device="cpu")
    assert execution.wanted_engine() == Engine("numba", "cpu")


def test_a_job_that_asks_for_a_gpu_does_not_train_without_one(no_gpu):
    with pytest.raises(InputError, match="--gpus 1 asks for a GPU"):
        Execution(runs=1, cluster="slurm", gpus=1).wanted_engine()
