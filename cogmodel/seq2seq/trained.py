"""A trained seq2seq model, ours or the authors', that answers sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cogmodel.inputs.sentences import Vocabulary, encode
from cogmodel.models.architecture import Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.seq2seq.trainers import trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from stimuli.io.errors import InputError, located
from stimuli.syntax.examples import Example
from stimuli.syntax.files import MAX_TOKENS, parse_input, read_examples
from stimuli.syntax.inputs import as_move_first
from stimuli.syntax.phenomena import TASK_TOKENS
from stimuli.syntax.trees import leaves


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    """One run's best weights, with what is needed to use them."""

    architecture: Architecture
    weights: Weights
    vocabulary: Vocabulary
    task: str | None
    parse_strategy: str
    engine: Engine
    own: OwnModel | None = None

    def evaluate(self, data: Path | str, *, move_first_tree: bool = False) -> pd.DataFrame:
        """The model's output for each line of a data file: `input`, `target`, `output`.

        With `move_first_tree`, a tree decoder is given the linear rule's tree, not the target's.
        """
        if move_first_tree and self.trees[1] != "correct":
            raise InputError("this model has no decoder of correct trees. Drop --move-first-tree.")
        source, target = (strategy == "correct" for strategy in self.trees)
        examples = read_examples(
            data,
            vocabulary=self.vocabulary.numbers,
            input_trees=source,
            target_trees=target,
            longest_input=self.longest_input,
        )
        with located(data):
            given = list(map(as_move_first, examples)) if move_first_tree else examples
        return pd.DataFrame(
            {
                "input": [" ".join(example.input) for example in examples],
                "target": [" ".join(example.target) for example in examples],
                "output": self._decode(given),
            }
        )

    def answer(self, sentence: str) -> str:
        """The output for one typed input, such as ``my yak does read . quest``."""
        if self.trees[1] and not self.task and {*TASK_TOKENS}.isdisjoint(sentence.lower().split()):
            raise InputError(
                "a tree decoder needs the target's tree, which only the paper's grammar supplies. "
                "Put the sentence and its target in a file, and use evaluate."
            )
        example = parse_input(
            sentence,
            task=self.task,
            vocabulary=self.vocabulary.numbers,
            input_trees=self.trees[0] == "correct",
            target_trees=self.trees[1] is not None,
        )
        if len(example.input) > self.longest_input:
            raise InputError(f"this model takes at most {self.longest_input} tokens. Use fewer.")
        if example.target_tree is not None and self.trees[1]:
            example = example._replace(target=leaves(example.target_tree))
        known = self.vocabulary.numbers  # Only a target's shape matters, not its words.
        target = tuple(word if word in known else "." for word in example.target)
        return self._decode([example._replace(target=target)])[0]

    @property
    def trees(self) -> tuple[str | None, str | None]:
        """How inputs and outputs get their trees; None for a side that needs none."""
        return self.architecture.trees(self.parse_strategy)

    @property
    def longest_input(self) -> int:
        """In tokens."""
        return MAX_TOKENS if self.architecture.attention == "none" else self.architecture.slots

    def _decode(self, examples: Sequence[Example]) -> list[str]:
        encoded = encode(examples, self.vocabulary, self.trees)
        trainer = trainer_for(self.engine, self.architecture, self.vocabulary.is_end, self.own)
        return self.vocabulary.text(trainer.decode([self.weights], encoded, MAX_TOKENS)[0])
