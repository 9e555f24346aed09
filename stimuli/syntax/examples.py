"""What a model is trained and tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stimuli.syntax.trees import Tokens, Tree

SPLITS = ("train", "dev", "test", "gen")


class Example(NamedTuple):
    """An input and its target. A tree's leaves are the tokens, less any brackets."""

    input: Tokens
    target: Tokens
    input_tree: Tree | None = None
    target_tree: Tree | None = None


@dataclass(frozen=True, repr=False)
class Dataset:
    """A task's four splits, and its tokens in sorted order."""

    train: Sequence[Example]
    dev: Sequence[Example]
    test: Sequence[Example]
    gen: Sequence[Example]
    vocabulary: Tokens
