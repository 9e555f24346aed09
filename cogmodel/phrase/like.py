"""Networks that are trained on one participant's trials, and answer that person's test items."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from math import gcd
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cogmodel.inputs.encoding import Encoder
from cogmodel.phrase.config import LSTM, LikeCondition, Settings
from cogmodel.phrase.materials import fitted_to_list
from cogmodel.phrase.run import choose_model, fit, responses
from cogmodel.runs import choices, experiences
from cogmodel.runs.experiences import Experience, ExperienceError, seed_names
from cogmodel.runs.folder import ResultsFolder, RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.memory import Footprint
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.learner import RunSetup, train
from stimuli.io.errors import InputError
from stimuli.languages import Language
from stimuli.phrase.designs import DESIGNS, TrialSet
from stimuli.phrase.trials import Trial, answer_text
from stimuli.phrase.world import World
from stimuli.responses import VERDICTS

if TYPE_CHECKING:
    from cogmodel.training.own_model import OwnModel

_SETTINGS = ("design", "seed", "hidden_size", "updates", "language", "language_entries")
"""Those that bear on these runs."""
_trial = lru_cache(maxsize=2**14)(Trial.parse)


class Trials(NamedTuple):
    """One experience as a network gets it."""

    training: TrialSet
    test: list[Trial]
    world: World

    @classmethod
    def of(cls, experience: Experience) -> "Trials":
        """Each update is on the whole set, so blocks that repeat all of it are given once."""
        counts = Counter(experience.training)
        repeats = gcd(*counts.values())
        trials, targets = [], []
        for (texts, taught), count in sorted(counts.items()):
            if taught in VERDICTS:
                raise InputError(
                    f"training taught {taught!r}, which names no object that a network could point "
                    "at. Only training by pointing can be given to it."
                )
            trial = _trial(*texts)
            target = next(answer for answer in trial.answers if answer_text(answer) == taught)
            trials += [trial] * (count // repeats)
            targets += [target] * (count // repeats)
        test = [_trial(*texts) for texts in experience.test]
        _check_words(trials, test)
        return cls(TrialSet(trials, targets), test, World.of([*trials, *test]))


def _check_words(training: Sequence[Trial], test: Sequence[Trial]) -> None:
    said = {word for trial in training for word in trial.phrase.words}
    shown = {word for trial in training for one in trial.picture for word in one.words}
    for trial in test:
        pictured = (word for one in trial.picture for word in one.words)
        lacking = [(word, "phrase") for word in trial.phrase.words if word not in said]
        lacking += [(word, "picture") for word in pictured if word not in shown]
        for word, place in lacking:
            raise InputError(
                f"the test item {str(trial.phrase)!r} has {word!r} in its {place}, and no {place} "
                "in training does. A network that is trained from nothing cannot know it. Put it "
                "into the training, or remove such items from people's tables."
            )


class LikeSimulation:
    """One model's runs. Each is a pure function of the settings and its experience."""

    on_all_cores = False

    def __init__(
        self,
        settings: Settings,
        condition: LikeCondition,
        trials: Sequence[Trials],
        seeds: Sequence[str],
        own: "OwnModel | None",
    ):
        self.name, self.condition = condition.name, condition
        self._settings, self._trials, self._seeds = settings, trials, seeds
        self._built = {}
        for world, test in {of.world: of.test for of in trials}.items():
            encoder = Encoder(DESIGNS[settings.design], world, wording=settings.wording)
            model = choose_model(condition.model, own, encoder, settings.hidden_size, test)
            self._built[world] = encoder, model
        _, self._largest = max(self._built.values(), key=lambda built: built[0].input_size)
        self._most_trials = max(max(len(of.training.trials), len(of.test)) for of in trials)
        self.cost = (1 if condition.model == LSTM else 10) * (self._most_trials + 250.0)

    def engine(self, wanted: Engine) -> Engine:
        return self._largest.engine(wanted)

    def try_out(self, device: str) -> None:
        self._largest.try_out(device)

    def stack_size(self, engine: Engine) -> int:
        return self._largest.stack_size(engine, self._most_trials)

    def footprint(self) -> Footprint:
        return self._largest.footprint(self._most_trials)

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
    ) -> Iterator[tuple[int, RunRecord]]:
        """Runs are stacked as far as their words and their numbers of trials are the same."""
        stacks = defaultdict(list)
        for run in runs:
            of = self._trials[run - 1]
            stacks[of.world, len(of.training.trials), len(of.test)].append(run)
        for stack in stacks.values():
            records = self._train(stack, engine, _as_part(report, len(stack) / len(runs)))
            yield from zip(stack, records, strict=True)

    def _train(self, runs: Sequence[int], engine: Engine, report: OnProgress) -> list[RunRecord]:
        start, setups, tests = time.perf_counter(), [], []
        encoder, model = self._built[self._trials[runs[0] - 1].world]
        for run in runs:
            training, test, _ = self._trials[run - 1]
            seed = derive_seed(self._settings.seed, self.name, self._seeds[run - 1], "init")
            inputs, labels = encoder.encode(training.trials), encoder.labels(training.targets)
            setups.append(RunSetup(model.weights(seed), inputs, labels, seed))
            tests.append(encoder.encode(test))
        with model.learner(setups, engine) as learner:
            for _ in train(learner, [self._settings.updates], report):
                answers = learner.predict(tests)
                fitted = learner.predict([setup.inputs for setup in setups])
        info = {"seconds": round((time.perf_counter() - start) / len(runs), 3)}
        return [
            RunRecord(responses(answers[n]), info | fit(setup, fitted[n]))
            for n, setup in enumerate(setups)
        ]


def _as_part(report: OnProgress, part: float) -> OnProgress:
    return lambda share: report(part * share)


class LikeStudy:
    """Models with experiences. Creating one checks everything that can be wrong."""

    def __init__(
        self,
        settings: Settings,
        conditions: Sequence[LikeCondition],
        *,
        out: Path,
        had: Sequence[Experience],
        language: Language | None,
        own_models: Mapping[str, "OwnModel | None"],
    ):
        self._out, self._experiences, self._own_models = out, had, own_models
        trials: list[Trials] = []
        for run, experience in enumerate(had, start=1):
            try:
                trials.append(Trials.of(experience))
                _check_length(trials[-1], trials[0].world.length)
            except InputError as error:
                raise ExperienceError(str(error), run) from None
        shown = list({trial for of in trials for trial in (*of.training.trials, *of.test)})
        self._settings, seeds = fitted_to_list(settings, shown, language, None), [*seed_names(had)]
        self.simulations = [
            LikeSimulation(self._settings, c, trials, seeds, own_models[c.model])
            for c in conditions
        ]

    def prepare(self) -> ResultsFolder:
        """Create or extend the results folder."""
        settings = {name: asdict(self._settings)[name] for name in _SETTINGS}
        own = list(filter(None, self._own_models.values()))
        return experiences.prepare_folder(
            self._out,
            self._experiences,
            {"kind_of_model": choices.TRAINED, **settings},
            conditions={s.name: asdict(s.condition) for s in self.simulations},
            sources={name: source for model in own for name, source in model.sources.items()},
            hashes={name: digest for model in own for name, digest in model.hashes.items()},
        )


def _check_length(trials: Trials, length: int) -> None:
    for trial in (*trials.training.trials, *trials.test):
        if len(trial.picture) != length:
            raise InputError(
                f"the picture of {str(trial.phrase)!r} has {len(trial.picture)} objects, and "
                f"others have {length}. A network takes one row length, so give each its own study."
            )
