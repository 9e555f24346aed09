"""From pretrained models and tasks to checked simulations and their manifest."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.run import Simulation
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.manifest import Manifest, library_versions
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError
from stimuli.phrase.items import list_name, read_items
from stimuli.phrase.trials import Kind
from stimuli.prompts import PROMPTS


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
            versions=library_versions() | {"transformers": metadata.version("transformers")},
        )
        return ResultsFolder.prepare(self._out, manifest)
