"""A comparison in plain sentences for the top of the page. They give the tests' own verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.measures import Link
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Headline, Part, Rank
from cogmodel.analysis.sections.differences import Differences, pair_sentence
from cogmodel.analysis.sections.scores import ShownGroup, shown_groups
from cogmodel.analysis.sections.single_models import SingleModels
from cogmodel.analysis.stats.anova import Pair
from cogmodel.analysis.stats.verdicts import Verdict

_MOST_NAMED = 4
_CLAIMS = {
    Verdict.HIGHER: "scored significantly above {}",
    Verdict.LOWER: "scored significantly below {}",
    Verdict.NOT_SIGNIFICANT: "did not differ significantly from {}",
    Verdict.TOO_FEW: "could not be told from {} in groups this small",
    Verdict.NO_OVERLAP: "did not overlap with {}, which the test did not confirm",
    Verdict.NOT_ESTIMABLE: "could not be tested against {}",
    Verdict.DIFFERENT_ITEMS: "saw other items than {}",
}
_OF_PAIRS = {
    Verdict.HIGHER: "differed significantly",
    Verdict.LOWER: "differed significantly",
    Verdict.NOT_SIGNIFICANT: "did not differ significantly",
    Verdict.TOO_FEW: "had too few members for the test to show any difference",
    Verdict.NO_OVERLAP: "did not overlap, which the test did not confirm",
    Verdict.NOT_ESTIMABLE: "could not be tested",
    Verdict.DIFFERENT_ITEMS: "saw different items",
}
_OPPOSITE = {Verdict.HIGHER: Verdict.LOWER, Verdict.LOWER: Verdict.HIGHER}


class _Against(NamedTuple):
    """A model against a group of people, with the two means that were tested."""

    verdict: Verdict
    model: float
    people: float


class Opening(NamedTuple):
    """Who was analysed, how each group scored, and the verdicts."""

    differences: Differences
    link: Link
    means: dict[str, float]
    """Of the groups that have any score."""
    people: list[ShownGroup]
    against: dict[Pair, _Against]
    """By model and group of people."""
    scope: list[str]
    """Whom the first sentence is about, then what else a reader must know about their scores."""


def opening_of(comparison: Comparison, differences: Differences, single: SingleModels) -> Opening:
    """From the tests that the section's tables show."""
    means = comparison.described.query("n > 0").set_index("group")["mean"].to_dict()
    people = [
        r for r in shown_groups(comparison) if r.group in comparison.people and len(r.members)
    ]
    against = {
        (t.a, t.b): _Against(t.verdict, t.mean_a, t.mean_b) for t in single.tests.itertuples()
    }
    for pair in differences.tests.planned.itertuples():
        verdict = _OPPOSITE.get(pair.verdict, pair.verdict)
        against[pair.b, pair.a] = _Against(verdict, pair.mean_b, pair.mean_a)
    scope = (
        [_who(comparison, people), *_scope(comparison, people)]
        if people
        else [_why_nobody(comparison)]
    )
    return Opening(differences, comparison.paradigm.link, means, people, against, scope)


def _why_nobody(comparison: Comparison) -> str:
    if comparison.items.empty:
        return f"In the {comparison.mode} task, none of the items can be compared"
    return f"Of {apa.counted(len(comparison.took_part), 'participant')}, none is left to analyse"


def _who(comparison: Comparison, rows: Sequence[ShownGroup]) -> str:
    """Those whom the sentence is about, out of everyone who took part."""
    person = ["participant"] if comparison.options.same_people else AGENT
    count = len(pd.concat(row.members[person] for row in rows).drop_duplicates())
    everyone = comparison.took_part.drop_duplicates(person)
    noun = "simulated participant" if everyone["simulated"].all() else "participant"
    who = apa.counted(len(everyone), noun)
    mixed = everyone["simulated"].any() and not everyone["simulated"].all()
    if count == len(everyone):
        return f"The {who}, some of them simulated," if mixed else f"The {who}"
    who += ", some of them simulated" if mixed else ""
    fate = "compared" if comparison.paired else "analysed"
    return f"Of {who}, the {count:,} who {'was' if count == 1 else 'were'} {fate}"


def _scope(comparison: Comparison, rows: Sequence[ShownGroup]) -> Iterator[str]:
    """Who is missing, and which trials count."""
    scored = {group: len(comparison.answers_of[group].scores) for group in comparison.people}
    if empty := [f"“{group}”" for group, count in scored.items() if not count]:
        yield f"Nobody is left in {apa.listed(empty)}."
    shown = pd.concat(row.members for row in rows).drop_duplicates(AGENT)
    if alone := sum(scored.values()) - len(shown):
        yield f"That leaves out {alone:,} with a score in only one group."
    if (comparison.answers.groupby(AGENT)["session"].nunique() > 1).any():
        yield "A participant's sessions were pooled."
    yield from comparison.remarks


def opening_part(opening: Opening) -> Part:
    """People against the key models, then against the other models and each other."""
    return Part(list(_headlines(opening)), [])


def _headlines(opening: Opening) -> Iterator[Headline]:
    groups, measure = opening.differences.groups, opening.differences.measure
    means, (who, *scope), link = opening.means, opening.scope, opening.link
    models = [model for model in groups.models if model in means]
    if not opening.people:
        if groups.people:
            yield Headline(Rank.ANSWER, f"{who}, so people have no score.")
        if models:
            scores = _models(opening, {model: [means[model]] for model in models})
            yield Headline(Rank.RESULT, f"{link.in_words.capitalize()}, by model: {scores}.")
        return

    first = f"{who} {_scores_of_people(opening)}"
    key = [model for model in models if model in groups.key_models]
    clauses, like_people = _clauses(opening, key), link.kind == "answer"
    if len(clauses) > 1 or (clauses and not like_people):
        span = measure.unit.roughly(means[model] for model in key)
        claim = f"gave {span}" if like_people else f"had a {link.in_words} of {span}"
        first += f", and {apa.counted(len(key), 'model')} {claim}"
        yield Headline(Rank.ANSWER, " ".join([f"{first}.", *scope]))
        yield Headline(Rank.ANSWER, _sentence("; ".join(clauses)))
    else:
        yield Headline(Rank.ANSWER, " ".join([f"{', and '.join([first, *clauses])}.", *scope]))
    for clause in _clauses(opening, [model for model in models if model not in key]):
        yield Headline(Rank.RESULT, _sentence(clause))
    yield from _between_people(opening, Rank.DETAIL if models else Rank.ANSWER)


def _scores_of_people(opening: Opening) -> str:
    rows, measure = opening.people, opening.differences.measure
    means = [row.members[measure.name].mean() for row in rows]
    overall = measure.scored(measure.unit.roughly(means))
    if len(rows) > _MOST_NAMED:
        return f"{overall}, in {len({row.group for row in rows})} groups"
    if len(rows) == 1 and rows[0].group in opening.differences.groups.labels:
        return overall
    scores = [measure.unit.roughly([mean]) for mean in means]
    scores[0] = measure.scored(scores[0])
    places = [f"in “{row.group}”{f' ({row.part})' if row.part else ''}" for row in rows]
    return apa.listed([f"{score} {place}" for score, place in zip(scores, places, strict=True)])


def _clauses(opening: Opening, models: Sequence[str]) -> list[str]:
    """A clause for each set of models with the same verdicts. Those like people come first."""
    alike: dict[tuple[str, bool], dict[str, list[float]]] = defaultdict(dict)
    for model in models:
        found = {row.group: opening.against[model, row.group] for row in opening.people}
        like_people = {one.verdict for one in found.values()} == {Verdict.NOT_SIGNIFICANT}
        means = [one.model for one in found.values() if pd.notna(one.model)]
        alike[_claim(opening, found), like_people][model] = means
    return [
        f"{_models(opening, alike[claim, like_people])} {claim}"
        for claim, like_people in sorted(alike, key=lambda key: not key[1])
    ]


def _claim(opening: Opening, found: Mapping[str, _Against]) -> str:
    claims, roughly = [], opening.differences.measure.unit.roughly
    for verdict in dict.fromkeys(one.verdict for one in found.values()):
        groups = [group for group, one in found.items() if one.verdict == verdict]
        if len(found) == 1:
            whom = opening.differences.groups.the(groups[0])
        elif len(groups) == len(found):
            whom = "each group" if verdict in _OPPOSITE else "any group"
        elif len(groups) <= 2:
            whom = apa.listed([f"“{group}”" for group in groups])
        else:
            whom = f"{len(groups)} of the groups"
        tested = pd.Series({group: found[group].people for group in groups}).dropna()
        if any(roughly([mean]) != roughly([opening.means[g]]) for g, mean in tested.items()):
            whom += f" ({roughly(tested)} on the same texts)"
        claims.append(_CLAIMS[verdict].format(whom))
    return ", and ".join(claims)


def _models(opening: Opening, means: Mapping[str, Sequence[float]]) -> str:
    """A model has a mean for each group of people, on that group's texts."""
    groups, roughly = opening.differences.groups, opening.differences.measure.unit.roughly
    if len(means) > _MOST_NAMED:
        return f"{len(means)} models ({roughly(mean for own in means.values() for mean in own)})"
    return apa.listed([f"{groups.in_brief(m)} ({roughly(own)})" for m, own in means.items()])


def _between_people(opening: Opening, rank: Rank) -> Iterator[Headline]:
    planned = opening.differences.of_people.planned
    pairs = planned[planned["a"].isin(opening.means) & planned["b"].isin(opening.means)]
    if len(pairs) <= 3:
        for pair in pairs.itertuples():
            yield Headline(rank, pair_sentence(opening.differences, pair, statistics=False))
        return
    in_order = sorted(pairs["verdict"], key=list(_OF_PAIRS).index)
    counts = Counter(_OF_PAIRS[verdict] for verdict in in_order)
    clauses = [f"{count} {words}" for words, count in counts.items()]
    yield Headline(rank, f"Of the {len(pairs)} pairs of groups, {apa.listed(clauses)}.")


def _sentence(clause: str) -> str:
    """A model's name keeps its own letter case."""
    if clause.startswith("the "):
        return f"The {clause.removeprefix('the ')}."
    return f"Of the models, {clause}."
