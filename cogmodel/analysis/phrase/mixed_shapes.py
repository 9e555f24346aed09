"""All four readings, for a study whose items tell more than two apart."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Cell, Table, number_in
from stimuli.phrase.trials import ALL_READINGS, reading_name

IN_WORDS = {
    "hierarchical": "the hierarchical reading",
    "linear": "the linear reading",
    "by_shape": "counting objects of the same shape",
    "by_colour": "counting objects of the same colour",
}
EXPLANATION = (
    "With mixed shapes, “second blue ball” has two more readings. By shape, it is the second ball, "
    "if that is blue. By colour, it is the second blue object, if that is a ball."
)
_ITEM = ["phrase", "picture"]
_ANSWERS = [f"{reading}_answer" for reading in ALL_READINGS]


def reading_scores(comparison: Comparison) -> pd.DataFrame:
    """Each participant's or run's percentage of each reading, on all items that are no controls."""
    shown = comparison.shown[~comparison.shown["control"]]
    items = shown[_ITEM].drop_duplicates()
    parts = [shown[shown["dropped"] == ""]]
    parts += [model.trials(comparison.mode, items) for model in comparison.models]
    trials = pd.concat([part[[*AGENT, *ALL_READINGS]] for part in parts], ignore_index=True)
    pooled = trials["participant"].mask(trials["group"].isin(comparison.singles), "all")
    grouped = trials.assign(participant=pooled).groupby(AGENT, sort=False)
    return (100 * grouped.mean()).assign(trials=grouped.size()).reset_index()


def confounds(comparison: Comparison) -> pd.DataFrame:
    """A row per item that is no control: each reading's answer, and the pairs that it confounds."""
    shown = comparison.shown
    items = shown.loc[~shown["control"], _ITEM + _ANSWERS].drop_duplicates().astype(str)
    if comparison.mode == "verification":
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


def confound_findings(items: pd.DataFrame) -> Iterator[str]:
    """How many items cannot tell readings apart. `items` is from `confounds`."""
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


def tables(scores: pd.DataFrame, items: pd.DataFrame) -> Iterator[Table]:
    """The groups' means, everyone's own scores, and the items that confound two readings."""
    shares = {reading_name(r).capitalize(): number_in(r) for r in ALL_READINGS}
    grouped = scores.groupby("group", sort=False)
    yield Table(
        "readings",
        "Mean percentage of answers that fit each reading, on all items on which any two differ. "
        "An answer can fit several.",
        grouped[list(ALL_READINGS)].mean().assign(n=grouped.size()).reset_index(),
        {"Group": lambda r: r.group, "n": lambda r: r.n, **shares},
    )
    yield Table(
        "readings-each",
        "Percentage of each participant's or run's answers that fit each reading.",
        scores,
        {"Group": lambda r: r.group, "Participant or run": lambda r: r.participant, **shares},
        folded=True,
    )
    named = items["confounded"].map(
        lambda pairs: "; ".join(f"{reading_name(a)} = {reading_name(b)}" for a, b in pairs)
    )
    if (named != "").any():
        columns: dict[str, Cell] = {
            "Phrase": lambda r: r.phrase,
            "Picture": lambda r: r.picture,
            "Same answer": lambda r: r.confounded,
        }
        caption = "Items on which two readings give the same answer."
        confounded = items.assign(confounded=named)[named != ""]
        yield Table("confounded", caption, confounded, columns, folded=True)
