"""What a run does: draw trials, train, and answer its tests and the lab's items."""

import time
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from cogmodel.inputs.encoding import Encoder
from cogmodel.inputs.word_vectors import WordVectors
from cogmodel.models.initial_weights import Weights
from cogmodel.phrase import models
from cogmodel.phrase.config import LSTM, Condition, Settings
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.memory import Footprint
from cogmodel.runs.run_files import Checks
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.learner import RunSetup, train
from stimuli.phrase.designs import DESIGNS, Regime, TrialSet
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.trials import Kind, Trial, answer_text, answers_to
from stimuli.phrase.world import own_world

if TYPE_CHECKING:
    from cogmodel.phrase.torch_models import Own
    from cogmodel.training.own_model import OwnModel


class Simulation:
    """The runs of one condition. Each is a pure function of these arguments and its number."""

    on_all_cores = False

    def __init__(
        self,
        settings: Settings,
        condition: Condition,
        items: Sequence[Trial],
        vectors: WordVectors | None = None,
        own: "OwnModel | None" = None,
        check_every: int | None = None,
    ):
        self._check_every = check_every
        self.settings, self.condition, self.items = settings, condition, list(items)
        self.name = condition.name
        divergent = frozenset(item for item in items if item.kind is Kind.DIVERGENT)
        self.regime = Regime(
            design=settings.design,
            triangles=settings.triangles,
            training=condition.training,
            train_size=condition.train_size,
            ambiguous_share=condition.ambiguous_share,
            withheld=divergent if condition.withhold_items else frozenset(),
            own_world=own_world(items),
            novel=settings.novel,
        )
        world = self.regime.world.showing(items)
        self.encoder = Encoder(DESIGNS[settings.design], world, vectors, settings.wording)
        self._most_trials = max(condition.train_size, 200 + len(items))
        examples = self.trials(run=1)[1].popitem()[1].trials if own else []
        self.model = choose_model(
            condition.model, own, self.encoder, settings.hidden_size, examples
        )

    @property
    def cost(self) -> float:
        """Roughly a run's time, counted in trials. An update has a fixed part too."""
        slower = 1 if self.condition.model == LSTM else 10
        return slower * (self.condition.train_size + 250 + self.encoder.word_width)

    def engine(self, wanted: Engine) -> Engine:
        return self.model.engine(wanted)

    def try_out(self, device: str) -> None:
        self.model.try_out(device)

    def stack_size(self, engine: Engine) -> int:
        return self.model.stack_size(engine, self._most_trials)

    def footprint(self) -> Footprint:
        return self.model.footprint(self._most_trials)

    def trials(self, run: int) -> tuple[TrialSet, dict[str, TrialSet]]:
        """A run's training set, with the labels that it is taught, and its test sets."""
        shared = Random(derive_seed(self.settings.seed, "generalization test"))
        training, tests = self.regime.draw(Random(self._seed(run, "data")), shared)
        if labels := self.condition.random_labels:
            rng = Random(self._seed(run, "labels"))
            answers = [answers_to(self.encoder.length)[label - 1] for label in labels]
            training = training._replace(targets=rng.choices(answers, k=len(training.trials)))
        return training, tests

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> list[tuple[int, RunRecord]]:
        """Train a stack of runs, and test each."""
        start = time.perf_counter()
        trainings, tests = zip(*map(self.trials, runs), strict=True)
        setups = [self._setup(*pair) for pair in zip(runs, trainings, strict=True)]
        tested = [self._test_trials(*pair) for pair in zip(trainings, tests, strict=True)]
        inputs = [self.encoder.encode(trials) for trials, _ in tested]
        checks: list[Checks] = [{} for _ in runs]
        updates, every = self.settings.updates, self._check_every
        pauses = [*range(0, updates, every), updates] if every else [updates]
        with self.model.learner(setups, engine) as learner:
            for done in train(learner, pauses, report):
                probabilities = learner.predict(inputs)
                if every:
                    for run_checks, of_run in zip(checks, probabilities, strict=True):
                        run_checks[done] = np.array(_most_probable(of_run))
            fitted = learner.predict([setup.inputs for setup in setups])
        info = {"seconds": round((time.perf_counter() - start) / len(runs), 3)}
        records = []
        for n, weights in enumerate(learner.weights()):
            answers = tested[n][1] | responses(probabilities[n])
            records.append(RunRecord(answers, info | fit(setups[n], fitted[n]), weights, checks[n]))
        return list(zip(runs, records, strict=True))

    def starting_weights(self, run: int) -> Weights:
        """A run's weights before its first update."""
        return self.model.weights(self._seed(run, "init"))

    def _seed(self, run: int, purpose: str) -> int:
        # Conditions get streams of their own, because the ANOVA takes groups to be independent.
        name = self.name if purpose == "init" else self.condition.without_model
        return derive_seed(self.settings.seed, name, run, purpose)

    def _setup(self, run: int, training: TrialSet) -> RunSetup:
        seed, inputs = self._seed(run, "init"), self.encoder.encode(training.trials)
        return RunSetup(
            self.starting_weights(run), inputs, self.encoder.labels(training.targets), seed
        )

    def _test_trials(
        self, training: TrialSet, tests: dict[str, TrialSet]
    ) -> tuple[list[Trial], dict[str, Any]]:
        """All trials that a run answers, and their columns. The lab's items have no target."""
        rows = [
            (name, trial, answer_text(target))
            for name, test in tests.items()
            for trial, target in zip(*test, strict=True)
        ]
        names, trials, targets = zip(*rows, *((LAB_TEST, i, "") for i in self.items), strict=True)
        seen = set(training.trials)
        return list(trials), {
            "test": names,
            "phrase": [str(trial.phrase) for trial in trials],
            "picture": [trial.picture_text for trial in trials],
            "target": targets,
            "trained_on": [trial in seen for trial in trials],
        }


def choose_model(
    name: str, own: "OwnModel | None", encoder: Encoder, hidden_size: int, examples: list[Trial]
) -> "models.LSTM | Own":
    """A researcher's own model is tried out on the `examples`."""
    if name == LSTM and not own:
        return models.LSTM(encoder, hidden_size)
    from cogmodel.phrase import torch_models

    if own:
        return torch_models.Own(own, encoder.encode((7 * examples)[:7]), encoder.outputs)
    return torch_models.Structured(encoder, flat=name == "flat")


def responses(probabilities: np.ndarray) -> dict[str, Any]:
    """The columns for the most probable answer, and for each one's probability."""
    columns = zip(_answers(probabilities), probabilities.T, strict=True)
    return {"response": _most_probable(probabilities), **{f"p_{a}": p for a, p in columns}}


def _most_probable(probabilities: np.ndarray) -> list[str]:
    answers = _answers(probabilities)
    return [answers[best] for best in probabilities.argmax(axis=1)]


def _answers(probabilities: np.ndarray) -> list[str]:
    return list(map(answer_text, answers_to(probabilities.shape[1] - 1)))


def fit(setup: RunSetup, probabilities: np.ndarray) -> dict[str, float]:
    """What a run's file says of its answers to its own training trials."""
    return {"train_accuracy": 100 * float(np.mean(probabilities.argmax(axis=1) == setup.labels))}
