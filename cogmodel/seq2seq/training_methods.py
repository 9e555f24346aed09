"""How stored runs were trained and how well they learned, for the Methods of a later report."""

from cogmodel.analysis import apa
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.seq2seq.training_set import TrainingSet

_SCORES = {
    "test_full": "share of whole sentences right in its own test set",
    "test_perplexity": "perplexity on its own test set",
    "dev_full": "share of whole sentences right in its dev set",
    "dev_perplexity": "perplexity on its dev set",
}


def training_in_words(training: TrainingSet, condition: str) -> str:
    """It follows the model's name, and is about all the runs that their folder has by now."""
    results = Seq2SeqResults(training.folder)
    results.arrange({condition: ""})
    settings, manifest = results.conditions[condition], results.manifest
    sources = [text for name, text in manifest.sources.items() if name.startswith("sentences")]
    origin = apa.listed(sorted(set(sources)))
    count = "" if results.is_own(training.task) else f"{manifest.settings['train']:,} "
    optimizer = settings["optimizer"].replace("sgd", "SGD").replace("adam", "Adam")
    text = (
        f"was trained on {count}sentences of the task “{training.task}” ({origin}), "
        f"with {optimizer} (rate {settings['lr']:g}) on batches of {settings['batch_size']}."
    )
    medians = results.medians.query("runs > 0").set_index("measure")
    for measure in [name for name in _SCORES if name in medians.index][:1]:
        runs, median = medians.at[measure, "runs"], medians.at[measure, "median"]
        text += f" Over {apa.counted(runs, 'run')}, its median {_SCORES[measure]} was {median:.2f}."
    return text
