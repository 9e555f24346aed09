"""Progress on standard error: a bar in a terminal, a line in a notebook, a few lines in a log."""

import sys
import threading
import time
from datetime import timedelta

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_REDRAWS = 0.5


class Progress:
    """Counts finished runs, and estimates the time left from the work done so far.

    If the work `may_end_early`, that time is given as the most that it can take.
    """

    def __init__(
        self,
        runs: int,
        cost: float,
        noun: str = "runs",
        *,
        quiet: bool = False,
        may_end_early: bool = False,
    ):
        self._console = Console(stderr=True, quiet=quiet, highlight=False)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            console=self._console,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("starting", total=cost)
        self._runs, self._cost, self._noun = runs, cost, noun
        self._runs_done, self._cost_done = 0, 0.0
        self._may_end_early = may_end_early
        self._first_report: tuple[float, float] | None = None
        self._in_notebook, self._redrawn = self._console.is_jupyter and not quiet, 0.0
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        if not self._bar.disable:
            self._bar.start()

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        if self._redrawn:
            print(file=sys.stderr)

    def advance(self, *, cost: float = 0, runs: int = 0) -> None:
        """Record work done, or runs finished."""
        with self._lock:
            tenths = 10 * self._runs_done // self._runs
            self._runs_done += runs
            self._cost_done += cost
            text = f"{self._runs_done} of {self._runs} {self._noun}{self._time_left()}"
            self._bar.update(self._task, completed=self._cost_done, description=text)
            if self._in_notebook:
                self._redraw(text, at_once=runs > 0)
            elif self._bar.disable and 10 * self._runs_done // self._runs > tenths:
                self._console.print(text)

    def _redraw(self, text: str, *, at_once: bool) -> None:
        """Rich's bar needs ipywidgets in a notebook, and a carriage return does not."""
        if at_once or time.monotonic() > self._redrawn + _SECONDS_BETWEEN_REDRAWS:
            self._redrawn = time.monotonic()
            print(f"\r{text:<50}", end="", file=sys.stderr, flush=True)

    def _time_left(self) -> str:
        # The clock starts at the first report, so that compiling does not count as slow training.
        self._first_report = self._first_report or (time.monotonic(), self._cost_done)
        since, cost_then = self._first_report
        if self._cost_done == cost_then or self._runs_done == self._runs:
            return ""
        pace = (time.monotonic() - since) / (self._cost_done - cost_then)
        left = timedelta(seconds=round(pace * (self._cost - self._cost_done)))
        return f", at most {left} left" if self._may_end_early else f", {left} left"
