"""A run in training on disk, so that a killed run goes on to the same result."""

import time
from collections.abc import Sequence
from pathlib import Path

from cogmodel.models.initial_weights import Weights
from cogmodel.runs.folder import CHECKPOINT, run_file
from cogmodel.runs.run_files import read_weights, write_weights
from cogmodel.training.seq2seq.early_stopping import Check, Run
from stimuli.io.writing import temporary_files

_PARTS = ("weights", "best", "optimizer")


class Checkpoints:
    """The checkpoints of one condition."""

    def __init__(self, out: Path, condition: str):
        self._out, self._condition = out, condition
        self._next_save = 0.0

    def load(self, number: int) -> Run | None:
        """A run as it was at its last saved check, if there is one."""
        try:
            arrays, info = read_weights(self._file(number))
        except FileNotFoundError:
            return None
        parts: dict[str, Weights] = {part: {} for part in _PARTS}
        for key, array in arrays.items():
            part, name = key.split("/", 1)
            parts[part][name] = array
        return Run(number, checks=[Check(*check) for check in info["checks"]], **parts)

    def save(self, runs: Sequence[Run]) -> None:
        """Save runs, unless saving has already taken a tenth of the time."""
        if (start := time.monotonic()) < self._next_save:
            return
        for run in runs:
            arrays = {f"{p}/{name}": a for p in _PARTS for name, a in getattr(run, p).items()}
            write_weights(self._file(run.number), arrays, {"checks": run.checks})
        self._next_save = start + 10 * (time.monotonic() - start)

    def discard(self, number: int) -> None:
        """Remove the checkpoint of a run that has been stored, and any that a kill cut short."""
        for file in (self._file(number), *temporary_files(self._file(number))):
            file.unlink(missing_ok=True)

    def _file(self, number: int) -> Path:
        return run_file(self._out, self._condition, number, CHECKPOINT)
