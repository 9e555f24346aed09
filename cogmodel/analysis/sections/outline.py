"""The report's sections on people against models."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Section,
    Table,
    number_in,
)
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.sections.conditions import conditions_section
from cogmodel.analysis.sections.correlations import stored_uncertainty, times_against_uncertainty
from cogmodel.analysis.sections.differences import cautions, items_sentence, pair_sentence
from cogmodel.analysis.sections.figures import scores_figure
from cogmodel.analysis.sections.mixed_model import lme4_files, mixed_model_section
from cogmodel.analysis.sections.opening import headlines
from cogmodel.analysis.sections.single_models import item_tests, single_tests
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE


class Particulars(NamedTuple):
    """What a paradigm adds: the first findings, the last blocks, a remark, and whole sections."""

    findings: Sequence[Finding]
    blocks: Sequence[Block]
    on_models: str = ""
    sections: Sequence[Section] = ()
    example: str = ""
    """A sentence that shows an item, if the paradigm's description has none."""


def comparison_sections(comparison: Comparison, particulars: Particulars) -> list[Section]:
    """The groups as wholes, then by condition, then whatever the paradigm adds."""
    people, tests = _people(comparison), comparison.tests
    title = f"{people} and models" if comparison.models else people
    singles = single_tests(comparison)
    over_items = item_tests(comparison, singles)
    times = times_against_uncertainty(comparison, stored_uncertainty(comparison))
    section = Section(
        "comparison",
        f"{title if comparison.people else 'Models'}: {comparison.mode}",
        blocks=[
            _introduction(comparison, particulars, people),
            CaptionedFigure("scores", _caption(comparison, particulars), scores_figure(comparison)),
            _groups(comparison),
            *_among_people(comparison),
            *group_tests.blocks(tests, comparison.options.margin),
            *over_items.blocks,
            *particulars.blocks,
            *times.blocks,
        ],
        findings=[
            *headlines(comparison, singles),
            *particulars.findings,
            *_differences(comparison),
            *over_items.findings,
            *times.findings,
            *cautions(comparison),
        ],
        results=group_tests.results(tests) | {"mode": comparison.mode},
        files={f"lme4{comparison.suffix}/{n}": file for n, file in lme4_files(comparison).items()},
    )
    sections = [section, *conditions_section(comparison), *particulars.sections]
    if comparison.options.mixed_model and comparison.people:
        sections.append(mixed_model_section(comparison))
    for one in sections:
        one.name, one.simulated = one.name + comparison.suffix, comparison.simulated
        one.labels = comparison.names
        if comparison.suffix and one is not section:
            one.title += f": {comparison.mode}"
        if comparison.suffix and comparison.people:
            one.findings = [_with_mode(finding, comparison.mode) for finding in one.findings]
    return sections


def _with_mode(finding: Finding, mode: str) -> Finding:
    """The opening mixes the sentences of several comparisons."""
    if isinstance(finding, Headline):
        return finding._replace(text=f"{mode.capitalize()} task: {finding.text}")
    return finding


def _caption(comparison: Comparison, particulars: Particulars) -> str:
    """It may be all that a reader has seen, so it explains the task."""
    return " ".join(
        [
            f"Answers to the {len(comparison.items):,} items that are compared. A dot is a "
            "participant or a model's run, and black lines are means and 95% intervals."
            f"{apa.cut_note(comparison.described)}",
            f"{comparison.paradigm.description} {particulars.example}".strip(),
            *dict.fromkeys(model.gloss for model in comparison.models if model.gloss),
        ]
    )


def _people(comparison: Comparison) -> str:
    if comparison.simulated and comparison.answers["simulated"].all():
        return "Simulated participants"
    return "Participants (simulated included)" if comparison.simulated else "Participants"


def _introduction(comparison: Comparison, particulars: Particulars, people: str) -> str:
    items = items_sentence(comparison)
    if not comparison.people:
        return f"The models answered {items} {particulars.on_models}".strip()
    text = f"{people} answered {items}"
    if not comparison.models:
        return f"{text} Each is scored on those that they answered."
    runs = ""
    if any(model.answers["trained_on"].any() for model in comparison.models):
        runs = " A run leaves out those that it was trained on."
    return (
        f"{text} Each participant is scored on those that they answered. A model is averaged over "
        "the same ones, each weighted as it is among the people with whom it is compared."
        f"{runs} {particulars.on_models}"
    ).strip()


def _has_two_families(comparison: Comparison) -> bool:
    """Whether people are tested among themselves, and again with models."""
    return 1 < len(comparison.people) < len(comparison.samples)


def _among_people(comparison: Comparison) -> Iterator[str]:
    if _has_two_families(comparison):
        why = group_tests.why_this_test(comparison.tests_of_people)
        yield f"The groups of people are tested among themselves first, without the models. {why}"
        yield "Then they are tested together with the models."


def _differences(comparison: Comparison) -> Iterator[str]:
    tests = comparison.tests
    headline = tests.planned["b"].isin(comparison.people + comparison.key_models)
    for pair in tests.planned[headline].itertuples():
        yield pair_sentence(comparison, pair)
    if comparison.without_common_items:
        return
    families = {"groups of people": comparison.tests_of_people} if comparison.people else {}
    if len(comparison.samples) > len(comparison.people):
        families["groups"] = tests
    for noun, family in families.items():
        scored = family.groups.loc[family.groups["n"] > 0, "group"]
        if len(scored) > 2:
            simulated = scored.isin(comparison.simulated_groups).any()
            yield group_tests.omnibus_sentence(
                family, f"{noun}, simulated ones included," if simulated else noun
            )


def _groups(comparison: Comparison) -> Table:
    def interval(group: str, low: float, high: float) -> str:
        return "one observation" if group in comparison.singles else apa.cut_interval(low, high)

    first, *others = (m.name for m in comparison.paradigm.measures)
    columns: dict[str, Cell] = {
        "Group": lambda r: r.group,
        "n": lambda r: r.n,
        "Trials each": lambda r: apa.number(r.trials_each),
        f"{first.capitalize()}, M (SD)": lambda r: apa.mean_sd(r.mean, r.sd),
        "95% CI": lambda r: interval(r.group, r.low, r.high),
        "Bootstrap 95% CI": lambda r: interval(r.group, r.bootstrap_low, r.bootstrap_high),
    }
    columns |= {f"{measure.capitalize()}, M": number_in(measure) for measure in others}
    return Table(
        "groups",
        f"{comparison.paradigm.measures_in_words} Each is on its part of the "
        f"{len(comparison.items):,} compared items. The bootstrap draws participants and items. "
        f"An interval is {NOT_ESTIMABLE} where scores do not vary."
        f"{apa.cut_note(comparison.described)}",
        comparison.described,
        columns,
    )
