"""The effect that a model's surprisal predicts, beside the one that people show."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.reading.paradigm import READING_TIME, TESTED_WORDS, at_word
from cogmodel.analysis.reading.slopes import LAGS, Slopes, surprisals
from cogmodel.analysis.reading.words import WORD_AXIS
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Part,
    Rank,
    Table,
)
from cogmodel.analysis.sections.effects.result import named, stacked, with_levels
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE, satterthwaite_t
from cogmodel.analysis.stats.effects import EffectVerdict, both_anovas
from cogmodel.analysis.stats.factorial import Levels, factorial_anova
from cogmodel.analysis.stats.regression import Gain
from cogmodel.analysis.stats.resampling import percentile_interval
from cogmodel.analysis.stats.verdicts import holm

_MOST_DRAWN = 4
_UNIT = READING_TIME.unit
_TESTED = {
    EffectVerdict.SIGNIFICANT: "differed significantly",
    EffectVerdict.NOT_SIGNIFICANT: "did not differ significantly",
    EffectVerdict.NOT_ESTIMABLE: "could not be tested against each other",
}


class Predictions(NamedTuple):
    """`table` has a row per `group`, `model`, `word` and `effect` of two-level factors.

    Its `p` has Holm's correction over the words.
    """

    groups: Groups
    factors: Levels
    table: pd.DataFrame


def predictions_of(comparison: Comparison, slopes: Slopes) -> Predictions:
    """Each observed effect is on the sentences that the model has."""
    factors = {factor_column(name): levels for name, levels in comparison.design.factors.items()}
    sentences, parts = slopes.table.groupby(["group", "model"])["sentences"].first(), []
    of_word = {word: with_levels(comparison, at_word(word)) for word in TESTED_WORDS}
    for group, model, word in product(comparison.people, comparison.linked, of_word):
        rows = of_word[word][of_word[word]["group"] == group]
        texts = rows.drop_duplicates("item").set_index("item")
        rows = rows.join(surprisals(model, texts).dropna(), on="item", how="inner")
        if len(rows):
            fit, df = slopes.fits.get((group, model.name)), sentences[group, model.name] - 1
            unit = "F2" if group in comparison.groups.over_items else "F1"
            found = named(_predicted(rows, factors, fit, df, unit))
            parts.append(pd.DataFrame({"group": group, "model": model.name, "word": word, **found}))
    if len(table := stacked(parts)):
        table = table.dropna(subset=["observed", "bits"], how="all")
        table["p"] = table.groupby(["group", "model", "effect"])["p"].transform(holm)
        table["verdict"] = list(map(_verdict, table["p"]))
    return Predictions(comparison.groups, comparison.design.factors, table)


def _predicted(
    rows: pd.DataFrame, factors: Levels, fit: Gain | None, df_slopes: float, size_from: str
) -> pd.DataFrame:
    """`rows` are one word's times, with a column of bits for each of the `LAGS`."""
    observed = both_anovas(rows, factors)[size_from]
    by_items = [
        factorial_anova(rows.assign(bits=rows[lag]), value="bits", unit="item_set", factors=factors)
        for lag in LAGS
    ]
    bits = np.array([anova["difference"] for anova in by_items], float)
    slopes = fit.slopes if fit else np.full((1, len(LAGS)), np.nan)
    predicted = slopes @ bits
    low, high = np.transpose([percentile_interval(pd.Series(draws)) for draws in predicted[1:].T])
    table = observed[["effect"]].assign(
        observed=observed["difference"],
        observed_low=observed["low"],
        observed_high=observed["high"],
        bits=bits[0],
        predicted=predicted[0],
        predicted_low=low,
        predicted_high=high,
        difference=observed["difference"] - predicted[0],
    )

    # Participants, items and the fitted sentences are all samples, so each adds to the error.
    unexplained = rows["value"] - rows[list(LAGS)].to_numpy() @ slopes[0]
    anovas = both_anovas(rows.assign(value=unexplained), factors)
    sources = [anovas["F2"]] if size_from == "F2" else list(anovas.values())
    tests = []
    for place, difference in enumerate(table["difference"]):
        errors = [_error(anova.iloc[place]) for anova in sources]
        errors.append((pd.Series(predicted[1:, place]).var(), df_slopes))
        t, df = satterthwaite_t(difference, errors)
        tests.append({"t": t, "df": df, "p": 2 * stats.t.sf(abs(t), df)})
    return table.join(pd.DataFrame(tests))


def _error(effect: pd.Series) -> tuple[float, float]:
    """The variance of an effect's difference, from its interval, and the degrees of freedom."""
    df = effect["df_error"]
    return ((effect["high"] - effect["difference"]) / stats.t.isf(ALPHA / 2, df)) ** 2, df


def _verdict(p: float) -> EffectVerdict:
    if np.isnan(p):
        return EffectVerdict.NOT_ESTIMABLE
    return EffectVerdict.SIGNIFICANT if p < ALPHA else EffectVerdict.NOT_SIGNIFICANT


def predictions_part(found: Predictions) -> Part:
    """Without slopes, the table still has each effect in bits."""
    table = found.table
    if table.empty:
        return Part([], [])
    columns: dict[str, Cell] = {name.capitalize(): name for name in table.columns[:4]}
    columns["Observed (ms)"] = lambda r: _with_interval(r, "observed")
    columns["Surprisal (bits)"] = lambda r: apa.number(r.bits, 2)
    caption = (
        "Each effect in people, with its 95% interval over participants, beside the effect on that "
        "word's surprisal."
    )
    findings: list[Finding] = [*_headline(found), *_sentences(found)]
    predicted = table.dropna(subset="predicted")
    if predicted.empty:
        return Part(findings, [Table("predictions", caption, table, columns)])
    columns["Predicted (ms)"] = lambda r: _with_interval(r, "predicted")
    columns["Observed against predicted"] = _test
    columns["Verdict"] = "verdict"
    caption += (
        " A predicted effect's interval is that of the slopes. The test is Welch's t, with Holm's "
        "correction over the words."
    )
    too_many = predicted["model"].nunique() > _MOST_DRAWN
    only_some = f" The table has the models after the first {_MOST_DRAWN}." if too_many else ""
    figure = CaptionedFigure(
        "predictions",
        f"The effects in {found.groups.the(predicted['group'].iloc[0])}, and those that each "
        "model's surprisal predicts, with 95% intervals." + only_some,
        _figure(found._replace(table=predicted)),
    )
    methods = (
        "A predicted effect is the three slopes times the conditions' differences in surprisal, "
        "as a mean over items. It was tested against the observed effect by Welch's (1947) t, "
        "with Satterthwaite's (1946) degrees of freedom and Holm's correction over the words. The "
        "variance of their difference was the sum of those over participants, over items and over "
        "the bootstrap's slopes."
    )
    return Part(findings, [Table("predictions", caption, table, columns), figure], [methods])


def _with_interval(row: Any, name: str) -> str:
    value, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
    return _UNIT.number(value) + ("" if pd.isna(low) else f" {apa.interval(low, high)}")


def _test(row: Any) -> str:
    if pd.isna(row.t):
        return NOT_ESTIMABLE
    return f"t({row.df:.1f}) = {apa.number(row.t, 2)}, {apa.p_value(row.p)}"


def _effect(found: Predictions, name: str) -> str:
    """``gap (yes minus no)``."""
    levels = found.factors.get(name, [])
    return f"{name} ({levels[1]} minus {levels[0]})" if len(levels) == 2 else name


def _sentences(found: Predictions) -> Iterator[str]:
    the, keys = found.groups.the, ["group", "model", "effect"]
    for (group, model, effect), rows in found.table.dropna(subset="observed").groupby(
        keys, sort=False
    ):
        clauses = []
        for row in rows.itertuples():
            observed = f"{TESTED_WORDS[row.word]}, {_UNIT.amount(row.observed)}"
            if pd.isna(row.predicted):
                clauses.append(f"{observed} beside {apa.number(row.bits, 2)} bits")
            else:
                clauses.append(f"{observed} against {_UNIT.amount(row.predicted)}, {_test(row)}")
        what = "the prediction" if rows["predicted"].notna().any() else "the surprisal"
        yield (
            f"The effect of {_effect(found, effect)} in {the(group)} was set against {what} of "
            f"{the(model)}: {'; '.join(clauses)}."
        )


def _headline(found: Predictions) -> Iterator[Headline]:
    """On the first group's largest effect: at its largest, or in bits at the earliest word."""
    table = found.table.dropna(subset=["observed", "bits"])
    table = table[table["group"] == found.groups.people[0]]
    has_slopes = table["predicted"].notna().any()
    if has_slopes:
        table = table.dropna(subset="predicted")
    elif (table := table[table["word"] == table["word"].min()]).empty:
        return
    largest = table.loc[table["observed"].abs().idxmax()]
    rows = table[(table["word"] == largest["word"]) & (table["effect"] == largest["effect"])]
    sizes = np.sign(largest["observed"]) * rows[["observed", "predicted", "bits"]]
    who = f"{len(rows)} models" if len(rows) > 1 else found.groups.in_brief(largest["model"])
    in_prose = READING_TIME.effect_in_prose
    text = (
        f"{TESTED_WORDS[largest['word']].capitalize()}, the effect of {largest['effect']} was "
        f"{in_prose(*sizes['observed'])}"
    )
    if not has_slopes:
        bits = " to ".join(dict.fromkeys(map(apa.number, sizes["bits"].agg(["min", "max"]))))
        yield Headline(Rank.RESULT, f"{text} in people, and {bits} bits of surprisal in {who}.")
        return
    verdicts = rows["verdict"].value_counts()
    clauses = [
        _TESTED[verdict] + (f" for {count}" if len(verdicts) > 1 else "")
        for verdict, count in verdicts.items()
    ]
    yield Headline(
        Rank.ANSWER,
        f"{text}, and surprisal in {who} predicted {in_prose(*sizes['predicted'])}. The two "
        f"{apa.listed(clauses)}.",
    )


@plotting.styled
def _figure(found: Predictions) -> Figure:
    """A panel per effect. At each word, people's effect stands beside the first few models'."""
    groups, group = found.groups, found.table["group"].iloc[0]
    table = found.table[found.table["group"] == group]
    models, of_effect = (
        table["model"].unique()[:_MOST_DRAWN],
        list(table.groupby("effect", sort=False)),
    )
    figure, panels = plotting.panels([_effect(found, name) for name, _ in of_effect], 2)
    figure.set_figwidth(plotting.PAGE)
    series = [(models[0], "observed"), *((model, "predicted") for model in models)]
    colours = plotting.PINK, plotting.GREEN, plotting.BLUE, plotting.ORANGE, plotting.GREY
    width, bars = 0.8 / len(series), {}
    for axes, (_, rows) in zip(panels, of_effect, strict=True):
        for place, (model, name) in enumerate(series):
            own = rows[rows["model"] == model]
            x = own["word"] + width * (place - (len(series) - 1) / 2)
            bars[place] = axes.bar(x, own[name], 0.9 * width, color=colours[place], lw=0)
            axes.vlines(x, own[f"{name}_low"], own[f"{name}_high"], color="black", lw=0.8)
        axes.axhline(0, color="black", lw=0.6)
        axes.set_xticks(sorted(set(table["word"])))
    names = [plotting.wrapped(groups.label(name), 24) for name in (group, *models)]
    plotting.legend(figure, list(bars.values()), names)
    figure.supxlabel(WORD_AXIS)
    figure.supylabel("Effect on reading time (ms)")
    return plotting.marked(figure, groups.simulated)
