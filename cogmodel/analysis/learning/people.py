"""Each participant's experience, and the run that had it too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.choice.options import options_in
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.responses.training import UNREAD
from cogmodel.runs.experiences import TEXTS, Experience, Texts
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame

PARADIGMS: dict[str, Paradigm] = {paradigm.name: paradigm for paradigm in (CHOICE, PHRASE)}
"""Those that have training."""
_COMMANDS = {CHOICE.name: "simulations.pretrained", PHRASE.name: "simulations.phrase"}


class Learners(NamedTuple):
    """The people that `--like` names. Nothing that is written may hold their IDs."""

    names: pd.DataFrame
    """`group` and `participant`, by the learner's number."""
    experiences: dict[int, Experience]
    notes: list[str]
    """For the terminal."""


def read_learners(paths: Sequence[Path | Frame], paradigm: str, reader: TableReader) -> Learners:
    """Everyone with a test trial. Whom to exclude is the report's to decide."""
    # No time is used, and in this unit none is implausible.
    found = read_responses(paths, reader, rt_unit="ms", ids_may_recur=True, labels=False)
    notes = [note for read in found.values() for note in read.account.for_terminal]
    for read in found.values():
        for message in read.account.names[UNREAD]:
            raise InputError(f"{message}.")
    if not (responses := found.get(PARADIGMS[paradigm])):
        other = next(iter(found)).name
        raise InputError(f"{paths[0]} has answers to the {other} task. Use {_COMMANDS[other]}.")
    trials, training = responses.trials, responses.training
    if training.empty:
        first = trials.iloc[0]
        raise InputError(
            f"{responses.files[first['file']]}: participant {first['participant']!r} has no "
            "training rows, nor has anyone else. Give such rows the phase 'training', or say "
            "which they are, as in --column phase=HEADER --recode phase:learn=training."
        )
    experiences = experiences_of(trials, training, paradigm)
    names = trials.drop_duplicates("learner").set_index("learner")[AGENT]
    untrained = names.loc[~names.index.isin(experiences), "participant"]
    notes += apa.first_few("Participants without training rows, who get no run", list(untrained))
    return Learners(names, experiences, notes)


def experiences_of(
    trials: pd.DataFrame, training: pd.DataFrame, paradigm: str
) -> dict[int, Experience]:
    """By learner, for those who have training. An item counts even if its time ran out."""
    lessons, tests = defaultdict(list), defaultdict[int, dict[Texts, str]](dict)
    rows = zip(training["learner"], texts_of(training, paradigm), training["taught"], strict=True)
    for learner, texts, taught in rows:
        lessons[learner].append((texts, taught))
    trials = trials[trials["selected"]]
    rows = zip(trials["learner"], texts_of(trials, paradigm), trials["condition"], strict=True)
    for learner, texts, condition in rows:
        tests[learner][texts] = condition
    experiences = {}
    for learner in filter(lessons.__contains__, tests):
        test, conditions = zip(*sorted(tests[learner].items()), strict=True)
        experiences[learner] = Experience(paradigm, tuple(lessons[learner]), test, conditions)
    return experiences


def texts_of(rows: pd.DataFrame, paradigm: str) -> list[Texts]:
    """What each row showed, in the columns `TEXTS`."""
    if paradigm == PHRASE.name:
        return list(zip(rows["phrase"], rows["picture"], strict=True))
    shown = zip(rows["context"], options_in(rows), strict=True)
    return [(context, *options, "", "")[: len(TEXTS[paradigm])] for context, options in shown]


def own_runs(people: Mapping[int, Experience], runs: Mapping[int, Experience]) -> dict[int, int]:
    """For each person who has one, the run with exactly their training and all their test items.

    No run serves two people. Of those with the same experience, the first gets the first run.
    """
    free = defaultdict(list)
    for run, experience in runs.items():
        free[experience.training].append(run)
    found: dict[int, int] = {}
    tests = {run: set(experience.test) for run, experience in runs.items()}
    for fits in (
        set.__eq__,
        set.issubset,
    ):  # A selection leaves someone fewer items than their run.
        for person, experience in people.items():
            test, alike = set(experience.test), free[experience.training]
            fitting = (run for run in alike if fits(test, tests[run]))
            if person not in found and (run := next(fitting, 0)):
                found[person] = run
                alike.remove(run)
    return found
