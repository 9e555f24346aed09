"""The files of a run: tables as Parquet and weights as safetensors, each with facts about it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

from cogmodel.runs.manifest import FORMAT_VERSION
from stimuli.io.errors import InputError
from stimuli.io.writing import write_atomically

_INFO = "cogmodel"
_DAMAGED = "is damaged. Delete it and repeat the command that made the folder, which replaces it."
Columns = Mapping[str, Sequence[Any] | np.ndarray]
Checks = dict[int, np.ndarray]
"""A run's responses after so many updates, in the order of its answers."""


def write_weights(path: Path, arrays: dict[str, np.ndarray], info: dict[str, Any]) -> None:
    """Write arrays as safetensors, with facts about them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, safetensors.numpy.save(arrays, _metadata(info)))


def read_weights(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The inverse of `write_weights`."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata()[_INFO]
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, KeyError, TypeError):
        raise InputError(f"{path} {_DAMAGED}") from None
    return arrays, _info(path, metadata)


def _metadata(info: dict[str, Any]) -> dict[str, str]:
    return {_INFO: json.dumps({"format_version": FORMAT_VERSION, **info})}


def _info(path: Path, metadata: str | bytes) -> dict[str, Any]:
    info = json.loads(metadata)
    if info["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} has format {info['format_version']}. Upgrade cogmodel.")
    return info


def write_parquet(
    path: Path, columns: Columns, info: dict[str, Any], replace: bool = False
) -> None:
    """Write a table with facts about it. One that is there stays, unless told to `replace` it."""
    if replace or not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        sink, table = pa.BufferOutputStream(), pa.table(dict(columns), metadata=_metadata(info))
        pq.write_table(table, sink, compression="zstd", write_statistics=False)
        write_atomically(path, sink.getvalue().to_pybytes())


def read_parquet(path: Path, columns: Sequence[str] | None) -> tuple[pa.Table, dict[str, Any]]:
    """The inverse of `write_parquet`, for some columns or with None for all."""
    content = pa.BufferReader(path.read_bytes())
    try:
        table = pq.ParquetFile(content).read(columns, use_threads=False)
        metadata = table.schema.metadata[_INFO.encode()]
    except (pa.ArrowException, OSError, KeyError, TypeError):
        raise InputError(f"{path} {_DAMAGED}") from None
    return table, _info(path, metadata)


def write_checks(path: Path, checks: Checks) -> None:
    """Write a row per check and answer."""
    responses = np.array(list(checks.values()))
    updates = np.repeat(list(checks), responses.shape[1])
    write_parquet(path, {"updates": updates, "response": responses.ravel()}, {})


def read_checks(path: Path) -> Checks:
    """The inverse of `write_checks`."""
    table, _ = read_parquet(path, None)
    updates = np.unique(table["updates"]).tolist()
    return dict(zip(updates, table["response"].to_numpy().reshape(len(updates), -1), strict=True))


def check_same_answers(path: Path, answers: Columns) -> None:
    """Refuse a run that was trained again, unless it gives its stored answers."""
    stored, info = read_parquet(path, None)
    for name in stored.column_names:
        old, new = stored[name].to_numpy(), np.asarray(answers[name])
        same = np.allclose(old, new, atol=1e-4) if old.dtype.kind == "f" else (old == new).all()
        if not same:
            raise InputError(
                f"{path}: trained again, this run answers differently, so nothing is added "
                f"to it. It was trained with {info['engine']} on {info['device']}. Use that "
                "--engine and --device on the same computer, or a new folder (--out)."
            )
