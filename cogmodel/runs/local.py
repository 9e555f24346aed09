"""Doing many jobs on this computer.

Workers are threads. The kernels release the GIL, so threads fill the cores as processes would,
but they share one copy of the libraries and cannot outlive the command.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from cogmodel.runs.progress import Progress

Report = Callable[[float], None]
"""Takes the share of a job that was just done. It raises `CancelledError` if the job must stop."""


class Job(NamedTuple):
    """A stack of runs to train and store. `cost` is its expected time, in any common unit."""

    work: Callable[[Report], None]
    runs: int
    cost: float


def run_jobs(jobs: Sequence[Job], *, workers: int, quiet: bool = False) -> None:
    """Do all jobs. An error or Ctrl-C stops the others at their next report."""
    stopping = threading.Event()
    progress = Progress(sum(job.runs for job in jobs), sum(job.cost for job in jobs), quiet=quiet)

    def do(job: Job) -> None:
        def report(share: float) -> None:
            if stopping.is_set():
                raise CancelledError
            progress.advance(cost=share * job.cost)

        job.work(report)
        progress.advance(runs=job.runs)

    with progress, threadpool_limits(1):
        pool = ThreadPoolExecutor(workers)
        try:
            pending = {pool.submit(do, job) for job in jobs}
            while pending:  # Without a timeout, Ctrl-C would not end the wait on Windows.
                done, pending = wait(pending, timeout=0.5, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
