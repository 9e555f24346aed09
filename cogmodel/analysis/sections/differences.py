"""What may be said of people against each other and against models, in sentences."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Finding, Headline, Rank
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.verdicts import Verdict


def pair_sentence(comparison: Comparison, pair: Any, *, statistics: bool = True) -> str:
    """The verdict on a row of `comparison.tests.planned`."""
    tests, measure = comparison.tests, comparison.paradigm.measure.name
    first, second = (f"the {comparison.in_words(group)}" for group in (pair.a, pair.b))
    limit = _limit(comparison, pair)
    if statistics and min(pair.n_a, pair.n_b) > 0:
        first += f" ({group_tests.summary(pair.n_a, pair.mean_a, pair.sd_a)})"
        second += f" ({group_tests.summary(pair.n_b, pair.mean_b, pair.sd_b)})"
    elif limit:
        first += f" ({apa.percent(pair.mean_a)})"
        second += f" ({apa.percent(pair.mean_b)})"
    sentence = group_tests.verdict_sentence(
        tests,
        pair,
        first,
        second,
        higher=f"gave more {measure} answers than",
        lower=f"gave fewer {measure} answers than",
        statistics=statistics,
        subject=limit,
    )
    if not statistics:
        return sentence
    margin = f"within {comparison.options.margin:g} points"
    if pair.equivalence_p < ALPHA:
        sentence += f" On these items they were equivalent {margin}, "
        sentence += f"{apa.p_value(pair.equivalence_p)}."
        if max(-pair.bootstrap_low, pair.bootstrap_high) > comparison.options.margin:
            sentence += " The interval, which also allows for other items, passes that margin."
        return sentence
    if pair.verdict == Verdict.NOT_SIGNIFICANT:
        return f"{sentence} Equivalence {margin} was not shown either."
    return sentence


def _limit(comparison: Comparison, pair: Any) -> str:
    """The start of a sentence on a pair that is tested on part of its people or items."""
    if pair.n_a == 0 or pair.n_b == 0:
        return ""
    groups, limits = [comparison.answers_of[group] for group in (pair.a, pair.b)], []
    if (pair.a, pair.b) in comparison.paired and pair.n_a < max(len(g.scores) for g in groups):
        limits.append(f"in the {pair.n_a:.0f} who were in both")
    if pair.b not in comparison.people:
        if not groups[0].by_text.index.isin(groups[1].by_text.index).all():
            limits.append("on the texts that both answered")
    elif pair.n_items < max(len(group.by_item) for group in groups):
        limits.append(f"on the {apa.counted(pair.n_items, 'item')} that both answered")
    return f"{apa.listed(limits).capitalize()}, " if limits else ""


def cautions(comparison: Comparison) -> Iterator[Finding]:
    """What limits the verdicts: who was in two groups, and who did not get the same items."""
    yield from _recurring_ids(comparison)
    yield from _items_of_groups(comparison)
    yield from _texts_of_models(comparison)
    for caveat in dict.fromkeys(model.caveat for model in comparison.models if model.caveat):
        names = [comparison.label(m.name) for m in comparison.models if m.caveat == caveat]
        everyone = len(names) == len(comparison.models) > 1
        yield Headline(Rank.WARNING, caveat if everyone else f"On {'; '.join(names)}: {caveat}")


def _both(comparison: Comparison, a: str, b: str) -> str:
    return f"the {comparison.in_words(a)} and the {comparison.in_words(b)}"


def _recurring_ids(comparison: Comparison) -> Iterator[Finding]:
    for (a, b), ids in comparison.recurring.items():
        fact = f"In {_both(comparison, a, b)}, {apa.counted(len(ids), 'ID')} recurred."
        if comparison.options.same_people:
            alone = sum(len(comparison.answers_of[group].scores) - len(ids) for group in (a, b))
            rest = f" It leaves out {apa.counted(alone, 'participant')} with only one score."
            yield f"{fact} They are the same people, so the test is paired.{rest if alone else ''}"
        else:
            yield f"{fact} They were declared to be different people."


def _items_of_groups(comparison: Comparison) -> Iterator[Finding]:
    """It is in the opening if two groups share under half of the items of either."""
    partial, least = [], 1.0
    for (a, b), common in comparison.common_items.items():
        own = [len(comparison.answers_of[group].by_item) for group in (a, b)]
        if len(common) < max(own):
            least = min(least, len(common) / max(own))
            partial.append(
                f"“{a}” answered {own[0]:,} and “{b}” {own[1]:,}, with {len(common) or 'none'} "
                "in common"
            )
    for text in apa.first_few("Two groups are compared only on the items that they share", partial):
        yield Headline(Rank.WARNING, text) if least < 0.5 else text


def _texts_of_models(comparison: Comparison) -> Iterator[Finding]:
    total, lacking = len(comparison.items), defaultdict(list)
    for model in comparison.models:
        if count := total - len(comparison.answers_of[model.name].by_text):
            lacking[count].append(comparison.label(model.name))
    if lacking:
        parts = [f"{count:,} for {apa.listed(names)}" for count, names in lacking.items()]
        yield Headline(
            Rank.WARNING,
            f"Of the {total:,} texts, a model's answer is missing on {'; on '.join(parts)}. "
            "A model is compared only on those that it has.",
        )
    if comparison.left_out and total:
        names = "; ".join(comparison.label(model.name) for model in comparison.left_out)
        yield Headline(
            Rank.WARNING,
            f"Not compared, because they answered none of the {total:,} texts: {names}. Give all "
            "simulations the participants' list with --items.",
        )


def items_sentence(comparison: Comparison) -> str:
    """``96 items: 48 controls, and 48 items that tell the readings apart.``"""
    paradigm, shown = comparison.paradigm, comparison.shown
    items = shown.drop_duplicates(paradigm.identity)
    controls = int(items["control"].sum())
    text = apa.counted(len(items), "item")
    each = shown.drop_duplicates([*AGENT, *paradigm.identity]).groupby(AGENT).size()
    critical = len(items) - controls
    if controls:
        text += (
            f": {apa.counted(controls, 'control')}, and {critical:,} {paradigm.critical_in_words}."
        )
    else:
        text += ", with no controls."
    if len(each) and each.max() < len(items):
        text += f" Nobody answered more than {each.max():,}."
    if 0 < len(comparison.items) < critical:
        kinds = items.loc[paradigm.compared(items, comparison.mode), "kind"].unique()
        kind = " or ".join(sorted(map(str, kinds)))
        text += f" Groups are compared on the {len(comparison.items):,} that are {kind}."
    return text
