"""The choice task's part in a report."""

from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis.choice.baselines import baselines_of, baselines_part
from cogmodel.analysis.choice.by_item import by_text, by_text_part, entropies
from cogmodel.analysis.choice.controls import controls_of, controls_part
from cogmodel.analysis.choice.options import (
    FURTHER,
    further_rivals,
    probabilities,
    rival_entropy,
    target_is_likeliest,
)
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.choice.results import ChoiceResults
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.sections.correlations import uncertainty_of, uncertainty_part
from cogmodel.analysis.sections.outline import conditions_section, groups_section
from stimuli.choice import ATTENTION, CONTROL_CONDITIONS, ItemList
from stimuli.io.errors import InputError
from stimuli.io.tables import header_key

_TREE_CAVEAT = "a tree decoder is given each choice's own tree, and so scores only its words."
_WHOLE_OUTPUTS = (
    "A trained model's score compares the probabilities of two whole outputs. It is not the "
    "first-word accuracy of McCoy et al. (2020), and the two can disagree."
)


def choice_sections(comparison: Comparison) -> Iterator[Section]:
    """It adds baselines, the models on the controls, and correlations over texts."""
    _check_same_options(comparison)
    yield groups_section(
        comparison,
        baselines_part(baselines_of(comparison)),
        controls_part(controls_of(comparison)),
        on_models="People's share of target answers is set beside a model's mean probability "
        "of the target, and not beside how often that is its best choice.",
    )
    yield from conditions_section(comparison, comparison.measure, always=True)
    if len(comparison.answers):
        noun = comparison.text_noun
        yield Section("items", f"{noun.capitalize()} by {noun}").add(
            by_text_part(by_text(comparison)),
            uncertainty_part(uncertainty_of(comparison, entropies(comparison))),
        )


def _check_same_options(comparison: Comparison) -> None:
    """A share among two options cannot be set against one among four."""
    columns = [*CHOICE.identity, FURTHER]
    shown = comparison.shown[columns].drop_duplicates()
    for model in comparison.models:
        scored = model.answers[columns].drop_duplicates().astype(str)
        both = shown.merge(scored, on=CHOICE.identity, suffixes=("", "_of_model"))
        for row in both[both[FURTHER] != both[f"{FURTHER}_of_model"]].head(1).itertuples():
            raise InputError(
                f"{model.source}: the choice between {row.target!r} and {row.rival!r} has other "
                "further rivals there than for the others in this report. Use one list for all, "
                "and give it to the report too (--items)."
            )


def choice_groups(results: ChoiceResults, options: Options) -> Iterator[ModelGroup]:
    """A group per model, with its probabilities."""
    listed = _labelled(results.items, options)
    training = "trained" if results.is_sample else "pretrained"
    scoring = results.models.set_index("model")["scoring"]
    for name, rows in results.answers.groupby("model", sort=False):
        of_model = rows[(rows["condition"] != ATTENTION) & rows["p_target"].notna()]
        label = results.new_names.get(name, "")
        answers = of_model[CHOICE.identity].merge(listed[[*CHOICE.identity, FURTHER]], how="left")
        answers, shares = (
            answers.set_axis(of_model.index).astype("category"),
            probabilities(of_model),
        )
        answers = answers.assign(
            participant=of_model["run"],
            p_target=of_model["p_target"],
            target_is_likeliest=target_is_likeliest(shares) == 1,
            rival_entropy=rival_entropy(shares),
            control=of_model["condition"].isin(CONTROL_CONDITIONS),
            trained_on=False,
        )
        yield ModelGroup(
            paradigm=CHOICE,
            name=name,
            in_words=f"{training} model {label or name}",
            label=label,
            taught=False,
            baseline=False,
            answers=answers,
            source=str(results.path),
            is_sample=results.is_sample and of_model["run"].nunique() > 1,
            caveat=_TREE_CAVEAT if "tree decoder" in scoring[name] else "",
            listed=listed,
            gloss=_WHOLE_OUTPUTS if results.is_sample else "",
        )


def choice_methods(results: ChoiceResults, number: int) -> str:
    """Which models answered which list, and how their probabilities were found."""
    sentences = [
        f"In study {number}, models answered the {len(results.items):,} texts of "
        f"{results.list_in_words}."
    ]
    sentences += results.scoring_in_words
    if results.is_sample:
        sentences.append(_WHOLE_OUTPUTS)
    return " ".join([*sentences, *results.left_out, *results.missing, *results.warnings])


def _labelled(items: ItemList, options: Options) -> pd.DataFrame:
    """A list with the columns that a table of participants' trials would have."""
    cells = {header_key(header): column for header, column in items.table().items()}
    labels = {"item_set": cells.get("item", ""), "condition": cells.get("condition", "")}
    labels[FURTHER] = list(map(further_rivals, items))
    labels |= {factor_column(name): cells[name] for name in options.factor_columns if name in cells}
    return pd.DataFrame({name: cells[name] for name in CHOICE.identity} | labels)
