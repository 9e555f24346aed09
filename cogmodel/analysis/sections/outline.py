"""Which analyses a comparison's sections have, and in which order. A new one is added here."""

from collections.abc import Iterable, Iterator

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.design import FactorialDesign
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.report.document import Finding, Headline, Part, Rank, Section
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.sections.covariates import covariate_part, covariates_of
from cogmodel.analysis.sections.differences import differences_of, differences_part
from cogmodel.analysis.sections.effects.parts import (
    effects_part,
    own_effects_of_models_part,
    simple_effects_part,
    time_effects_part,
)
from cogmodel.analysis.sections.effects.result import effects_of, simple_effects_of
from cogmodel.analysis.sections.means import condition_means, condition_means_part
from cogmodel.analysis.sections.mixed_model import lme4_files, mixed_model_of, mixed_model_section
from cogmodel.analysis.sections.model_effects import model_effects_of, model_effects_part
from cogmodel.analysis.sections.opening import opening_of, opening_part
from cogmodel.analysis.sections.overlap import overlap_of, overlap_part
from cogmodel.analysis.sections.scores import people_in_title, scores_of, scores_part
from cogmodel.analysis.sections.single_models import single_models_of, single_models_part

MAX_CONDITIONS = 100
_MOST_TYPOS = 5


def comparison_sections(comparison: Comparison, own: Iterable[Section]) -> list[Section]:
    """A paradigm's own sections and the mixed model, under names that no other comparison has."""
    sections, suffix, mode = list(own), comparison.suffix, comparison.mode
    sections[0].files |= {f"lme4{suffix}/{n}": file for n, file in lme4_files(comparison).items()}
    if covariates := list(covariates_of(comparison)):
        parts = (covariate_part(found, number) for number, found in enumerate(covariates, start=1))
        sections.append(Section("covariates", "Covariates").add(*parts))
    if comparison.options.mixed_model and comparison.people:
        sections.append(mixed_model_section(mixed_model_of(comparison)))
    for section in sections:
        section.name += suffix
        section.data = {name + suffix: table for name, table in section.data.items()}
        section.simulated, section.labels = (
            bool(comparison.groups.simulated),
            comparison.groups.labels,
        )
        if suffix and not section.title.endswith(mode):
            section.title += f": {mode}"
        if suffix and comparison.people:
            section.findings = [_with_mode(finding, mode) for finding in section.findings]
    return sections


def _with_mode(finding: Finding, mode: str) -> Finding:
    """The opening mixes the sentences of several comparisons."""
    if isinstance(finding, Headline):
        return finding._replace(text=f"{mode.capitalize()} task: {finding.text}")
    return finding


def groups_section(comparison: Comparison, *own: Part, on_models: str = "") -> Section:
    """The groups as wholes, with a paradigm's `own` parts. `on_models` goes to `scores_part`."""
    title = people_in_title(comparison.groups) + (" and models" if comparison.models else "")
    differences, single_models = differences_of(comparison), single_models_of(comparison)
    section = Section(
        "comparison",
        f"{title if comparison.people else 'Models'}: {comparison.mode}",
        results=group_tests.results(differences.tests) | {"mode": comparison.mode},
    )
    return section.add(
        opening_part(opening_of(comparison, differences, single_models)),
        scores_part(scores_of(comparison), on_models),
        differences_part(differences),
        single_models_part(single_models),
        *own,
        overlap_part(overlap_of(comparison)),
    )


def conditions_section(
    comparison: Comparison, measure: Measure, *, always: bool = False
) -> Iterator[Section]:
    """Means and effects, of answers and then of times. One condition has them only if `always`."""
    design, times = comparison.design, comparison.paradigm.times
    if comparison.trials.empty or not (always or len(design.conditions) > 1 or design.factors):
        return
    section = Section("conditions", "By condition").add(design_part(design))
    if one_by_one := len(design.conditions) <= MAX_CONDITIONS:
        means = condition_means(comparison, measure)
        section.data["conditions"] = means.means.rename(columns={"mean": measure.name})
        section.add(condition_means_part(means, "answers", "means", leads=bool(design.factors)))
    if design.factors:
        found, against = effects_of(comparison, measure), model_effects_of(comparison)
        section.add(effects_part(found), model_effects_part(against, found))
        section.add(own_effects_of_models_part(found))
        if len(design.factors) == 2:
            section.add(simple_effects_part(simple_effects_of(comparison, found)))
    if design.factors and times != measure:
        section.add(time_effects_part(effects_of(comparison, times)))
    if one_by_one and times != measure:
        section.add(
            condition_means_part(condition_means(comparison, times), "times", "response-times")
        )
    yield section


def design_part(design: FactorialDesign) -> Part:
    """Labels that may be mistyped or were read as others, and conditions too many to show."""
    findings: list[Finding] = [*design.typos[:_MOST_TYPOS]]
    if design.typos:
        warning = "A factor's level may be mistyped: see “By condition”."
        findings.insert(0, Headline(Rank.WARNING, warning))
    if (more := len(design.typos) - _MOST_TYPOS) > 0:
        findings.append(f"There are such doubts about {apa.counted(more, 'more level')}.")
    findings += apa.first_few(
        "Labels that differ only in letter case were read as one",
        [f"{spelling!r} as {usual!r}" for spelling, usual in design.respelled],
    )
    if (count := len(design.conditions)) > MAX_CONDITIONS:
        findings.append(
            f"The {count:,} conditions are not shown one by one: the limit is {MAX_CONDITIONS}."
        )
    return Part(findings, [])
