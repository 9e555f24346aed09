"""A trained phrase model, which answers trials and shows what it computes on the way."""

from collections.abc import Iterable, Iterator
from os import PathLike
from random import Random
from typing import TypeAlias

import pandas as pd
import torch

from cogmodel.models.initial_weights import Weights
from cogmodel.models.inside.activations import AttentionWeights, HiddenStates, merged, only
from cogmodel.phrase import inspection
from cogmodel.phrase.run import Simulation, responses
from stimuli.io.arguments import takes_numpy_numbers
from stimuli.io.errors import InputError, check_seed, check_whole_number
from stimuli.phrase.items import LAB_TEST, read_items
from stimuli.phrase.table import trial_table, trials_in
from stimuli.phrase.trials import Trial

Trials: TypeAlias = pd.DataFrame | Iterable[Trial] | PathLike[str] | str
_AT_ONCE = 1000
_MOST_RANDOM_TRIALS = 100_000


class TrainedModel:
    """One run of the phrase task, as `simulations.phrase.load_model` gives it.

    Attributes:
        condition: The name of its condition.
        run: Its number.
        weights: Its parameters by name, as NumPy arrays.
    """

    def __init__(self, simulation: Simulation, run: int, weights: Weights):
        self._simulation = simulation
        self.condition, self.run, self.weights = simulation.name, run, weights
        self._module = simulation.model.module(weights).eval()

    def __repr__(self) -> str:
        return f"<phrase model: run {self.run} of {self.condition}>"

    def trials(self) -> pd.DataFrame:
        """The trials that this run was trained and tested on, and the item list.

        Returns:
            A row per trial. `set` is `training`, a test's name, or `lab` for the item list. The
            other columns are those of `random_trials`.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> load_model(results).trials()["set"].unique().tolist()
            ['training', 'divergent', 'lab']
        """
        training, tests = self._simulation.trials(self.run)
        sets = {name: drawn.trials for name, drawn in ({"training": training} | tests).items()}
        sets[LAB_TEST] = self._simulation.items
        table = self._table([trial for trials in sets.values() for trial in trials])
        table.insert(0, "set", [name for name, trials in sets.items() for _ in trials])
        return table

    @takes_numpy_numbers
    def random_trials(self, count: int = 1000, *, seed: int = 0) -> pd.DataFrame:
        """Different trials, drawn evenly from all that this run's words and objects allow.

        Unlike the run's own sets they are not chosen by kind, which a probe could exploit.

        Args:
            count: How many. Two colours of balls allow 3,072.
            seed: Of the draw.

        Returns:
            A row per trial: `phrase` and `picture`; its `ordinal`, `colour` (the adjectives) and
            `shape` (the noun); its `kind`, `hierarchical_answer` and `linear_answer`; `object_1`
            and so on; `count_1` and so on, the number of objects up to that position that match
            the phrase; and whether the run was `trained_on` it.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> trials = load_model(results).random_trials(200)
            >>> bool((trials["count_8"] >= trials["count_4"]).all())
            True
        """
        world = self._simulation.regime.world
        most = min(world.size, _MOST_RANDOM_TRIALS)
        check_whole_number("the number of trials", count, 1, most)
        check_seed(seed)
        return self._table(world.sample(count, Random(seed)))

    def evaluate(self, trials: Trials) -> pd.DataFrame:
        """The model's answer to each trial.

        Args:
            trials: A DataFrame with `phrase` and `picture`, `Trial` objects, or an item list.

        Returns:
            A row per trial, under a DataFrame's own index: `phrase`, `picture`, the `response`
            (a position or `absent`), and the probabilities `p_1`, `p_2` and so on to `p_absent`.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> model = load_model(results)
            >>> model.evaluate(model.random_trials(5)).shape
            (5, 12)
        """
        listed = self._listed(trials)
        encode = self._simulation.encoder.encode
        logits = [inspection.logits(self._module, encode(batch)) for _, batch in _batches(listed)]
        columns = {
            "phrase": [str(trial.phrase) for trial in listed],
            "picture": [trial.picture_text for trial in listed],
            **responses(torch.cat(logits).softmax(dim=-1).numpy()),
        }
        return pd.DataFrame(columns, trials.index if isinstance(trials, pd.DataFrame) else None)

    def hidden_states(self, trials: Trials) -> dict[str, HiddenStates]:
        """What each layer holds at each step.

        Args:
            trials: A DataFrame with `phrase` and `picture`, `Trial` objects, or an item list.

        Returns:
            By layer, `values` of shape `(trials, positions, units)` and `tokens` of shape
            `(trials, positions)`. The LSTM has `hidden` and `cell`, after each word and the
            whole picture. The structured and flat models have a position per object:
            the `tally` before it, and the degrees to which it is `picked` by adjectives and noun
            and `chosen` by all words. Your own model has its layers' names.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> model = load_model(results)
            >>> model.hidden_states(model.random_trials(5))["hidden"].values.shape
            (5, 4, 100)
        """
        return only(HiddenStates, self._activations(trials))

    def attention(self, trials: Trials) -> dict[str, AttentionWeights]:
        """The weights of each attention layer. Only a model of your own can have any.

        Args:
            trials: A DataFrame with `phrase` and `picture`, `Trial` objects, or an item list.

        Returns:
            By layer, `values` of shape `(trials, heads, queries, keys)`, with the tokens of its
            `queries` and `keys`. It is empty for a model without attention.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> model = load_model(results)
            >>> model.attention(model.random_trials(5))
            {}
        """
        return only(AttentionWeights, self._activations(trials))

    def untrained(self) -> "TrainedModel":
        """This run before its first update: the control that a probe must beat.

        Returns:
            A model with the same methods, and this run's starting weights.

        Example:
            >>> from simulations.phrase import load_model, simulate
            >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
            >>> float(load_model(results).untrained().weights["output.bias"].max())
            0.0
        """
        return TrainedModel(self._simulation, self.run, self._simulation.starting_weights(self.run))

    def _table(self, trials: list[Trial]) -> pd.DataFrame:
        seen = set(self._simulation.trials(self.run)[0].trials)
        return trial_table(trials).assign(trained_on=[trial in seen for trial in trials])

    def _listed(self, given: Trials) -> list[Trial]:
        if isinstance(given, pd.DataFrame):
            trials = trials_in(given)
        elif isinstance(given, Trial):
            trials = [given]
        else:
            trials = list(read_items(str(given)) if isinstance(given, str | PathLike) else given)
        if not trials or not all(isinstance(trial, Trial) for trial in trials):
            raise InputError("there are no trials. Give a DataFrame with `phrase` and `picture`.")
        return trials

    def _activations(self, trials: Trials) -> dict[str, HiddenStates | AttentionWeights]:
        return merged(
            [
                (rows, inspection.activations(self._module, batch, self._simulation.encoder))
                for rows, batch in _batches(self._listed(trials))
            ]
        )


def _batches(trials: list[Trial]) -> Iterator[tuple[range, list[Trial]]]:
    for start in range(0, len(trials), _AT_ONCE):
        batch = trials[start : start + _AT_ONCE]
        yield range(start, start + len(batch)), batch
