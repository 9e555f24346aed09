"""A task's data, ready for training and scoring."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from cogmodel.inputs.sentences import START, Vocabulary, encode
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError, check_whole_number
from stimuli.syntax.examples import SPLITS, Dataset, Example, watched
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.inputs import as_control
from stimuli.syntax.metrics import Scorer
from stimuli.syntax.trees import without_brackets

Trees = tuple[str | None, str | None]


class Corpus:
    """The sentences of a task as arrays, with the trees that an encoder and a decoder need.

    Own data may lack a test or a gen set. `key_word` is a position in its gen targets, from 1.
    `grammar` is a researcher's, if the sentences were drawn from one.
    """

    def __init__(
        self,
        dataset: Dataset,
        trees: Trees,
        *,
        key_word: int | None = None,
        grammar: Grammar | None = None,
    ):
        self.grammar = grammar
        self.vocabulary = Vocabulary([START, *dataset.vocabulary])
        self.plain = not dataset.train[0].input
        """Whether these are plain sentences, for a language model."""
        self.notes, self.key_word = dataset.notes, key_word
        self.linear = [" ".join(output) for output in dataset.linear]
        present = [split for split in SPLITS if getattr(dataset, split)]
        self.splits = {s: encode(getattr(dataset, s), self.vocabulary, trees) for s in present}
        self.answered = [s for s in ("test" if dataset.test else "dev", "gen") if s in present]
        """The sets on which a finished run is scored."""
        if dataset.gen and not self.plain:
            self.splits["watched"] = encode(watched(dataset.gen), self.vocabulary, trees)
        if key_word is not None:
            if "watched" not in self.splits:
                raise InputError("--key-word needs a gen set of inputs and targets. Drop it.")
            longest = max(len(without_brackets(example.target)) for example in dataset.gen)
            check_whole_number("the key word's position", key_word, 1, longest)
        self.control = None
        """For a tree decoder: the gen set with the linear rule's trees, where those differ."""
        if trees[1] == "correct":
            with suppress(InputError):  # from a sentence that has no such tree
                linear = [as_control(example, grammar) for example in dataset.gen]
                if linear != list(dataset.gen):
                    shapes = (with_target_as_shape(e, self.vocabulary) for e in linear)
                    self.control = encode(shapes, self.vocabulary, trees)

    @property
    def longest_input(self) -> int:
        return max(int(split.source.lengths.max()) for split in self.splits.values())

    @property
    def hash(self) -> str:
        """Tells whether two corpora have the same sentences."""
        present = [split for split in SPLITS if split in self.splits]
        tokens = [side.tokens.tobytes() for split in present for side in self.splits[split]]
        return fingerprint(b"".join([" ".join(self.vocabulary.words).encode(), *tokens]))

    def text(self, split: str) -> tuple[list[str], list[str]]:
        """A split's inputs and targets."""
        inputs, targets = (self._text(side.tokens, side.lengths) for side in self.splits[split])
        return inputs, targets

    @cached_property
    def scorers(self) -> dict[str, Scorer]:
        """For the sets that are scored at each check. The gen set needs a known key word."""
        scorers = {"dev": Scorer(*self.text("dev"), grammar=self.grammar)}
        if "watched" in self.splits:
            linear = watched(self.linear)
            scorer = Scorer(
                *self.text("watched"), grammar=self.grammar, linear=linear, key_word=self.key_word
            )
            if scorer.coverage.with_key:
                scorers["watched"] = scorer
        return scorers

    def _text(self, tokens: np.ndarray, lengths: np.ndarray) -> list[str]:
        real = np.arange(tokens.shape[1]) < lengths[:, None]
        return self.vocabulary.text(np.where(real, tokens, -1)[:-1])


def with_target_as_shape(example: Example, vocabulary: Vocabulary) -> Example:
    """Decoding needs only a target's shape, so a word that the model lacks becomes a full stop."""
    target = tuple(word if word in vocabulary.numbers else "." for word in example.target)
    return example._replace(target=target)
