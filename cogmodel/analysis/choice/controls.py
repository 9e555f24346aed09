"""Whether a model can do the choice task at all."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.report.document import Cell, Finding, Headline, Part, Rank, Table

_MOST_NAMED = 3


class Controls(NamedTuple):
    """How often each model's likelier choice was right on the fillers and controls."""

    groups: Groups
    scores: pd.DataFrame
    least: float
    """The percentage below which a run fails."""
    compared: int
    """How many of the compared texts are controls for a model."""


def controls_of(comparison: Comparison) -> Controls:
    """For the models whose list has any."""
    least, rows, texts = 100 * comparison.options.min_accuracy, [], set()
    identity = comparison.paradigm.identity
    for model in comparison.models:
        if len(controls := model.answers[model.answers["control"]]):
            right = 100 * controls["target_is_likeliest"].groupby(controls["participant"]).mean()
            failed = int((right < least).sum())
            rows.append((model.name, len(controls) // len(right), right.mean(), len(right), failed))
            texts |= set(controls[identity].itertuples(index=False))
    scores = pd.DataFrame(rows, columns=["group", "items", "accuracy", "runs", "failed"])
    compared = texts.intersection(comparison.items[identity].itertuples(index=False))
    return Controls(comparison.groups, scores, least, len(compared))


def controls_part(found: Controls) -> Part:
    """A table, and a warning if any run fails."""
    if found.scores.empty:
        return Part([], [])
    caption = (
        "How often the models' likelier choice was right on fillers and controls. A run fails "
        f"below {found.least:g}%, as a participant would. It is still shown, since that is a "
        "result too."
    )
    columns: dict[str, Cell] = {
        "Model": "group",
        "Items": "items",
        "Right (%)": lambda r: apa.number(r.accuracy),
        "Runs that fail": lambda r: f"{r.failed} of {r.runs}",
    }
    table = Table("controls", caption, found.scores, columns, folded=True)
    return Part(list(_findings(found)), [table])


def _findings(found: Controls) -> Iterator[Finding]:
    if found.compared:
        yield (
            f"Of the compared texts, the models' list marks {found.compared:,} as fillers or "
            "controls, but the participants' tables do not. To set them apart, give the list with "
            "--items."
        )
    groups, failing = found.groups, found.scores[found.scores["failed"] > 0]
    if len(failing):
        names = apa.listed(list(map(groups.in_brief, failing["group"])))
        if len(failing) > _MOST_NAMED:
            names = f"{len(failing)} of {len(found.scores)} models"
        yield Headline(
            Rank.WARNING,
            f"The control items were failed by {names}, in at least one run, so those scores "
            "cannot be read as a preference.",
        )
    for row in failing.itertuples():
        runs = "" if row.group in groups.single_models else f" in {row.failed} of {row.runs} runs"
        yield (
            f"The {groups.words[row.group]} fails the controls{runs} "
            f"({apa.number(row.accuracy)}% right), so its answers cannot be read as a preference."
        )
