"""Doing many jobs on this computer.

The kernels release the GIL, so their workers are threads, which share one copy of the libraries.
Torch holds the GIL between operations and has one random state, so its workers are processes.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from cogmodel.runs.progress import Progress

OnProgress = Callable[[float], None]
"""Takes the share of a job that was just done. It raises `CancelledError` if the job must stop."""


class Job(NamedTuple):
    """A stack of runs to train and store. `cost` is its expected time, in any common unit."""

    work: Callable[[OnProgress], None]
    runs: int
    cost: float
    needs_process: bool = False


def run_jobs(jobs: Sequence[Job], *, workers: int, quiet: bool = False) -> None:
    """Do all jobs. An error or Ctrl-C stops the others at their next report."""
    stopping = threading.Event()
    progress = Progress(sum(job.runs for job in jobs), sum(job.cost for job in jobs), quiet=quiet)
    processes = None
    if workers > 1 and any(job.needs_process for job in jobs):
        import loky

        processes = loky.ProcessPoolExecutor(workers, initializer=_serve, initargs=[os.getpid()])

    def do(job: Job) -> None:
        def report(share: float) -> None:
            if stopping.is_set():
                raise CancelledError
            progress.advance(cost=share * job.cost)

        if processes and job.needs_process:
            processes.submit(job.work, lambda _: None).result()
            report(1)
        else:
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
        except BrokenProcessPool:
            raise OSError("a worker died, perhaps for lack of memory. Use fewer --jobs") from None
        finally:
            stopping.set()
            if processes:
                processes.shutdown(kill_workers=True)
            pool.shutdown(cancel_futures=True)


def _serve(parent: int) -> None:
    """Start a worker process that leaves Ctrl-C to the command, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    if os.name == "posix":  # Elsewhere, a process does not learn that its parent is gone.
        threading.Thread(target=watch, daemon=True).start()
