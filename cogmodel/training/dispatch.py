"""Training the runs that a results folder lacks, for any task."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import Job, OnProgress, run_jobs
from cogmodel.runs.manifest import library_versions
from cogmodel.runs.memory import Footprint
from cogmodel.training.engines import Engine, available_cores


class Simulation(Protocol):
    """The runs of one condition."""

    name: str
    on_all_cores: bool
    """Whether the cores share one model, and do not each train their own."""

    @property
    def cost(self) -> float:
        """A run's expected time, in any unit that the task's conditions share."""

    def footprint(self) -> Footprint:
        """A run's memory, from which a cluster job's request follows."""

    def engine(self, wanted: Engine) -> Engine:
        """The engine that really trains: the wanted one, if it covers this model."""

    def try_out(self, device: str) -> None:
        """Refuse a researcher's model that cannot run on this device."""

    def stack_size(self, engine: Engine) -> int:
        """How many runs that engine should train at once."""

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterable[tuple[int, RunRecord]]:
        """Train a stack of runs, and give each with its number once it is finished."""


class SimulationStudy(Protocol):
    """Conditions with their data. Creating one checks everything that can be wrong."""

    @property
    def simulations(self) -> Sequence[Simulation]:
        """One for each condition."""

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""


class _Stack(NamedTuple):
    simulation: Simulation
    runs: list[int]
    engine: Engine
    reason: str
    """Why it is on that engine's device."""


def train_missing(
    study: SimulationStudy,
    runs: Sequence[int],
    wanted: Engine,
    *,
    jobs: int | None,
    save_weights: bool,
    quiet: bool,
) -> ResultsFolder:
    """Train and store the missing runs: first those for the GPU, then those for the cores."""
    simulations, cores = study.simulations, available_cores(jobs)
    if any(simulation.on_all_cores for simulation in simulations):
        wanted = wanted.on_all_cores(jobs)
    for simulation in simulations:
        engine, _ = simulation.engine(wanted).placed(len(runs), cores)
        simulation.try_out(engine.device)
    folder = study.prepare()

    stacks = []
    for simulation in simulations:
        stored = folder.finished(simulation.name, with_weights=save_weights)
        missing = sorted(set(runs) - set(stored))
        engine, reason = simulation.engine(wanted).placed(len(missing), cores)
        size = simulation.stack_size(engine)
        for start in range(0, len(missing), size):
            stacks.append(_Stack(simulation, missing[start : start + size], engine, reason))
    stacks.sort(key=lambda stack: stack.runs[0])  # so that the conditions fill evenly
    by_device = [[s for s in stacks if s.engine.device == device] for device in ("cuda", "cpu")]
    groups = [(group, group[0].engine.workers(jobs, len(group))) for group in by_device if group]

    if not quiet:
        total = len(runs) * len(simulations)
        stored_runs = total - sum(len(stack.runs) for stack in stacks)
        plans = [_plan(*group) for group in groups]
        print(f"{stored_runs} of {total} runs are in {folder.path}.", *plans, file=sys.stderr)
    for group, workers in groups:
        run_jobs([_job(folder, s, save_weights) for s in group], workers=workers, quiet=quiet)
    return folder


def _plan(stacks: Sequence[_Stack], workers: int) -> str:
    """What runs on one device, and why."""
    count, first = sum(len(stack.runs) for stack in stacks), stacks[0].engine
    names = " and ".join(sorted({stack.engine.name for stack in stacks}))
    reasons = " and ".join(sorted({stack.reason for stack in stacks}))
    cores = workers * first.threads
    where = "1 core" if cores == 1 else f"{cores} cores"
    if first.device == "cuda":
        where = "the GPU"
    return f"Running {count} with {names} on {where}, {reasons}."


def _job(folder: ResultsFolder, stack: _Stack, save_weights: bool) -> Job:
    simulation, runs, engine, _ = stack
    work = partial(_train, folder, simulation, engine, runs, save_weights)
    return Job(work, len(runs), len(runs) * simulation.cost, needs_process=engine.name == "torch")


def _train(
    folder: ResultsFolder,
    simulation: Simulation,
    engine: Engine,
    stack: list[int],
    save_weights: bool,
    report: OnProgress,
) -> None:
    provenance = {"engine": engine.name, "device": engine.device, "versions": library_versions()}
    # Now, since another engine may go on from this one's checkpoints.
    folder.note_engine(simulation.name, f"{engine.name} on {engine.device}")
    with engine.one_core_per_worker():
        for run, record in simulation.run(stack, engine, report):
            record = record._replace(info=record.info | provenance)
            folder.store(
                simulation.name, run, record if save_weights else record._replace(weights=None)
            )
