"""How people learned: their answers in training, and who reached the criterion."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.measures import PERCENT, share_of
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Headline, Part, Rank, Table
from cogmodel.analysis.responses.training import blocks_of
from cogmodel.analysis.stats.intervals import describe, exact_interval
from stimuli.responses import EXPOSURE, FEEDBACK

AS_TAUGHT = share_of("taught", "right")
_PARTS = 5
"""A training of one block is shown in so many parts."""


class Learning(NamedTuple):
    """The training of all who finished and were not set aside, however they did in the test."""

    groups: Groups
    people: pd.DataFrame
    """A row each: `blocks`, `trials`, the `last` block's score, and whether that `reached` it."""
    blocks: pd.DataFrame
    step: str
    """What the curves go by: `block`, or `part` of the only block."""
    scores: pd.DataFrame
    """Each person's `value` at each step."""
    untrained: int
    """How many of them had no training."""


def learning_of(groups: Groups, learners: pd.DataFrame, training: pd.DataFrame) -> Learning:
    """`learners` has each one's `group` and `participant`, and `analysed` and `counted_apart`."""
    training = training[training["learner"].isin(learners.index)]
    blocks = blocks_of(training)
    blocks["score"] = 100 * blocks["right"] / blocks["asked"].replace(0, np.nan)
    by_learner = blocks.groupby("learner")
    people = learners.join(
        by_learner.agg(blocks=("block", "size"), trials=("trials", "sum")), how="inner"
    )
    last = by_learner.tail(1).set_index("learner")
    people = people.assign(last=last["score"], reached=last["reached"])

    asked, step = training[training["teaching"] == FEEDBACK], "block"
    if (people["blocks"] == 1).all():
        of_each = asked.groupby("learner")["learner"]
        parts = min(_PARTS, of_each.size().min()) if len(asked) else 1
        asked, step = (
            asked.assign(part=parts * of_each.cumcount() // of_each.transform("size") + 1),
            "part",
        )
    scores = AS_TAUGHT.observed(asked).groupby(["learner", step], as_index=False)["value"].mean()
    scores = people[["group", "reached"]].reset_index().merge(scores)
    return Learning(groups, people, blocks, step, scores, len(learners) - len(people))


def learning_part(found: Learning) -> Part:
    """The criterion, and the curves if anything was asked in training."""
    table = _by_group(found)
    findings: list[str | Headline] = [*_findings(found, table)]
    if found.untrained:
        findings.append(f"{apa.counted(found.untrained, 'participant')} had no training.")
    columns: dict[str, Cell] = {"Group": "group", "n": "n"}
    if table["judged"].any():
        columns["Reached the criterion"] = lambda r: (
            f"{r.reached} of {r.judged}" if r.judged else ""
        )
        columns["95% CI (%)"] = lambda r: apa.interval(r.low, r.high, 0) if r.judged else ""
        columns["Blocks to criterion"] = lambda r: _median(r.median_blocks)
    columns["Training trials"] = lambda r: apa.span([r.fewest_trials, r.most_trials])
    if len(found.scores):
        columns["Last block, as taught (%)"] = lambda r: apa.mean_sd(r.last_mean, r.last_sd)
    caption = "Training by group, including those whom their answers in the test exclude."
    if table["judged"].any():
        caption += (
            " The interval of the share who reached the criterion is exact, and blocks are the "
            "median among them."
        )
    by_group = Table("criterion", caption, table, columns)
    return Part(findings, [by_group, *_curves(found), _each_one(found)])


def _median(blocks: float) -> str:
    return "" if pd.isna(blocks) else f"{blocks:g}"


def _by_group(found: Learning) -> pd.DataFrame:
    rows = []
    for group, people in found.people.groupby("group", sort=False):
        judged, reached = people["reached"].count(), people[people["reached"] == 1]
        low, high = exact_interval(len(reached), judged)
        rows.append(
            {
                "group": group,
                "n": len(people),
                "judged": judged,
                "reached": len(reached),
                "low": low,
                "high": high,
                "median_blocks": reached["blocks"].median(),
                "fewest_trials": people["trials"].min(),
                "most_trials": people["trials"].max(),
                "last_mean": people["last"].mean(),
                "last_sd": people["last"].std(),
            }
        )
    return pd.DataFrame(rows)


def _findings(found: Learning, table: pd.DataFrame) -> Iterator[str | Headline]:
    for row in table.itertuples():
        among = f"Among {found.groups.the(row.group)}"
        if row.judged:
            blocks = "1 block" if row.median_blocks == 1 else f"{row.median_blocks:g} blocks"
            after = f", after a median of {blocks}" if row.reached else ""
            yield f"{among}, {row.reached} of {row.judged} reached the criterion{after}."
        elif pd.notna(row.last_mean):
            share = PERCENT.amount(row.last_mean)
            yield f"{among}, {share} of the last block's answers were as taught."
        else:
            trials = apa.span([row.fewest_trials, row.most_trials])
            yield f"{among}, each was shown {trials} training trials with their answers."
    if len(missed := found.people[found.people["reached"] == 0]):
        fate = f", and {'is' if len(missed) == 1 else 'are'} counted apart"
        if not missed["counted_apart"].any():
            kept = missed["analysed"].sum()
            fate = f". As requested, that excludes nobody, and the other rules leave {kept} of them"
        yield Headline(
            Rank.RESULT,
            f"{apa.counted(len(missed), 'participant')} did not reach the training criterion"
            f"{fate}.",
        )


def _each_one(found: Learning) -> Table:
    data = found.people.reset_index(drop=True)
    columns: dict[str, Cell] = {
        "Group": "group",
        "Participant": "participant",
        "Blocks": "blocks",
        "Trials": "trials",
        "Last block (%)": lambda r: "" if pd.isna(r.last) else PERCENT.number(r.last),
        "Reached the criterion": lambda r: {0: "no", 1: "yes"}.get(r.reached, ""),
    }
    return Table("participants", "Each participant's training.", data, columns, on_page=False)


def _means(found: Learning) -> pd.DataFrame:
    """If those who had learned dropped out of the mean, it would fall as they did."""
    rows = []
    for group, scores in found.scores[found.scores["reached"] != 0].groupby("group", sort=False):
        taken = scores.pivot(index=found.step, columns="learner", values="value")
        reached = found.people.loc[taken.columns, "reached"] == 1
        kept = taken.copy()
        kept.loc[:, reached] = taken.loc[:, reached].ffill()
        for step, values in kept.iterrows():
            summary = describe(values.dropna().to_numpy())
            rows.append((group, step, taken.loc[step].count(), *summary.values()))
    columns = ["group", found.step, "took_it", "n", "mean", "sd", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _curves(found: Learning) -> list[CaptionedFigure | Table]:
    if found.scores.empty:
        return []
    means = _means(found)
    caption = "Answers in training that were the taught one. A thin line is a participant."
    if found.scores["reached"].notna().any():
        caption += (
            " The mean is of those who reached the criterion, each of whom keeps their last score "
            "in later blocks."
        )
    columns: dict[str, Cell] = {
        "Group": "group",
        found.step.capitalize(): found.step,
        "n": "n",
        "Who took it": "took_it",
        "As taught (%)": lambda r: apa.mean_sd(r.mean, r.sd),
    }
    return [
        CaptionedFigure("curves", caption, _figure(found, means)),
        Table("means", "The means of the learning curves.", means, columns, folded=True),
    ]


@plotting.styled
def _figure(found: Learning, means: pd.DataFrame) -> Figure:
    step, groups = found.step, list(found.scores["group"].unique())
    figure, panels = plotting.panels(list(map(found.groups.label, groups)), 1.9, sharex=True)
    figure.set_figwidth(max(figure.get_figwidth(), plotting.COLUMN + 1.5))
    criteria = found.blocks["criterion"].dropna().unique()
    for axes, group in zip(panels, groups, strict=True):
        for _, own in found.scores[found.scores["group"] == group].groupby("learner", sort=False):
            colour = plotting.ORANGE if own["reached"].iloc[0] == 0 else plotting.BLUE
            look: dict[str, Any] = {"color": colour, "alpha": 0.45, "lw": 0.7, "ms": 2.5, "mew": 0}
            axes.plot(own[step], own["value"], marker="o", markevery=[-1], **look)
        mean = means[means["group"] == group].sort_values(step)
        axes.plot(mean[step], mean["mean"], "k", marker="o", ms=3, lw=1.4, zorder=4)
        for criterion in criteria:
            axes.axhline(100 * criterion, color="black", ls=":", lw=0.8)
        plotting.percent_axes(axes, "As taught (%)" if axes is panels[0] else "")
        axes.set_xlabel("Block" if step == "block" else "Part of the training")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    key = {"Participant": Line2D([], [], color=plotting.BLUE, lw=0.7)}
    if (found.scores["reached"] == 0).any():
        key["One who missed\nthe criterion"] = Line2D([], [], color=plotting.ORANGE, lw=0.7)
    key["Mean"] = Line2D([], [], color="black", lw=1.4)
    if len(criteria):
        key["Criterion"] = Line2D([], [], color="black", ls=":", lw=0.8)
    plotting.legend(figure, list(key.values()), list(key))
    return plotting.marked(figure, found.groups.simulated)


def training_methods(training: pd.DataFrame, learners: pd.DataFrame) -> Iterator[str]:
    """For the Procedure: what these people's training was like."""
    training = training[training["learner"].isin(learners.index)]
    if training.empty:
        return
    blocks, kinds = blocks_of(training), set(training["teaching"])
    counts = blocks.groupby("learner").size()
    size = f"{apa.span(blocks['trials'])} training trials"
    if counts.max() > 1:
        size = f"{apa.span(counts)} blocks of {size}"
    sentences = [f"Before the test, each participant had {size}."]
    if EXPOSURE in kinds:
        sentences.append("An exposure trial gave an item together with its answer.")
    if FEEDBACK in kinds:
        sentences.append("A feedback trial asked for an answer, and then gave the taught one.")
    if len(criteria := blocks["criterion"].dropna()):
        sentences.append(
            f"The criterion was {PERCENT.roughly(100 * criteria)} of the last block's feedback "
            "trials answered as taught, where a timeout counted as wrong."
        )
    if learners["counted_apart"].any():
        sentences.append("Those who missed it were excluded from the analysis of the test.")
    yield " ".join(sentences)
