"""The report's section and Methods on a folder of surprisals."""

from collections.abc import Iterator

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Headline,
    Rank,
    Section,
    Table,
    number_in,
)
from cogmodel.analysis.surprisal.results import MEANS, SurprisalResults


def surprisal_sections(
    results: SurprisalResults, number: int, options: Options
) -> Iterator[Section]:
    """The models' means by condition. How they bear on people's answers is another section's."""
    if results.all_failed:
        return
    summary = results.labelled_summary
    columns = {
        name.replace("_", " ").capitalize(): number_in(name, 2) if name in MEANS else name
        for name in summary
    }
    table = Table("surprisal", results.legend, summary, columns)
    caption = "The log probability of the sentences, by model and condition."
    if results.has_critical_words:
        caption = "Surprisal around the critical word, by model and condition."
    yield Section(
        f"study-{number}",
        f"Study {number}: language models' surprisal",
        blocks=[CaptionedFigure("figure", caption, results.figure()), table],
        findings=[*_critical_words(results), *results.missing],
        results={"conditions": results.summary},
    )


def _critical_words(results: SurprisalResults) -> Iterator[Headline]:
    """For each model, the conditions with the most and the least surprising critical word."""
    if not results.has_critical_words:
        return
    summary = results.labelled_summary.dropna(subset="critical").sort_values("critical")
    for model in results.labelled_summary["model"].unique():
        if len(rows := list(summary[summary["model"] == model].itertuples())) > 1:
            low, high = rows[0], rows[-1]
            yield Headline(
                Rank.STAND_IN,
                f"For {model}, the critical word's mean surprisal ranged from "
                f"{apa.number(low.critical)} bits ({low.condition}) to "
                f"{apa.number(high.critical)} bits ({high.condition}).",
            )


def surprisal_methods(results: SurprisalResults, number: int) -> str:
    """Which models read which list, and how their surprisals were found."""
    opening = (
        f"In study {number}, models read the {len(results.items):,} sentences of "
        f"{results.list_in_words}, each by itself."
    )
    return " ".join([opening, *results.scoring_in_words, *results.left_out, *results.missing])
