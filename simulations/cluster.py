"""A study on a SLURM cluster: which runs are submitted, and the wait for the end."""

import shlex
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from cogmodel.analysis.apa import counted
from cogmodel.runs import slurm
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.progress import Progress
from cogmodel.runs.status import UNDER_WAY, unstored_runs
from stimuli.io.errors import InputError

_LONGEST_PAUSE = 60
_FAILED_POLLS = 20

Runs = set[tuple[str, int]]
"""Runs by their condition and number."""


@dataclass(frozen=True)
class Wanted:
    """The runs that a folder has once a study is done."""

    conditions: list[str]
    numbers: range
    with_weights: bool

    def missing(self, folder: ResultsFolder) -> Runs:
        """Those that the folder lacks."""
        return {
            (name, run)
            for name in self.conditions
            for run in set(self.numbers)
            - set(folder.finished(name, with_weights=self.with_weights))
        }


class Work(NamedTuple):
    """What a job does with some runs of a condition, and what it asks of the cluster."""

    train: Callable[[list[int]], None]
    request: slurm.Request


def submit(
    folder: ResultsFolder,
    wanted: Wanted,
    work: Mapping[str, Work],
    *,
    runs_per_job: int,
    quiet: bool,
) -> Runs:
    """Submit the runs that are neither stored nor in the queue. Returns all that are missing."""
    jobs: dict[slurm.Request, list[tuple[str, list[int], Callable[[], None]]]] = {}
    with folder.lock():
        states = unstored_runs(folder, weights=wanted.with_weights)
        under_way = {key for key, (state, *_) in states.items() if state in UNDER_WAY}
        missing = wanted.missing(folder)
        for condition, (train, request) in work.items():
            numbers = sorted(run for name, run in missing - under_way if name == condition)
            for start in range(0, len(numbers), runs_per_job):
                runs = numbers[start : start + runs_per_job]
                jobs.setdefault(request, []).append((condition, runs, partial(train, runs)))
        for request, alike in jobs.items():
            slurm.Ledger(folder.path).submit(alike, request)

    total, count = len(wanted.conditions) * len(wanted.numbers), sum(map(len, jobs.values()))
    lines = [
        f"{total - len(missing)} of {total} runs are in {folder.path}, and "
        f"{len(missing & under_way)} in the queue. "
        f"Submitted {len(missing - under_way)} in {counted(count, 'job')}."
    ]
    if sizes := sorted({r.megabytes / 1024 for r in jobs if r.megabytes and r.memory}):
        span = f"{sizes[0]:g}" if len(sizes) == 1 else f"{sizes[0]:g} to {sizes[-1]:g}"
        lines.append(f"Each asks for {span} GB of memory. To change that: --sbatch mem=8G")
    if missing:
        lines.append(f"Jobs go on without this command. To see them: {_status_command(folder)}")
    if not quiet:
        print(*lines, sep="\n", file=sys.stderr)
    return missing


def wait(folder: ResultsFolder, left: Runs, *, with_weights: bool, quiet: bool) -> None:
    """Show progress until the jobs of these runs have ended."""
    progress = Progress(len(left), len(left), quiet=quiet)
    pause, failures, listed = 1.0, 0, True
    with progress:
        while listed:
            time.sleep(pause := min(1.1 * pause, _LONGEST_PAUSE))
            try:
                states, failures = unstored_runs(folder, weights=with_weights), 0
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
            f"Repeat this command to submit them again. "
            "If a log speaks of memory, ask for more, as in --sbatch mem=8G. "
            f"To find the logs: {_status_command(folder)}"
        )


def _status_command(folder: ResultsFolder) -> str:
    return shlex.join(["cogmodel", "status", str(folder.path)])
