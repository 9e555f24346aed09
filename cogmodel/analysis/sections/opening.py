"""A comparison in plain sentences for the top of the page. They give the tests' own verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import Headline, Rank
from cogmodel.analysis.sections.differences import pair_sentence
from cogmodel.analysis.sections.scores import ShownGroup, scope_sentences, shown_groups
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


def headlines(comparison: Comparison, singles: pd.DataFrame) -> Iterator[Headline]:
    """People against the key models, then against the other models and each other.

    `singles` is what `single_tests` gave.
    """
    means = comparison.described.query("n > 0").set_index("group")["mean"].to_dict()
    people = [group for group in comparison.people if group in means]
    models = [m.name for m in comparison.models if m.name in means and not m.baseline]
    if comparison.people and not people:
        who = apa.counted(len(comparison.took_part), "participant")
        cause = f"Of {who}, none is left to analyse"
        if comparison.items.empty:
            cause = f"In the {comparison.mode} task, none of the items can be compared"
        yield Headline(Rank.ANSWER, f"{cause}, so people have no score.")
    if not people:
        if models:
            scores = _models(comparison, {model: [means[model]] for model in models})
            measure = _probability(comparison) or _answers(comparison)
            yield Headline(Rank.RESULT, f"{measure.capitalize()}, by model: {scores}.")
        return

    opening, scope = _people(comparison), scope_sentences(comparison)
    results = _against_models(comparison, singles)
    key = [model for model in models if model in comparison.key_models]
    clauses = _clauses(comparison, key, people, results)
    probability = _probability(comparison)
    if len(clauses) > 1 or (clauses and probability):
        span = apa.percent_range(means[model] for model in key)
        claim = f"had a {probability} of {span}" if probability else f"gave {span}"
        opening += f", and {apa.counted(len(key), 'model')} {claim}"
        yield Headline(Rank.ANSWER, " ".join([f"{opening}.", *scope]))
        yield Headline(Rank.ANSWER, _sentence("; ".join(clauses)))
    else:
        yield Headline(Rank.ANSWER, " ".join([f"{', and '.join([opening, *clauses])}.", *scope]))
    for clause in _clauses(comparison, [m for m in models if m not in key], people, results):
        yield Headline(Rank.RESULT, _sentence(clause))
    yield from _between_people(comparison, people, Rank.DETAIL if models else Rank.ANSWER)


def model_in_brief(comparison: Comparison, name: str) -> str:
    """As few words as tell a model from the others."""
    trained = [model for model in comparison.models if not model.baseline]
    briefs = {model.name: model.brief or comparison.label(model.name) for model in trained}
    if Counter(briefs.values())[briefs[name]] > 1:
        return f"the {comparison.in_words(name)}"
    return briefs[name]


def _answers(comparison: Comparison) -> str:
    return f"{comparison.paradigm.measure.name} answers"


def _probability(comparison: Comparison) -> str:
    """What a model's score is called, if it is no share of answers."""
    paradigm = comparison.paradigm
    return (
        f"mean {paradigm.measure.name} probability" if (paradigm.link.kind == "probability") else ""
    )


def _people(comparison: Comparison) -> str:
    rows = [row for row in shown_groups(comparison) if row.group in comparison.people]
    rows = [row for row in rows if len(row.members)]
    who, answers = _who(comparison, rows), _answers(comparison)
    means = [row.members[comparison.paradigm.measure.name].mean() for row in rows]
    if len(rows) > _MOST_NAMED:
        groups = len({row.group for row in rows})
        return f"{who} gave {apa.percent_range(means)} {answers}, in {groups} groups"
    if len(rows) == 1 and rows[0].group in comparison.names:
        return f"{who} gave {apa.percent(means[0])} {answers}"
    places = [f"in “{row.group}”{f' ({row.part})' if row.part else ''}" for row in rows]
    scores = [f"{apa.percent(means[0])} {answers} {places[0]}"]
    scores += [f"{apa.percent(m)} {place}" for m, place in zip(means[1:], places[1:], strict=True)]
    return f"{who} gave {apa.listed(scores)}"


def _who(comparison: Comparison, rows: Sequence[ShownGroup]) -> str:
    """Those whom the sentence is about, out of everyone who took part."""
    person = ["participant"] if comparison.options.same_people else ["group", "participant"]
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


def _against_models(comparison: Comparison, singles: pd.DataFrame) -> dict[Pair, _Against]:
    """By model and group of people."""
    results = {(t.a, t.b): _Against(t.verdict, t.mean_a, t.mean_b) for t in singles.itertuples()}
    for pair in comparison.tests.planned.itertuples():
        verdict = _OPPOSITE.get(pair.verdict, pair.verdict)
        results[pair.b, pair.a] = _Against(verdict, pair.mean_b, pair.mean_a)
    return results


def _clauses(
    comparison: Comparison,
    models: Sequence[str],
    people: Sequence[str],
    results: Mapping[Pair, _Against],
) -> list[str]:
    """A clause for each set of models with the same verdicts. Those like people come first."""
    alike: dict[tuple[str, bool], dict[str, list[float]]] = defaultdict(dict)
    for model in models:
        found = {group: results[model, group] for group in people}
        like_people = {one.verdict for one in found.values()} == {Verdict.NOT_SIGNIFICANT}
        means = [one.model for one in found.values() if pd.notna(one.model)]
        alike[_claim(comparison, found), like_people][model] = means
    return [
        f"{_models(comparison, alike[claim, like_people])} {claim}"
        for claim, like_people in sorted(alike, key=lambda key: not key[1])
    ]


def _claim(comparison: Comparison, found: Mapping[str, _Against]) -> str:
    claims = []
    for verdict in dict.fromkeys(one.verdict for one in found.values()):
        groups = [group for group, one in found.items() if one.verdict == verdict]
        if len(found) == 1:
            whom = f"the {comparison.in_words(groups[0])}"
        elif len(groups) == len(found):
            whom = "each group" if verdict in _OPPOSITE else "any group"
        elif len(groups) <= 2:
            whom = apa.listed([f"“{group}”" for group in groups])
        else:
            whom = f"{len(groups)} of the groups"
        tested = pd.Series({group: found[group].people for group in groups}).dropna()
        overall = comparison.described.set_index("group").loc[tested.index, "mean"]
        if list(map(apa.percent, tested)) != list(map(apa.percent, overall)):
            whom += f" ({apa.percent_range(tested)} on the same texts)"
        claims.append(_CLAIMS[verdict].format(whom))
    return ", and ".join(claims)


def _models(comparison: Comparison, means: Mapping[str, Sequence[float]]) -> str:
    """A model has a mean for each group of people, on that group's texts."""
    if len(means) > _MOST_NAMED:
        span = apa.percent_range(mean for own in means.values() for mean in own)
        return f"{len(means)} models ({span})"
    return apa.listed(
        [f"{model_in_brief(comparison, m)} ({apa.percent_range(own)})" for m, own in means.items()]
    )


def _between_people(
    comparison: Comparison, people: Sequence[str], rank: Rank
) -> Iterator[Headline]:
    if len(people) < 2:
        return
    planned = comparison.tests_of_people.planned
    pairs = planned[planned["a"].isin(people) & planned["b"].isin(people)]
    if len(pairs) <= 3:
        for pair in pairs.itertuples():
            yield Headline(rank, pair_sentence(comparison, pair, statistics=False))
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
