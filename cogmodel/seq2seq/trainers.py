"""What trains and decodes seq2seq models on each engine."""

import numpy as np

from cogmodel.models.architecture import Architecture
from cogmodel.training.engines import Engine
from cogmodel.training.seq2seq.early_stopping import Trainer
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq


def trainer_for(engine: Engine, architecture: Architecture, is_end: np.ndarray) -> Trainer:
    """The kernels or the torch models. `is_end` marks the words that end a sentence."""
    if engine.name == "numba":
        from cogmodel.training.seq2seq.kernel_engine import KernelSeq2Seq

        return KernelSeq2Seq(architecture, is_end)
    return TorchSeq2Seq(architecture, is_end, engine.device)
