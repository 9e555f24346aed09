"""Opening a results folder of any task."""

from pathlib import Path

from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.pretrained.results import PretrainedResults
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.runs.folder import ResultsFolder
from stimuli.io.errors import InputError

AnyResults = PhraseResults | Seq2SeqResults | PretrainedResults


def load_results(path: Path | str) -> AnyResults:
    """The results of whichever task the folder's manifest names."""
    task = ResultsFolder(path).manifest.task
    for kind in (PhraseResults, Seq2SeqResults, PretrainedResults):
        if kind.task == task:
            return kind(path)
    raise InputError(f"{path} holds runs of an unknown task, {task!r}. Upgrade cogmodel.")
