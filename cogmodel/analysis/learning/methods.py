"""For the Methods: what a participant and their own run share, and in what they differ."""

from cogmodel.analysis import apa
from cogmodel.analysis.learning.results import LikeResults
from cogmodel.analysis.phrase.methods import model_methods
from cogmodel.models.constants import PHRASE_LEARNING_RATE


def like_methods(results: LikeResults, number: int) -> str:
    """How the folder's runs got their training."""
    opening = (
        f"In study {number}, each participant had their own run of "
        f"{apa.listed(list(results.labels.values()))}, which got exactly that person's training "
        "trials with the taught answers, and then answered their test items."
    )
    return " ".join([opening, *(_trained if results.is_trained else _pretrained)(results)])


def _trained(results: LikeResults) -> list[str]:
    settings = results.manifest.settings
    order = "in English order"
    if settings["language_entries"]:
        order = f"with the words and order of the language “{settings['language']}”"
    return [
        *(model_methods(condition["model"], results) for condition in results.conditions.values()),
        "The two had the same information, but not the same practice. A participant met the "
        "trials one after another, as often as their blocks repeated. A run began with random "
        f"weights and made {settings['updates']:,} updates, each on all of the trials at once, "
        f"with Adam (rate {PHRASE_LEARNING_RATE:g}) and cross-entropy weighted so that each taught "
        "answer counted alike. It had no order of trials, no criterion, and no difference between "
        "exposure and feedback.",
        "A participant brought a native language, had instructions, and saw words and pictures. A "
        f"run got a one-hot code for each word behind those, {order}, and for each object's "
        "properties. It answered each test item by itself.",
    ]


def _pretrained(results: LikeResults) -> list[str]:
    sentences = [
        "The training was the model's context, as a line per trial in the participant's order, "
        "with the item's context and its taught continuation. Each test item was the next line.",
        "The two had the same examples, but not the same experience. A participant had to remember "
        "them, had instructions, saw the options, and saw earlier test items. A run could look "
        "back at every line, changed no weight, and got no instructions, rivals or feedback. Both "
        "brought what they knew of language before.",
    ]
    for condition in results.conditions.values():
        model, scoring = condition["model"], condition["scoring"]
        source = results.manifest.sources[f"weights of {model}"]
        sentences.append(
            f"The model {results.labels[model]} has {condition['parameters']:,} parameters in "
            f"{condition['precision']}, and is from {source}."
        )
        sentences.append(scoring)
    return list(reversed(dict.fromkeys(reversed(sentences))))
