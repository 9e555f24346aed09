"""A results folder of answers to one choice list, from pretrained or from trained models."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.manifest import Manifest, library_versions
from cogmodel.runs.seeds import fingerprint
from stimuli.choice import FURTHER_RIVALS, Item, ItemList
from stimuli.lists import VersionList

TASK = "choice"
PRETRAINED, TRAINED = "pretrained", "trained"
ITEMS = "items"
TRAINING_CHECKED = "training_checked"
"""Says of a trained condition whether the items in its training set were found and left out."""
SURPRISALS = tuple(f"surprisal_{option}" for option in ("target", "rival", *FURTHER_RIVALS))
"""A folder has as many of these columns as an item of its list has options."""


def prepare_folder(
    out: Path,
    items: VersionList,
    *,
    task: str = TASK,
    kind: str,
    conditions: dict[str, dict[str, Any]],
    sources: Mapping[str, str],
    hashes: Mapping[str, str],
    versions: dict[str, str] | None = None,
) -> ResultsFolder:
    """Create or extend a folder, which keeps the list. A condition has `model` and `scoring`."""
    table = items.table()
    settings = {"kind_of_model": kind, "repeated_items": items.repeated}
    if isinstance(items, ItemList) and items.equal_pairs:
        settings["equal_pairs"] = len(items.equal_pairs)
    manifest = Manifest(
        task=task,
        settings=settings,
        conditions=conditions,
        sources={ITEMS: items.name, **sources},
        hashes={ITEMS: fingerprint(json.dumps(table).encode()), **hashes},
        versions=versions or library_versions(),
    )
    folder = ResultsFolder.prepare(out, manifest)
    folder.store_data(ITEMS, table)
    return folder


def by_option(log_probabilities: np.ndarray | float, items: Collection[Item]) -> np.ndarray:
    """From one value for each option in turn, a row per item. An option that it lacks has -inf."""
    counts = np.array([len(item.options) for item in items])
    table = np.full((len(items), counts.max()), -np.inf)
    table[np.arange(counts.max()) < counts[:, None]] = log_probabilities
    return table


def record(log_probabilities: np.ndarray) -> RunRecord:
    """A run's surprisals in bits, from natural logs `by_option`.

    A run that failed in training has no rows.
    """
    bits = -np.asarray(log_probabilities, np.float64) / np.log(2)
    return RunRecord(dict(zip(SURPRISALS, bits.T, strict=False)), {"failed": len(bits) == 0})
