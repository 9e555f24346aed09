"""Training the runs that a results folder lacks, for any task."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import Job, Report, run_jobs
from cogmodel.training.engines import Engine


class Simulation(Protocol):
    """The runs of one condition."""

    name: str

    @property
    def cost(self) -> float:
        """A run's expected time, in any unit that the task's conditions share."""

    @property
    def bytes_per_run(self) -> int:
        """A generous estimate of what one run takes in the torch engine."""

    def run(
        self, runs: Sequence[int], engine: Engine, report: Report
    ) -> Iterable[tuple[int, RunRecord]]:
        """Train a stack of runs, and give each with its number once it is finished."""


def train_missing(
    folder: ResultsFolder,
    simulations: Sequence[Simulation],
    runs: range,
    engine: Engine,
    *,
    jobs: int | None,
    save_weights: bool,
    quiet: bool,
) -> None:
    """Train and store the missing runs, in an order that fills the conditions evenly."""

    def work(simulation: Simulation, stack: list[int], report: Report) -> None:
        for run, record in simulation.run(stack, engine, report):
            kept = record if save_weights else record._replace(weights=None)
            folder.store(simulation.name, run, kept)

    stacks = []
    for simulation in simulations:
        stored = folder.finished(simulation.name, with_weights=save_weights)
        missing, size = sorted(set(runs) - set(stored)), engine.stack_size(simulation.bytes_per_run)
        stacks += [(simulation, missing[n : n + size]) for n in range(0, len(missing), size)]
    to_do = [
        Job(partial(work, simulation, stack), len(stack), len(stack) * simulation.cost)
        for simulation, stack in sorted(stacks, key=lambda pair: pair[1][0])
    ]

    workers = engine.workers(jobs, len(to_do))
    if not quiet:
        wanted, count = len(runs) * len(simulations), sum(job.runs for job in to_do)
        where = "the GPU" if engine.device == "cuda" else f"{workers} core{'s' * (workers > 1)}"
        training = f" Training {count} with {engine.name} on {where}." if count else ""
        print(f"{wanted - count} of {wanted} runs are in {folder.path}.{training}", file=sys.stderr)
    if to_do:
        with engine.one_core_per_worker():
            run_jobs(to_do, workers=workers, quiet=quiet)
