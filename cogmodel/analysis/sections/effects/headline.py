"""What the report's opening says of the effects."""

from collections.abc import Iterator
from typing import Any

from cogmodel.analysis import apa
from cogmodel.analysis.report.document import Headline, Rank
from cogmodel.analysis.sections.effects.result import TIMES, Effects
from cogmodel.analysis.sections.effects.sentences import MOST_MEANS
from cogmodel.analysis.stats.effects import (
    EffectVerdict,
)

_MOST_IN_OVERVIEW = 3


def headline(effects: Effects, rank: Rank = Rank.EFFECT) -> Iterator[Headline]:
    """The first group's largest effect and its clearest interaction, or else an overview."""
    largest, interaction = effects.largest, effects.interaction
    if largest is None and interaction is None:
        if clauses := list(_overview(effects)):
            text = f"Significant effects on {effects.measure.noun}: {'; '.join(clauses)}."
            yield Headline(rank, text)
        return
    told = [row for row in (largest, interaction) if row is not None]
    where = f"In {effects.groups.the(told[0].group)}, "
    if largest is None:
        on = f" on {effects.measure.noun}"
        text = f"{where}the {interaction_in_words(effects, interaction, on)}."
    else:
        text = f"{where}{_main_effect(effects, largest)}."
        if interaction is not None:
            text += f" The {interaction_in_words(effects, interaction)}."
    yield Headline(rank, f"{text} {_in_other_groups(effects, told)}".strip())


def _main_effect(effects: Effects, row: Any) -> str:
    measure, (first, second) = effects.measure, effects.levels_of_first[row.effect]
    if (row.difference > 0) != bool(measure.rarer):
        first, second = second, first
    return (
        f"{measure.noun} were {measure.effect_in_prose(abs(row.difference))} "
        f"{measure.rarer or measure.more} with the {row.effect} “{first}” than with “{second}”"
    )


def interaction_in_words(effects: Effects, row: Any, on: str = "") -> str:
    """``effect of attractor depended on the subject``, and its size at each level."""
    names, levels, largest = row.effect.split(TIMES), effects.levels_of_first, effects.largest
    goes_on = largest is not None and largest.effect in names
    two_levels = [name for name in names if len(levels[name]) == 2]
    focus = largest.effect if goes_on else (two_levels or names)[-1]
    others = [name for name in names if name != focus]
    text = f"effect of {focus}{on} depended on the {apa.listed(others)}"
    if len(others) > 1 or focus not in two_levels or len(row.means) > 2 * MOST_MEANS:
        return text
    means = {key[:: 1 if names[0] == focus else -1]: mean for key, mean in row.means.items()}
    first, second = levels[focus]
    if goes_on and largest.difference < 0:
        first, second = second, first
    sizes = [
        f"{effects.measure.effect_in_prose(means[second, level] - means[first, level])} "
        f"with “{level}”"
        for level in levels[others[0]]
    ]
    direction = "" if goes_on else f" (“{second}” against “{first}”)"
    return f"{text}: it was {apa.listed(sizes)}{direction}"


def _in_other_groups(effects: Effects, told: list[Any]) -> str:
    """Where all of these effects were significant too, in the same direction."""
    others = set(effects.groups.people[1:])
    tests = effects.tests[effects.tests["verdict"] == EffectVerdict.SIGNIFICANT]
    for row in told:
        same = (tests["effect"] == row.effect) & ~(tests["difference"] * row.difference < 0)
        others &= set(tests.loc[same, "group"])
    if not others:
        return ""
    count = len(effects.groups.people) - 1
    where = (
        effects.groups.the(*others) if count == 1 else f"{len(others)} of the {count} other groups"
    )
    return f"{'Both' if len(told) > 1 else 'This'} held in {where} too."


def _overview(effects: Effects) -> Iterator[str]:
    """A clause for each group, or with many groups for each effect."""
    tests, groups = effects.of_people, len(effects.groups.people)
    significant = tests[tests["verdict"] == EffectVerdict.SIGNIFICANT]
    if groups > _MOST_IN_OVERVIEW and len(significant):
        for effect, count in significant.groupby("effect", sort=False).size().items():
            yield f"{effect} in {count} of the {groups} groups"
        return
    parts = [
        (effects.groups.the(group), rows) for group, rows in tests.groupby("group", sort=False)
    ]
    for where, rows in parts if groups <= _MOST_IN_OVERVIEW else [("any group", tests)]:
        found = list(rows.loc[rows["verdict"] == EffectVerdict.SIGNIFICANT, "effect"])
        untested = rows["verdict"].isin([EffectVerdict.NOT_ESTIMABLE, EffectVerdict.NO_LOG_ODDS])
        if not untested.all():
            none = "none that could be tested" if untested.any() else "none"
            yield f"{apa.listed(found or [none])} in {where}"
