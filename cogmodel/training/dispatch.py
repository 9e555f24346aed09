"""Training the runs that a results folder lacks, for any task."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import Job, OnProgress, run_jobs
from cogmodel.runs.manifest import library_versions
from cogmodel.training.engines import Engine


class Simulation(Protocol):
    """The runs of one condition. With a true `on_all_cores`, the cores share one model."""

    name: str

    @property
    def cost(self) -> float:
        """A run's expected time, in any unit that the task's conditions share."""

    def engine(self, wanted: Engine) -> Engine:
        """The engine that really trains: the wanted one, if it covers this model."""

    def stack_size(self, engine: Engine) -> int:
        """How many runs that engine should train at once."""

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterable[tuple[int, RunRecord]]:
        """Train a stack of runs, and give each with its number once it is finished."""


class Study(Protocol):
    """Conditions with their data. Creating one checks everything that can be wrong."""

    @property
    def simulations(self) -> Sequence[Simulation]:
        """One for each condition."""

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""


def train_missing(
    folder: ResultsFolder,
    simulations: Sequence[Simulation],
    runs: Sequence[int],
    wanted: Engine,
    *,
    jobs: int | None,
    save_weights: bool,
    quiet: bool,
) -> None:
    """Train and store the missing runs, in an order that fills the conditions evenly."""
    if any(getattr(simulation, "on_all_cores", False) for simulation in simulations):
        wanted = wanted.on_all_cores(jobs)
    stacks = []
    for simulation in simulations:
        engine = simulation.engine(wanted)
        stored = folder.finished(simulation.name, with_weights=save_weights)
        missing, size = sorted(set(runs) - set(stored)), simulation.stack_size(engine)
        stacks += [
            (simulation, engine, missing[n : n + size]) for n in range(0, len(missing), size)
        ]
    to_do = [
        Job(
            partial(_train, folder, simulation, engine, stack, save_weights),
            len(stack),
            len(stack) * simulation.cost,
            needs_process=engine.name == "torch",
        )
        for simulation, engine, stack in sorted(stacks, key=lambda entry: entry[2][0])
    ]

    workers = wanted.workers(jobs, len(to_do))
    if not quiet:
        total, count = len(runs) * len(simulations), sum(job.runs for job in to_do)
        names = " and ".join(sorted({engine.name for _, engine, _ in stacks}))
        cores = workers * wanted.threads
        where = "the GPU" if wanted.device == "cuda" else f"{cores} core{'s' * (cores > 1)}"
        training = f" Running {count} with {names} on {where}." if count else ""
        print(f"{total - count} of {total} runs are in {folder.path}.{training}", file=sys.stderr)
    if to_do:
        run_jobs(to_do, workers=workers, quiet=quiet)


def _train(
    folder: ResultsFolder,
    simulation: Simulation,
    engine: Engine,
    stack: list[int],
    save_weights: bool,
    report: OnProgress,
) -> None:
    provenance = {"engine": engine.name, "device": engine.device, "versions": library_versions()}
    with engine.one_core_per_worker():
        for run, record in simulation.run(stack, engine, report):
            record = record._replace(info=record.info | provenance)
            folder.note_engine(simulation.name, f"{engine.name} on {engine.device}")
            folder.store(
                simulation.name, run, record if save_weights else record._replace(weights=None)
            )
