"""The tables of tasks and of paradigms, through which the analysis finds all that is theirs."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.choice.results import ChoiceResults
from cogmodel.analysis.choice.sections import choice_groups, choice_methods, choice_sections
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.learning.methods import like_methods
from cogmodel.analysis.learning.results import LikeResults
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.phrase.groups import phrase_groups
from cogmodel.analysis.phrase.labels import condition_label
from cogmodel.analysis.phrase.methods import phrase_methods
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.phrase.readings import preference_sections
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.sections import phrase_sections
from cogmodel.analysis.pretrained.results import PretrainedResults
from cogmodel.analysis.pretrained.sections import (
    pretrained_groups,
    pretrained_methods,
    pretrained_sections,
)
from cogmodel.analysis.reading.paradigm import READING
from cogmodel.analysis.reading.rating import RATING, rating_sections
from cogmodel.analysis.reading.sections import reading_sections, surprisal_groups
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.results import Results
from cogmodel.analysis.seq2seq.methods import seq2seq_methods
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.analysis.seq2seq.sections import seq2seq_sections
from cogmodel.analysis.seq2seq.text import model_name
from cogmodel.analysis.surprisal.results import SurprisalResults
from cogmodel.analysis.surprisal.sections import surprisal_methods, surprisal_sections
from cogmodel.runs.folder import ResultsFolder
from stimuli.io.errors import InputError


class Task(NamedTuple):
    """Each function takes what `results` opens. The integer is that study's number in a report."""

    results: Callable[[Path | str], Results]
    methods: Callable[[Any, int], str]
    sections: Callable[[Any, int, Options], Iterable[Section]] = lambda *_: ()
    """On the folder by itself."""
    groups: Callable[[Any, Options], Iterable[ModelGroup]] = lambda *_: ()
    """The models that answered items which people can answer too."""
    label: Callable[[dict[str, Any]], str] = itemgetter("model")
    """The readable name of a condition."""


TASKS = {
    "phrase": Task(PhraseResults, phrase_methods, phrase_sections, phrase_groups, condition_label),
    "seq2seq": Task(Seq2SeqResults, seq2seq_methods, seq2seq_sections, label=model_name),
    "pretrained": Task(
        PretrainedResults, pretrained_methods, pretrained_sections, pretrained_groups
    ),
    "choice": Task(ChoiceResults, choice_methods, groups=choice_groups),
    "surprisal": Task(SurprisalResults, surprisal_methods, surprisal_sections, surprisal_groups),
    "like": Task(LikeResults, like_methods),
}
"""By the task that a results folder's manifest names."""

PARADIGMS: dict[Paradigm, Callable[[Comparison], Iterable[Section]]] = {
    CHOICE: choice_sections,
    PHRASE: preference_sections,
    RATING: rating_sections,
    READING: reading_sections,
}
"""What people can do, and the sections of each one's comparison with models."""


def load_results(path: Path | str) -> Results:
    """The results of whichever task the folder's manifest names."""
    path = Path(path)
    task = ResultsFolder(path).manifest.task
    if task not in TASKS:
        raise InputError(f"{path} holds runs of an unknown task, {task!r}. Upgrade cogmodel.")
    return TASKS[task].results(path)
