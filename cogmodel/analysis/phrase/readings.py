"""The phrase task's part in a comparison: who prefers which reading."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.phrase.agreement import agreement_of, agreement_part
from cogmodel.analysis.phrase.examples import (
    examples_of,
    examples_part,
    word_order_warnings,
)
from cogmodel.analysis.phrase.mixed_shapes import IN_WORDS, four_readings_of, four_readings_part
from cogmodel.analysis.report.document import Cell, Finding, Headline, Part, Rank, Section, Table
from cogmodel.analysis.sections.correlations import uncertainty_of, uncertainty_part
from cogmodel.analysis.sections.group_tests import summary_of
from cogmodel.analysis.sections.outline import conditions_section, groups_section
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.intervals import exact_interval
from stimuli.phrase.trials import ALL_READINGS, READINGS, SHAPE_READINGS, reading_name

_ON_MODELS = {"verification": 'A model says "yes" unless it answers "absent".'}


def preference_sections(comparison: Comparison) -> Iterator[Section]:
    """It adds preferences, all four readings if the items have them, and agreement by item."""
    scores, parts = comparison.scores, []
    if comparison.shown["shapes_matter"].any():
        four_readings = four_readings_of(comparison)
        scores, parts = four_readings.scores, [four_readings_part(four_readings)]
    yield groups_section(
        comparison,
        preferences_part(preferences_of(comparison, scores)),
        examples_part(examples_of(comparison)),
        Part(list(word_order_warnings(comparison)), []),
        *parts,
        agreement_part(agreement_of(comparison)),
        uncertainty_part(uncertainty_of(comparison, _entropies(comparison))),
        on_models=_ON_MODELS.get(comparison.mode, ""),
    )
    yield from conditions_section(comparison, comparison.measure)


def _entropies(comparison: Comparison) -> pd.DataFrame:
    """Bits, with a row per item and a column per model that can tell. Empty without times."""
    if comparison.mode != comparison.paradigm.default_mode or comparison.answers["rt"].isna().all():
        return pd.DataFrame()
    bits = {
        model.name: comparison.items.merge(model.uncertainty()).set_index("item")["bits"]
        for model in comparison.models
        if model.uncertainty and not model.baseline
    }
    return pd.DataFrame(bits)


class Preferences(NamedTuple):
    """For each sample but the baselines, how many members each of the `readings` fits best."""

    groups: Groups
    described: pd.DataFrame
    readings: list[str]
    best: dict[str, Counter[tuple[str, ...]]]
    """Readings that tie for a member stand together."""


def preferences_of(comparison: Comparison, scores: pd.DataFrame) -> Preferences:
    """`scores` has each member's percentage of two readings, or of all four."""
    groups, readings = comparison.groups, [r for r in ALL_READINGS if r in scores]
    best = {}
    for group in groups.samples:
        if group not in groups.baselines:
            fits = scores.loc[scores["group"] == group, readings].dropna()
            best[group] = Counter(tuple(fits.columns[m == m.max()]) for m in fits.to_numpy(float))
    return Preferences(groups, comparison.described, readings, best)


def preferences_part(found: Preferences) -> Part:
    """A table, and a sentence on each group of people."""
    people = found.groups.people
    findings: list[Finding] = [_preference(found, group) for group in people]
    warnings = [warning for group in people for warning in _not_hierarchical(found, group)]
    if len(people) == 1 and not warnings:
        findings += _headline(found.best[people[0]], simulated=bool(found.groups.simulated))
    return Part([*findings, *warnings], [_preferences_table(found.best, found.readings)])


def _headline(best: Counter[tuple[str, ...]], *, simulated: bool) -> Iterator[Headline]:
    if best.total():
        noun = "simulated participant" if simulated else "participant"
        hierarchical, linear = (best[(reading,)] for reading in ("hierarchical", "linear"))
        yield Headline(
            Rank.DETAIL,
            f"Taken one by one, {hierarchical} of {apa.counted(best.total(), noun)} "
            f"preferred the hierarchical reading, and {linear} the linear one.",
        )


def _preference(found: Preferences, group: str) -> str:
    best = found.best[group]
    where, n = _among(found.groups, group), best.total()
    if n == 0:
        return f"{where}, no participant is left, so scores are {NOT_ESTIMABLE}."
    count = best["hierarchical",]
    low, high = exact_interval(count, n)
    sentences = [
        f"{where}, {count} of {n} preferred the hierarchical reading, exact 95% CI "
        f"{apa.interval(low, high, unit='%')}."
    ]
    if count == n:
        sentences.append(f"So up to {100 - low:.0f}% of their population may not.")
    elif len(found.readings) > len(READINGS):
        others = [
            f"{_alike(readings)} ({size})"
            for readings, size in best.most_common()
            if readings != ("hierarchical",)
        ]
        sentences.append(f"The best fit for the others was {apa.listed(others)}.")
    summary = summary_of(found.described, group)
    return " ".join([*sentences, f"Hierarchical answers: {summary}."])


def _among(groups: Groups, group: str) -> str:
    return f"{'Among' if group in groups.words else 'In'} {groups.the(group)}"


def _not_hierarchical(found: Preferences, group: str) -> Iterator[Headline]:
    """A warning if a third reading fits a group best, since it earns hierarchical answers too."""
    best = found.best[group]
    for readings, count in best.most_common(1):
        if set(readings) & set(SHAPE_READINGS):
            yield Headline(
                Rank.WARNING,
                f"{_among(found.groups, group)}, the answers of {count} of {best.total()} "
                f"were fitted best by {_alike(readings)}.",
            )


def _alike(readings: Sequence[str]) -> str:
    names = " or ".join(IN_WORDS[reading] for reading in readings)
    return names if len(readings) == 1 else f"{names} equally"


def _preferences_table(best: Mapping[str, Counter], readings: Sequence[str]) -> Table:
    rows = []
    for group, counts in best.items():
        row: dict[str, object] = {"group": group, "n": counts.total()}
        for reading in readings:
            low, high = exact_interval(counts[reading,], counts.total())
            cells = {"count": counts[reading,], "low": low, "high": high}
            row |= {f"{name}_{reading}": cell for name, cell in cells.items()}
        rows.append(row)

    def preferring(reading: str) -> Cell:
        def cell(row: Any) -> str:
            count, low, high = (getattr(row, f"{x}_{reading}") for x in ("count", "low", "high"))
            return f"{count} {apa.interval(low, high, 0, '%')}"

        return cell

    columns: dict[str, Cell] = {"Group": "group", "n": "n"}
    columns |= {reading_name(reading).capitalize(): preferring(reading) for reading in readings}
    caption = (
        "Participants or runs whose answers fit one reading better than any other, with exact 95% "
        "intervals of their share. Baselines are left out, since they learned no reading."
    )
    return Table("preferences", caption, pd.DataFrame(rows), columns)
