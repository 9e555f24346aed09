"""The report's parts on effects, each from a result alone."""

from cogmodel.analysis import apa
from cogmodel.analysis.report.document import Finding, Part, Rank
from cogmodel.analysis.sections.effects.headline import headline
from cogmodel.analysis.sections.effects.result import Effects
from cogmodel.analysis.sections.effects.sentences import effect_sentences, introduction
from cogmodel.analysis.sections.effects.tables import effects_table
from cogmodel.analysis.stats.effects import (
    EffectVerdict,
)


def effects_part(effects: Effects) -> Part:
    """In people, for the measure on which groups are compared."""
    tests, measure = effects.of_people, effects.measure
    findings: list[Finding] = [*headline(effects), *effect_sentences(effects, tests)]
    if effects.without_level:
        count = apa.counted(effects.without_level, "trial")
        findings.append(f"Left out of these tests, for lack of a level: {count}.")
    tables = effects_table("effects", f"participants' {measure.tested}.", tests, measure)
    return Part(findings, [introduction(effects), *tables])


def own_effects_of_models_part(effects: Effects) -> Part:
    """The table has all models, and the sentences the key ones."""
    groups, measure = effects.groups, effects.measure
    tests = effects.tests[~effects.tests["group"].isin(groups.people)]
    tables = effects_table("model-effects", f"the models' {measure.tested}.", tests, measure)
    findings = effect_sentences(effects, tests[tests["group"].isin(groups.key_models)])
    return Part([*findings], [*tables])


def time_effects_part(effects: Effects) -> Part:
    """Beside another measure, times are in the opening only with their significant effects."""
    tests, measure = effects.tests, effects.measure
    found = effects._replace(tests=tests[tests["verdict"] == EffectVerdict.SIGNIFICANT])
    tables = effects_table("time-effects", f"{measure.tested}.", tests, measure)
    return Part([*headline(found, Rank.RESULT), *effect_sentences(effects, tests)], [*tables])


def simple_effects_part(simple: Effects) -> Part:
    """What `simple_effects_of` gave."""
    subject = f"{simple.measure.tested}: each factor at each level of the other."
    return Part([], [*effects_table("simple-effects", subject, simple.tests, simple.measure)])
