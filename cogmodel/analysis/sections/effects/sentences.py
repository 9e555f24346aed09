"""Effects in the sentences of a Results section."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.sections.effects.result import TIMES, Effects
from cogmodel.analysis.sections.effects.tables import all_tests, f_test, log_odds_test
from cogmodel.analysis.stats.effects import (
    EffectVerdict,
    fails_only_min_f,
)

NOT_BY_MIN_F = f"significant by F1 and F2 but not by {apa.MIN_F}"
MOST_MEANS = 6
_WITHOUT_EFFECT = {
    EffectVerdict.NOT_SIGNIFICANT: "There was no significant effect of {}.",
    EffectVerdict.DEPENDS_ON_SCALE: (
        "There is no finding on {}, since it depends on the scale (points or log odds)."
    ),
    EffectVerdict.NO_LOG_ODDS: "In points, {} held, but a cell at 0 or 100% has no log odds.",
    EffectVerdict.SAME_INPUT: "It had the same input at each level, so there is no test of {}.",
    EffectVerdict.NOT_ESTIMABLE: "The data allow no estimate for {}.",
}


def introduction(effects: Effects) -> str:
    """Which tests decide, and which way differences go."""
    groups = effects.groups
    signs = [
        f"{levels[1]} minus {levels[0]} for {name}"
        for name, levels in effects.factors.items()
        if len(levels) == 2
    ]
    text = (
        "The factors were crossed in ANOVAs by participants or runs (F1) and by the "
        f"{effects.items:,} items (F2). An effect is significant only if it is so in both and by "
        f"{apa.MIN_F}, which counts how it varies over both."
    )
    if len(effects.factors) > 1 and effects.measure.binary:
        text += " An interaction must hold in log odds too, or else it depends on the scale."
    if groups.people and groups.models:
        text += " A model's own effects count each of the participants' texts once."
    if groups.single_models:
        text += " A pretrained model or a single run has no F1."
    if signs:
        text += (
            f" A difference is {apa.listed(signs)}, as the mean over participants or over a "
            "model's items."
        )
    if len(signs) > 1:
        text += " For an interaction, it is a difference of such differences."
    return text


def effect_sentences(effects: Effects, tests: pd.DataFrame) -> Iterator[str]:
    """A paragraph on each group in some of the `tests`, and on who was left out."""
    groups, noun = effects.groups, effects.measure.noun
    for group, rows in tests.groupby("group", sort=False):
        found = rows[rows["verdict"] == EffectVerdict.SIGNIFICANT]
        sentences = [_significant(effects, row) for row in found.itertuples()]
        nearly = [row for row in rows.itertuples() if fails_only_min_f(row)]
        sentences += [
            f"The {in_words(row.effect)} was {NOT_BY_MIN_F}, {'; '.join(all_tests(row))}."
            for row in nearly
        ]
        others = rows.drop([row.Index for row in nearly])
        sentences += [
            words.format(apa.listed(names, "or"))
            for verdict, words in _WITHOUT_EFFECT.items()
            if (names := list(others.loc[others["verdict"] == verdict, "effect"]))
        ]
        text = " ".join(sentences)
        where = f" in {groups.the(group)}" if len(list(groups)) > 1 or groups.simulated else ""
        yield f"For {noun}{where}, {text[0].lower()}{text[1:]}"
    left_out = []
    for row in tests[tests["group"].isin(groups.people)].drop_duplicates("group").itertuples():
        counts = [
            f"{apa.counted(int(count), unit)} from {symbol}"
            for symbol, unit in {"F1": "participant", "F2": "item"}.items()
            if (count := getattr(row, f"incomplete_{symbol}"))
        ]
        if counts:
            left_out.append(f"{apa.listed(counts)} in {groups.the(row.group)}")
    if left_out:
        reason = "for lack of one in some combination of levels"
        yield f"Left out on {noun}, {reason}: {'; '.join(left_out)}."


def in_words(effect: str) -> str:
    """``effect of gap``, or the interaction of that name."""
    return f"{effect} interaction" if TIMES in effect else f"effect of {effect}"


def _significant(effects: Effects, row: Any) -> str:
    """The means, the effect with its interval, and the tests, as the APA manual has them."""
    measure, unit, is_interaction = (
        effects.measure,
        effects.measure.effect_unit,
        TIMES in row.effect,
    )
    text = f"The {in_words(row.effect)} was significant"
    if len(row.means) <= MOST_MEANS and row.group in (effects.groups.people or effects.groups):
        means = np.exp([*row.means.values()]) if measure.logged else row.means.values()
        levels = [
            f"{' and '.join(key)}: {measure.unit.amount(mean)}"
            for key, mean in zip(row.means, means, strict=True)
        ]
        text += f" ({'geometric ' if measure.logged else ''}means for {'; '.join(levels)})"
    if pd.notna(row.difference):
        size = "difference of differences" if is_interaction else "difference"
        interval = apa.interval(row.low, row.high, unit.digits)
        text += f", {size} = {unit.difference(row.difference)}"
        text += f", 95% CI by {row.interval_by} {interval}"
    if row.group in effects.groups.over_items:
        return f"{text}, {f_test(row, 'F2')}."
    tests = all_tests(row)
    if pd.notna(getattr(row, "p_log_odds_F2", None)):
        tests.append(f"in log odds {log_odds_test(row)}")
    return f"{text}, {'; '.join(tests)}."
