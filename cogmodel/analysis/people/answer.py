"""A comparison in plain sentences for the top of the page. They give the tests' own verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.over_items import verdicts_over_items
from cogmodel.analysis.people.verdicts import pair_sentence
from cogmodel.analysis.report.document import Headline, Rank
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
_OPPOSITE = {Verdict.HIGHER: Verdict.LOWER, Verdict.LOWER: Verdict.HIGHER}


def headlines(comparison: Comparison) -> Iterator[Headline]:
    """People against the key models, then against the other models and each other."""
    means = comparison.described.query("n > 0").set_index("group")["mean"].to_dict()
    people = [group for group in comparison.people if group in means]
    models = [m.name for m in comparison.models if m.name in means and not m.baseline]
    if comparison.people and not people:
        cause = "No participant is left to analyse"
        if comparison.items_shown == 0:
            cause = f"In the {comparison.mode} task, none of the items can be compared"
        yield Headline(Rank.ANSWER, f"{cause}, so people have no score.")
    if not people:
        if models:
            scores = _models(comparison, models, means)
            measure = _probability(comparison) or _answers(comparison)
            yield Headline(Rank.RESULT, f"{measure.capitalize()}, by model: {scores}.")
        return

    opening = _people(comparison, people, means)
    key = [model for model in models if model in comparison.key_models]
    clauses = _clauses(comparison, key, people, means)
    probability = _probability(comparison)
    if len(clauses) > 1 or (clauses and probability):
        span = apa.percent_range(means[model] for model in key)
        claim = f"had a {probability} of {span}" if probability else f"gave {span}"
        opening += f", and {apa.counted(len(key), 'model')} {claim}"
        yield Headline(Rank.ANSWER, _sentence(opening))
        yield Headline(Rank.ANSWER, _sentence("; ".join(clauses)))
    else:
        yield Headline(Rank.ANSWER, _sentence(", and ".join([opening, *clauses])))
    for clause in _clauses(comparison, [m for m in models if m not in key], people, means):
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
    return f"{comparison.paradigm.measure} answers"


def _probability(comparison: Comparison) -> str:
    """What a model's score is called, if it is no share of answers."""
    paradigm = comparison.paradigm
    return f"mean {paradigm.measure} probability" if paradigm.graded else ""


def _people(comparison: Comparison, people: Sequence[str], means: Mapping[str, float]) -> str:
    count = comparison.described.set_index("group").loc[people, "n"].sum()
    if comparison.options.same_people:
        count = comparison.answers["participant"].nunique()
    who = apa.counted(count, "participant")
    if comparison.simulated_groups.issuperset(people):
        who = apa.counted(count, "simulated participant")
    elif comparison.simulated:
        who += ", some of them simulated,"
    answers = _answers(comparison)
    if len(people) > _MOST_NAMED:
        span = apa.percent_range(means[group] for group in people)
        return f"the {who} in {len(people)} groups gave {span} {answers}"
    if len(people) == 1 and people[0] in comparison.names:
        return f"the {who} gave {apa.percent(means[people[0]])} {answers}"
    first, *others = people
    scores = [f"{apa.percent(means[first])} {answers} in “{first}”"]
    scores += [f"{apa.percent(means[group])} in “{group}”" for group in others]
    return f"the {who} gave {apa.listed(scores)}"


def _clauses(
    comparison: Comparison, models: Sequence[str], people: Sequence[str], means: Mapping[str, float]
) -> list[str]:
    """A clause for each set of models with the same verdicts. Those like people come first."""
    verdicts = verdicts_over_items(comparison)
    for pair in comparison.tests.planned.itertuples():
        verdicts[pair.b, pair.a] = _OPPOSITE.get(pair.verdict, pair.verdict)
    alike = defaultdict(list)
    for model in models:
        alike[tuple(verdicts[model, group] for group in people)].append(model)
    order = sorted(alike, key=lambda pattern: set(pattern) != {Verdict.NOT_SIGNIFICANT})
    return [
        f"{_models(comparison, alike[pattern], means)} {_claim(comparison, pattern, people)}"
        for pattern in order
    ]


def _claim(comparison: Comparison, verdicts: Sequence[Verdict], people: Sequence[str]) -> str:
    claims = []
    for verdict in dict.fromkeys(verdicts):
        groups = [f"“{g}”" for g, found in zip(people, verdicts, strict=True) if found == verdict]
        if len(groups) == len(people):
            whom = f"the {comparison.in_words(people[0])}" if len(people) == 1 else "each group"
        else:
            whom = apa.listed(groups) if len(groups) <= 2 else f"{len(groups)} of the groups"
        claims.append(_CLAIMS[verdict].format(whom))
    return ", and ".join(claims)


def _models(comparison: Comparison, models: Sequence[str], means: Mapping[str, float]) -> str:
    if len(models) > _MOST_NAMED:
        return f"{len(models)} models ({apa.percent_range(means[name] for name in models)})"
    return apa.listed(
        [f"{model_in_brief(comparison, name)} ({apa.percent(means[name])})" for name in models]
    )


def _between_people(
    comparison: Comparison, people: Sequence[str], rank: Rank
) -> Iterator[Headline]:
    planned = comparison.tests.planned
    pairs = planned[planned["a"].isin(people) & planned["b"].isin(people)]
    if len(pairs) <= 3:
        for pair in pairs.itertuples():
            yield Headline(rank, pair_sentence(comparison, pair, statistics=False))
    else:
        count = pairs["verdict"].isin(_OPPOSITE).sum()
        yield Headline(
            rank, f"Of the {len(pairs)} pairs of groups, {count} differed significantly."
        )


def _sentence(clause: str) -> str:
    """A model's name keeps its own letter case."""
    if clause.startswith("the "):
        return f"The {clause.removeprefix('the ')}."
    return f"Of the models, {clause}."
