"""How a model's probabilities of sentences bear on their ratings."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.measures import Link, Measure
from cogmodel.analysis.reading.sentences import frequencies_of, on_runs
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Part,
    Rank,
    Table,
)
from cogmodel.analysis.sections import correlations
from cogmodel.analysis.sections.correlations import Correlations, with_interval
from cogmodel.analysis.sections.effects.result import named, stacked, with_levels
from cogmodel.analysis.stats.factorial import factorial_anova


class Links(NamedTuple):
    """Each model's correlation with the sentences' mean z-scores, by each link."""

    groups: Groups
    measure: Measure
    by_link: dict[Link, Correlations]
    table: pd.DataFrame
    reliability: pd.DataFrame
    fixed: Link | None
    """The one that the researcher chose beforehand."""
    why_no_slor: str
    methods: list[str]


def links_of(comparison: Comparison, measure: Measure) -> Links:
    """Over the critical sentences."""
    reliability = correlations.reliability_of(comparison, measure)
    if not comparison.linked:
        return Links(comparison.groups, measure, {}, pd.DataFrame(), reliability, None, "", [])
    rows = comparison.answers
    people = rows.groupby(["item", "group"])[measure.column].mean().unstack()[reliability["people"]]
    texts = rows.drop_duplicates("item").set_index("item").sort_index()
    frequencies, words = frequencies_of(comparison, texts), texts["words"].map(len)
    unigram = texts["words"].explode().map(frequencies.table["log_probability"])
    unigram = unigram.groupby("item").sum(min_count=1)
    total = pd.DataFrame(
        {
            model.name: texts["sentence"].map(
                model.answers.set_index("sentence")["log_probability"]
            )
            for model in comparison.linked
        }
    )
    scores = total, total.div(words, axis=0), total.sub(unigram, axis=0).div(words, axis=0)
    by_link = {
        link: correlations.correlations_of(comparison, people, of_models)
        for link, of_models in zip(comparison.paradigm.links, scores, strict=True)
    }
    table = pd.concat(found.table.assign(link=link.name) for link, found in by_link.items())
    table = table.rename(columns={"people": "group", "r": "estimate", "r_within": "within"})
    first = ["model", "group", "link", "estimate", "low", "high"]
    table = table[[*first, *table.columns.drop(first)]].sort_index(kind="stable")
    fixed = next((link for link in by_link if link.name == comparison.options.link), None)
    methods = [frequencies.methods, *on_runs(comparison)]
    return Links(
        comparison.groups,
        measure,
        by_link,
        table,
        reliability,
        fixed,
        frequencies.why_missing,
        methods,
    )


def links_part(found: Links) -> Part:
    """All three links are shown. Unless one was fixed beforehand, none is picked out."""
    reliability = correlations.reliability_table(found.reliability)
    if not found.by_link:
        return Part([], [reliability])
    findings: list[Finding] = [*_headline(found)]
    limits = correlations.reliability_sentences(found.reliability)
    for group, limit in zip(found.reliability["people"], limits, strict=True):
        by_link = [
            f"By {link.in_words}: {correlations.highest(result, group)}."
            for link, result in found.by_link.items()
        ]
        opening = f"The z-scored ratings of {found.groups.the(group)} correlated with the models"
        findings.append(f"{opening} as follows, with 95% intervals. {' '.join(by_link)} {limit}")
    if found.why_no_slor:
        findings.append(f"SLOR is missing, because {found.why_no_slor}.")
    methods = [
        "The sentences' mean z-scores were correlated with each model's total log probability, "
        "with that per word, and with SLOR, which first subtracts the words' unigram log "
        "probability (Lau et al., 2017).",
        f"The link by {found.fixed.in_words} was fixed beforehand." if found.fixed else "",
        *found.methods,
    ]
    return Part(findings, [_table(found), *_figure(found), reliability], [*filter(None, methods)])


def _headline(found: Links) -> Iterator[Headline]:
    first, clauses = next(found.reliability.itertuples()), []
    of_first = found.table[found.table["group"] == first.people].dropna(subset="estimate")
    for link in [found.fixed] if found.fixed else found.by_link:
        if len(r := of_first.loc[of_first["link"] == link.name, "estimate"]):
            span = " to ".join(dict.fromkeys(map(apa.share, (r.min(), r.max()))))
            clauses.append(f"r = {span} with {link.in_words}")
    if clauses:
        models = of_first["model"].unique()
        who = found.groups.in_brief(models[0]) if len(models) == 1 else f"{len(models)} models"
        text = f"Sentence by sentence, ratings correlated at {apa.listed(clauses)}, for {who}."
        if pd.notna(first.ceiling):
            text += f" People's own agreement allows about r = {apa.share(first.ceiling)}."
        yield Headline(Rank.ANSWER, text)


def _table(found: Links) -> Table:
    names = {link.name: link.in_words for link in found.by_link}
    names |= {found.fixed.name: f"{found.fixed.in_words} (fixed beforehand)"} if found.fixed else {}
    columns: dict[str, Cell] = {"Group": "group", "Model": "model"}
    columns |= {"Link": lambda r: names[r.link], "Sentences": "n"}
    columns["r"] = lambda r: with_interval(r.estimate, r.low, r.high)
    caption = (
        "Correlations over sentences of people's mean z-score with each model's score. The 95% "
        "intervals are from a bootstrap of items."
    )
    if "within" in found.table:
        columns["r within conditions"] = lambda r: with_interval(
            r.within, r.low_within, r.high_within
        )
        caption += " Within conditions, each condition's means are taken out first."
    return Table("correlations", caption, found.table, columns)


def _figure(found: Links) -> Iterator[Block]:
    """The fixed link for each model, or else each link for the first model."""
    first = next(iter(found.by_link.values()))
    people = found.groups.the(first.people.columns[0])
    if found.fixed:
        shown, x = found.by_link[found.fixed], f"The model's {found.fixed.in_words}"
    else:
        model = first.models.columns[0]
        scores = {link.in_words: own.models[model] for link, own in found.by_link.items()}
        shown = first._replace(models=pd.DataFrame(scores).dropna(axis="columns", how="all"))
        x = f"Score of {found.groups.label(model)}"
    if shown.models.notna().any(axis=None):
        figure = correlations.scatter(shown, x, found.measure.label, found.measure.unit.bounds)
        caption = f"The mean z-scores of {people} against a model's scores. Each dot is a sentence."
        yield CaptionedFigure("scatter", caption, figure)


class Directions(NamedTuple):
    """`table` has a row per `group`, `model`, `link` and `effect` of two-level factors."""

    groups: Groups
    links: dict[str, str]
    """Each one's name in words."""
    table: pd.DataFrame


def directions_of(comparison: Comparison, found: Links) -> Directions:
    """Each effect on a model's score, by items, beside that in people on the same sentences."""
    factors = {factor_column(name): levels for name, levels in comparison.design.factors.items()}
    links, parts = [found.fixed] if found.fixed else list(found.by_link), []
    groups = with_levels(comparison, found.measure).groupby("group", sort=False) if factors else []
    for (group, rows), model, link in product(groups, comparison.linked, links):
        scored = rows.assign(score=rows["item"].map(found.by_link[link].models[model.name]))
        if len(scored := scored.dropna(subset="score")):
            people, tests = (
                factorial_anova(scored, value=value, unit="item_set", factors=factors)
                for value in ("value", "score")
            )
            tests.insert(1, "in_people", people["difference"])
            tests = named(tests.rename(columns={"difference": "in_model"}))
            tests = tests.dropna(subset=["in_people", "in_model"])
            parts.append(
                pd.DataFrame({"group": group, "model": model.name, "link": link.name, **tests})
            )
    return Directions(
        comparison.groups, {link.name: link.in_words for link in links}, stacked(parts)
    )


def directions_part(found: Directions) -> Part:
    """The two have no scale in common, so only their signs are compared."""
    if found.table.empty:
        return Part([], [])
    signs = np.sign(found.table["in_people"].round(9)) * np.sign(found.table["in_model"].round(9))
    table = found.table.assign(direction=signs.map({1: "same", -1: "opposite", 0: "none"}))
    columns: dict[str, Cell] = {
        "Group": "group",
        "Model": "model",
        "Link": lambda r: found.links[r.link],
        "Effect": "effect",
        "In people (SD)": lambda r: apa.number(r.in_people, 2),
        "In the model (nats)": lambda r: apa.number(r.in_model, 2),
        "In the model, by items": lambda r: apa.factorial_f(r, "F2"),
        "Direction": "direction",
    }
    caption = (
        "Each effect on people's z-scores and on a model's score, as means over the same items. "
        "They have no scale in common, so only their directions can be compared."
    )
    return Part([], [Table("directions", caption, table, columns)])
