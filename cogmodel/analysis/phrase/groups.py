"""A folder of phrase runs as the groups that people are compared with."""

from collections.abc import Iterator
from functools import partial

from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.labels import (
    condition_in_brief,
    condition_in_words,
    condition_label,
)
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import unseen_note
from stimuli.languages import ENGLISH
from stimuli.phrase.designs import GENERALIZATIONS, novel_word

_AMBIGUOUS = "Ambiguous training has only trials on which the readings agree."


def phrase_groups(results: PhraseResults, options: Options) -> Iterator[ModelGroup]:
    """A group per condition, with its answers to the item list."""
    generalizing = (
        f"Extrapolation training is hierarchical and never shows {novel_word(results.novel_phrase)}"
        f"; interpolation training lacks only “{results.novel_phrase}”."
    )
    glosses = dict.fromkeys(GENERALIZATIONS, generalizing)
    glosses |= dict.fromkeys(("ambiguous", "mixed"), _AMBIGUOUS)
    for name, answers in results.item_answers.items():
        condition = results.conditions[name]
        yield ModelGroup(
            PHRASE,
            name,
            condition_in_words(condition),
            condition["training"] != "ambiguous",
            condition["input"] == "baseline",
            answers.rename(columns={"run": "participant"}),
            str(results.path),
            caveat=unseen_note(results, name),
            label=condition_label(condition),
            brief=condition_in_brief(condition),
            gloss=glosses.get(condition["training"], ""),
            uncertainty=partial(results.item_uncertainty, name),
            language=results.manifest.settings.get("language", ENGLISH),
        )
