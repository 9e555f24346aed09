"""From seq2seq conditions to checked simulations and their manifest."""

import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from cogmodel.models.architecture import LM
from cogmodel.runs.data_version import HOW_REPEATS_WERE_DISCARDED
from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.grammars import hash_entry, store_grammar
from cogmodel.runs.manifest import Manifest
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus, Trees
from cogmodel.seq2seq.run import Simulation
from cogmodel.seq2seq.training_set import store_training_set
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from stimuli.io.errors import InputError
from stimuli.syntax.coverage import HOW_TO_GET_A_KEY
from stimuli.syntax.files import read_dataset
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.sampling import DATA_VERSION
from stimuli.syntax.tasks import Sizes, built_in_name, generate, has_versions

_TIMED_UPDATES = 20


class Seq2SeqStudy:
    """Conditions with their data. Creating one checks everything that can be wrong.

    With `data`, the conditions' task is the user's files; otherwise it is generated, from the
    user's `grammar` if there is one.
    """

    def __init__(
        self,
        conditions: Sequence[Condition],
        *,
        seed: int,
        data_seed: int,
        data_version: int,
        sizes: Sizes,
        data: Path | str | None,
        out: Path,
        own: OwnModel | None,
        published: list[dict[str, Any]],
        key_word: int | None = None,
        grammar: Grammar | None = None,
    ):
        only_lm = all(condition.objective == LM for condition in conditions)

        @cache
        def corpus(task: str, share: float, trees: Trees) -> Corpus:
            if data is None:
                dataset = generate(
                    built_in_name(task) or task,
                    data_seed,
                    sizes,
                    grammar=grammar,
                    unambiguous_share=share,
                    data_version=data_version,
                )
                if not dataset.gen:
                    raise InputError("these sizes leave the gen set empty. Use a larger test set.")
                return Corpus(dataset, trees, grammar=grammar)
            source, target = (strategy == "correct" for strategy in trees)
            files = read_dataset(data, input_trees=source, target_trees=target, allow_plain=only_lm)
            return Corpus(files, trees, key_word=key_word)

        self._out, self._settings = out, {"seed": seed, "data_seed": data_seed, **asdict(sizes)}
        self._settings["data_version"] = data_version
        self._own, self._published, self._own_data = own, published, data is not None
        self._source = "generated from the grammar"
        if data is not None:
            self._source = "read from the researcher's files"
        elif grammar:
            self._source = f"generated from the researcher's grammar {grammar.path.name}"
        self._corpora: dict[str, Corpus] = {}
        self._hashes: dict[str, str] = {}
        self.simulations = []
        for c in conditions:
            share, trees = c.unambiguous_share, c.architecture().trees(c.parse_strategy)
            # A user's brackets are part of the data, so their files are kept without trees.
            kept = self._corpora[c.task] = corpus(c.task, share, (None, None) if data else trees)
            dose = f" with an unambiguous share of {share:.10g}" if share else ""
            self._hashes |= hash_entry(c.task, grammar) if grammar else {}
            self._hashes[f"sentences for {c.task}{dose}"] = kept.hash
            self.simulations.append(Simulation(c, corpus(c.task, share, trees), seed, out, own))

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder. It keeps the sentences that runs answer."""
        corpora, own = self._corpora, self._own
        manifest = Manifest(
            task="seq2seq",
            settings=self._settings,
            conditions={s.name: s.condition.stored for s in self.simulations},
            sources={f"sentences for {task}": self._source for task in corpora}
            | {f"reading of {task}": " ".join(c.notes) for task, c in corpora.items() if c.notes}
            | (own.sources if own else {}),
            hashes=self._hashes | (own.hashes if own else {}),
            published=self._published,
        )
        folder = ResultsFolder.prepare(self._out, manifest)
        version = self._settings["data_version"]
        if version < DATA_VERSION and any(map(has_versions, corpora)):
            print(
                f"Note: {self._out} keeps its data version. {HOW_REPEATS_WERE_DISCARDED[version]} "
                f"A new folder (--out) gets version {DATA_VERSION} by default.",
                file=sys.stderr,
            )
        for task, corpus in corpora.items():
            rows = [(s, *p) for s in corpus.answered for p in zip(*corpus.text(s), strict=True)]
            columns = zip(("split", "input", "target"), zip(*rows, strict=True), strict=True)
            folder.store_data(task, dict(columns))
            if corpus.grammar:
                store_grammar(folder, task, corpus.grammar)
            if self._own_data:
                _store_key(folder, task, corpus)
                store_training_set(folder, task, corpus)
        return folder


def _store_key(folder: ResultsFolder, task: str, corpus: Corpus) -> None:
    """Say how own files were read, and keep what scoring needs. The latest command's counts."""
    for note in corpus.notes:
        print(note, file=sys.stderr)
    if "watched" in corpus.splits:
        count = len(corpus.splits["gen"].source)
        columns: dict[str, list] = {
            "linear": corpus.linear or [""] * count,
            "key_word": [corpus.key_word or 0] * count,
        }
        folder.store_data(f"{task}.key", columns, replace=True)
        if "watched" not in corpus.scorers:
            print(f"The gen set has no known key word. {HOW_TO_GET_A_KEY}", file=sys.stderr)


def seconds_per_update(simulation: Simulation, engine: Engine, runs: int) -> float:
    """The time that an update takes per run here, without loading and storing the weights."""
    size = min(runs, simulation.stack_size(engine))
    stack, draws = [simulation.start(n) for n in range(size)], [simulation.draws(0)] * size
    trainer, examples = simulation.trainer(engine), simulation.corpus.splits["train"]

    def timed(count: int) -> float:
        start = time.perf_counter()
        trainer.advance(stack, draws, examples, simulation.training, count, lambda _: None)
        return time.perf_counter() - start

    with engine.one_core_per_worker():
        timed(1)  # This only warms up.
        one, count = timed(1), _TIMED_UPDATES
        while (all_of_them := timed(count)) < 3 * one:  # so that the difference is no noise
            count *= 2
    return (all_of_them - one) / (count - 1) / size
