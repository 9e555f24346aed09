"""Which rules gave a pretrained model's stored probabilities. Those of two versions never mix."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cogmodel.runs.folder import MANIFEST, ResultsFolder
from stimuli.io.errors import InputError

SCORING = {"scoring_version": 2}
"""Part of each condition in a manifest. Version 1 has no such entry."""
_OUTDATED = (
    "were scored by an earlier version of cogmodel, whose probabilities can be far off: it ignored "
    "where a word ends, could take the wrong start token, and let a masked model's text end at the "
    "choice"
)

Conditions = Mapping[str, Mapping[str, Any]]


def outdated_warnings(folder: Path, conditions: Conditions) -> list[str]:
    """A warning, if any of these conditions of pretrained models was scored under version 1."""
    if not _any_outdated(conditions):
        return []
    return [f"The models in “{folder.resolve().name}” {_OUTDATED}. Score them again."]


def refuse_outdated(out: Path) -> None:
    """Stop if pretrained models were scored into this folder under version 1."""
    if not (out / MANIFEST).is_file():
        return
    manifest = ResultsFolder(out).manifest
    is_pretrained = "pretrained" in (manifest.task, manifest.settings.get("kind_of_model"))
    if is_pretrained and _any_outdated(manifest.conditions):
        raise InputError(
            f"{out}: its models {_OUTDATED}. New scores cannot be added to those, so score them "
            "all into another folder (--out)."
        )


def _any_outdated(conditions: Conditions) -> bool:
    return any(SCORING.keys().isdisjoint(condition) for condition in conditions.values())
