"""A phrase model that is given the phrase's structure, and a flat twin with the same parts.

Neither knows what any word means, or how to count. They differ only in what the ordinal ranges
over: the objects that the other words pick out, or the whole row.
"""

from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from cogmodel.models.initial_weights import Weights, orthogonal
from cogmodel.models.layers import StackedLinear, default_weights

SIZE = 16
_NEVER = 1e-6


class Fit(nn.Module):
    """How well a word fits each of some things, from 0 to 1."""

    def __init__(self, runs: int, word_width: int, thing_width: int):
        super().__init__()
        self.meaning = StackedLinear(runs, word_width, 2 * SIZE)
        self.wanted = StackedLinear(runs, 2 * SIZE, thing_width, bias=False)

    def forward(self, word: Tensor, things: Tensor) -> Tensor:
        """(runs, trials, width) and (objects, runs, trials, width) to (objects, runs, trials)."""
        return (self.wanted(self.meaning(word)) * things).sum(dim=-1).sigmoid()


class Tally(nn.Module):
    """A recurrent state that takes one learned step at each member of a set, from left to right."""

    def __init__(self, runs: int):
        super().__init__()
        self.start = nn.Parameter(torch.zeros(runs, 1, SIZE))
        self.step = StackedLinear(runs, SIZE, SIZE)

    def forward(self, members: Tensor) -> Tensor:
        """Each object's degree of membership, (objects, runs, trials), to the state before it."""
        states = [self.start.expand(-1, members.shape[-1], -1)]
        for member in members[:-1].unsqueeze(-1):
            states.append(states[-1].lerp(self.step(states[-1]).tanh(), member))
        return torch.stack(states)


class StructuredPhrase(nn.Module):
    """[ordinal [adjective noun]]. The answers are the objects, and last *absent*.

    It is told which step is the ordinal, and the order of the other words is nothing to it. With
    `skip_empty`, a step of all zeros fits every object.
    """

    def __init__(
        self,
        runs: int,
        word_width: int,
        objects: int,
        object_width: int,
        *,
        ordinal_step: int = 0,
        skip_empty: bool = False,
    ):
        super().__init__()
        self._ordinal_step, self._skip_empty = ordinal_step, skip_empty
        self._word_width, self._objects = word_width, objects
        self.describes = Fit(runs, word_width, object_width)
        self.tally = Tally(runs)
        self.ranks = Fit(runs, word_width, SIZE)

    def forward(self, inputs: Tensor) -> Tensor:
        """(runs, trials, steps, input size) to logits (runs, trials, answers)."""
        _, _, chosen = self.steps(inputs)
        return _first(chosen.movedim(0, -1))

    def steps(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """How far each object is picked out, the tally before it, and how far it is chosen.

        Each starts with the axes (objects, runs, trials).
        """
        words = list(inputs[..., :-1, : self._word_width].unbind(dim=-2))
        ordinal = words.pop(self._ordinal_step)
        picture = inputs[..., -1, self._word_width :]
        objects = picture.unflatten(-1, (self._objects, -1)).movedim(-2, 0)
        fits = [self.describes(word, objects) for word in words]
        if self._skip_empty:
            fits = [fit.where(word.any(dim=-1), 1) for fit, word in zip(fits, words, strict=True)]
        picked = reduce(torch.mul, fits)
        tally = self.tally(self.domain(picked))
        return picked, tally, picked * self.ranks(ordinal, tally)

    def domain(self, picked: Tensor) -> Tensor:
        """What the ordinal ranges over, given the degree to which each object is picked out."""
        return picked

    def random_weights(self, rng: np.random.Generator) -> Weights:
        """One run's starting weights. An orthogonal step keeps successive states apart."""
        step = orthogonal(SIZE, SIZE, rng).astype(np.float32)
        return default_weights(self, rng) | {"tally.step.weight": step}


class FlatPhrase(StructuredPhrase):
    """[ordinal] [adjective] [noun]: each word constrains the picture by itself."""

    def domain(self, picked: Tensor) -> Tensor:
        return torch.ones_like(picked[..., :1])


def _first(chosen: Tensor) -> Tensor:
    """The log probability that each object is the first to be chosen, and last that none is."""
    passed = (1 - chosen + _NEVER).log().cumsum(dim=-1)
    return pad((chosen + _NEVER).log(), (0, 1)) + pad(passed, (1, 0))
