"""What limits the verdicts: who was in two groups, and who did not get the same items."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.report.document import Finding, Headline, Part, Rank
from cogmodel.analysis.stats.anova import Pair

Counts = dict[Pair, tuple[int, int, int]]
"""For two groups: how many the first has, how many the second, and how many both."""


class Overlap(NamedTuple):
    """The people and items that groups share, and the texts that models lack."""

    groups: Groups
    people: Counts
    same_people: bool
    items: Counts
    texts: int
    texts_of_models: dict[str, int]
    caveats: dict[str, str]
    """For each model that is compared."""


def overlap_of(comparison: Comparison) -> Overlap:
    """Among analysed answers."""
    of = comparison.answers_of
    return Overlap(
        comparison.groups,
        people={
            (a, b): (len(of[a].scores), len(of[b].scores), len(ids))
            for (a, b), ids in comparison.recurring.items()
        },
        same_people=bool(comparison.options.same_people),
        items={
            (a, b): (len(of[a].by_item), len(of[b].by_item), len(common))
            for (a, b), common in comparison.common_items.items()
        },
        texts=len(comparison.items),
        texts_of_models={model.name: len(of[model.name].by_text) for model in comparison.models}
        | {model.name: 0 for model in comparison.left_out},
        caveats={model.name: model.caveat for model in comparison.models},
    )


def overlap_part(overlap: Overlap) -> Part:
    """Sentences only, and none where all groups had the same items and other people."""
    findings = [*_recurring_ids(overlap), *_items_of_groups(overlap), *_texts_of_models(overlap)]
    for caveat in filter(None, dict.fromkeys(overlap.caveats.values())):
        names = [overlap.groups.label(m) for m, own in overlap.caveats.items() if own == caveat]
        everyone = len(names) == len(overlap.caveats) > 1
        text = caveat if everyone else f"On {'; '.join(names)}: {caveat}"
        findings.append(Headline(Rank.WARNING, text))
    return Part(findings, [])


def _recurring_ids(overlap: Overlap) -> Iterator[Finding]:
    for pair, (first, second, both) in overlap.people.items():
        where = " and ".join(map(overlap.groups.the, pair))
        fact = f"In {where}, {apa.counted(both, 'ID')} recurred."
        if overlap.same_people:
            alone = first + second - 2 * both
            rest = f" It leaves out {apa.counted(alone, 'participant')} with only one score."
            yield f"{fact} They are the same people, so the test is paired.{rest if alone else ''}"
        else:
            yield f"{fact} They were declared to be different people."


def _items_of_groups(overlap: Overlap) -> Iterator[Finding]:
    """It is in the opening if two groups share under half of the items of either."""
    partial, least = [], 1.0
    for (a, b), (first, second, both) in overlap.items.items():
        if both < max(first, second):
            least = min(least, both / max(first, second))
            partial.append(
                f"“{a}” answered {first:,} and “{b}” {second:,}, with {both or 'none'} in common"
            )
    for text in apa.first_few("Two groups are compared only on the items that they share", partial):
        yield Headline(Rank.WARNING, text) if least < 0.5 else text


def _texts_of_models(overlap: Overlap) -> Iterator[Finding]:
    total, lacking = overlap.texts, defaultdict(list)
    for model, count in overlap.texts_of_models.items():
        if count < total:
            lacking[total - count].append(overlap.groups.label(model))
    left_out = lacking.pop(total, [])
    if lacking:
        parts = [f"{count:,} for {apa.listed(names)}" for count, names in lacking.items()]
        yield Headline(
            Rank.WARNING,
            f"Of the {total:,} texts, a model's answer is missing on {'; on '.join(parts)}. "
            "A model is compared only on those that it has.",
        )
    if left_out:
        yield Headline(
            Rank.WARNING,
            f"Not compared, because they answered none of the {total:,} texts: "
            f"{'; '.join(left_out)}. Give all simulations the participants' list with --items.",
        )
