"""What figures, tables and sentences call a phrase model and its condition."""

from typing import Any

from cogmodel.models.architecture import OWN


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


def _training_in_brief(condition: dict[str, Any]) -> str:
    share = condition["ambiguous_share"]
    return condition["training"] if share is None else f"{share:.0%} ambiguous"
