"""Sentences and their trees as arrays."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stimuli.syntax.examples import Example
from stimuli.syntax.grammar import ENDS
from stimuli.syntax.trees import Tokens, Tree, right_branching, without_brackets

START = "<start>"
LEFT, RIGHT = 1, 2


class Vocabulary:
    """Words by number. Number 0 starts the decoder."""

    def __init__(self, words: Sequence[str], numbers: Mapping[str, int] | None = None):
        self.words = tuple(words)
        self.numbers = numbers or {word: number for number, word in enumerate(self.words)}
        self.is_end = np.array([word in ENDS for word in self.words])

    def text(self, outputs: np.ndarray) -> list[str]:
        """Each row of numbers as a sentence, without its padding of -1."""
        return [" ".join([self.words[n] for n in row if n >= 0]) for row in outputs.tolist()]


@dataclass(frozen=True)
class EncodedSentences:
    """Padded sentences, and an empty one at index -1 that fills short batches.

    Few trees differ in shape, so each sentence names one. A shape is spelled out as each word's
    path from the root.
    """

    tokens: np.ndarray
    lengths: np.ndarray
    shapes: np.ndarray
    turns: np.ndarray
    """(shapes, depth, words): `LEFT`, `RIGHT`, or 0 once the path has reached its word"""
    siblings: np.ndarray
    """(shapes, depth, words): the first word down the other branch of that turn"""

    def __len__(self) -> int:
        return len(self.lengths) - 1

    @cached_property
    def forks(self) -> np.ndarray:
        """The same shapes as in `models.batch.Sentences`: (shapes, depth, nodes, 2)."""
        starts_right = (self.turns == RIGHT) & (np.roll(self.turns, 1, axis=-1) == LEFT)
        shape, depth, word = np.nonzero(starts_right)
        node = starts_right.cumsum(axis=-1)[starts_right] - 1
        forks = np.full((*self.turns.shape[:2], node.max(initial=0) + 1, 2), -1, np.int8)
        forks[shape, depth, node] = np.column_stack([self.siblings[starts_right], word])
        return forks


class EncodedExamples(NamedTuple):
    """Inputs and their targets."""

    source: EncodedSentences
    target: EncodedSentences


def encode(
    examples: Iterable[Example], vocabulary: Vocabulary, trees: tuple[str | None, str | None]
) -> EncodedExamples:
    """Encode examples. `trees` has the parse strategy of each side, or None if it needs no tree."""
    source, target = (_Builder(vocabulary, strategy) for strategy in trees)
    for example in examples:
        source.add(example.input, example.input_tree)
        target.add(example.target, example.target_tree)
    return EncodedExamples(source.finish(), target.finish())


class _Builder:
    def __init__(self, vocabulary: Vocabulary, strategy: str | None):
        self._numbers, self._strategy = vocabulary.numbers, strategy
        self._tokens, self._lengths, self._shapes = array("h"), array("q"), array("q")
        self._known_shapes: dict[Tree, int] = {"": 0}

    def add(self, tokens: Tokens, tree: Tree | None) -> None:
        if self._strategy:  # A user's brackets give the tree, and are no leaves of it.
            tokens = without_brackets(tokens)
        self._tokens.extend(map(self._numbers.__getitem__, tokens))
        self._lengths.append(len(tokens))
        shape: Tree = ""
        if self._strategy == "right_branching":
            shape = right_branching([""] * len(tokens))
        elif self._strategy and tree:
            shape = _without_words(tree)
        self._shapes.append(self._known_shapes.setdefault(shape, len(self._known_shapes)))

    def finish(self) -> EncodedSentences:
        self._lengths.append(0)
        self._shapes.append(0)
        lengths = np.array(self._lengths)
        tokens = np.zeros((len(lengths), max(lengths.max(), 1)), np.int16)
        tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = self._tokens
        depth = max(1, *map(_depth, self._known_shapes))
        turns, siblings = np.zeros((2, len(self._known_shapes), depth, tokens.shape[1]), np.int8)
        for number, shape in enumerate(self._known_shapes):
            _spell_out(shape, 0, 0, turns[number], siblings[number])
        return EncodedSentences(tokens, lengths, np.array(self._shapes), turns, siblings)


def _without_words(tree: Tree) -> Tree:
    return "" if isinstance(tree, str) else (_without_words(tree[0]), _without_words(tree[1]))


def _depth(tree: Tree) -> int:
    return 0 if isinstance(tree, str) else 1 + max(map(_depth, tree))


def _spell_out(tree: Tree, depth: int, start: int, turns: np.ndarray, siblings: np.ndarray) -> int:
    """Write the paths of a subtree whose first word is `start`. Returns the word after its last."""
    if isinstance(tree, str):
        return start + 1
    middle = _spell_out(tree[0], depth + 1, start, turns, siblings)
    stop = _spell_out(tree[1], depth + 1, middle, turns, siblings)
    turns[depth, start:middle], siblings[depth, start:middle] = LEFT, middle
    turns[depth, middle:stop], siblings[depth, middle:stop] = RIGHT, start
    return stop
