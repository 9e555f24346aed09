"""Opening a results folder of either task."""

from pathlib import Path

from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.runs.folder import ResultsFolder


def load_results(path: Path | str) -> PhraseResults | Seq2SeqResults:
    """The results of whichever task the folder's manifest names."""
    task = ResultsFolder(path).manifest.task
    return Seq2SeqResults(path) if task == Seq2SeqResults.task else PhraseResults(path)
