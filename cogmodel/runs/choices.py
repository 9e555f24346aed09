"""A results folder of answers to one choice list, from pretrained or from trained models."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.manifest import Manifest, library_versions
from cogmodel.runs.seeds import fingerprint
from stimuli.choice import ItemList
from stimuli.lists import VersionList

TASK = "choice"
PRETRAINED, TRAINED = "pretrained", "trained"
ITEMS = "items"
TRAINING_CHECKED = "training_checked"
"""Says of a trained condition whether the items in its training set were found and left out."""
SURPRISALS = ("surprisal_target", "surprisal_rival")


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


def record(log_probabilities: np.ndarray) -> RunRecord:
    """A run's surprisals in bits, from the natural logs of each item's target and then its rival.

    A run that failed in training has none.
    """
    bits = -np.asarray(log_probabilities, np.float64).reshape(-1, 2) / np.log(2)
    return RunRecord(dict(zip(SURPRISALS, bits.T, strict=True)), {"failed": len(bits) == 0})
