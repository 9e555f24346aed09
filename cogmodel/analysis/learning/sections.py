"""A learning study's part in a report."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.dataset import Dataset
from cogmodel.analysis.learning.curves import learning_of, learning_part, training_methods
from cogmodel.analysis.learning.own_models import models_part, pairs_part
from cogmodel.analysis.learning.pairs import OwnModel, learners_in, own_models, pairs_of, run_agents
from cogmodel.analysis.learning.results import LikeResults
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.results import Results
from stimuli.io.errors import InputError


class LearningStudy(NamedTuple):
    """People of whom some had training, and the models that had it too."""

    people: People
    training: pd.DataFrame
    models: Sequence[OwnModel]

    def sections(self, comparison: Comparison) -> Iterator[Section]:
        """How people learned, and how they did beside their own runs."""
        learners = learners_in(self.people, comparison.mode)
        if not learners.index.isin(self.training["learner"]).any():
            return
        learning = learning_of(comparison.groups, learners, self.training)
        yield Section("learning", "Learning").add(learning_part(learning))
        if self.models:
            pairs = pairs_of(comparison, self.people, learning.people, self.models)
            section = Section("own-models", "Each participant and their own model")
            yield section.add(pairs_part(pairs), models_part(pairs))

    def procedure(self) -> Iterator[str]:
        """For the Methods."""
        for mode in self.people.trials["mode"].unique():
            yield from training_methods(self.training, learners_in(self.people, mode))

    def with_runs(self, agents: pd.DataFrame) -> pd.DataFrame:
        """The table of agents, and then a row for each participant's own runs."""
        if not self.models:
            return agents
        both = pd.concat([agents, run_agents(self.people, self.models)], ignore_index=True)
        return both.fillna({"paired_with": ""})


def learning_studies(
    datasets: Sequence[Dataset], folders: Sequence[Results]
) -> dict[Paradigm, LearningStudy]:
    """One for each paradigm that has training rows."""
    like = {n: one for n, one in enumerate(folders, start=1) if isinstance(one, LikeResults)}
    studies = {}
    for paradigm, responses, people, *_ in datasets:
        if responses and people and len(responses.training):
            own = {n: like.pop(n) for n in list(like) if like[n].paradigm is paradigm}
            models = own_models(people, responses.training, own) if own else []
            studies[paradigm] = LearningStudy(people, responses.training, models)
    for folder in like.values():
        raise InputError(
            f"{folder.path}: each of its runs is like one participant, and nobody here has "
            "training rows of its task. Name the people too, as --like was given them."
        )
    return studies
