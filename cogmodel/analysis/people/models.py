"""Runs in the role of participants: their answers to the lab's items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import condition_in_words
from cogmodel.analysis.pretrained.results import UNABLE, PretrainedResults
from cogmodel.analysis.results import Results
from stimuli.io.errors import InputError


class ModelGroup(NamedTuple):
    """A condition's runs, with the columns `participant`, `phrase`, `picture`, `response`."""

    name: str
    in_words: str
    training: str
    baseline: bool
    answers: pd.DataFrame
    source: str


def model_groups(
    folders: Sequence[Results], min_accuracy: float = Options.min_accuracy
) -> list[ModelGroup]:
    """A group per phrase condition. A name that folders share gets each one's number."""
    uses = Counter(name for folder in folders for name in folder.conditions)
    groups = []
    for number, folder in enumerate(folders, start=1):
        if not isinstance(folder, PhraseResults | PretrainedResults):
            continue
        for earlier in folders[: number - 1]:
            ours, theirs = folder.manifest, earlier.manifest
            shared = sorted(ours.conditions.keys() & theirs.conditions.keys())
            if shared and (ours.settings, ours.sources) == (theirs.settings, theirs.sources):
                raise InputError(
                    f"{folder.path}: the runs of {shared[0]} are also in {earlier.path}. "
                    "Give only one of the two folders."
                )
        own = (
            _trained(folder)
            if isinstance(folder, PhraseResults)
            else _prompted(folder, min_accuracy)
        )
        for group in own:
            origin = "" if uses[group.name] == 1 else f" in study {number}"
            groups.append(
                group._replace(name=group.name + origin, in_words=group.in_words + origin)
            )
    return groups


def _trained(folder: PhraseResults) -> Iterator[ModelGroup]:
    for name, answers in folder.item_answers.items():
        condition = folder.conditions[name]
        yield ModelGroup(
            name,
            condition_in_words(condition),
            condition["training"],
            condition["input"] == "baseline",
            answers.rename(columns={"run": "participant"}),
            str(folder.path),
        )


def _prompted(folder: PretrainedResults, min_accuracy: float) -> Iterator[ModelGroup]:
    """A prompt that fails the controls is left out, as a participant would be."""
    summary = folder.judged(min_accuracy)
    able = summary[(summary["task"] == "phrase") & (summary["verdict"] != UNABLE)]
    for name, runs in able.groupby("condition", sort=False):
        own = folder.answers.merge(runs[["condition", "run"]])
        answers = own[["phrase", "picture", "response"]].astype(str).astype("category")
        answers = answers.assign(participant=own["run"], trained_on=False)
        in_words = f"pretrained model {runs['model'].iloc[0]}"
        yield ModelGroup(name, in_words, "pretrained", False, answers, str(folder.path))
