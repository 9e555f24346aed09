"""The Methods' paragraph on a folder of phrase simulations."""

from cogmodel.analysis import apa
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import input_in_words
from cogmodel.analysis.results import Results
from cogmodel.models.constants import PHRASE_LEARNING_RATE
from stimuli.phrase.designs import TEST_SIZE
from stimuli.phrase.items import LAB_TEST


def phrase_methods(results: PhraseResults, number: int) -> str:
    """How the folder's runs were trained."""
    settings, sources = results.manifest.settings, results.manifest.sources
    runs = results.summary.groupby("condition")["run"].nunique()
    each = f"{apa.span(runs)} {'run' if runs.max() == 1 else 'runs'}"
    design = "their paper" if settings["design"] == "paper" else "their released code"
    sentences = [
        f"Study {number} used the task of Coopmans et al. (2021), with trials as in {design}"
        f"{', and triangles among the balls' if settings['triangles'] else ''}.",
        input_in_words(results),
        *(model_methods(model, results) for model in results.summary["model"].unique()),
        f"Each was trained with Adam (rate {PHRASE_LEARNING_RATE:g}) for {settings['updates']:,} "
        "updates on the whole training set, with cross-entropy weighted by class.",
        f"The study has {apa.counted(len(runs), 'condition')} of {each}, each run with new weights "
        "and training trials.",
        f"Items: {results.list_in_words}.",
    ]
    own_tests = results.summary[results.summary["test"] != LAB_TEST]
    if (sizes := 2 * own_tests["present_trials"]).min() < TEST_SIZE:
        counts = apa.listed([str(size) for size in sorted(set(sizes))])
        sentences.append(f"These words allow few trials, so a run's own tests had {counts}.")
    if settings["study"] == "human":
        sentences.append("The list's divergent items were withheld from training.")
    if "word vectors" in sources:
        sentences.append(f"Word vectors: {sources['word vectors']}.")
    return " ".join(sentences)


def model_methods(model: str, results: Results) -> str:
    """A sentence on one kind of network."""
    built_in = {
        "lstm": f"The LSTM was the paper's, with {results.manifest.settings['hidden_size']} units.",
        "structured": "In the structured model, adjectives and noun picked out objects, and the "
        "ordinal chose by a recurrent state that stepped at those objects only.",
        "flat": "In the flat model, adjectives and noun picked out objects, and the ordinal chose "
        "by a recurrent state that stepped at every object.",
    }
    return built_in.get(model) or results.where_defined(model)
