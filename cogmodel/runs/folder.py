"""The results folder. Runs are only ever added, and each appears whole or not at all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock

from cogmodel.runs.manifest import Manifest
from cogmodel.runs.run_files import (
    Checks,
    Columns,
    check_same_answers,
    read_checks,
    read_parquet,
    write_checks,
    write_parquet,
    write_weights,
)
from stimuli.io.errors import InputError, located
from stimuli.io.writing import write_atomically

MANIFEST = "manifest.json"
CHECKPOINT = ".checkpoint"
_CHECKS = "every-"
_LOCK = ".lock"


class RunRecord(NamedTuple):
    """What a finished run leaves: its raw answers, facts about its training, and its weights."""

    answers: Columns
    info: dict[str, Any]
    weights: dict[str, np.ndarray] | None = None
    checks: Checks | None = None


def run_file(folder: Path, condition: str, run: int, suffix: str = ".parquet") -> Path:
    """Where a run's answers, or its other files, are kept."""
    return folder / "runs" / condition / f"{run:04d}{suffix}"


class ResultsFolder:
    """An existing results folder. Several processes may add to it at once.

    With `check_every`, a run is finished only if it has its answers at that interval in training.
    """

    def __init__(self, path: Path | str, *, check_every: int | None = None):
        self.path, self._check_every = Path(path), check_every
        file = self.path / MANIFEST
        if not file.is_file():
            raise InputError(f"{path} is not a results folder: it has no {MANIFEST}.")
        with located(file):
            self.manifest = Manifest.from_json(file.read_bytes())

    @classmethod
    def prepare(
        cls, path: Path | str, manifest: Manifest, *, check_every: int | None = None
    ) -> "ResultsFolder":
        """Create a folder, or add conditions to one that was made with the same settings."""
        path = Path(path)
        file = path / MANIFEST
        if path.exists() and (path.is_file() or (any(path.glob("[!.]*")) and not file.exists())):
            raise InputError(
                f"{path} exists and is not a results folder. Choose a new or empty one (--out)."
            )
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / _LOCK):
            if file.exists():
                stored = cls(path).manifest
                with located(path):
                    manifest = stored.extended(manifest)
            write_atomically(file, manifest.to_json())
        return cls(path, check_every=check_every)

    def lock(self) -> FileLock:
        """Keeps other commands from changing the manifest or submitting jobs meanwhile."""
        return FileLock(self.path / _LOCK)

    def note_engine(self, condition: str, engine: str) -> None:
        """Say in the manifest what has trained runs of a condition."""
        if engine not in self.manifest.engines.get(condition, ()):
            with self.lock():
                stored = ResultsFolder(self.path).manifest
                used = sorted({engine, *stored.engines.get(condition, ())})
                self.manifest = replace(stored, engines=stored.engines | {condition: used})
                write_atomically(self.path / MANIFEST, self.manifest.to_json())

    def finished(self, condition: str, *, with_weights: bool = False) -> list[int]:
        """The numbers of a condition's stored runs."""
        stored = self._numbers(condition, ".parquet")
        if self._check_every:
            stored &= self._numbers(self._checks_folder(condition), ".parquet")
        return sorted(stored & self._numbers(condition, ".safetensors") if with_weights else stored)

    def checkpointed(self, condition: str) -> list[int]:
        """The numbers of a condition's runs that have a checkpoint."""
        return sorted(self._numbers(condition, CHECKPOINT))

    def info(self, condition: str, run: int) -> dict[str, Any]:
        """The facts that were stored with a run."""
        return read_parquet(run_file(self.path, condition, run), [])[1]

    def store(self, condition: str, run: int, record: RunRecord) -> None:
        """Add a run. The answers come last, since their file marks it as finished.

        A stored run only gains the weights or checks that it lacks, and only if it answers alike.
        """
        file = run_file(self.path, condition, run)
        weights = file.with_suffix(".safetensors")
        new_weights = None if file.exists() and weights.exists() else record.weights
        if file.exists() and (new_weights is not None or record.checks):
            check_same_answers(file, record.answers)
        if new_weights is not None:
            write_weights(weights, new_weights, record.info)
        if record.checks:
            write_checks(run_file(self.path, self._checks_folder(condition), run), record.checks)
        write_parquet(file, record.answers, record.info)

    def read_run(self, condition: str, run: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        """One run's answers, and the facts that were stored with them."""
        table, info = read_parquet(run_file(self.path, condition, run), None)
        return table.to_pandas(), info

    def read_checks(self, condition: str) -> Iterator[tuple[int, Checks]]:
        """Each run that was checked in training, with its checks at all intervals."""
        folders = sorted((self.path / "runs" / condition).glob(f"{_CHECKS}*"))
        for run in self.finished(condition) if folders else ():
            files = (run_file(self.path, f"{condition}/{folder.name}", run) for folder in folders)
            checks: Checks = {}
            for file in filter(Path.exists, files):
                checks |= read_checks(file)
            if checks:
                yield run, dict(sorted(checks.items()))

    def store_data(self, name: str, columns: Columns, *, replace: bool = False) -> None:
        """Keep a table that many runs share, such as the sentences that they answer."""
        write_parquet(self.path / "data" / f"{name}.parquet", columns, {}, replace)

    def has_data(self, name: str) -> bool:
        """Whether `store_data` has kept such a table."""
        return (self.path / "data" / f"{name}.parquet").exists()

    def read_data(self, name: str) -> pd.DataFrame:
        """A table from `store_data`."""
        return read_parquet(self.path / "data" / f"{name}.parquet", None)[0].to_pandas()

    def read(
        self, columns: Sequence[str] | None = None, *, runs_per_part: int = 500
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The stored runs in parts that fit in memory: a row per run, and a row per answer."""
        for condition in self.manifest.conditions:
            finished = self.finished(condition)
            for start in range(0, len(finished), runs_per_part):
                runs = finished[start : start + runs_per_part]
                files = (run_file(self.path, condition, run) for run in runs)
                tables, infos = zip(*(read_parquet(file, columns) for file in files), strict=True)
                answers = pa.concat_tables(tables).to_pandas(strings_to_categorical=True)
                answers.insert(0, "run", np.repeat(runs, [len(table) for table in tables]))
                answers.insert(0, "condition", condition)
                yield pd.DataFrame(infos).assign(condition=condition, run=runs), answers

    def _checks_folder(self, condition: str) -> str:
        return f"{condition}/{_CHECKS}{self._check_every}"

    def _numbers(self, condition: str, suffix: str) -> set[int]:
        files = (self.path / "runs" / condition).glob(f"*{suffix}")
        return {int(file.stem) for file in files if file.stem.isdecimal()}
