"""Runs in the role of participants: their answers to the lab's items."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import condition_in_words
from cogmodel.analysis.results import Results
from stimuli.errors import InputError


class ModelGroup(NamedTuple):
    """A condition's runs, with the columns `participant`, `phrase`, `picture`, `response`."""

    name: str
    in_words: str
    training: str
    baseline: bool
    answers: pd.DataFrame
    source: str


def model_groups(folders: Sequence[Results]) -> list[ModelGroup]:
    """A group per phrase condition. A name that folders share gets each one's number."""
    uses = Counter(name for folder in folders for name in folder.manifest.conditions)
    groups = []
    for number, folder in enumerate(folders, start=1):
        if not isinstance(folder, PhraseResults):
            continue
        for earlier in folders[: number - 1]:
            ours, theirs = folder.manifest, earlier.manifest
            shared = sorted(ours.conditions.keys() & theirs.conditions.keys())
            if shared and (ours.settings, ours.sources) == (theirs.settings, theirs.sources):
                raise InputError(
                    f"{folder.path}: the runs of {shared[0]} are also in {earlier.path}. "
                    "Give only one of the two folders."
                )
        for name, answers in folder.item_answers.items():
            condition = folder.manifest.conditions[name]
            origin = "" if uses[name] == 1 else f" in study {number}"
            groups.append(
                ModelGroup(
                    name + origin,
                    condition_in_words(condition) + origin,
                    condition["training"],
                    condition["input"] == "baseline",
                    answers.rename(columns={"run": "participant"}),
                    str(folder.path),
                )
            )
    return groups
