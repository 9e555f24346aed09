"""What a run does: put one prompt's texts to the model, and keep their probabilities."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from cogmodel.phrase.run import responses
from cogmodel.pretrained.config import FULL_PRECISION, Condition
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.memory import Footprint
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.engines import Engine
from stimuli.phrase.designs import Regime
from stimuli.phrase.sampling import controls
from stimuli.phrase.trials import Trial
from stimuli.phrase.world import own_world
from stimuli.prompts import PROMPTS
from stimuli.syntax.choices import choices

_BATCH_BYTES = 2**29  # activations and logits


class SharedModel:
    """How a pretrained model runs: in torch, as one copy that all cores work on."""

    on_all_cores = True
    condition: Condition

    def engine(self, wanted: Engine) -> Engine:
        return wanted.in_torch()

    def try_out(self, device: str) -> None:
        """Nothing here is a researcher's code."""

    def stack_size(self, engine: Engine) -> int:
        """All of a task's prompts, so that the model is loaded once."""
        return max(map(len, PROMPTS.values()))

    def footprint(self) -> Footprint:
        """Loading may hold the weights twice: as they are stored, and in the wanted precision."""
        size = ModelFiles(self.condition.source, self.condition.revision).size
        weights = size * (4 if self.condition.precision == FULL_PRECISION else 2)
        return Footprint(weights, run=6 * size + _BATCH_BYTES, stacks=False)


class Simulation(SharedModel):
    """A model's answers to one task. Run n uses the task's nth prompt."""

    def __init__(self, condition: Condition, items: Sequence[Trial], sentences: int, seed: int):
        self.name, self.condition = condition.name, condition
        self._solved: Sequence[Any]
        if condition.task == "phrase":
            self._items: Sequence[Any] = items
            self._solved = _solved_trials(items, seed)
            self._columns = {
                "phrase": [str(item.phrase) for item in items],
                "picture": [item.picture_text for item in items],
            }
        else:
            sets = choices(condition.task, sentences, seed)
            self._solved = sets.pop("examples")
            self._items = [choice for members in sets.values() for choice in members]
            self._columns = {"test": [name for name, members in sets.items() for _ in members]} | {
                part: [" ".join(getattr(choice, part)) for choice in self._items]
                for part in ("input", "target", "rival")
            }
        self.cost = float(len(self._items))

    def texts(self, run: int) -> list[list[str]]:
        """Each item's whole text, with each of its answers."""
        prompt = PROMPTS[self.condition.task][run - 1]
        return [prompt.texts(item, self._solved) for item in self._items]

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterator[tuple[int, RunRecord]]:
        files = ModelFiles(self.condition.source, self.condition.revision)
        model = LanguageModel(files, engine.device, self.condition.precision)
        for run in runs:
            texts = self.texts(run)
            table = np.stack(list(model.choose(texts, lambda share: report(share / len(runs)))))
            answers = (
                responses(table) if self.condition.task == "phrase" else {"p_target": table[:, 0]}
            )
            info = {
                "prompt": PROMPTS[self.condition.task][run - 1].name,
                "first_text": texts[0][0],
            }
            yield run, RunRecord(self._columns | answers, info)


def _solved_trials(items: Sequence[Trial], seed: int) -> list[Trial]:
    """Ambiguous trials that are not among the items, two with a target and two without."""
    rng = Random(derive_seed(seed, "examples"))
    if own_world(items):
        first, second, third, fourth = controls(items, 4, rng)
    else:
        regime = Regime(training="ambiguous", train_size=4, withheld=frozenset(items))
        first, second, third, fourth = regime.draw(rng, rng)[0].trials
    return [first, third, fourth, second]
