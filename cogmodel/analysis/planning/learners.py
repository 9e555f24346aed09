"""Simulated participants who go through a list's training before its test. They are not data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.planning.materials import MAX_OBSERVATIONS, Materials
from cogmodel.analysis.planning.options import Learning
from cogmodel.analysis.planning.tables import ASSUMPTIONS, RuleFollowers, any_times
from stimuli.io.errors import InputError
from stimuli.io.tables import Row
from stimuli.responses import FEEDBACK, TEST_PHASE
from stimuli.rotation import make_lists
from stimuli.teaching import meets
from stimuli.training import evidence_against

_RATE_SD = 0.5
"""Of the logarithm of people's learning rates."""


def with_training(
    test: pd.DataFrame,
    materials: Materials,
    people: RuleFollowers,
    learning: Learning,
    *,
    keep_answers: bool,
    seed: int,
) -> pd.DataFrame:
    """Each participant's training rows, and then their rows of `test`.

    Unless they `keep_answers`, people answer the test by a reading that their training left open.
    Those who never learn guess throughout.
    """
    rng, versions = np.random.default_rng([seed, 1]), _versions(materials)
    trainings, turn = _trainings(materials), len(materials.lists())
    most = learning.training_blocks * max(map(len, trainings.values()))
    if (count := test["participant"].nunique()) * most > MAX_OBSERVATIONS:
        raise InputError(
            f"{count:,} participants could give over {MAX_OBSERVATIONS:,} training trials. "
            "Simulate fewer of them."
        )
    guessers, parts = replace(people, lapse_rate=1), []
    followers = {name: _after(rows, people) for name, rows in trainings.items()}
    for number, (name, own) in enumerate(test.groupby("participant", sort=False)):
        listed = list(trainings)[number // turn % len(trainings)]
        if _names_lists(materials.rows):
            listed = own["list"].iloc[0]
        learns = rng.random() >= learning.non_learner_share
        rate = min(1, learns * learning.learning_rate * rng.lognormal(0, _RATE_SD))
        training = _training(trainings[listed], materials, people, rate, learning, rng)
        responses = own["response"]
        if not (keep_answers and learns):
            items = [versions[_texts(cells, materials)] for cells in own.to_dict("records")]
            (responses,) = (followers[listed] if learns else guessers).answers(items, 1, rng)
        rows = pd.concat([training, own.assign(response=responses, phase=TEST_PHASE)])
        rows = rows.assign(participant=name, group=own["group"].iloc[0], simulated=True)
        parts.append(rows.assign(list=listed) if _names_lists(trainings[listed]) else rows)
    table = pd.concat(parts, ignore_index=True)
    table = table.fillna(dict.fromkeys(table.columns.drop(["rt", "simulated"]), ""))
    table = table[[*test.columns, *table.columns.drop(test.columns)]]
    table.attrs = {ASSUMPTIONS: f"{test.attrs[ASSUMPTIONS]} {learning.in_words()}"}
    return table


def _names_lists(rows: Sequence[Row]) -> bool:
    return any(row.cells.get("list") for row in rows)


def _texts(cells: dict[str, str], materials: Materials) -> tuple[str, ...]:
    return tuple(cells.get(name, "") for name in materials.paradigm.identity)


def _versions(materials: Materials) -> dict[tuple[str, ...], Any]:
    both = zip(materials.rows, materials.versions, strict=True)
    return {_texts(row.cells, materials): version for row, version in both}


def _trainings(materials: Materials) -> dict[str, list[Row]]:
    """By list. The test's Latin square has already been dealt out, and is left out here."""
    test = materials.rows if _names_lists(materials.rows) else materials.rows[:1]
    rows = [*(row for _, row in materials.training), *test]
    return dict(make_lists(rows, Path(materials.name), for_the_lab=False).training)


def _after(training: Sequence[Row], people: RuleFollowers) -> RuleFollowers:
    """The same people, once this training has ruled out what it does."""
    against = evidence_against(row.cells for row in training)
    if against["hierarchical"]:
        return replace(people, hierarchical_share=0)
    if against.get(getattr(people, "other_reading", "linear")):
        return replace(people, hierarchical_share=1)
    return people


def _training(
    rows: Sequence[Row],
    materials: Materials,
    people: RuleFollowers,
    rate: float,
    learning: Learning,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """One person's blocks. The chance of knowing an answer grows with every trial before it."""
    versions = {row.number: version for version, row in materials.training}
    guessers, trials = replace(people, lapse_rate=1), list[dict[str, Any]]()
    for block in range(1, learning.training_blocks + 1):
        shuffled = [rows[place] for place in rng.permutation(len(rows))]
        shuffled.sort(key=lambda row: row.cells["teaching"] == FEEDBACK)
        (guesses,) = guessers.answers([versions[row.number] for row in shuffled], 1, rng)
        asked = right = 0
        for (_, cells), guess, rt in zip(shuffled, guesses, any_times(len(rows), rng), strict=True):
            answer: dict[str, Any] = {}
            if cells["teaching"] == FEEDBACK:
                knows = rng.random() < (1 - (1 - rate) ** len(trials)) * (1 - people.lapse_rate)
                answer = {"response": cells["taught"] if knows else guess, "rt": rt}
                asked, right = asked + 1, right + (answer["response"] == cells["taught"])
            trials.append(cells | answer | {"block": str(block)})
        judged = learning.criterion and asked
        if judged and meets(right, asked, learning.criterion):
            break
    return pd.DataFrame(trials).assign(criterion=str(learning.criterion) if judged else "")
