"""All weights of a stack in one array, so that clipping and the optimizer each take one pass."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.models.constants import MAX_GRADIENT_NORM
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import unstack
from cogmodel.training.replay import ADAM_MOMENTS, adam_options
from cogmodel.training.seq2seq.early_stopping import TrainingSettings


class FlatWeights:
    """Makes a module's parameters views of one array of (runs, weights).

    With a lower `precision`, the module computes on a rounded copy, and updates add up in float32.
    """

    def __init__(
        self,
        module: nn.Module,
        runs: Sequence[Weights],
        device: str,
        precision: torch.dtype = torch.float32,
    ):
        self._shapes = {name: tuple(weight.shape) for name, weight in module.named_parameters()}
        self._device, self.runs = device, len(runs)
        # One run on a CPU needs no axis of runs, and is faster in torch's own layers.
        self._alone = len(runs) == 1 and device == "cpu"
        self._values = self._joined([[run[name] for name in self._shapes] for run in runs])
        self._in_use = self._values.to(precision)
        for name, part in self._split(self._in_use).items():
            layer, _, own = name.rpartition(".")
            weight = nn.Parameter(part[0] if self._alone else part)
            setattr(module.get_submodule(layer), own, weight)
        self._parameters = list(module.parameters())

    def start_optimizer(self, training: TrainingSettings, saved: Sequence[Weights]) -> None:
        """`saved` has what `optimizer_states` gave for each run, or nothing at the start."""
        self._values.grad = torch.empty_like(self._values)
        self._optimizer = optimizer_for([self._values], training, self._device)
        if saved[0]:
            state = {"step": torch.tensor(saved[0]["0/step"], device=self._device)}
            for moment in ADAM_MOMENTS:
                names = [f"{n}/{moment}" for n in range(len(self._shapes))]
                state[moment] = self._joined([[run[name] for name in names] for run in saved])
            self._optimizer.state[self._values] = state

    def update(self, loss: Tensor) -> None:
        """One step down the runs' summed loss, with each run's gradient clipped by itself."""
        gradients = torch.autograd.grad(loss, self._parameters)
        parts = [self._as_laid_out(part).reshape(self.runs, -1) for part in gradients]
        gradient = torch.cat(parts, dim=1, out=self._values.grad)
        length = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
        gradient *= (MAX_GRADIENT_NORM / (length + 1e-6)).clamp(max=1)
        self._optimizer.step()
        if self._in_use is not self._values:
            self._in_use.copy_(self._values)

    def weights(self) -> list[Weights]:
        """Each run's, as they are stored."""
        return unstack(self._split(self._values), self.runs)

    def optimizer_states(self) -> list[Weights]:
        """Each run's, under the number of each parameter, as torch's own optimizers have them."""
        state, named = self._optimizer.state[self._values], dict[str, Tensor]()
        for moment in ADAM_MOMENTS if state else ():
            for n, part in enumerate(self._split(state[moment]).values()):
                named |= {f"{n}/{moment}": part, f"{n}/step": state["step"].expand(self.runs)}
        return unstack(named, self.runs)

    def _joined(self, runs: Sequence[Sequence[np.ndarray]]) -> Tensor:
        stacked = (torch.from_numpy(np.stack(same)) for same in zip(*runs, strict=True))
        return torch.cat([self._as_laid_out(x).flatten(1) for x in stacked], dim=1).to(self._device)

    def _split(self, flat: Tensor) -> dict[str, Tensor]:
        sizes, named = [math.prod(shape) for shape in self._shapes.values()], {}
        for (name, shape), part in zip(self._shapes.items(), flat.split(sizes, dim=1), strict=True):
            named[name] = self._as_laid_out(
                part.unflatten(1, shape if self._alone else shape[::-1])
            )
        return named

    def _as_laid_out(self, part: Tensor) -> Tensor:
        """A stack's matrices are kept transposed, since that is how their gradients come."""
        return part if self._alone or part.ndim < 3 else part.mT


def optimizer_for(
    parameters: Iterable[Tensor], training: TrainingSettings, device: str
) -> torch.optim.Optimizer:
    """Plain SGD or Adam, in a single pass over each parameter."""
    if training.optimizer == "sgd":
        return torch.optim.SGD(parameters, training.lr, fused=True)
    return torch.optim.Adam(parameters, training.lr, **{"fused": True, **adam_options(device)})
