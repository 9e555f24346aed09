"""Each participant beside their own run, in words, tables and a figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.learning.pairs import Pairs
from cogmodel.analysis.measures import Unit
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Part,
    Rank,
    Table,
    number_in,
)
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.sections.correlations import with_interval
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.groups import GroupComparison
from cogmodel.analysis.stats.verdicts import Verdict

_MOST_NAMED = 3
_CLAIMS = {
    Verdict.HIGHER: "scored significantly above",
    Verdict.LOWER: "scored significantly below",
    Verdict.NOT_SIGNIFICANT: "did not differ significantly from",
    Verdict.TOO_FEW: "were too few for a test to tell them from",
    Verdict.NO_OVERLAP: "had no significant difference from, though no overlap with,",
}
_UNTESTED = "could not be tested against"


def pairs_part(found: Pairs) -> Part:
    """The verdicts, their table, and every pair in a figure."""
    if found.scores.empty:
        return Part([], [])
    unit, noun = found.measure.unit, found.measure.noun
    caption = (
        f"{noun.capitalize()} of each participant, and of the run that had their training, on the "
        "same trials. A line joins the two, and a bar is the mean of those who were analysed."
    )
    if found.link.kind == "probability":
        caption += f" A run's score is its {found.link.in_words}."
    columns: dict[str, Cell] = {
        "Group": "group",
        "Participant": "participant",
        "Model": "model",
        "Trials": "trials",
        "Person (%)": lambda r: unit.number(r.person),
        "Run (%)": lambda r: unit.number(r.run),
        "Analysed": lambda r: "yes" if r.analysed else "no",
    }
    blocks: list[Block] = [
        CaptionedFigure("pairs", caption, _figure(found), leads=True),
        Table("each", "Each participant and their run.", found.scores, columns, folded=True),
    ]
    if (tests := found.tests) is None:
        return Part(["Nobody who was analysed has a run, so no pair was tested."], blocks)
    findings = [_sentence(found, tests, pair) for pair in tests.planned.itertuples()]
    table = _tests_table(tests.planned, unit)
    return Part(
        [_headline(found, tests.planned), *findings], [table, *blocks], _methods(tests.planned)
    )


def _sentence(found: Pairs, tests: GroupComparison, pair: Any) -> str:
    measure, unit = found.measure, found.measure.unit
    people = group_tests.summary(pair.n_a, pair.mean_a, pair.sd_a, unit)
    runs = group_tests.summary(pair.n_b, pair.mean_b, pair.sd_b, unit)
    sentence = group_tests.verdict_sentence(
        tests,
        pair,
        f"{found.groups.the(pair.group)} ({people})",
        f"their own runs of {pair.model} ({runs})",
        higher=f"{measure.had.format(measure.more)} than",
        lower=f"{measure.had.format(measure.less)} than",
        unit=unit,
    )
    if pair.equivalence_p < ALPHA:
        sentence += (
            f" On these items they were equivalent within {measure.margin:g} "
            f"{unit.of_differences}, {apa.p_value(pair.equivalence_p)}."
        )
    return sentence


def _headline(found: Pairs, planned: pd.DataFrame) -> Headline:
    """A clause for each verdict, with the models and groups of which it holds."""
    roughly, clauses = found.measure.unit.roughly, []
    claimed = planned["verdict"].map(lambda verdict: _CLAIMS.get(verdict, _UNTESTED))
    for claim, alike in planned.groupby(claimed, sort=False):
        groups = alike.groupby("model", sort=False)["group"].agg(tuple)
        for shared, models in groups.groupby(groups, sort=False):
            rows = alike[alike["model"].isin(models.index)]
            clause = f"{claim} their own runs of {_named(list(models.index), 'models')}"
            if len(shared) < planned["group"].nunique():
                clause += f" in {_named([f'“{found.groups.label(g)}”' for g in shared], 'groups')}"
            clauses.append(
                f"{clause} ({roughly(rows['mean_a'])} against {roughly(rows['mean_b'])})"
            )
    text = f"Participants {', and '.join(clauses)}."
    if len(clauses) > _MOST_NAMED:
        count = int(planned["verdict"].isin([Verdict.HIGHER, Verdict.LOWER]).sum())
        text = (
            "Participants differed significantly from their own runs "
            f"({roughly(planned['mean_b'])}) in {count} of {len(planned)} comparisons."
        )
    return Headline(Rank.ANSWER, f"Each participant's training was given to a model too. {text}")


def _named(names: Sequence[str], noun: str) -> str:
    return apa.listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} {noun}"


def _tests_table(planned: pd.DataFrame, unit: Unit) -> Table:
    columns: dict[str, Cell] = {
        "Group": "group",
        "Model": "model",
        "Pairs": lambda r: f"{r.n_a:.0f}",
        "People (%)": lambda r: apa.mean_sd(r.mean_a, r.sd_a),
        "Runs (%)": lambda r: apa.mean_sd(r.mean_b, r.sd_b),
        "Difference": lambda r: unit.number(r.difference),
        "95% CI": group_tests.interval_in(unit),
        "p": lambda r: apa.p(r.p),
        "p by items": lambda r: apa.p(r.p_items),
        "Verdict": "verdict",
        "r over pairs": lambda r: with_interval(r.r, r.r_low, r.r_high),
    }
    caption = (
        f"People minus their own runs, in {unit.of_differences_in_full}, with the interval of the "
        f"paired t. The p is from the {planned['test'].iloc[0]} test, with Holm's correction. A "
        f"verdict also needs the test by items and {apa.MIN_F}. The r says whether those who "
        "scored higher had runs that did."
    )
    return Table("paired", caption, planned.drop(columns=["a", "b", "tukey_p"]), columns)


def _methods(planned: pd.DataFrame) -> list[str]:
    test = "a paired t test"
    if "permutation" in planned["test"].iloc[0]:
        test = "a paired permutation test, which flips the signs of the differences"
    return [
        "Each participant and their own run were scored on the trials that the participant "
        f"answered, and compared by {test}, with Holm's correction over groups and models. A "
        f"difference also had to hold in a paired t test by items, and by {apa.MIN_F} (Clark, "
        "1973). Their equivalence was tested by two one-sided paired t tests."
    ]


@plotting.styled
def _figure(found: Pairs) -> Figure:
    cells = list(found.scores.groupby(["model", "group"], sort=False))
    figure, panels = plotting.panels([found.groups.label(group) for (_, group), _ in cells], 2.1)
    for axes, ((model, _), pairs) in zip(panels, cells, strict=True):
        # Equal scores are common, so each pair has its own place across the width.
        shifts = np.linspace(-0.13, 0.13, len(pairs) + 2)[1:-1]
        for shift, pair in zip(shifts, pairs.itertuples(), strict=True):
            colour = plotting.BLUE if pair.analysed else plotting.ORANGE
            ends = [shift, 1 + shift], [pair.person, pair.run]
            axes.plot(*ends, color=colour, lw=0.5, alpha=0.3, ls="-" if pair.analysed else "--")
            axes.scatter(*ends, s=9, color=colour, alpha=0.7, linewidths=0, zorder=3)
        means = pairs.loc[pairs["analysed"], ["person", "run"]].mean()
        axes.hlines(means, [-0.22, 0.78], [0.22, 1.22], color="black", lw=1.4, zorder=4)
        axes.set_xticks([0, 1], ["People", plotting.wrapped(model, 16)], parse_math=False)
        axes.set_xlim(-0.4, 1.4)
        is_first = (place := axes.get_subplotspec()) and place.is_first_col()
        plotting.percent_axes(axes, found.measure.label if is_first else "")
    if not found.scores["analysed"].all():
        figure.set_figwidth(max(figure.get_figwidth(), plotting.COLUMN + 1.2))
        dots = [
            Line2D([], [], color=c, marker="o", ms=3, lw=0)
            for c in (plotting.BLUE, plotting.ORANGE)
        ]
        plotting.legend(figure, dots, ["Analysed", "Missed the\ncriterion"])
    return plotting.marked(figure, found.groups.simulated)


def models_part(found: Pairs) -> Part:
    """Whether the runs learned the task at all, and who and what is without a partner."""
    columns: dict[str, Cell] = {"Model": "model", "Runs": "runs"}
    for heading, name in {
        "On training (%)": "train_accuracy",
        "On controls (%)": "controls",
    }.items():
        if found.models[name].notna().any():
            columns[heading] = number_in(name)
    columns["Runs that fail"] = "failed"
    caption = (
        "How often the runs of the analysed participants were right. A run fails the controls "
        f"below {found.least:g}%, as a participant would. It stays in its pair, since that is a "
        "result too."
    )
    table = Table("controls", caption, found.models, columns, folded=True)
    return Part(list(_remarks(found)), [table])


def _remarks(found: Pairs) -> Iterator[Finding]:
    failing = found.models[found.models["failed"] > 0]
    if counts := [f"{r.failed} of {r.runs} runs of {r.model}" for r in failing.itertuples()]:
        yield Headline(
            Rank.WARNING,
            f"The control items were failed by {apa.listed(counts)}, whose scores cannot be read "
            "as a preference.",
        )
    for row in found.models.itertuples():
        if row.people_without_run:
            yield Headline(
                Rank.WARNING,
                f"{row.model} has no run for {apa.counted(row.people_without_run, 'participant')} "
                "with training, who are in no pair. Repeating --like adds the runs.",
            )
        if row.spare_runs:
            yield (
                f"Left out: {apa.counted(row.spare_runs, 'run')} of {row.model} whose experience "
                "is that of nobody in these data."
            )
        if row.trials_without_score:
            yield (
                f"Left out: {apa.counted(row.trials_without_score, 'trial')} on which the "
                f"tokenizer of {row.model} erases the difference between two options."
            )
