"""What has become of each run in a results folder."""

from typing import NamedTuple

from cogmodel.runs import slurm
from cogmodel.runs.folder import ResultsFolder

STATES = ("done", "running", "waiting", "failed", "unfinished")
UNDER_WAY = ("running", "waiting")


class RunState(NamedTuple):
    """`state` is one of `STATES`, and `job` the last job that was to train the run."""

    state: str
    job: str | None = None
    listed: bool = False
    """Whether SLURM still lists the job. One that is ending may be on its way back in."""


def unstored_runs(
    folder: ResultsFolder, *, weights: bool = False
) -> dict[tuple[str, int], RunState]:
    """The runs that were begun or sent to SLURM and are not stored, by condition and number.

    A run has failed if its job has ended. Where SLURM cannot be asked, it is only unfinished.
    """
    jobs = slurm.Ledger(folder.path).jobs()
    # The queue comes first: a job that ends meanwhile has stored its runs by the time we look.
    queue = slurm.queue() if jobs and slurm.available() else None
    states = {
        (name, run): RunState("unfinished")
        for name in folder.manifest.conditions
        for run in folder.checkpointed(name)
    }
    for job in jobs:
        state = "unfinished" if queue is None else _state(queue.get(job.id))
        status = RunState(state, job.id, job.id in (queue or ()))
        states |= {(job.condition, run): status for run in job.runs}
    for name in folder.manifest.conditions:
        for run in folder.finished(name, with_weights=weights):
            states.pop((name, run), None)
    return states


def _state(in_queue: str | None) -> str:
    if in_queue in (None, "COMPLETING"):
        return "failed"
    return "running" if in_queue == "RUNNING" else "waiting"
