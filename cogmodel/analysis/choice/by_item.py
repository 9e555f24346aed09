"""Whether models find the same texts hard as people do."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.measures import PERCENT
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Headline, Part, Rank, Table
from cogmodel.analysis.sections import correlations
from cogmodel.analysis.sections.correlations import Correlations

_MAX_TEXTS_LISTED = 2_000


class ByText(NamedTuple):
    """Each group's score on each of the `texts`, and how those correlate."""

    texts: pd.DataFrame
    means: pd.DataFrame
    correlations: Correlations
    reliability: pd.DataFrame


def by_text(comparison: Comparison) -> ByText:
    """For a comparison in which some people have answers."""
    means = pd.DataFrame({g: comparison.answers_of[g].by_text for g in comparison.groups})
    means, reliability = (
        means.sort_index(),
        correlations.reliability_of(comparison, comparison.measure),
    )
    people, models = means[reliability["people"]], means[comparison.groups.models]
    texts = comparison.items.set_index("item").rename(columns={"item_set": "item"})
    texts = texts[["item", *comparison.paradigm.identity]].rename_axis(index=None)
    return ByText(
        texts, means, correlations.correlations_of(comparison, people, models), reliability
    )


def entropies(comparison: Comparison) -> pd.DataFrame:
    """Bits, as the mean over runs, with a row per text and a column per model."""
    trials = comparison.trials
    p = trials["correct"].astype(float)
    bits = (special.entr(p) + special.entr(1 - p)) / np.log(2)
    table = bits.groupby([trials["item"], trials["group"]]).mean().unstack()
    for model in comparison.models:
        if model.answers["rival_entropy"].any():
            answers = model.trials(comparison.mode, comparison.items)
            table[model.name] += answers.groupby("item")["rival_entropy"].mean()
    return table[comparison.groups.models]


def by_text_part(found: ByText) -> Part:
    """The correlations, if there are models, then people's reliability and each text's scores."""
    tables = [correlations.reliability_table(found.reliability), *_scores_table(found)]
    result, groups = found.correlations, found.correlations.groups
    if result.table.empty:
        return Part([], [*tables], [correlations.RELIABILITY_METHODS])
    limits = correlations.reliability_sentences(found.reliability)
    findings = [
        f"Correlations with the answers of {groups.the(group)}, with 95% intervals: "
        f"{correlations.highest(result, group)}. {limit}"
        for group, limit in zip(result.people, limits, strict=True)
    ]
    subject = "each model's probability of the target with people's share of target answers"
    axes = "The model's probability of the target (%)", "People's target answers (%)"
    figure = CaptionedFigure(
        "scatter",
        f"The models against {groups.the(result.people.columns[0])}. Each dot is a text.",
        correlations.scatter(result, *axes, PERCENT.bounds),
    )
    table = correlations.correlations_table("correlations", subject, result.table, result.noun)
    methods = [correlations.CORRELATION_METHODS, correlations.RELIABILITY_METHODS]
    return Part([*findings, *_headline(result)], [table, figure, *tables], methods)


def _headline(found: Correlations) -> Iterator[Headline]:
    of_first = found.table[found.table["people"] == found.people.columns[0]]
    ranked = of_first.dropna(subset="low").sort_values("r", ascending=False)
    for best in ranked.head(1).itertuples():
        model, people = found.groups.in_brief(best.model), found.groups.the(best.people)
        r = correlations.with_interval(best.r, best.low, best.high, ", 95% CI ")
        rank = f", which was the highest of {len(ranked)} models" if len(ranked) > 1 else ""
        by = f"{found.noun.capitalize()} by {found.noun}"
        text = f"{by}, the correlation of {model} with {people} was r = {r}{rank}."
        yield Headline(Rank.RESULT, text)


def _scores_table(found: ByText) -> Iterator[Table]:
    def percentage_at(place: int) -> Cell:
        return lambda row: "" if pd.isna(row[place]) else apa.number(row[place])

    texts, means = found.texts, found.means
    columns: dict[str, Cell] = {name.capitalize(): itemgetter(n) for n, name in enumerate(texts, 1)}
    for place, group in enumerate(means, start=texts.shape[1] + 1):
        columns[f"{found.correlations.groups.label(group)} (%)"] = percentage_at(place)
    if len(means) <= _MAX_TEXTS_LISTED:
        data = texts.join(means.add_suffix(" (%)"))
        yield Table("scores", "Target answers to each text.", data, columns, folded=True)
