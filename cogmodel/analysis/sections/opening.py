"""A comparison in plain sentences for the top of the page. They give the tests' own verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.measures import Link
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Headline, Part, Rank
from cogmodel.analysis.sections.differences import Differences, pair_sentence, tally
from cogmodel.analysis.sections.scores import ShownGroup, shown_groups
from cogmodel.analysis.sections.single_models import SingleModels
from cogmodel.analysis.stats.anova import Pair
from cogmodel.analysis.stats.verdicts import Verdict

_MOST_NAMED = 4
_SCORES = ("groups", "scores")
_CLAIMS = {
    Verdict.HIGHER: "scored significantly above {}",
    Verdict.LOWER: "scored significantly below {}",
    Verdict.NOT_SIGNIFICANT: "did not differ significantly from {}",
    Verdict.TOO_FEW: "could not be told from {} in groups this small",
    Verdict.NO_OVERLAP: "did not overlap with {}, which the test did not confirm",
    Verdict.NOT_ESTIMABLE: "could not be tested against {}",
    Verdict.DIFFERENT_ITEMS: "saw other items than {}",
}


class _Against(NamedTuple):
    """A model and a group of people, with the two means that were tested.

    The verdict is that of its table: on a single model against people, or on people against runs.
    """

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
        against[pair.b, pair.a] = _Against(pair.verdict, pair.mean_b, pair.mean_a)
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
            yield Headline(Rank.RESULT, f"{link.in_words.capitalize()}: {scores}.", _SCORES)
        return

    first = f"{who} {_scores_of_people(opening)}"
    key = [model for model in models if model in groups.key_models]
    if len(key) > 1 or (key and link.kind != "answer"):
        span = measure.unit.roughly(means[model] for model in key)
        claim = f"gave {span}" if link.kind == "answer" else f"had a {link.in_words} of {span}"
        first += f", and {f'{len(key)} models' if len(key) > 1 else 'the model'} {claim}"
    yield Headline(Rank.ANSWER, " ".join([f"{first}.", *scope]), _SCORES)
    for rank, some in [(Rank.ANSWER, key), (Rank.RESULT, [m for m in models if m not in key])]:
        if some:
            tables = {"over-items" if m in groups.single_models else "planned" for m in some}
            yield Headline(rank, " ".join(map(_sentence, _clauses(opening, some))), sorted(tables))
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
    alike: dict[tuple[bool, bool, tuple], dict[str, list[float]]] = defaultdict(dict)
    for model in models:
        found = {row.group: opening.against[model, row.group] for row in opening.people}
        differs = {one.verdict for one in found.values()} != {Verdict.NOT_SIGNIFICANT}
        is_single = model in opening.differences.groups.single_models
        means = [one.model for one in found.values() if pd.notna(one.model)]
        alike[differs, is_single, tuple(_claims(opening, found, is_single))][model] = means
    clauses = []
    for key in sorted(alike, key=itemgetter(0)):
        (_, is_single, claims), named = key, _models(opening, alike[key])
        if is_single:
            clauses.append(f"{named} {', and '.join(claim.format(whom) for claim, whom in claims)}")
        else:
            objects = chain([named], repeat("it" if len(alike[key]) == 1 else "them"))
            clause = ", and ".join(f"{who} {claim.format(next(objects))}" for claim, who in claims)
            subject = f"{opening.differences.groups.the(opening.people[0].group)} "
            is_known = clauses and clauses[-1].startswith((subject, "they "))
            if is_known and clause.startswith(subject) and len(opening.people) == 1:
                clause = f"they {clause.removeprefix(subject)}"
            clauses.append(clause)
    return clauses


def _claims(
    opening: Opening, found: Mapping[str, _Against], is_single: bool
) -> Iterator[tuple[str, str]]:
    """Each verdict on a model, with the people of whom it holds."""
    roughly = opening.differences.measure.unit.roughly
    for verdict in dict.fromkeys(one.verdict for one in found.values()):
        groups = [group for group, one in found.items() if one.verdict == verdict]
        if len(found) == 1:
            whom = opening.differences.groups.the(groups[0])
        elif len(groups) == len(found):
            denied = is_single and verdict not in (Verdict.HIGHER, Verdict.LOWER)
            whom = "any group" if denied else "each group"
        elif len(groups) <= 2:
            whom = apa.listed([f"“{group}”" for group in groups])
        else:
            whom = f"{len(groups)} of the groups"
        tested = pd.Series({group: found[group].people for group in groups}).dropna()
        if any(roughly([mean]) != roughly([opening.means[g]]) for g, mean in tested.items()):
            whom += f" ({roughly(tested)} on the same texts)"
        yield _CLAIMS[verdict], whom


def _models(opening: Opening, means: Mapping[str, Sequence[float]]) -> str:
    """A model has a mean for each group of people, on that group's texts.

    Its name never starts a sentence, and so keeps its letter case.
    """
    groups, roughly = opening.differences.groups, opening.differences.measure.unit.roughly
    if len(means) > _MOST_NAMED:
        return f"{len(means)} models ({roughly(mean for own in means.values() for mean in own)})"
    names = apa.listed([f"{groups.in_brief(m)} ({roughly(own)})" for m, own in means.items()])
    return names if names.startswith("the ") else f"the model{'s' * (len(means) > 1)} {names}"


def _between_people(opening: Opening, rank: Rank) -> Iterator[Headline]:
    planned = opening.differences.of_people.planned
    pairs = planned[planned["a"].isin(opening.means) & planned["b"].isin(opening.means)]
    if len(pairs) > 1 and (pairs["verdict"] == Verdict.DIFFERENT_ITEMS).all():
        text = "The groups saw different items, so their scores cannot be compared."
        yield Headline(rank, text, ["planned"])
        return
    if len(pairs) <= 3:
        for pair in pairs.itertuples():
            yield Headline(
                rank, pair_sentence(opening.differences, pair, statistics=False), ["planned"]
            )
        return
    yield Headline(rank, tally(pairs), ["planned"])


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
