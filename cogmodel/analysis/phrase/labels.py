"""What figures, tables and sentences call a phrase model and its condition."""

from collections.abc import Sequence
from typing import Any

from cogmodel.analysis import apa
from cogmodel.models.architecture import OWN
from stimuli.phrase.world import World

_MOST_LISTED = 12


def model_in_words(model: str) -> str:
    """``LSTM``, ``structured model``, or the name of a researcher's class."""
    if model.startswith(OWN):
        return f"model {model.removeprefix(OWN)}"
    return "LSTM" if model == "lstm" else f"{model} model"


def condition_in_words(condition: dict[str, Any]) -> str:
    """``LSTM with ambiguous training on 100 trials and one-hot input``."""
    training, size, name = condition["training"], condition["train_size"], condition["input"]
    model = model_in_words(condition["model"])
    if "label" in condition:
        return f"model “{condition['label']}”"
    if name == "baseline":
        whose = "" if model == "LSTM" else f" of the {model}"
        return f"baseline{whose} with random labels for {size} {training} trials"
    if condition["ambiguous_share"] is not None:
        training += f" ({condition['ambiguous_share']:.0%} ambiguous)"
    return f"{model} with {training} training on {size} trials and {name} input"


def condition_label(condition: dict[str, Any]) -> str:
    """``LSTM, ambiguous training (100 trials, one-hot)``, or the name that the user gave."""
    if "label" in condition:
        return condition["label"]
    model, size = model_in_words(condition["model"]), condition["train_size"]
    if condition["input"] == "baseline":
        whose = "" if model == "LSTM" else f" of the {model}"
        return f"Baseline{whose}, random labels ({size} {condition['training']} trials)"
    training = _training_in_brief(condition)
    return (
        f"{model[0].upper()}{model[1:]}, {training} training ({size} trials, {condition['input']})"
    )


def condition_in_brief(condition: dict[str, Any]) -> str:
    """``the LSTM with ambiguous training``."""
    if "label" in condition:
        return condition["label"]
    training = _training_in_brief(condition)
    return f"the {model_in_words(condition['model'])} with {training} training"


def words_in_words(world: World) -> str:
    """Two sentences: the words of the phrases, and the objects."""
    described, objects = (
        [" ".join(one.words).replace("_", " ") for one in some]
        for some in (world.descriptions, world.objects)
    )
    text = f"Phrases joined {_some(world.ordinals, 'ordinals')} with {_some(described, 'names')}."
    if described == objects:
        return f"{text} The rows had these objects only."
    return f"{text} The rows had {_some(objects, 'objects')}."


def _some(names: Sequence[str], what: str) -> str:
    if len(names) > _MOST_LISTED:
        return f"{len(names)} {what}, from “{names[0]}” to “{names[-1]}”"
    return apa.listed([f"“{name}”" for name in names])


def _training_in_brief(condition: dict[str, Any]) -> str:
    share = condition["ambiguous_share"]
    return condition["training"] if share is None else f"{share:.0%} ambiguous"
