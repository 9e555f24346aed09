"""The operations and bytes of an update in torch, counted on tensors that hold no values."""

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks import stacks
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.torch_engine import TorchLearner


class Counter(TorchDispatchMode):
    """Counts each operation that is not a view, with the size of all that it takes and gives."""

    operations = traffic = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        if not operation.is_view:
            tensors = filter(torch.is_tensor, tree_leaves((args, kwargs, result)))
            self.operations += 1
            self.traffic += sum(tensor.nbytes for tensor in tensors)
        return result


def count_update(model: str, runs: int) -> tuple[int, int]:
    """The operations and bytes of one update of a stack."""
    if model == stacks.PHRASE:
        learner = TorchLearner([stacks.setup()] * runs, "meta")
        learner.update(1)  # Adam allocates its moments.
        with Counter() as counter:
            learner.update(1)
        return counter.operations, counter.traffic

    task = stacks.simulation(model)
    with torch.device("meta"):
        stack = Seq2Seq(runs, task.architecture)
    optimizer = torch.optim.SGD(stack.parameters(), task.training.lr)
    engine, draws = task.trainer(Engine("torch", "meta")), [task.draws(n) for n in range(runs)]
    with Counter() as counter:
        engine.update(stack, optimizer, draws, task.corpus.splits["train"], np.arange(1))
    return counter.operations, counter.traffic
