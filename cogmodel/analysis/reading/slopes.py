"""How much longer a word takes for each bit of a model's surprisal."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups, ModelGroup
from cogmodel.analysis.reading.paradigm import READING, READING_TIME
from cogmodel.analysis.reading.sentences import frequencies_of, on_runs
from cogmodel.analysis.report.document import Cell, Finding, Headline, Part, Rank, Table
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE, Pair
from cogmodel.analysis.stats.regression import Gain, gain
from cogmodel.analysis.stats.resampling import percentile_interval

LAGS = (0, 1, 2)
"""A word's time depends on it and on the two words before it."""
_FEWEST_WORDS = 30
_DIGITS = {"ms_per_bit": 2, "delta_loglik": 4}
_METHODS = (
    "Each word's mean reading time was regressed on its position, and on the length in characters "
    "and the Zipf frequency of the word and the two before it. A second regression added those "
    "three words' surprisals (van Schijndel & Linzen, 2021; Huang et al., 2024). The first two "
    "words and the last of a sentence were left out. Milliseconds per bit are the sum of the three "
    "slopes. The gain in log likelihood is per word, on the fitted words, and so never negative. "
    "Intervals are from a bootstrap of sentences."
)


class Slopes(NamedTuple):
    """Each model's fit to each group's times. `table` has a row for each of their links."""

    groups: Groups
    fits: dict[Pair, Gain]
    """By group and model, where there is one."""
    table: pd.DataFrame
    fitted_on: str
    methods: list[str]


def surprisals(model: ModelGroup, words: pd.DataFrame) -> pd.DataFrame:
    """For rows with `sentence`, `position` and `words`: a column of bits for each of the `LAGS`.

    There are none before a sentence starts. They are missing where the model lacks the sentence,
    or cut it into other words.
    """
    own = model.answers.groupby("sentence")["word"].agg(tuple).to_dict()
    bits = model.answers.set_index(["sentence", "position"])["surprisal"]
    alike = [
        own.get(text) == cut for text, cut in zip(words["sentence"], words["words"], strict=True)
    ]
    table = pd.DataFrame(index=words.index)
    for lag in LAGS:
        position = words["position"].astype(int) - lag
        found = bits.reindex(pd.MultiIndex.from_arrays([words["sentence"], position])).to_numpy()
        table[lag] = np.where(alike, np.where(position > 0, found, 0), np.nan)
    return table


def slopes_of(comparison: Comparison) -> Slopes:
    """Fitted on the fillers or, where there are no conditions, on all sentences."""
    rows = comparison.shown[comparison.shown["dropped"] == ""]
    fitted_on, no_words = "sentences", "too few words of the sentences have a time and a surprisal"
    if comparison.design.factors or (rows["condition"] != "").any():
        rows, fitted_on = rows[rows["control"]], "fillers"
        no_words = no_words.replace("sentences", "fillers") if len(rows) else "there are no fillers"
    keys = ["group", "sentence", "position"]
    grouped = READING_TIME.observed(rows).groupby(keys)
    words = grouped.agg(value=("value", "mean"), words=("words", "first")).reset_index()
    position = words["position"].astype(int)
    words = words[(position > max(LAGS)) & (position < words["words"].map(len))]
    frequencies = frequencies_of(comparison, words)
    baseline = _baseline(words, frequencies.table["zipf"])

    fits, table, seed = {}, [], comparison.options.seed
    for model in comparison.linked:
        bits = surprisals(model, words)
        for group in comparison.people:
            own = words[(words["group"] == group) & bits.notna().all(axis="columns")]
            why = no_words if len(own) < _FEWEST_WORDS else frequencies.why_missing
            fit = Gain(np.full((1, len(LAGS)), np.nan), np.full(1, np.nan))
            if not why:
                others, added = (part.loc[own.index].to_numpy(float) for part in (baseline, bits))
                fit = gain(own["value"].to_numpy(), others, added, own["sentence"], seed)
                if np.isnan(fit.log_likelihood[0]):
                    why = "the times or the surprisals do not vary beyond length and frequency"
                else:
                    fits[group, model.name] = fit
            about = {
                "words": len(own),
                "sentences": own["sentence"].nunique(),
                "words_lacking": int((words["group"] == group).sum()) - len(own),
                "why_missing": why,
            }
            table += [{"model": model.name, "group": group, **row, **about} for row in _links(fit)]
    methods = [_METHODS, frequencies.methods, *on_runs(comparison)] if fits else []
    return Slopes(comparison.groups, fits, pd.DataFrame(table), fitted_on, methods)


def _baseline(words: pd.DataFrame, zipf: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame({"position": words["position"].astype(int)})
    for lag in LAGS:
        places = zip(words["words"], table["position"], strict=True)
        texts = pd.Series([own[place - 1 - lag] for own, place in places], words.index, dtype=str)
        table[f"length {lag}"], table[f"frequency {lag}"] = texts.str.len(), texts.map(zipf)
    return table


def _links(fit: Gain) -> Iterator[dict[str, Any]]:
    for link, values in zip(
        READING.links, (fit.slopes.sum(axis=1), fit.log_likelihood), strict=True
    ):
        low, high = percentile_interval(pd.Series(values[1:]))
        row = {"link": link.name, "estimate": values[0], "low": low, "high": high}
        if link is READING.link:
            row |= {f"slope_{lag}": fit.slopes[0, lag] for lag in LAGS}
        yield row


def slopes_part(found: Slopes) -> Part:
    """A table, and a sentence on each group and model."""
    table, groups = found.table, found.groups
    findings: list[Finding] = [*_headline(found)]
    for (group, model), rows in table[table["why_missing"] == ""].groupby(
        ["group", "model"], sort=False
    ):
        slope, likelihood = rows.itertuples()
        lacking = (
            f" It has no surprisal for {slope.words_lacking:,} more." if slope.words_lacking else ""
        )
        findings.append(
            f"On {apa.counted(slope.words, 'word')} of {slope.sentences:,} {found.fitted_on}, each "
            f"bit of surprisal in {groups.the(model)} went with {_estimate(slope, ' ms')}, in "
            f"{groups.the(group)}. The gain in log likelihood per word was {_estimate(likelihood)}."
            f"{lacking}"
        )
    for why, rows in table[table["why_missing"] != ""].groupby("why_missing", sort=False):
        models = apa.listed(list(map(groups.in_brief, rows["model"].unique())))
        findings.append(f"For {models}, the time per bit is {NOT_ESTIMABLE}, because {why}.")
    names = {link.name: link.in_words for link in READING.links}
    columns: dict[str, Cell] = {
        "Group": "group",
        "Model": "model",
        "Link": lambda r: names[r.link],
        "Estimate": lambda r: apa.number(r.estimate, _DIGITS[r.link]),
        "95% CI": lambda r: apa.interval(r.low, r.high, _DIGITS[r.link]),
        "Words": "words",
    }
    caption = (
        f"What surprisal adds to position, length and frequency, on the {found.fitted_on}. The "
        "intervals are from a bootstrap of sentences. The gain cannot be negative, so its interval "
        "is no test."
    )
    shown = Table("slopes", caption, table, columns, folded=not found.fits)
    return Part(findings, [shown], [*filter(None, found.methods)])


def _estimate(row: Any, unit: str = "") -> str:
    digits = _DIGITS[row.link]
    interval = "" if pd.isna(row.low) else f", 95% CI {apa.interval(row.low, row.high, digits)}"
    return f"{apa.number(row.estimate, digits)}{unit}{interval}"


def _headline(found: Slopes) -> Iterator[Headline]:
    rows = found.table[found.table["link"] == READING.link.name].dropna(subset="estimate")
    if len(rows := rows[rows["group"] == found.groups.people[0]]):
        ends = rows["estimate"].min(), rows["estimate"].max()
        span = " to ".join(dict.fromkeys(map(apa.number, ends)))
        who = (
            f"{len(rows)} models" if len(rows) > 1 else found.groups.in_brief(rows["model"].item())
        )
        text = f"On the {found.fitted_on}, a word took {span} ms for each bit of surprisal in {who}"
        if rows["low"].notna().all():
            interval = apa.interval(rows["low"].min(), rows["high"].max())
            text += f", 95% {'CIs within' if len(rows) > 1 else 'CI'} {interval}"
        yield Headline(Rank.RESULT, f"{text}.")
