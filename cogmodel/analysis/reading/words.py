"""Reading times by word and condition, and the effects at the critical word and after it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.reading.paradigm import READING_TIME, TESTED_WORDS, at_word
from cogmodel.analysis.report.document import CaptionedFigure, Finding, Headline, Part, Rank
from cogmodel.analysis.sections.effects.headline import interaction_in_words
from cogmodel.analysis.sections.effects.result import Effects, effects_of, stacked
from cogmodel.analysis.sections.effects.sentences import effect_sentences, introduction
from cogmodel.analysis.sections.effects.tables import effects_table
from cogmodel.analysis.sections.means import (
    ConditionMeans,
    condition_cell,
    condition_means,
    means_table,
)
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.effects import EffectVerdict
from cogmodel.analysis.stats.verdicts import holm

WORD_AXIS = "Word, counted from the critical one"
_SHOWN_WORDS = -3, 4
_COLOURS = (plotting.BLUE, plotting.ORANGE, plotting.GREEN, plotting.PINK, "black", plotting.GREY)
_LINES = ("o-", "s--", "^:", "D-.")
MOST_CONDITIONS_DRAWN = len(_COLOURS) * len(_LINES)


def word_means(comparison: Comparison) -> ConditionMeans:
    """A row for each group, condition and `word`."""
    found = condition_means(comparison, READING_TIME, "word")
    return found._replace(means=found.means.astype({"word": int}))


def word_means_part(found: ConditionMeans) -> Part:
    """The words around the critical one. `conditions.csv` has all."""
    near = found._replace(means=found.means[found.means["word"].between(*_SHOWN_WORDS)])
    rows = condition_cell(found.design) | {"Word": "word"}
    subject = "by condition, at each word from the critical one"
    table = means_table("means", subject, near.means, found.measure, rows)
    if near.means.empty or len(found.design.conditions) > MOST_CONDITIONS_DRAWN:
        return Part([], [table])
    caption = (
        "Mean reading times by word and condition, with 95% intervals over participants. The "
        f"critical word is 0, and the tested words are shaded."
        f"{found.measure.unit.cut_note(near.means)}"
    )
    return Part([], [CaptionedFigure("words", caption, _figure(near), leads=True), table])


@plotting.styled
def _figure(found: ConditionMeans) -> Figure:
    """A panel per group, and a line per condition."""
    groups, measure, design, means = found
    of_group, count = dict(list(means.groupby("group", sort=False))), len(design.conditions)
    figure, panels = plotting.panels(list(map(groups.label, of_group)), 2.2, sharex=True)
    figure.set_figwidth(plotting.PAGE)
    lines = {}
    for axes, own in zip(panels, of_group.values(), strict=True):
        axes.axvspan(min(TESTED_WORDS) - 0.5, max(TESTED_WORDS) + 0.5, color="#f3f3f3", lw=0)
        for place, condition in enumerate(design.conditions):
            rows = own[own["condition"] == condition]
            x = rows["word"] + 0.3 * (place - (count - 1) / 2) / count
            colour = _COLOURS[place % len(_COLOURS)]
            style = _LINES[(place + place // 12) % len(_LINES)]
            (lines[condition],) = axes.plot(x, rows["mean"], style, color=colour, ms=3.5, lw=1.1)
            axes.vlines(x, rows["low"].clip(lower=0), rows["high"], color=colour, lw=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    names = [plotting.wrapped(name, 24) for name in design.conditions.values()]
    if count > 1:
        plotting.legend(figure, list(lines.values()), names, design.labelled_by)
    figure.supxlabel(WORD_AXIS)
    figure.supylabel(measure.label)
    return plotting.marked(figure, groups.simulated)


class WordEffects(NamedTuple):
    """The effects at each of the tested words that anyone read.

    A `verdict` is that of its word alone. `p_holm` is the largest p of F1, F2 and min F-prime,
    with Holm's correction over the words.
    """

    at: dict[int, Effects]
    without_critical: int
    """How many of the compared sentences have no critical word."""

    @property
    def tests(self) -> pd.DataFrame:
        """All in one table, with a column `word`."""
        tests = stacked([own.tests.assign(word=word) for word, own in self.at.items()])
        return tests[[*dict.fromkeys(["group", "word", *tests.columns])]] if len(tests) else tests

    def corrected(self) -> "WordEffects":
        """With the verdicts for a claim that an effect is at any of the words."""
        at = {}
        for word, own in self.at.items():
            verdict = own.tests["verdict"]
            fails = (verdict == EffectVerdict.SIGNIFICANT) & (own.tests["p_holm"] >= ALPHA)
            tests = own.tests.assign(verdict=verdict.mask(fails, EffectVerdict.UNCORRECTED_ONLY))
            at[word] = own._replace(tests=tests)
        return self._replace(at=at)


def word_effects(comparison: Comparison) -> WordEffects:
    """On untransformed times, so that an effect is in milliseconds."""
    rows = comparison.answers
    words = [word for word in TESTED_WORDS if (rows["word"] == word).any()]
    at = {word: effects_of(comparison, at_word(word)) for word in words}
    at = {word: own for word, own in at.items() if len(own.tests)}
    return WordEffects(_with_holm(at), rows.loc[rows["word"].isna(), "sentence"].nunique())


def _with_holm(at: dict[int, Effects]) -> dict[int, Effects]:
    if not at:
        return at
    tests = pd.concat({word: own.tests for word, own in at.items()})
    p = tests[["p_F1", "p_F2", "min_f_p"]].astype(float).max(axis="columns")
    tests["p_holm"] = p.mask(tests["verdict"] == EffectVerdict.NOT_ESTIMABLE)
    tests["p_holm"] = tests.groupby(["group", "effect"])["p_holm"].transform(holm)
    return {word: own._replace(tests=tests.loc[word]) for word, own in at.items()}


def word_effects_part(found: WordEffects) -> Part:
    """One table for all words, and sentences on each."""
    if found.tests.empty:
        return Part([], [])
    first, corrected = next(iter(found.at.values())), found.corrected()
    findings: list[Finding] = [*_headline(corrected)]
    findings += [
        sentence for own in found.at.values() for sentence in effect_sentences(own, own.tests)
    ]
    for group, tests in corrected.tests.groupby("group", sort=False):
        findings += _uncorrected_only(tests, f" in {first.groups.the(group)}")
    left_out = [
        f"{apa.counted(count, noun)} without {what}"
        for count, noun, what in [
            (found.without_critical, "sentence", "a critical word"),
            (first.without_level, "word", "a level"),
        ]
        if count
    ]
    findings += apa.first_few("Left out of these tests", left_out)
    subject = (
        f"{READING_TIME.tested}, at the critical word (0) and the two after it. A verdict is for "
        f"its word alone. Holm's p is the largest p of F1, F2 and {apa.MIN_F}, corrected over the "
        "words."
    )
    (table,) = effects_table("effects", subject, found.tests, READING_TIME)
    corrected_p = {"Holm's p": lambda r: "" if pd.isna(r.p_holm) else apa.p(r.p_holm)}
    table = replace(table, columns={**table.columns, **corrected_p})
    methods = (
        "Untransformed reading times were tested at the critical word and at each of the two after "
        "it. Each word's tests are given without a correction. For the claim that an effect was at "
        f"any of the words, the largest p of F1, F2 and {apa.MIN_F} had Holm's correction."
    )
    return Part(findings, [introduction(first), table], [methods])


def _headline(found: WordEffects) -> Iterator[Headline]:
    """The first group's largest effect at every word, so that no word is picked out."""
    largest = [row for own in found.at.values() if (row := own.largest) is not None]
    first = next(iter(found.at.values()))
    if not largest:
        yield from _overview(found, first.groups)
        return
    best = max(largest, key=lambda row: abs(row.difference))
    levels, sign = first.levels_of_first[best.effect], 1 if best.difference > 0 else -1
    of_group = found.tests[found.tests["group"] == best.group]
    tests = of_group[of_group["effect"] == best.effect]
    clauses = []
    for row in tests.dropna(subset="difference").itertuples():
        side = READING_TIME.more if sign * row.difference > 0 else READING_TIME.less
        doubt = "" if row.verdict == EffectVerdict.SIGNIFICANT else f" ({row.verdict})"
        size = READING_TIME.effect_in_prose(abs(row.difference))
        clauses.append(f"{size} {side} {TESTED_WORDS[row.word]}{doubt}")
    faster, slower = levels[::sign]
    text = (
        f"With the {best.effect} “{slower}” and not “{faster}”, the reading times of "
        f"{first.groups.the(best.group)} were {apa.listed(clauses)}."
    )
    if others := _with_verdict(of_group[of_group["effect"] != best.effect]):
        text += f" Also significant: {others}."
    yield Headline(Rank.ANSWER, text)
    for word, own in found.at.items():
        if (interaction := own.interaction) is not None:
            text = interaction_in_words(own, interaction)
            yield Headline(Rank.EFFECT, f"{TESTED_WORDS[word].capitalize()}, the {text}.")


def _with_verdict(tests: pd.DataFrame, verdict: EffectVerdict = EffectVerdict.SIGNIFICANT) -> str:
    """``gap at the critical word and one word later; length at all three words``."""
    found, clauses = tests[tests["verdict"] == verdict], []
    for effect, rows in found.groupby("effect", sort=False):
        where = apa.listed([TESTED_WORDS[word] for word in rows["word"]])
        everywhere = len(rows) == len(TESTED_WORDS)
        clauses.append(f"{effect} {'at all three words' if everywhere else where}")
    return "; ".join(clauses)


def _overview(found: WordEffects, groups: Groups) -> Iterator[Headline]:
    """Without an effect of two levels: where the first group has any."""
    tests = found.tests[found.tests["group"] == groups.people[0]]
    untested = tests["verdict"] == EffectVerdict.NOT_ESTIMABLE
    if untested.all():
        return
    none = "none that could be tested" if untested.any() else "none"
    text = f"Significant effects on the reading times of {groups.the(groups.people[0])}: "
    text += f"{_with_verdict(tests) or none}."
    yield Headline(Rank.ANSWER, " ".join([text, *_uncorrected_only(tests)]))


def _uncorrected_only(tests: pd.DataFrame, where: str = "") -> Iterator[str]:
    if named := _with_verdict(tests, EffectVerdict.UNCORRECTED_ONLY):
        yield f"Significant{where} only without a correction for the words: {named}."
