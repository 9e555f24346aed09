"""How each kind of seq2seq model starts, and what trains and decodes it on each engine."""

from functools import cache
from typing import Protocol, runtime_checkable

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.architecture import Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import as_arrays, default_weights
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from cogmodel.training.seq2seq.early_stopping import Trainer
from cogmodel.training.seq2seq.module_engine import ModuleSeq2Seq
from cogmodel.training.seq2seq.modules import build_module
from cogmodel.training.seq2seq.stacked_modules import StackedModules
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq


@runtime_checkable
class Scorer(Protocol):
    """What all trainers offer too, but for the kernels of cells and trees."""

    def log_probabilities(self, weights: Weights, examples: EncodedExamples) -> np.ndarray:
        """The natural log of each target's probability, given its input."""


def trainer_for(
    engine: Engine, architecture: Architecture, is_end: np.ndarray, own: OwnModel | None = None
) -> Trainer:
    """The kernels or the torch models. `is_end` marks the words that end a sentence."""
    if own:
        return ModuleSeq2Seq(architecture, is_end, engine.device, own)
    in_kernels = engine.name == "numba" and architecture.has_kernel
    if in_kernels and architecture.of_cells:
        from cogmodel.training.seq2seq.kernel_engine import KernelSeq2Seq

        return KernelSeq2Seq(architecture, is_end)
    if in_kernels:
        from cogmodel.training.seq2seq.transformer_engine import KernelTransformer

        return KernelTransformer(architecture, is_end, weight_shapes(architecture))
    if architecture.of_cells:
        return TorchSeq2Seq(architecture, is_end, engine.device)
    return StackedModules(architecture, is_end, engine.device)


@cache
def weight_shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """Of a built-in model, in the order of its parameters."""
    return {name: weight.shape for name, weight in starting_weights(architecture, None, 0).items()}


def starting_weights(architecture: Architecture, own: OwnModel | None, seed: int) -> Weights:
    """One run's weights, which are the same whatever trains them."""
    if architecture.of_cells:
        return default_weights(Seq2Seq(1, architecture), np.random.default_rng(seed))
    return as_arrays(build_module(architecture, own, seed).state_dict())
