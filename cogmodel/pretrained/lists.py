"""Pretrained models on a list of choices or of sentences. Each answers once, as run 1."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.run import SharedModel
from cogmodel.pretrained.scoring import choice_rows
from cogmodel.pretrained.study import file_hashes, origins, versions
from cogmodel.pretrained.surprisal import sentence_scoring
from cogmodel.runs import choices
from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.scoring_version import SCORING, refuse_outdated
from cogmodel.training.engines import Engine
from stimuli.choice import ItemList
from stimuli.reading import SentenceList

_ERASED = "the tokenizer erases the difference between the choices"


class ListSimulation(SharedModel):
    """A model's answers to a list."""

    def __init__(self, condition: Condition, items: ItemList | SentenceList):
        self.name, self.condition = condition.name, condition
        self.files = ModelFiles(condition.source, condition.revision)
        self.scoring = (
            choice_rows(self.files, items)
            if isinstance(items, ItemList)
            else sentence_scoring(self.files, items)
        )
        self.cost = float(self.files.size)

    @property
    def stored(self) -> dict[str, Any]:
        """Its condition in the manifest."""
        reason = {"why_missing": _ERASED} if self.condition.task == choices.TASK else {}
        return {
            **self.condition.stored,
            "scoring": self.scoring.method,
            "architecture": self.files.kind,
            "parameters": self.files.size,
            "precision": self.condition.precision,
            **reason,
            **SCORING,
        }

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterator[tuple[int, RunRecord]]:
        model = LanguageModel(self.files, engine.device, self.condition.precision)
        record = self.scoring.record(model.log_probabilities(self.scoring.rows, report))
        yield 1, RunRecord(record.answers, record.info | {"remarks": self.scoring.remarks})


class ListStudy:
    """Models with a list. Creating one checks each item for each model, and loads no weights."""

    def __init__(
        self, conditions: Sequence[Condition], *, out: Path, items: ItemList | SentenceList
    ):
        refuse_outdated(out)
        self._out, self._items = out, items
        self.simulations = [ListSimulation(condition, items) for condition in conditions]

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        files = {s.condition.model: s.files for s in self.simulations}
        return choices.prepare_folder(
            self._out,
            self._items,
            task=self.simulations[0].condition.task,
            kind=choices.PRETRAINED,
            conditions={simulation.name: simulation.stored for simulation in self.simulations},
            sources=origins(files),
            hashes=file_hashes(files),
            versions=versions(),
        )
