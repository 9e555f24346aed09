"""The report's section and Methods on a folder of surprisals."""

from collections.abc import Iterator

from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import CaptionedFigure, Section, Table
from cogmodel.analysis.surprisal.results import SurprisalResults


def surprisal_sections(
    results: SurprisalResults, number: int, options: Options
) -> Iterator[Section]:
    """The models' means by condition. How they bear on people's answers is another section's."""
    if results.all_failed:
        return
    table = Table.of_text("surprisal", results.legend, results.shown_summary)
    caption = "The models' scores by condition."
    yield Section(
        f"study-{number}",
        f"Study {number}: language models' surprisal",
        blocks=[CaptionedFigure("figure", caption, results.figure()), table],
        findings=[*results.missing],
        results={"conditions": results.summary},
    )


def surprisal_methods(results: SurprisalResults, number: int) -> str:
    """Which models read which list, and how their surprisals were found."""
    opening = (
        f"In study {number}, models read the {len(results.items):,} sentences of "
        f"{results.list_in_words}, each by itself."
    )
    return " ".join([opening, *results.scoring_in_words, *results.left_out, *results.missing])
