"""The results folder. Runs are only ever added, and each appears whole or not at all."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy
from filelock import FileLock

from cogmodel.runs.manifest import FORMAT_VERSION, Manifest
from stimuli.errors import InputError, located

MANIFEST = "manifest.json"
_INFO = b"cogmodel"


class RunRecord(NamedTuple):
    """What a finished run leaves: its raw answers, facts about its training, and its weights."""

    answers: Mapping[str, Sequence[Any] | np.ndarray]
    info: dict[str, Any]
    weights: dict[str, np.ndarray] | None = None


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a crash or a full disk leaves the old one, or none."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


class ResultsFolder:
    """An existing results folder. Several processes may add to it at once."""

    def __init__(self, path: Path | str):
        self.path = Path(path)
        file = self.path / MANIFEST
        if not file.is_file():
            raise InputError(f"{path} is not a results folder: it has no {MANIFEST}.")
        with located(file):
            self.manifest = Manifest.from_json(file.read_bytes())

    @classmethod
    def prepare(cls, path: Path | str, manifest: Manifest) -> "ResultsFolder":
        """Create a folder, or add conditions to one that was made with the same settings."""
        path = Path(path)
        file = path / MANIFEST
        if path.exists() and (path.is_file() or (any(path.glob("[!.]*")) and not file.exists())):
            raise InputError(
                f"{path} exists and is not a results folder. Choose a new or empty one (--out)."
            )
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / ".lock"):
            if file.exists():
                stored = cls(path).manifest
                with located(path):
                    manifest = stored.extended(manifest)
            write_atomically(file, manifest.to_json())
        return cls(path)

    def run_file(self, condition: str, run: int, suffix: str = ".parquet") -> Path:
        """Where a run's answers, or its other files, are kept."""
        return self.path / "runs" / condition / f"{run:04d}{suffix}"

    def finished(self, condition: str, *, with_weights: bool = False) -> list[int]:
        """The numbers of a condition's stored runs."""
        files = (self.path / "runs" / condition).glob("*.parquet")
        return sorted(
            int(file.stem)
            for file in files
            if file.stem.isdecimal()
            and (not with_weights or file.with_suffix(".safetensors").exists())
        )

    def store(self, condition: str, run: int, record: RunRecord) -> None:
        """Add a run. The answers come last, since their file marks it as finished."""
        file = self.run_file(condition, run)
        file.parent.mkdir(parents=True, exist_ok=True)
        if record.weights is not None:
            label = {"format_version": str(FORMAT_VERSION)}
            content = safetensors.numpy.save(record.weights, label)
            write_atomically(file.with_suffix(".safetensors"), content)
        if not file.exists():
            info = json.dumps({"format_version": FORMAT_VERSION, **record.info})
            sink = pa.BufferOutputStream()
            table = pa.table(dict(record.answers), metadata={_INFO: info})
            pq.write_table(table, sink, compression="zstd", write_statistics=False)
            write_atomically(file, sink.getvalue().to_pybytes())

    def read(
        self, columns: Sequence[str] | None = None, *, runs_per_part: int = 500
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The stored runs in parts that fit in memory: a row per run, and a row per answer."""
        for condition in self.manifest.conditions:
            finished = self.finished(condition)
            for start in range(0, len(finished), runs_per_part):
                runs = finished[start : start + runs_per_part]
                tables, infos = zip(*(self._read(condition, n, columns) for n in runs), strict=True)
                answers = pa.concat_tables(tables).to_pandas(strings_to_categorical=True)
                answers.insert(0, "run", np.repeat(runs, [len(table) for table in tables]))
                answers.insert(0, "condition", condition)
                yield pd.DataFrame(infos).assign(condition=condition, run=runs), answers

    def _read(
        self, condition: str, run: int, columns: Sequence[str] | None
    ) -> tuple[pa.Table, dict[str, Any]]:
        file = self.run_file(condition, run)
        content = pa.BufferReader(file.read_bytes())
        try:
            table = pq.ParquetFile(content).read(columns, use_threads=False)
            return table, json.loads(table.schema.metadata[_INFO])
        except (pa.ArrowException, OSError, KeyError, TypeError):
            raise InputError(
                f"{file} is damaged. Delete it and repeat the command that made the folder, "
                "which trains that run again."
            ) from None
