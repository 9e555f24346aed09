"""The frozen settings of seq2seq simulations."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from cogmodel.models.architecture import LM, SEQ2SEQ, TRANSFORMER, TREE, Architecture
from stimuli.io.errors import InputError, as_spelled_in, check_choice, check_whole_number
from stimuli.syntax.tasks import TASKS, built_in_name, check_unambiguous_share

OPTIMIZERS = ("sgd", "adam")
PRECISIONS = ("float32", "bfloat16")
PARSE_STRATEGIES = ("correct", "right_branching")

_WITH_TREES = {"batch_size": 1, "check_every": 5_000, "min_updates": 150_000}
_BEYOND_THE_PAPER = {"optimizer": "adam", "batch_size": 32, "min_updates": 5_000}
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
    updates: int | None = None
    objective: str = SEQ2SEQ
    layers: int = 1
    unambiguous_share: float = 0
    precision: str = "float32"

    @classmethod
    def as_in_paper(cls, **given: Any) -> "Condition":
        """A condition in which all that is not given follows the paper's protocol for it."""
        trees = _WITH_TREES if TREE in (given.get("encoder"), given.get("decoder")) else {}
        task = TASKS.get(built_in_name(given["task"]) or "")
        brackets = task is not None and task.bracketed
        if task and trees and brackets:
            raise InputError(
                f"{given['task']} spells its trees out for sequential models. "
                f"With a tree model, use --task {task.family}."
            )
        if given.get("updates") and (
            clash := given.keys() & {"patience", "min_updates", "max_updates"}
        ):
            flag = min(clash).replace("_", "-")
            raise InputError(f"--updates fixes the length of a run. Drop that, or --{flag}.")
        given = _with_both_sides(given)
        protocol: dict[str, Any] = trees | ({"patience": 6} if brackets else {})
        if not cls(**given).architecture().in_paper:
            protocol |= _BEYOND_THE_PAPER
        condition = cls(**protocol | given)
        # The authors' option lines give a parse strategy even where there is no tree to parse.
        return condition if trees else replace(condition, parse_strategy=cls.parse_strategy)

    def __post_init__(self) -> None:
        self.architecture()
        check_unambiguous_share(self.task, self.unambiguous_share)
        check_choice("parse strategy", self.parse_strategy, PARSE_STRATEGIES)
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("precision", self.precision, PRECISIONS)
        if self.precision != Condition.precision and self.decoder != TRANSFORMER:
            raise InputError("only Transformers train in another precision. Drop --precision.")
        if not (isinstance(self.lr, int | float) and 0 < self.lr <= _LARGEST_FLOAT32):
            raise InputError(f"the learning rate must be a finite number above 0, not {self.lr!r}.")
        check_whole_number("the batch size", self.batch_size, 1, 1024)
        check_whole_number("the patience", self.patience, 1, 10_000)
        check_whole_number("the number of updates between checks", self.check_every, 1, 10**6)
        check_whole_number("the least number of updates", self.min_updates, 0, _MOST_UPDATES)
        if self.updates is not None:
            check_whole_number("the number of updates", self.updates, 1, _MOST_UPDATES)
        if self.max_updates is not None:
            check_whole_number("the greatest number of updates", self.max_updates, 1, _MOST_UPDATES)

    def architecture(self, **sizes: int) -> Architecture:
        """The model, with the sizes that depend on the data."""
        return Architecture(
            encoder=self.encoder,
            decoder=self.decoder,
            attention=self.attention,
            hidden_size=self.hidden_size,
            objective=self.objective,
            layers=self.layers,
            **sizes,
        )

    @property
    def name(self) -> str:
        """The condition's folder, spelled like the authors' folders, and part of its seeds."""
        model, rate, size = self.architecture(), f"{self.lr:.10g}", str(self.hidden_size)
        if model.of_cells:
            parts = [self.encoder, self.decoder, self.attention, rate, size]
            parts += {self.parse_strategy} - {"correct"}
        else:
            parts = [self.objective, self.decoder, rate]
            parts += [] if model.own else [f"{self.layers}x{size}"]
        if self.updates:
            parts.append(f"{self.updates}updates")
        if self.unambiguous_share:
            parts.append(f"{self.unambiguous_share:.10g}unambiguous")
        if self.precision != Condition.precision:
            parts.append(self.precision)
        return "_".join([self.task, *parts])

    @property
    def stored(self) -> dict[str, Any]:
        """The settings as files keep them. Two defaults are left out, as they are from the name."""
        settings = asdict(self)
        for name in ("unambiguous_share", "precision"):
            if settings[name] == getattr(Condition, name):
                del settings[name]
        return settings

    @property
    def expected_updates(self) -> int:
        """A guess at a run's length: the authors' runs took about 1.3 times the least."""
        guess = max(round(1.3 * self.min_updates), (self.patience + 1) * self.check_every)
        return self.updates or min(guess, self.max_updates or guess)


def known_strategy(typed: str) -> str:
    """A parse strategy, in any spelling that the commands accept."""
    strategy = as_spelled_in(PARSE_STRATEGIES, str(typed))
    check_choice("parse strategy", strategy, PARSE_STRATEGIES)
    return strategy


def _with_both_sides(given: dict[str, Any]) -> dict[str, Any]:
    """A Transformer or a language model may be named on either side alone."""
    sides = {given[side] for side in ("encoder", "decoder") if side in given}
    if given.get("objective") == LM:
        if len(sides) > 1:
            raise InputError("a language model has no encoder. Give only --decoder.")
        given = given | {"encoder": "none", "decoder": next(iter(sides), Condition.decoder)}
    elif sides == {TRANSFORMER}:
        given = given | {"encoder": TRANSFORMER, "decoder": TRANSFORMER}
    return {"layers": 2} | given if TRANSFORMER in sides else given
