"""What may be said of people against each other and against models, in sentences."""

from collections.abc import Iterator
from typing import Any

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.paradigm import AGENT
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Finding, Headline, Rank
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.verdicts import Verdict

_MOST_IDS = 8


def pair_sentence(comparison: Comparison, pair: Any, *, statistics: bool = True) -> str:
    """The verdict on a row of `comparison.tests.planned`."""
    tests, measure = comparison.tests, comparison.paradigm.measure
    first, second = (f"the {comparison.in_words(group)}" for group in (pair.a, pair.b))
    if statistics and pair.verdict != Verdict.DIFFERENT_ITEMS:
        second += f" ({group_tests.summary_of(tests, pair.b)})"
    sentence = group_tests.verdict_sentence(
        tests,
        pair,
        first,
        second,
        higher=f"gave more {measure} answers than",
        lower=f"gave fewer {measure} answers than",
        statistics=statistics,
    )
    if (pair.a, pair.b) in comparison.recurring and comparison.options.same_people is None:
        sentence = f"If they are different people, {sentence[0].lower()}{sentence[1:]}"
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


def cautions(comparison: Comparison) -> Iterator[Finding]:
    """What limits the verdicts: who was in two groups, and who did not get the same items."""
    yield from _recurring_ids(comparison)
    yield from _items_of_groups(comparison)
    yield from _items_of_models(comparison)
    for caveat in dict.fromkeys(model.caveat for model in comparison.models if model.caveat):
        names = [comparison.label(m.name) for m in comparison.models if m.caveat == caveat]
        everyone = len(names) == len(comparison.models) > 1
        yield Headline(Rank.WARNING, caveat if everyone else f"On {'; '.join(names)}: {caveat}")


def _both(comparison: Comparison, a: str, b: str) -> str:
    return f"the {comparison.in_words(a)} and the {comparison.in_words(b)}"


def _recurring_ids(comparison: Comparison) -> Iterator[Finding]:
    sizes = comparison.tests.groups.set_index("group")["n"]
    for (a, b), ids in comparison.recurring.items():
        named = ids if len(ids) <= _MOST_IDS else [*ids[:_MOST_IDS], f"{len(ids) - _MOST_IDS} more"]
        fact = f"In {_both(comparison, a, b)}, the same IDs occur: {apa.listed(named)}."
        if comparison.options.same_people is None:
            yield Headline(
                Rank.WARNING,
                f"{fact} The tests take them as different people. Say whether they are, with "
                "--same-people or --different-people.",
            )
        elif comparison.options.same_people:
            alone = sizes[a] + sizes[b] - 2 * len(ids)
            rest = f" It leaves out {apa.counted(alone, 'participant')} with only one score."
            yield f"{fact} They are the same people, so the test is paired.{rest if alone else ''}"
        else:
            yield f"{fact} They were declared to be different people."


def _items_of_groups(comparison: Comparison) -> Iterator[Finding]:
    seen = {group: set(rows["item"]) for group, rows in comparison.items_seen.items() if len(rows)}
    if len(set(map(frozenset, seen.values()))) < 2:
        return
    counts = apa.listed(
        [f"the {comparison.in_words(g)} saw {len(items)}" for g, items in seen.items()]
    )
    text = (
        f"The groups saw different items: of the {len(comparison.items)} that are compared, "
        f"{counts}, with {len(set.intersection(*seen.values())) or 'none'} in common. "
        "A difference between groups may be one between their items."
    )
    yield Headline(Rank.WARNING, text) if comparison.without_common_items else text


def _items_of_models(comparison: Comparison) -> Iterator[Finding]:
    shared, shown = len(comparison.items), comparison.items_shown
    if shared < shown:
        text = f"These results rest on the {shared} of {shown} items that all models answered too."
        if comparison.unmatched:
            text += (
                f" {apa.counted(comparison.unmatched, 'participant')} answered none of them, and "
                "could not be compared."
            )
        yield Headline(Rank.WARNING, text) if 2 * shared < shown else text
    for count in sorted(set(comparison.answered_by_left_out.values())):
        names = [
            comparison.label(n)
            for n, answered in comparison.answered_by_left_out.items()
            if answered == count
        ]
        yield (
            f"Not compared, because they answered {count or 'none'} of the {shown} items, and too "
            f"few of those that the other models answered: {'; '.join(names)}. Give all "
            "simulations the participants' list with --items."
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
        text += f" Nobody saw more than {each.max():,}."
    if 0 < comparison.items_shown < critical:
        kinds = items.loc[paradigm.compared(items, comparison.mode), "kind"].unique()
        kind = " or ".join(sorted(map(str, kinds)))
        text += f" Groups are compared on the {comparison.items_shown:,} that are {kind}."
    return text
