"""The Methods' paragraph on a folder of phrase simulations."""

from cogmodel.analysis import apa
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.models.constants import PHRASE_LEARNING_RATE


def phrase_methods(results: PhraseResults, number: int) -> str:
    """How the folder's runs were trained."""
    settings, sources = results.manifest.settings, results.manifest.sources
    runs = results.summary.groupby("condition")["run"].nunique()
    each = f"{apa.span(runs)} {'run' if runs.max() == 1 else 'runs'}"
    design = "their paper" if settings["design"] == "paper" else "their released code"
    sentences = [
        f"Study {number} used the task of Coopmans et al. (2021), with trials as in {design}"
        f"{', and triangles among the balls' if settings['triangles'] else ''}.",
        "A model read the three words and the picture, and chose one of eight positions or "
        "“absent”.",
        *(_model_methods(model, results) for model in results.summary["model"].unique()),
        f"Each was trained with Adam (rate {PHRASE_LEARNING_RATE:g}) for {settings['updates']:,} "
        "updates on the whole training set, with cross-entropy weighted by class.",
        f"The study has {apa.counted(len(runs), 'condition')} of {each}, each run with new weights "
        "and training trials.",
        f"Items: {results.list_in_words}.",
    ]
    if settings["study"] == "human":
        sentences.append("The list's divergent items were withheld from training.")
    if "word vectors" in sources:
        sentences.append(f"Word vectors: {sources['word vectors']}.")
    return " ".join(sentences)


def _model_methods(model: str, results: PhraseResults) -> str:
    built_in = {
        "lstm": f"The LSTM was the paper's, with {results.manifest.settings['hidden_size']} units.",
        "structured": "In the structured model, colour and shape picked out objects, and the "
        "ordinal chose by a recurrent state that stepped at those objects only.",
        "flat": "In the flat model, colour and shape picked out objects, and the ordinal chose by "
        "a recurrent state that stepped at every object.",
    }
    return built_in.get(model) or results.where_defined(model)
