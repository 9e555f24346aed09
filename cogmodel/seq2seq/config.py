"""The frozen settings of seq2seq simulations."""

from dataclasses import dataclass, replace
from typing import Any

from cogmodel.models.architecture import TREE, Architecture
from stimuli.errors import InputError, check_choice, check_whole_number
from stimuli.syntax.tasks import TASKS

OPTIMIZERS = ("sgd", "adam")
PARSE_STRATEGIES = ("correct", "right_branching")

_WITH_TREES = {"batch_size": 1, "check_every": 5_000, "min_updates": 150_000}
_MOST_UPDATES = 10**8
_LARGEST_FLOAT32 = 3e38


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A task, a model and its training. The defaults are the paper's for sequential models."""

    task: str
    encoder: str = "GRU"
    decoder: str = "GRU"
    attention: str = "none"
    parse_strategy: str = "correct"
    hidden_size: int = 256
    optimizer: str = "sgd"
    lr: float = 0.001
    batch_size: int = 5
    check_every: int = 1_000
    min_updates: int = 30_000
    patience: int = 3
    max_updates: int | None = None

    @classmethod
    def as_in_paper(cls, **given: Any) -> "Condition":
        """A condition in which all that is not given follows the paper's protocol for it."""
        trees = _WITH_TREES if TREE in (given.get("encoder"), given.get("decoder")) else {}
        brackets = given["task"] in TASKS and TASKS[given["task"]].bracketed
        if trees and brackets:
            raise InputError(
                f"{given['task']} spells its trees out for sequential models. "
                f"With a tree model, use --task {TASKS[given['task']].family}."
            )
        condition = cls(**{**trees, **({"patience": 6} if brackets else {}), **given})
        # The authors' option lines give a parse strategy even where there is no tree to parse.
        return condition if trees else replace(condition, parse_strategy=cls.parse_strategy)

    def __post_init__(self) -> None:
        self.architecture()
        check_choice("parse strategy", self.parse_strategy, PARSE_STRATEGIES)
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        if not (isinstance(self.lr, int | float) and 0 < self.lr <= _LARGEST_FLOAT32):
            raise InputError(f"the learning rate must be a finite number above 0, not {self.lr!r}.")
        check_whole_number("the batch size", self.batch_size, 1, 1024)
        check_whole_number("the patience", self.patience, 1, 10_000)
        check_whole_number("the number of updates between checks", self.check_every, 1, 10**6)
        check_whole_number("the least number of updates", self.min_updates, 0, _MOST_UPDATES)
        if self.max_updates is not None:
            check_whole_number("the greatest number of updates", self.max_updates, 1, _MOST_UPDATES)

    def architecture(self, **sizes: int) -> Architecture:
        """The model, with the sizes that depend on the data."""
        return Architecture(
            encoder=self.encoder,
            decoder=self.decoder,
            attention=self.attention,
            hidden_size=self.hidden_size,
            **sizes,
        )

    @property
    def name(self) -> str:
        """The condition's folder, spelled like the authors' folders, and part of its seeds."""
        parts = [self.task, self.encoder, self.decoder, self.attention, f"{self.lr:.10g}"]
        parts += [str(self.hidden_size), *{self.parse_strategy} - {"correct"}]
        return "_".join(parts)

    @property
    def expected_updates(self) -> int:
        """A guess at a run's length: the authors' runs took about 1.3 times the least."""
        guess = max(round(1.3 * self.min_updates), (self.patience + 1) * self.check_every)
        return min(guess, self.max_updates or guess)
