"""A trained seq2seq model, ours or the authors', that answers sentences."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from cogmodel.inputs.sentences import Vocabulary, encode
from cogmodel.models.architecture import Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.models.inside.activations import Activations, AttentionWeights, HiddenStates, only
from cogmodel.seq2seq import inspection
from cogmodel.seq2seq.corpus import with_target_as_shape
from cogmodel.seq2seq.surprisal import surprisals
from cogmodel.seq2seq.trainers import trainer_for, weight_shapes
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from cogmodel.training.seq2seq.early_stopping import Trainer
from stimuli.io.errors import InputError, located
from stimuli.io.frames import EXAMPLES, Frame, TableLike, as_source, column_of
from stimuli.syntax.examples import Example
from stimuli.syntax.files import DataFile, parse_input, plain_example, read_file
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.inputs import as_control
from stimuli.syntax.phenomena import TASK_TOKENS
from stimuli.syntax.trees import MAX_TOKENS, leaves

Sentences: TypeAlias = Iterable[str] | os.PathLike[str] | str | pd.DataFrame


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
    plain: bool = False
    """Whether this is a language model that was trained on plain sentences."""
    grammar: Grammar | None = None
    """The researcher's grammar that `task` was drawn from, if it was not the task's own."""

    def evaluate(self, data: TableLike, *, move_first_tree: bool = False) -> pd.DataFrame:
        """The model's output for each row of a file or DataFrame: `input`, `target`, `output`.

        A file's `linear` column is kept. A model of plain sentences gives `sentence` and its
        `surprisal` in bits.
        With `move_first_tree`, a tree decoder is given the linear rule's tree, not the target's:
        move-first for a question, and move-second for a passive. Other inputs are then refused.
        """
        if move_first_tree and self.trees[1] != "correct":
            raise InputError("this model has no decoder of correct trees. Drop --move-first-tree.")
        data = as_source(data, EXAMPLES)
        examples, linear, shape = self._read(data)
        if shape:
            print(f"The lines of {data} were read as {shape}.", file=sys.stderr)
        targets = [" ".join(example.target) for example in examples]
        if self.plain:
            encoded = encode(examples, self.vocabulary, self.trees)
            bits = surprisals(self._trainer(), self.weights, encoded)
            return pd.DataFrame({"sentence": targets, "surprisal": bits})
        given = examples
        if move_first_tree:
            with located(data):
                controls = [as_control(example, self.grammar) for example in examples]
            given = [with_target_as_shape(example, self.vocabulary) for example in controls]
        columns = {
            "input": [" ".join(example.input) for example in examples],
            "target": targets,
            "output": self._decode(given),
        }
        if linear:
            columns["linear"] = [" ".join(output) for output in linear]
        return pd.DataFrame(columns)

    def answer(self, sentence: str) -> str:
        """The output for one typed input, such as ``my yak does read . quest``."""
        return self._decode([self._typed(sentence)])[0]

    def hidden_states(
        self, sentences: Sentences, *, teacher_forcing: bool = False
    ) -> dict[str, HiddenStates]:
        """What each layer holds at each word, or at each node of a tree.

        Args:
            sentences: One or more inputs as `answer` takes them, a data file, or a DataFrame with
                `input` or `sentence`. A model of plain sentences takes whole ones, and only reads.
            teacher_forcing: Whether the model is fed each target, in place of its own output.

        Returns:
            By layer, `values` of shape `(sentences, positions, units)`, NaN past a sentence's end,
            and `tokens` of shape `(sentences, positions)`, empty there. A token is the word that an
            encoder or language model has just read, the word that a decoder is about to write, or
            the words under a node, with the root first.
            docs/reference/activations.md lists the layers.

        Example:
            >>> from simulations.seq2seq import load_model, simulate
            >>> small = {"hidden_size": 8, "sizes": (50, 10, 10, 10), "updates": 2, "runs": 1}
            >>> model = load_model(simulate(engine="torch", quiet=True, **small), engine="torch")
            >>> model.hidden_states("my yak does read . quest")["encoder.hidden"].values.shape
            (1, 6, 8)
        """
        return only(HiddenStates, self._activations(sentences, teacher_forcing))

    def attention(
        self, sentences: Sentences, *, teacher_forcing: bool = False
    ) -> dict[str, AttentionWeights]:
        """The weights of each attention layer.

        Args:
            sentences: One or more inputs as `answer` takes them, a data file, or a DataFrame with
                `input` or `sentence`. A model of plain sentences takes whole ones, and only reads.
            teacher_forcing: Whether the model is fed each target, in place of its own output.

        Returns:
            By layer, `values` of shape `(sentences, heads, queries, keys)`, NaN past a sentence's
            end, with the tokens of its `queries` and `keys`. Location and content attention have
            one head and a key per slot, `<empty>` ones included. A model without attention gives
            an empty dictionary.

        Example:
            >>> from simulations.seq2seq import load_model, simulate
            >>> small = {"hidden_size": 8, "sizes": (50, 10, 10, 10), "updates": 2, "runs": 1}
            >>> results = simulate(decoder="Transformer", engine="torch", quiet=True, **small)
            >>> model = load_model(results, engine="torch")
            >>> layers = model.attention("my yak does read . quest", teacher_forcing=True)
            >>> layers["decoder.layer1.cross"]
            <AttentionWeights: 1 examples, 4 heads, 5 queries, 6 keys>
        """
        return only(AttentionWeights, self._activations(sentences, teacher_forcing))

    def _activations(self, sentences: Sentences, teacher_forcing: bool) -> Activations:
        examples = self._examples(sentences)
        if not (teacher_forcing or self.plain):
            outputs = (tuple(text.split()) for text in self._decode(examples))
            examples = [e._replace(target=o) for e, o in zip(examples, outputs, strict=True)]
        elif bare := [example for example in examples if not example.target]:
            raise InputError(
                f"the target of {' '.join(bare[0].input)!r} is unknown. "
                "Give inputs and targets in a file, or drop teacher_forcing."
            )
        return inspection.activations(
            self.architecture, self.weights, self.vocabulary, self.own, examples, self.trees
        )

    def _examples(self, sentences: Sentences) -> list[Example]:
        """Text without a space names a file. `Path.is_file` would raise for a long sentence."""
        if isinstance(sentences, str):
            is_file = " " not in sentences or os.path.isfile(sentences)  # noqa: PTH113
            sentences = Path(sentences) if is_file else [sentences]
        if isinstance(sentences, pd.DataFrame):
            sentences = _without_targets(sentences) or sentences
        if isinstance(sentences, os.PathLike | pd.DataFrame):
            return self._read(as_source(sentences, EXAMPLES)).examples
        examples, known = [], frozenset(self.vocabulary.numbers)
        for number, sentence in enumerate(sentences, start=1):
            with located(f"sentence {number}"):
                text = str(sentence)
                examples.append(plain_example(text, known) if self.plain else self._typed(text))
        if not examples:
            raise InputError("there are no sentences. Give at least one.")
        return examples

    def _read(self, data: Path | Frame) -> DataFile:
        source, target = (strategy == "correct" for strategy in self.trees)
        return read_file(
            data,
            vocabulary=self.vocabulary.numbers,
            input_trees=source,
            target_trees=target,
            longest_input=self.longest_input,
            plain=self.plain,
            grammar=self.grammar,
        )

    def _typed(self, sentence: str) -> Example:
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
            grammar=self.grammar,
        )
        if len(example.input) > self.longest_input:
            raise InputError(f"this model takes at most {self.longest_input} tokens. Use fewer.")
        if example.target_tree is not None and self.trees[1]:
            example = example._replace(target=leaves(example.target_tree))
        return with_target_as_shape(example, self.vocabulary)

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
        return self.vocabulary.text(self._trainer().decode([self.weights], encoded, MAX_TOKENS)[0])

    def _trainer(self) -> Trainer:
        """The kernels check no index, so the weights must fit."""
        shapes = {name: weight.shape for name, weight in self.weights.items()}
        expected = shapes if self.own else weight_shapes(self.architecture)
        if unfit := sorted(expected.items() ^ shapes.items()):
            raise InputError(
                f"the weights do not fit the model at {unfit[0][0]}. Load the run again, and keep "
                "each weight's name and shape."
            )
        return trainer_for(self.engine, self.architecture, self.vocabulary.is_end, self.own)


def _without_targets(frame: pd.DataFrame) -> list[str]:
    """A DataFrame's `input` or `sentence`, each with any `task`. Empty if it has targets too."""
    inputs, sentences, tasks, *targets = (
        column_of(frame, name) for name in ("input", "sentence", "task", "target", "tgt")
    )
    texts = sentences if inputs is None else inputs
    if texts is None or (inputs is not None and any(column is not None for column in targets)):
        return []
    if tasks is None:
        return list(map(str, texts))
    return [
        f"{text} {task}" if task in TASK_TOKENS and task not in str(text).split() else str(text)
        for text, task in zip(texts, tasks.astype(str).str.strip().str.lower(), strict=True)
    ]
