"""The sections on reading times, and a folder of surprisals as the models of a comparison."""

from collections.abc import Iterator

from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.options import Options
from cogmodel.analysis.reading.paradigm import MAZE, READING, READING_TIME
from cogmodel.analysis.reading.predictions import predictions_of, predictions_part
from cogmodel.analysis.reading.rating import RATING
from cogmodel.analysis.reading.sentences import coverage_of, coverage_part
from cogmodel.analysis.reading.slopes import slopes_of, slopes_part
from cogmodel.analysis.reading.words import (
    word_effects,
    word_effects_part,
    word_means,
    word_means_part,
)
from cogmodel.analysis.report.document import Part, Section
from cogmodel.analysis.sections.outline import conditions_section, design_part, groups_section
from cogmodel.analysis.surprisal.results import SurprisalResults

_NO_CRITICAL_WORD = (
    "No sentence has a critical word, so these times are means over all words. For times word by "
    "word, give each sentence's position in a column “critical”."
)


def reading_sections(comparison: Comparison) -> Iterator[Section]:
    """The groups, their times word by word, and what the models predict."""
    coverage = coverage_part(coverage_of(comparison))
    yield groups_section(comparison, coverage, Part([], [], [*_on_errors(comparison)]))
    by_word = comparison.answers["word"].notna().any()
    if by_word:
        means = word_means(comparison)
        data = {"conditions": means.means.rename(columns={"mean": READING_TIME.name})}
        section = Section("conditions", "By word and condition", data=data)
        section.add(design_part(comparison.design), word_means_part(means))
        yield (
            section.add(word_effects_part(word_effects(comparison)))
            if comparison.design.factors
            else section
        )
    else:
        for section in conditions_section(comparison, READING_TIME, always=True):
            section.findings += [_NO_CRITICAL_WORD] if comparison.design.factors else []
            yield section
    if comparison.linked and len(comparison.answers):
        slopes = slopes_of(comparison)
        section = Section("links", "Against surprisal", data={"links": slopes.table})
        if by_word and comparison.design.factors:
            section.add(predictions_part(predictions_of(comparison, slopes)))
        yield section.add(slopes_part(slopes))


def _on_errors(comparison: Comparison) -> Iterator[str]:
    """For the Methods."""
    answers = comparison.answers
    if comparison.mode == MAZE:
        yield "In a Maze, only the times of rightly chosen words were analysed."
    if (answers["passed"] == 0).any():
        yield "A sentence's times were analysed even if its question was answered wrongly."


def surprisal_groups(results: SurprisalResults, options: Options) -> Iterator[ModelGroup]:
    """Each model once with its words, for readers, and once with its sentences, for raters."""
    training = "trained" if results.is_sample else "pretrained"
    for paradigm, table, keys, score in [
        (READING, results.answers, ["sentence", "position", "word"], "surprisal"),
        (RATING, results.sentences, ["sentence"], "log_probability"),
    ]:
        for name, rows in table.groupby("model", sort=False):
            label = results.new_names.get(name, "")
            yield ModelGroup(
                paradigm=paradigm,
                name=name,
                in_words=f"{training} model {label or name}",
                label=label,
                taught=False,
                baseline=False,
                answers=rows.groupby(keys, as_index=False)[score].mean(),
                source=str(results.path),
                is_sample=rows["run"].nunique() > 1,
            )
