"""The report's section on people against models."""

from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.figures import scores_figure
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Cell,
    Section,
    Table,
    number_in,
)
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE


class Particulars(NamedTuple):
    """What a paradigm adds to the section: the first findings, the last blocks, and a remark."""

    findings: Sequence[str]
    blocks: Sequence[Block]
    on_models: str = ""


def comparison_section(
    comparison: Comparison, particulars: Particulars, *, only_mode: bool
) -> Section:
    """Findings, figures and tables for one task, and the files for lme4."""
    people = "Participants (simulated included)" if comparison.simulated else "Participants"
    if all("simulated" in group.lower() for group in comparison.people):
        people = "Simulated participants"
    suffix = "" if only_mode else f"-{comparison.mode}"
    outcome = comparison.paradigm.outcome
    return Section(
        f"comparison{suffix}",
        f"{people}{' and models' if comparison.models else ''}: {comparison.mode}",
        blocks=[
            _introduction(comparison, particulars, people),
            CaptionedFigure(
                "scores",
                "Each dot is a participant or run. Black lines are means and 95% intervals.",
                scores_figure(comparison),
            ),
            _groups(comparison),
            *group_tests.blocks(comparison.tests, comparison.options.margin),
            *particulars.blocks,
        ],
        findings=list(_findings(comparison, particulars)),
        results=group_tests.results(comparison.tests) | {"mode": comparison.mode},
        simulated=comparison.simulated,
        files={
            f"lme4{suffix}/model.R": resources.files(__package__).joinpath("model.R").read_bytes(),
            f"lme4{suffix}/data.csv": to_csv(
                comparison.trials[["group", "participant", "item", outcome]].astype({outcome: int})
            ),
        },
    )


def _introduction(comparison: Comparison, particulars: Particulars, people: str) -> str:
    text = f"{people} were shown {comparison.items_shown} {comparison.paradigm.critical_in_words}"
    if not comparison.models:
        return f"{text}. Each is scored on those that they answered."
    return (
        f"{text}, and the models answered {len(comparison.items)} of these. On the shared items, "
        "each participant is scored on those that they answered, and each run on those that it was "
        f"not trained on. {particulars.on_models}"
    ).strip()


def _findings(comparison: Comparison, particulars: Particulars) -> Iterator[str]:
    tests = comparison.tests
    yield from particulars.findings
    headline = tests.planned["b"].isin(comparison.people + comparison.key_models)
    for pair in tests.planned[headline].itertuples():
        yield _pair_sentence(comparison, pair)
    if len(tests.groups) > 2:
        simulated = comparison.simulated and tests.groups["n"].iloc[: len(comparison.people)].any()
        yield group_tests.omnibus_sentence(
            tests, "groups, simulated ones included," if simulated else "groups"
        )
    if len(comparison.items) < comparison.items_shown:
        yield (
            f"These results rest on the {len(comparison.items)} of {comparison.items_shown} items "
            f"that all models answered too. {apa.counted(comparison.unmatched, 'participant')} "
            "answered none of them, and could not be compared."
        )
    if comparison.left_out:
        names = apa.listed([model.name for model in comparison.left_out])
        yield f"Not compared, because they answered none of the shared items: {names}."


def _pair_sentence(comparison: Comparison, pair: Any) -> str:
    tests = comparison.tests
    models = {model.name: model.in_words for model in comparison.models}
    other = models.get(pair.b, f"group “{pair.b}”")
    other = f"the {other} ({group_tests.summary_of(tests, pair.b)})"
    if pd.isna(pair.p):
        return (
            f"The difference between the group “{pair.a}” and {other} is {NOT_ESTIMABLE}: "
            "each needs at least two members."
        )
    claim = "did not differ significantly from"
    if pair.p < ALPHA:
        amount = "more" if pair.difference > 0 else "fewer"
        claim = f"gave {amount} {comparison.paradigm.measure} answers than"
    sentence = f"The group “{pair.a}” {claim} {other}, {group_tests.evidence(tests, pair)}."
    margin = f"within {comparison.options.margin:g} points"
    if pair.equivalence_p < ALPHA:
        return f"{sentence} They were equivalent {margin}, {apa.p_value(pair.equivalence_p)}."
    return sentence if pair.p < ALPHA else f"{sentence} Equivalence {margin} was not shown either."


def _groups(comparison: Comparison) -> Table:
    first, *others = comparison.paradigm.measures
    columns: dict[str, Cell] = {
        "Group": lambda r: r.group,
        "n": lambda r: r.n,
        "Trials each": lambda r: apa.number(r.trials_each),
        f"{first.capitalize()}, M (SD)": lambda r: apa.mean_sd(r.mean, r.sd),
        "95% CI": lambda r: apa.interval(r.low, r.high),
        "Bootstrap 95% CI": lambda r: apa.interval(r.bootstrap_low, r.bootstrap_high),
    }
    columns |= {f"{measure.capitalize()}, M": number_in(measure) for measure in others}
    return Table(
        "groups",
        f"{comparison.paradigm.measures_in_words} The bootstrap draws participants and items. "
        f"An interval is {NOT_ESTIMABLE} where scores do not vary.",
        comparison.tests.groups,
        columns,
    )
