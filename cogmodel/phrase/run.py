"""What a run does: draw trials, train, and answer its tests and the lab's items."""

import time
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from cogmodel.inputs.encoding import Encoder
from cogmodel.inputs.word_vectors import WordVectors
from cogmodel.models.initial_weights import phrase_lstm_weights
from cogmodel.phrase.config import Condition, Settings
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.local import Report
from cogmodel.runs.manifest import library_versions
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.learner import Learner, Lesson, train
from stimuli.phrase.designs import DESIGNS, Regime, TrialSet
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.trials import ANSWERS, Kind, Trial, answer_text


class Simulation:
    """The runs of one condition. Each is a pure function of these arguments and its number."""

    def __init__(
        self,
        settings: Settings,
        condition: Condition,
        items: Sequence[Trial],
        vectors: WordVectors | None = None,
    ):
        self.settings, self.condition, self._items = settings, condition, list(items)
        self.name = condition.name
        divergent = frozenset(item for item in items if item.kind is Kind.DIVERGENT)
        self._regime = Regime(
            design=settings.design,
            triangles=settings.triangles,
            training=condition.training,
            train_size=condition.train_size,
            ambiguous_share=condition.ambiguous_share,
            withheld=divergent if condition.withhold_items else frozenset(),
        )
        words = {*self._regime.colours, *self._regime.shapes, *words_in(items)}
        self._encoder = Encoder(DESIGNS[settings.design], words, vectors)
        self._word_width = 10 if vectors is None else len(vectors["ball"])
        self._versions = library_versions()

    @property
    def cost(self) -> float:
        """Roughly a run's time, counted in trials. An update has a fixed part too."""
        return self.condition.train_size + 250 + self._word_width

    @property
    def bytes_per_run(self) -> int:
        """A generous estimate of what one run takes in the torch engine."""
        inputs, hidden = self._encoder.input_size, self.settings.hidden_size
        trials = max(self.condition.train_size, 200 + len(self._items))
        return 4 * (trials * (2 * inputs + 40 * hidden) + 32 * (inputs + hidden) * hidden)

    def trials(self, run: int) -> tuple[TrialSet, dict[str, TrialSet]]:
        """A run's training set, with the labels that it is taught, and its test sets."""
        shared = Random(derive_seed(self.settings.seed, "generalization test"))
        training, tests = self._regime.draw(Random(self._seed(run, "data")), shared)
        if labels := self.condition.random_labels:
            rng = Random(self._seed(run, "labels"))
            training = training._replace(targets=rng.choices(labels, k=len(training.trials)))
        return training, tests

    def run(
        self, runs: Sequence[int], engine: Engine, report: Report
    ) -> list[tuple[int, RunRecord]]:
        """Train a stack of runs, and test each."""
        start = time.perf_counter()
        trainings, tests = zip(*map(self.trials, runs), strict=True)
        lessons = [self._lesson(*pair) for pair in zip(runs, trainings, strict=True)]
        learner = _learner(lessons, engine)
        train(learner, self.settings.updates, report)

        fitted = learner.predict([lesson.inputs for lesson in lessons])
        questions = [self._questions(*pair) for pair in zip(trainings, tests, strict=True)]
        probabilities = learner.predict([self._encoder.encode(trials) for trials, _ in questions])
        info = {
            "engine": engine.name,
            "device": engine.device,
            "seconds": round((time.perf_counter() - start) / len(runs), 3),
            "versions": self._versions,
        }
        return [
            (run, RunRecord(columns | _responses(answer), info | _fit(lesson, fit), weights))
            for run, (_, columns), answer, lesson, fit, weights in zip(
                runs, questions, probabilities, lessons, fitted, learner.weights(), strict=True
            )
        ]

    def _seed(self, run: int, purpose: str) -> int:
        # Conditions get streams of their own, because the ANOVA takes groups to be independent.
        return derive_seed(self.settings.seed, self.name, run, purpose)

    def _lesson(self, run: int, training: TrialSet) -> Lesson:
        rng = np.random.default_rng(self._seed(run, "init"))
        sizes = self._encoder.input_size, self.settings.hidden_size, len(ANSWERS)
        inputs = self._encoder.encode(training.trials)
        return Lesson(phrase_lstm_weights(*sizes, rng), inputs, np.array(training.targets) - 1)

    def _questions(
        self, training: TrialSet, tests: dict[str, TrialSet]
    ) -> tuple[list[Trial], dict[str, Any]]:
        """All trials that a run answers, and their columns. The lab's items have no target."""
        rows = [
            (name, trial, answer_text(target))
            for name, test in tests.items()
            for trial, target in zip(*test, strict=True)
        ]
        names, trials, targets = zip(*rows, *((LAB_TEST, i, "") for i in self._items), strict=True)
        seen = set(training.trials)
        return list(trials), {
            "test": names,
            "phrase": [str(trial.phrase) for trial in trials],
            "picture": [trial.picture_text for trial in trials],
            "target": targets,
            "trained_on": [trial in seen for trial in trials],
        }


def words_in(items: Sequence[Trial]) -> set[str]:
    """The colours and shapes that some trials name or show."""
    objects = {shown for item in items for shown in (item.phrase.match, *item.picture)}
    return {word for shown in objects for word in shown}


def _learner(lessons: Sequence[Lesson], engine: Engine) -> Learner:
    if engine.name == "numba":
        from cogmodel.training.phrase.kernel_engine import KernelLearner

        return KernelLearner(*lessons)
    from cogmodel.training.phrase.torch_engine import TorchLearner

    return TorchLearner(lessons, engine.device)


def _responses(probabilities: np.ndarray) -> dict[str, Any]:
    return {
        "response": [answer_text(ANSWERS[best]) for best in probabilities.argmax(axis=1)],
        **{f"p_{answer_text(a)}": p for a, p in zip(ANSWERS, probabilities.T, strict=True)},
    }


def _fit(lesson: Lesson, probabilities: np.ndarray) -> dict[str, float]:
    return {"train_accuracy": 100 * float(np.mean(probabilities.argmax(axis=1) == lesson.labels))}
