"""From a study's conditions to checked simulations and their manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cogmodel.inputs import word_vectors
from cogmodel.inputs.word_vectors import WordVectors
from cogmodel.phrase.config import Condition, Settings
from cogmodel.phrase.materials import vectors_by_input
from cogmodel.phrase.run import Simulation
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.manifest import Manifest
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import located
from stimuli.io.frames import TableLike
from stimuli.phrase.designs import TooFewTrialsError
from stimuli.phrase.items import list_name, read_items_for_models
from stimuli.phrase.trials import Trial

if TYPE_CHECKING:
    from cogmodel.training.own_model import OwnModel


class PhraseStudy:
    """Conditions with their items and vectors. Creating one checks everything that can be wrong."""

    def __init__(
        self,
        settings: Settings,
        conditions: Sequence[Condition],
        *,
        out: Path,
        items: "TableLike | None",
        vectors: Path | str | None,
        trust_vectors: bool,
        own_models: Mapping[str, "OwnModel | None"],
        published: list[dict[str, Any]],
        contrasts: dict[str, dict[str, Any]],
        check_every: int | None = None,
    ):
        self._settings, self._out, self._check_every = settings, out, check_every
        self._published, self._contrasts = published, contrasts
        trials = read_items_for_models(items)
        self._sources = {"items": list_name(items)}
        self._hashes = {"items": _hash_trials(sorted(trials))}
        if settings.language_entries:  # An older manifest has no language to compare with.
            self._hashes["items"] = fingerprint(f"{self._hashes['items']} translated".encode())

        by_input: dict[str, WordVectors] = {}
        if any(condition.input.startswith("word2vec") for condition in conditions):
            by_input = vectors_by_input(vectors, settings, trials, trusted=trust_vectors)
            full = by_input["word2vec"]
            source = word_vectors.BUILT_IN_SOURCE if vectors is None else Path(vectors).name
            self._sources["word vectors"] = source
            self._hashes["word vectors"] = fingerprint(np.array(list(full.values())).tobytes())
        for own in filter(None, own_models.values()):
            self._sources |= own.sources
            self._hashes |= own.hashes

        self.simulations, refusals = [], []
        for c in conditions:
            try:
                given = by_input.get(c.input), own_models[c.model], check_every
                self.simulations.append(Simulation(settings, c, trials, *given))
            except TooFewTrialsError as refusal:
                refusals.append(refusal)
        if refusals:  # The smallest limit is the size that every condition allows.
            with located(self._sources["items"]):
                raise min(refusals, key=lambda refusal: refusal.largest)
        for simulation in self.simulations:
            first, _ = simulation.trials(run=1)
            self._hashes[f"trials for {simulation.condition.without_model}"] = _hash_trials(
                first.trials
            )

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        manifest = Manifest(
            task="phrase",
            settings=asdict(self._settings),
            conditions={s.name: asdict(s.condition) for s in self.simulations},
            sources=self._sources,
            hashes=self._hashes,
            published=self._published,
            contrasts=self._contrasts,
        )
        return ResultsFolder.prepare(self._out, manifest, check_every=self._check_every)


def _hash_trials(trials: Sequence[Trial]) -> str:
    return fingerprint("\n".join(f"{t.phrase},{t.picture_text}" for t in trials).encode())
