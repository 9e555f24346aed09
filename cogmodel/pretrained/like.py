"""Pretrained models that read each participant's training, and answer that person's test items."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.files import CAUSAL, ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.run import SharedModel
from cogmodel.pretrained.scoring import Scoring, causal_method, rows_after
from cogmodel.pretrained.study import file_hashes, origins, versions
from cogmodel.runs import choices, experiences
from cogmodel.runs.experiences import TEXTS, Experience, ExperienceError, Texts
from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.scoring_version import SCORING
from cogmodel.training.engines import Engine
from stimuli.choice import Item
from stimuli.io.errors import InputError
from stimuli.spelling import joined


def scoring_of(files: ModelFiles, experience: Experience) -> Scoring:
    """A line for each training row, with its taught answer, and each test item as the next line."""
    lines = [joined(context, taught) for (context, *_), taught in experience.training]
    return rows_after(files, lines, list(map(_item, experience.test)))


def _item(texts: Texts) -> Item:
    return Item.parse(dict(zip(TEXTS[choices.TASK], texts, strict=True)))


class LikeSimulation(SharedModel):
    """One model's runs. Run n has the nth experience."""

    def __init__(self, condition: Condition, had: Sequence[Experience]):
        self.name, self.condition, self._experiences = condition.name, condition, had
        self.files = ModelFiles(condition.source, condition.revision)
        if self.files.kind != CAUSAL:
            raise InputError(
                f"{condition.source} is not a causal language model, so it cannot read a training "
                "as its context. Name one that is, such as distilbert/distilgpt2."
            )
        for run, experience in enumerate(had, start=1):
            try:
                scoring_of(self.files, experience)
            except InputError as error:
                raise ExperienceError(str(error), run) from None
        self.cost = float(self.files.size)

    @property
    def stored(self) -> dict[str, Any]:
        """Its condition in the manifest."""
        return {
            **self.condition.stored,
            "scoring": causal_method(self.files),
            "parameters": self.files.size,
            "precision": self.condition.precision,
            **SCORING,
        }

    def stack_size(self, engine: Engine) -> int:
        """All runs, so that the model is loaded once. Each is stored as soon as it is done."""
        return len(self._experiences)

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterator[tuple[int, RunRecord]]:
        model = LanguageModel(self.files, engine.device, self.condition.precision)
        for run in runs:
            scoring = scoring_of(self.files, self._experiences[run - 1])
            sums = model.log_probabilities(scoring.rows, lambda share: report(share / len(runs)))
            record = scoring.record(sums)
            # All runs of a folder have the same columns, whatever their number of options.
            lacking = dict.fromkeys(choices.SURPRISALS, np.full(len(scoring.items), np.inf))
            yield run, record._replace(answers=lacking | dict(record.answers))


class LikeStudy:
    """Models with experiences. Creating one checks each for each model, and loads no weights."""

    def __init__(self, conditions: Sequence[Condition], *, out: Path, had: Sequence[Experience]):
        self._out, self._experiences = out, had
        self.simulations = [LikeSimulation(condition, had) for condition in conditions]

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        files = {s.condition.model: s.files for s in self.simulations}
        return experiences.prepare_folder(
            self._out,
            self._experiences,
            {"kind_of_model": choices.PRETRAINED},
            conditions={simulation.name: simulation.stored for simulation in self.simulations},
            sources=origins(files),
            hashes=file_hashes(files),
            versions=versions(),
        )
