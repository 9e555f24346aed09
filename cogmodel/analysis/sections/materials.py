"""What was studied: the items, their versions and the factors. It opens the page too."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.report.document import Subject
from cogmodel.analysis.stats.factorial import Levels

_MOST_LEVELS_NAMED = 4


class Materials(NamedTuple):
    """A text is one version of an item."""

    people: str
    """What they are called in a title, if there are any."""
    has_models: bool
    paradigm: Paradigm
    factors: Levels
    texts: pd.DataFrame
    """A row for each that was shown: its `kind`, and whether it is a `control` or `compared`."""
    versions: list[int]
    """How many each compared item has."""
    most_answered: int
    """The most texts that any one person had."""
    example: str


def materials_of(comparison: Comparison) -> Materials:
    """Those of the analysed trials."""
    paradigm, shown = comparison.paradigm, comparison.shown
    columns = paradigm.text_columns
    texts, compared = shown.drop_duplicates(columns), comparison.items.drop_duplicates(columns)
    each = shown.drop_duplicates([*AGENT, *columns]).groupby(AGENT).size()
    return Materials(
        _people(comparison.groups),
        bool(comparison.models or comparison.linked),
        paradigm,
        comparison.design.factors,
        texts[["kind", "control"]].assign(compared=paradigm.compared(texts, comparison.mode)),
        versions=list(compared["item_set"].value_counts()),
        most_answered=max(each, default=len(texts)),
        example=paradigm.example(comparison.items),
    )


def _people(groups: Groups) -> str:
    if not groups.people:
        return ""
    return "simulated participants" if groups.simulated == set(groups.people) else "participants"


def items_in_words(materials: Materials) -> str:
    """``32 items in 8 versions (256 texts), and 56 controls``."""
    texts, versions = materials.texts, materials.versions
    controls, compared = int(texts["control"].sum()), texts[texts["compared"]]
    words = apa.counted(len(versions), "item")
    if len(compared) > len(versions):
        words += f" in {apa.span(versions)} versions ({len(compared):,} texts)"
    if others := len(texts) - controls - len(compared):
        kinds = " or ".join(sorted(map(str, compared["kind"].unique()))) or "compared"
        words += f" that are {kinds}, {others:,} that are not compared"
    noun = materials.paradigm.control_noun
    return f"{words}, and {apa.counted(controls, noun) if controls else f'no {noun}s'}"


def design_in_words(materials: Materials) -> str:
    """The items, and the factors with their levels."""
    text = f"The study had {items_in_words(materials)}."
    factors = []
    for name, levels in materials.factors.items():
        named = ", ".join(levels) if len(levels) <= _MOST_LEVELS_NAMED else f"{len(levels)} levels"
        factors.append(f"{name} ({named})")
    if factors:
        noun = "factor was" if len(factors) == 1 else "factors were"
        text += f" The {noun} {apa.listed(factors)}."
    return text


def materials_methods(materials: Materials) -> str:
    """The paragraph of the Methods."""
    text, most, total = design_in_words(materials), materials.most_answered, len(materials.texts)
    return f"{text} Nobody had more than {most:,} of the {total:,} texts." if most < total else text


def subject_of(materials: Sequence[Materials], title: str, description: str) -> Subject:
    """With a title and a description of its own where the researcher gave none."""
    tasks = [f"{one.paradigm.description} {one.example}".strip() for one in materials]
    sentences = [description] if description else list(dict.fromkeys(tasks))[:2]
    if len(materials) == 1:
        sentences.append(design_in_words(materials[0]))
    return Subject(title or _title(materials), " ".join(sentences))


def _title(materials: Sequence[Materials]) -> str:
    topics = [m.paradigm.topic or m.paradigm.measure.noun for m in materials]
    title = "; ".join(dict.fromkeys(topic.capitalize() for topic in topics))
    if factors := list(dict.fromkeys(name for one in materials for name in one.factors)):
        title += f" by {apa.listed(factors)}"
    if not any(one.has_models for one in materials):
        return title
    people = dict.fromkeys(one.people for one in materials if one.people)
    return f"{title}, in {apa.listed([*people, 'models'])}"
