"""A study on a SLURM cluster: what is submitted, what a job does, and the wait for the end."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cogmodel.analysis.apa import counted
from cogmodel.runs import slurm
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.progress import Progress
from cogmodel.runs.status import UNDER_WAY, unstored_runs
from simulations.execution import Execution, StudyFactory, tabulate
from stimuli.io.errors import InputError

_RUNS_PER_CORE, _RUNS_PER_GPU = 10, 100
_LONGEST_PAUSE = 60
_FAILED_POLLS = 20


def run_on_cluster(
    execution: Execution, make_study: StudyFactory, conditions: Sequence[Any]
) -> Any:
    """Submit the runs that are neither stored nor in the queue, and wait for them if asked to."""
    if not slurm.available():
        raise InputError("this computer has no sbatch. Log in to the cluster, or drop --cluster.")
    folder = make_study(conditions).prepare()
    names = [condition.name for condition in conditions]
    size = _RUNS_PER_GPU if execution.gpus else _RUNS_PER_CORE * (execution.jobs or 1)
    size, jobs = execution.runs_per_job or size, []
    with folder.lock():
        states = unstored_runs(folder, weights=execution.save_weights)
        under_way = {key for key, (state, *_) in states.items() if state in UNDER_WAY}
        missing = _missing(folder, names, execution)
        for condition in conditions:
            own = sorted(run for name, run in missing - under_way if name == condition.name)
            for runs in (own[n : n + size] for n in range(0, len(own), size)):
                work = partial(_job, execution, make_study, condition, runs, names)
                jobs.append((condition.name, runs, work))
        slurm.Ledger(folder.path).submit(jobs, execution.request())

    total = len(names) * len(execution.numbers())
    lines = [
        f"{total - len(missing)} of {total} runs are in {folder.path}, and "
        f"{len(missing & under_way)} in the queue. "
        f"Submitted {len(missing - under_way)} in {counted(len(jobs), 'job')}."
    ]
    if missing:
        lines.append(f"Jobs go on without this command. To see them: cogmodel status {folder.path}")
    if not execution.quiet:
        print(*lines, sep="\n", file=sys.stderr)
    if missing and not execution.wait:
        return None
    if missing:
        _wait(folder, missing, execution)
    return tabulate(folder.path)


def _job(
    execution: Execution,
    make_study: StudyFactory,
    condition: Any,
    runs: list[int],
    names: list[str],
) -> None:
    """What runs on a node, which chooses its own engine. The last job writes the tables."""
    folder = replace(execution, jobs=execution.jobs or 1).train(make_study([condition]), runs)
    if not _missing(folder, names, execution):
        tabulate(folder.path)


def _missing(folder: ResultsFolder, names: list[str], execution: Execution) -> set[tuple[str, int]]:
    wanted, weights = set(execution.numbers()), execution.save_weights
    return {
        (name, run)
        for name in names
        for run in wanted - set(folder.finished(name, with_weights=weights))
    }


def _wait(folder: ResultsFolder, left: set[tuple[str, int]], execution: Execution) -> None:
    progress = Progress(len(left), len(left), quiet=execution.quiet)
    pause, failures, listed = 1.0, 0, True
    with progress:
        while listed:
            time.sleep(pause := min(1.1 * pause, _LONGEST_PAUSE))
            try:
                states, failures = unstored_runs(folder, weights=execution.save_weights), 0
            except InputError:  # A busy controller sometimes fails to answer.
                if (failures := failures + 1) == _FAILED_POLLS:
                    raise
                continue
            done, left = len(left - states.keys()), left & states.keys()
            progress.advance(cost=done, runs=done)
            listed = any(states[run].listed for run in left)
    if left:
        raise InputError(
            f"jobs ended without {counted(len(left), 'run')}. "
            f"See cogmodel status {folder.path}, then repeat this command to submit them again."
        )
