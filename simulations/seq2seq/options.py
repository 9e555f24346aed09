"""What a researcher may choose in a seq2seq study. The authors' flags are spelled as theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cogmodel.models.architecture import ATTENTIONS, OBJECTIVES, units
from cogmodel.seq2seq.config import OPTIMIZERS, PARSE_STRATEGIES, PRECISIONS
from stimuli.io.options import Flag
from stimuli.syntax.tasks import TASKS

ParseStrategy = Annotated[str | None, Flag(names=("--parse_strategy",), choices=PARSE_STRATEGIES)]
OWN_MODEL = Flag("FILE.py:Class")


@dataclass(frozen=True, kw_only=True)
class Data:
    """The task."""

    task: Annotated[str | None, Flag(choices=TASKS)] = None
    """By default `question`. With your own `data`, a name for them."""
    data: Annotated[Path | str | None, Flag("PREFIX")] = None
    """The path that your own files PREFIX.train, .dev, .test and .gen share."""
    key_word: int | None = None
    """For your own data, the word of the target, from 1, that tells the rules apart."""
    grammar: Path | str | None = None
    """A grammar file to draw the task's sentences from."""
    unambiguous_share: Annotated[Sequence[float], Flag("SHARE")] = ()
    """Of the training sentences, those of the withheld kind. By default 0. Several shares make a
    dose-response figure."""
    data_seed: int = 0
    """Decides which sentences are generated."""
    data_version: int | None = None
    """How repeated sentences are discarded. By default that of `out`, and for a new folder 2, which
    follows the authors' files."""
    sizes: Annotated[Sequence[int], Flag(("TRAIN", "DEV", "TEST", "GEN"))] = ()
    """Of the generated train, dev, test and gen sets: 100,000, 1,000, 10,000 and 10,000."""


@dataclass(frozen=True, kw_only=True)
class Model:
    """The model."""

    encoder: Annotated[str | None, Flag(choices=units)] = None
    """`SRN`, `GRU` (the default), `LSTM`, `SquashedLSTM`, `UnsquashedGRU`, `ONLSTM`, `Tree` or
    `Transformer`."""
    decoder: Annotated[str | None, Flag(choices=units)] = None
    """One of the same."""
    attention: Annotated[str | None, Flag(choices=ATTENTIONS)] = None
    """`none` (the default), `location` or `content`."""
    parse_strategy: ParseStrategy = None
    """The trees of tree models, `correct` (the default) or `right_branching`."""
    hidden_size: Annotated[Sequence[int], Flag(names=("--hidden-size", "--hs"))] = ()
    """One or several numbers of units. By default 256."""
    objective: Annotated[str | None, Flag(choices=OBJECTIVES)] = None
    """`seq2seq` (the default), or `lm` to train a decoder alone."""
    layers: int | None = None
    """Of a Transformer (2) or a language model (1)."""
    model: Annotated[str | type | None, OWN_MODEL] = None
    """Your own, as a class or ``FILE.py:Class``."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """Training, by default as in the paper."""

    lr: Annotated[Sequence[float], Flag("RATE")] = ()
    """One or several learning rates. By default 0.001."""
    optimizer: Annotated[str | None, Flag(choices=OPTIMIZERS)] = None
    """`sgd` or `adam`. The latter is the default for models that the paper lacks."""
    batch_size: int | None = None
    """By default 5; with a tree, 1; for models that the paper lacks, 32."""
    check_every: int | None = None
    """Updates between checks on the dev set: 1,000; with a tree, 5,000."""
    patience: int | None = None
    """Checks without improvement that end a run: 3; with brackets, 6."""
    min_updates: int | None = None
    """30,000; with a tree, 150,000; for models that the paper lacks, 5,000."""
    max_updates: int | None = None
    """By default there is no limit."""
    updates: Sequence[int] = ()
    """One or several fixed lengths, without early stopping."""
    precision: Annotated[str | None, Flag(choices=PRECISIONS)] = None
    """Of a Transformer's products in training: `float32`, or `bfloat16`, which is faster only on
    hardware that has it."""
