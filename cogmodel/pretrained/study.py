"""From pretrained models and tasks to checked simulations and their manifest."""

from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.run import Simulation
from cogmodel.pretrained.scoring import prompt_rows
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.manifest import Manifest, library_versions
from cogmodel.runs.scoring_version import SCORING, refuse_outdated
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.phrase.items import list_name, read_items_for_models
from stimuli.phrase.trials import Kind
from stimuli.prompts import PROMPTS


class PretrainedStudy:
    """Models with their items. Creating one checks them, and loads no weights."""

    def __init__(
        self,
        conditions: Sequence[Condition],
        *,
        out: Path,
        items: Path | Frame | None,
        sentences: int,
        seed: int,
    ):
        refuse_outdated(out)
        trials = sorted(read_items_for_models(items))
        self._out, self._settings = out, {"seed": seed, "sentences": sentences}
        self._sources = {}
        if any(condition.task == "phrase" for condition in conditions):
            self._sources["items"] = list_name(items)
            if not {Kind.CONVERGENT, Kind.NEITHER} <= {trial.kind for trial in trials}:
                raise InputError(
                    f"{items}: without convergent and neither items, nothing shows whether a model "
                    "can do the task. Add some of both."
                )
        self.simulations = [Simulation(c, trials, sentences, seed) for c in conditions]
        self._hashes = {
            f"items and prompts for {s.condition.task}": fingerprint(
                repr([s.texts(n + 1) for n in range(len(PROMPTS[s.condition.task]))]).encode()
            )
            for s in self.simulations
        }
        sources = {c.model: (c.source, c.revision) for c in conditions}
        self._files = {name: ModelFiles(*source) for name, source in sources.items()}
        for simulation in self.simulations:
            longest = simulation.texts(len(PROMPTS[simulation.condition.task]))[:1]
            prompt_rows(self._files[simulation.condition.model], longest)

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        manifest = Manifest(
            task="pretrained",
            settings=self._settings,
            conditions={
                c.name: {**c.stored, "task": c.task, "parameters": self._files[c.model].size}
                | SCORING
                for c in (simulation.condition for simulation in self.simulations)
            },
            sources=self._sources | origins(self._files),
            hashes=self._hashes | file_hashes(self._files),
            versions=versions(),
        )
        return ResultsFolder.prepare(self._out, manifest)


def origins(models: Mapping[str, ModelFiles]) -> dict[str, str]:
    """A manifest's sources for these models."""
    return {f"weights of {name}": files.origin for name, files in models.items()}


def file_hashes(models: Mapping[str, ModelFiles]) -> dict[str, str]:
    """A manifest's hashes for these models."""
    return {f"weight files of {name}": files.hash for name, files in models.items()}


def versions() -> dict[str, str]:
    """The versions that could change a pretrained model's result."""
    return library_versions() | {"transformers": metadata.version("transformers")}
