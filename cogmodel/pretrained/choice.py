"""Pretrained models on a choice list. Each answers once, so its only run is the first."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.run import SharedModel
from cogmodel.pretrained.scoring import choice_rows
from cogmodel.pretrained.study import file_hashes, origins, versions
from cogmodel.runs import choices
from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.scoring_version import SCORING, refuse_outdated
from cogmodel.training.engines import Engine
from stimuli.choice import ItemList

_ERASED = "the tokenizer erases the difference between the choices"


class ChoiceSimulation(SharedModel):
    """A model's answers to a list."""

    def __init__(self, condition: Condition, items: ItemList):
        self.name, self.condition = condition.name, condition
        self.files = ModelFiles(condition.source)
        self.scoring = choice_rows(self.files, items)
        self.cost = float(self.files.size)

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterator[tuple[int, RunRecord]]:
        model = LanguageModel(self.files, engine.device, self.condition.precision)
        logs = model.log_probabilities(self.scoring.rows, report)
        logs[np.repeat(self.scoring.erased, 2)] = np.nan
        record = choices.record(logs)
        yield 1, RunRecord(record.answers, record.info | {"remarks": self.scoring.remarks})


class ChoiceStudy:
    """Models with a list. Creating one checks each item for each model, and loads no weights."""

    def __init__(self, conditions: Sequence[Condition], *, out: Path, items: ItemList):
        refuse_outdated(out)
        self._out, self._items = out, items
        self.simulations = [ChoiceSimulation(condition, items) for condition in conditions]

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        files = {s.condition.model: s.files for s in self.simulations}
        return choices.prepare_folder(
            self._out,
            self._items,
            kind=choices.PRETRAINED,
            conditions={
                s.name: {
                    "model": s.condition.model,
                    "scoring": s.scoring.method,
                    "architecture": s.files.kind,
                    "parameters": s.files.size,
                    "precision": s.condition.precision,
                    "why_missing": _ERASED,
                    **SCORING,
                }
                for s in self.simulations
            },
            sources=origins(files),
            hashes=file_hashes(files),
            versions=versions(),
        )
