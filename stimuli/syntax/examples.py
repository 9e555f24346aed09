"""What a model is trained and tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from stimuli.syntax.trees import Tokens, Tree

SPLITS = ("train", "dev", "test", "gen")
_MOST_WATCHED = 500
_Item = TypeVar("_Item")


class Example(NamedTuple):
    """An input and its target. A tree's leaves are the tokens, less any brackets.

    A plain sentence, for a language model, is a target with an empty input.
    """

    input: Tokens
    target: Tokens
    input_tree: Tree | None = None
    target_tree: Tree | None = None


@dataclass(frozen=True, repr=False)
class Dataset:
    """A task's four splits, and its tokens in sorted order. Own data may lack `test` or `gen`."""

    train: Sequence[Example]
    dev: Sequence[Example]
    test: Sequence[Example]
    gen: Sequence[Example]
    vocabulary: Tokens
    linear: Sequence[Tokens] = ()
    """If the gen file has that column: the linear rule's output for each line, or an empty one."""
    notes: tuple[str, ...] = ()
    """How files were read, where they are not simply four of inputs and targets."""


def watched(gen: Sequence[_Item]) -> Sequence[_Item]:
    """The evenly spaced part of a gen set that learning curves are measured on."""
    return gen[:: -(-len(gen) // _MOST_WATCHED) or 1]
