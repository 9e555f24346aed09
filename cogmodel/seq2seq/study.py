"""From seq2seq conditions to checked simulations and their manifest."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.manifest import Manifest
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus, Trees
from cogmodel.seq2seq.run import ANSWERED, Simulation
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from stimuli.syntax.files import read_dataset
from stimuli.syntax.tasks import Sizes, generate

_TIMED_UPDATES = 20


class Study:
    """Conditions with their data. Creating one checks everything that can be wrong.

    With `data`, the conditions' task is the user's files; otherwise it is generated.
    """

    def __init__(
        self,
        conditions: Sequence[Condition],
        *,
        seed: int,
        data_seed: int,
        sizes: Sizes,
        data: Path | str | None,
        out: Path,
        own: OwnModel | None,
        published: list[dict[str, Any]],
    ):
        @cache
        def corpus(task: str, trees: Trees) -> Corpus:
            if data is None:
                return Corpus(generate(task, data_seed, sizes), trees)
            source, target = (strategy == "correct" for strategy in trees)
            return Corpus(read_dataset(data, input_trees=source, target_trees=target), trees)

        self._out, self._settings = out, {"seed": seed, "data_seed": data_seed, **asdict(sizes)}
        self._own, self._published = own, published
        self._source = (
            "generated from the grammar" if data is None else "read from the researcher's files"
        )
        # A user's brackets are part of the data, so those files are kept as written, without trees.
        self._corpora = {
            c.task: corpus(
                c.task, (None, None) if data else c.architecture().trees(c.parse_strategy)
            )
            for c in conditions
        }
        self.simulations = [
            Simulation(c, corpus(c.task, c.architecture().trees(c.parse_strategy)), seed, out, own)
            for c in conditions
        ]

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder. It keeps the sentences that runs answer."""
        corpora, own = self._corpora, self._own
        manifest = Manifest(
            task="seq2seq",
            settings=self._settings,
            conditions={s.name: asdict(s.condition) for s in self.simulations},
            sources={f"sentences for {task}": self._source for task in corpora}
            | (own.sources if own else {}),
            hashes={f"sentences for {task}": corpus.hash for task, corpus in corpora.items()}
            | (own.hashes if own else {}),
            published=self._published,
        )
        folder = ResultsFolder.prepare(self._out, manifest)
        for task, corpus in corpora.items():
            rows = [(s, *pair) for s in ANSWERED for pair in zip(*corpus.text(s), strict=True)]
            columns = zip(("split", "input", "target"), zip(*rows, strict=True), strict=True)
            folder.store_data(task, dict(columns))
        return folder


def seconds_per_update(simulation: Simulation, engine: Engine, runs: int) -> float:
    """The time that an update takes per run here, measured on a few."""
    size = min(runs, simulation.stack_size(engine))
    stack, draws = [simulation.start(n) for n in range(size)], [simulation.draws(0)] * size
    trainer, examples = simulation.trainer(engine), simulation.corpus.splits["train"]
    with engine.one_core_per_worker():
        for count in (1, _TIMED_UPDATES):  # The first only warms up.
            start = time.perf_counter()
            trainer.advance(stack, draws, examples, simulation.training, count, lambda _: None)
    return (time.perf_counter() - start) / _TIMED_UPDATES / size
