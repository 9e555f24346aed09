"""All four readings, for a study whose items tell more than two apart."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison, agent_scores
from cogmodel.analysis.measures import share_of
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Cell, Part, Table, number_in
from stimuli.phrase.trials import ALL_READINGS, reading_name

IN_WORDS = {
    "hierarchical": "the hierarchical reading",
    "linear": "the linear reading",
    "by_shape": "counting by the noun alone",
    "by_colour": "counting by the adjectives alone",
}
_EXPLANATION = (
    "Among objects with different nouns, a phrase has two more readings. The ordinal can count by "
    "noun, so that the adjectives only have to fit the object that it reaches, or by adjective, so "
    "that the noun has to. The tables' files call these by_shape and by_colour."
)
_ITEM = ["phrase", "picture"]
_ANSWERS = [f"{reading}_answer" for reading in ALL_READINGS]


class FourReadings(NamedTuple):
    """On all items that are no controls."""

    scores: pd.DataFrame
    """Each participant's or run's percentage of each reading."""
    items: pd.DataFrame
    """Each reading's answer to each item, and the pairs of readings that are `confounded`."""


def four_readings_of(comparison: Comparison) -> FourReadings:
    """Models are scored on the items that people were shown."""
    shown = comparison.shown[~comparison.shown["control"]]
    items = shown[_ITEM].drop_duplicates()
    parts = [shown[shown["dropped"] == ""]]
    parts += [model.trials(comparison.mode, items) for model in comparison.models]
    trials = pd.concat([part[[*AGENT, *ALL_READINGS]] for part in parts], ignore_index=True)
    scores = agent_scores(comparison.pooled(trials), [share_of(r, r) for r in ALL_READINGS])
    return FourReadings(scores, _confounds(shown, comparison.mode))


def _confounds(shown: pd.DataFrame, mode: str) -> pd.DataFrame:
    items = shown[_ITEM + _ANSWERS].drop_duplicates().astype(str)
    if mode == "verification":
        items[_ANSWERS] = items[_ANSWERS].map(lambda answer: "no" if answer == "absent" else "yes")
    pairs = [
        [
            (a, b)
            for (a, x), (b, y) in combinations(zip(ALL_READINGS, row, strict=True), 2)
            if x == y
        ]
        for row in items[_ANSWERS].to_numpy()
    ]
    return items.assign(confounded=pairs)


def four_readings_part(found: FourReadings) -> Part:
    """The groups' means, everyone's own scores, and the items that confound two readings."""
    return Part(list(_confound_findings(found.items)), [_EXPLANATION, *_tables(*found)])


def _confound_findings(items: pd.DataFrame) -> Iterator[str]:
    confounding = int(items["confounded"].map(bool).sum())
    if not confounding:
        return
    text = (
        f"On {confounding} of the {apa.counted(len(items), 'critical item')}, two readings give "
        "the same answer; a table below names them."
    )
    counts = items["confounded"].explode().value_counts().to_dict()
    first, *others = ALL_READINGS
    clauses = [
        f"from {IN_WORDS[other]} on {counts[first, other]}"
        for other in others
        if (first, other) in counts
    ]
    if clauses:
        text += f" The hierarchical reading cannot be told {apa.listed(clauses)}."
    yield text


def _tables(scores: pd.DataFrame, items: pd.DataFrame) -> Iterator[Table]:
    shares = {reading_name(r).capitalize(): number_in(r) for r in ALL_READINGS}
    grouped = scores.groupby("group", sort=False)
    yield Table(
        "readings",
        "Mean percentage of answers that fit each reading, on all items on which any two differ. "
        "An answer can fit several.",
        grouped[list(ALL_READINGS)].mean().assign(n=grouped.size()).reset_index(),
        {"Group": "group", "n": "n", **shares},
    )
    yield Table(
        "readings-each",
        "Percentage of each participant's or run's answers that fit each reading.",
        scores,
        {"Group": "group", "Participant or run": "participant", **shares},
        folded=True,
    )
    named = items["confounded"].map(
        lambda pairs: "; ".join(f"{reading_name(a)} = {reading_name(b)}" for a, b in pairs)
    )
    if (named != "").any():
        columns: dict[str, Cell] = {
            "Phrase": "phrase",
            "Picture": "picture",
            "Same answer": "confounded",
        }
        caption = "Items on which two readings give the same answer."
        confounded = items.assign(confounded=named)[named != ""]
        yield Table("confounded", caption, confounded, columns, folded=True)
