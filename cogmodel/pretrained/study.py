"""From pretrained models and tasks to checked simulations and their manifest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from cogmodel.phrase.run import responses
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import Report
from cogmodel.runs.manifest import Manifest, library_versions
from cogmodel.runs.seeds import derive_seed, fingerprint
from cogmodel.training.engines import Engine
from stimuli.errors import InputError
from stimuli.phrase.designs import Regime
from stimuli.phrase.items import read_items
from stimuli.phrase.trials import Trial
from stimuli.prompts import PROMPTS
from stimuli.syntax.choices import choices


@dataclass(frozen=True)
class Condition:
    """A model, by its Hugging Face name or its folder, on one task."""

    source: str
    task: str

    @property
    def model(self) -> str:
        """The last part of the model's name or path."""
        return re.sub(r"[^\w.-]+", "_", Path(self.source).resolve().name)[:80]

    @property
    def name(self) -> str:
        return f"{self.task}-{self.model}"


class Simulation:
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
            self._items = [choice for own in sets.values() for choice in own]
            self._columns = {"test": [name for name, own in sets.items() for _ in own]} | {
                part: [" ".join(getattr(choice, part)) for choice in self._items]
                for part in ("input", "target", "rival")
            }
        self.cost = float(len(self._items))

    def engine(self, wanted: Engine) -> Engine:
        return wanted.in_torch()

    def stack_size(self, engine: Engine) -> int:
        return 1

    def texts(self, run: int) -> list[list[str]]:
        """Each item's whole text, with each of its answers."""
        prompt = PROMPTS[self.condition.task][run - 1]
        return [prompt.texts(item, self._solved) for item in self._items]

    def run(
        self, runs: Sequence[int], engine: Engine, report: Report
    ) -> Iterator[tuple[int, RunRecord]]:
        model = LanguageModel(self.condition.source, engine.device)
        for run in runs:
            texts, rows = self.texts(run), []
            for probabilities in model.choose(texts):
                rows.append(probabilities)
                report(1 / len(texts) / len(runs))
            if not np.isfinite(table := np.stack(rows)).all():
                raise InputError(
                    f"{self.condition.source} gives no probabilities. Check its weights."
                )
            answers = (
                responses(table) if self.condition.task == "phrase" else {"p_target": table[:, 0]}
            )
            info = {
                "prompt": PROMPTS[self.condition.task][run - 1].name,
                "first_text": texts[0][0],
                "engine": engine.name,
                "device": engine.device,
                "versions": _versions(),
            }
            yield run, RunRecord(self._columns | answers, info)


class Study:
    """Models with their items. Creating one loads each model, and checks all that can be wrong."""

    def __init__(
        self,
        conditions: Sequence[Condition],
        *,
        out: Path,
        items: Path | str | None,
        sentences: int,
        seed: int,
    ):
        trials = sorted(read_items(items))
        self._out, self._settings = out, {"seed": seed, "sentences": sentences}
        self._sources = {"items": "the lab's default list" if items is None else Path(items).name}
        self.simulations = [Simulation(c, trials, sentences, seed) for c in conditions]
        self._hashes = {
            f"items and prompts for {s.condition.task}": fingerprint(
                repr([s.texts(n + 1) for n in range(len(PROMPTS[s.condition.task]))]).encode()
            )
            for s in self.simulations
        }
        self._sizes = {}
        for name, source in {c.model: c.source for c in conditions}.items():
            model = LanguageModel(source)
            self._sizes[name], self._hashes[f"weights of {name}"] = model.size, model.hash
            self._sources[f"weights of {name}"] = "a folder" if Path(source).is_dir() else source

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        manifest = Manifest(
            task="pretrained",
            settings=self._settings,
            conditions={
                c.name: {"model": c.model, "task": c.task, "parameters": self._sizes[c.model]}
                for c in (simulation.condition for simulation in self.simulations)
            },
            sources=self._sources,
            hashes=self._hashes,
            versions=_versions(),
        )
        return ResultsFolder.prepare(self._out, manifest)


def _solved_trials(items: Sequence[Trial], seed: int) -> list[Trial]:
    """Ambiguous trials that are not among the items, two with a target and two without."""
    rng = Random(derive_seed(seed, "examples"))
    regime = Regime(training="ambiguous", train_size=4, withheld=frozenset(items))
    first, second, third, fourth = regime.draw(rng, rng)[0].trials
    return [first, third, fourth, second]


def _versions() -> dict[str, str]:
    return library_versions() | {"transformers": metadata.version("transformers")}
