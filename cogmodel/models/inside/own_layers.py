"""The hidden states and attention of a researcher's module, whose layers we do not know.

Two dry runs with inputs of different sizes show which axis of a layer's output runs over the
examples, and which over the tokens of which input.
"""

import inspect
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from cogmodel.models.inside.activations import Activations, AttentionWeights, HiddenStates
from cogmodel.models.inside.recording import Calls, recorded

WHOLE = "<all>"
"""The token of a vector that stands for a whole example."""
_SOFTMAXES = (torch.softmax, Tensor.softmax, nn.functional.softmax)


class _Layer(NamedTuple):
    name: str
    is_attention: bool


class OwnLayers:
    """Reads a module in eval mode. Each dry run has its inputs, all `(batch, length, ...)`."""

    def __init__(self, module: nn.Module, *dry_runs: Sequence[Tensor]):
        self._module = module
        batch_sizes = tuple(len(inputs[0]) for inputs in dry_runs)
        lengths = [tuple(x.shape[1] for x in same) for same in zip(*dry_runs, strict=True)]
        outputs = [_outputs(module, inputs) for inputs in dry_runs]
        self._batch_axis: dict[_Layer, int] = {}
        self._follows: dict[_Layer, list[int | None]] = {}
        """For each other axis, the input whose length it has."""
        for layer in outputs[0]:
            axes = list(zip(*(run[layer].shape for run in outputs if layer in run), strict=False))
            if batch_sizes in axes:
                self._batch_axis[layer] = axes.index(batch_sizes)
                axes.remove(batch_sizes)
                self._follows[layer] = [lengths.index(a) if a in lengths else None for a in axes]

    def activations(self, inputs: Sequence[Tensor], tokens: Sequence[np.ndarray]) -> Activations:
        """Of the layers that give a vector per example or token. `tokens` spells each input."""
        found: Activations = {}
        for layer, output in _outputs(self._module, inputs).items():
            if layer not in self._follows:
                continue
            values = output.movedim(self._batch_axis[layer], 0).float().numpy()
            labels = [
                _for_each(values, map(str, range(1, size + 1))) if n is None else tokens[n]
                for n, size in zip(self._follows[layer], values.shape[1:], strict=True)
            ]
            if values.ndim == 2:
                values, labels = values[:, None], [_for_each(values, [WHOLE]), *labels]
            if layer.is_attention and values.ndim in (3, 4):
                with_heads = values.reshape(len(values), -1, *values.shape[-2:])
                found[layer.name] = AttentionWeights(with_heads, *labels[-2:])
            elif values.ndim == 3:
                found[layer.name] = HiddenStates(values, labels[0])
        return found


def _for_each(examples: np.ndarray, tokens: Iterator[str] | list[str]) -> np.ndarray:
    return np.tile(np.array(list(tokens), object), (len(examples), 1))


@torch.no_grad()
def _outputs(module: nn.Module, inputs: Sequence[Tensor]) -> dict[_Layer, Tensor]:
    layers = {name: layer for name, layer in module.named_modules() if name}
    multihead = [n for n, layer in layers.items() if isinstance(layer, nn.MultiheadAttention)]
    with ExitStack() as stack:
        for name in multihead:
            hook = layers[name].register_forward_pre_hook(_ask_for_weights, with_kwargs=True)
            stack.enter_context(hook)
        calls, softmaxes = stack.enter_context(recorded(layers)), stack.enter_context(_Softmaxes())
        module(*inputs)
    states = {name: list(map(_first_tensor, outputs)) for name, outputs in calls.items()}
    weights = {name: [pair[1] for pair in calls[name]] for name in multihead} | softmaxes.calls
    return {
        _Layer(name, is_attention): output
        for kind, is_attention in ((states, False), (weights, True))
        for layer, outputs in kind.items()
        for name, output in _joined(f"{layer}.weights" if is_attention else layer, outputs)
    }


def _ask_for_weights(layer: nn.Module, arguments: tuple, options: dict) -> tuple[tuple, dict]:
    return arguments, options | {"need_weights": True, "average_attn_weights": False}


def _first_tensor(output: Any) -> Any:
    return output[0] if isinstance(output, tuple) else output


def _joined(name: str, outputs: list[Any]) -> Iterator[tuple[str, Tensor]]:
    """A layer that is called step by step gives one sequence. Other calls are numbered."""
    tensors = [x for x in outputs if isinstance(x, Tensor) and x.is_floating_point()]
    steps = [x.squeeze(1) if x.ndim == 3 else x for x in tensors]
    if len(steps) > 1 and all(x.ndim == 2 and x.shape == steps[0].shape for x in steps):
        yield name, torch.stack(steps, dim=1)
    else:
        yield from ((name if n == 1 else f"{name}#{n}", x) for n, x in enumerate(tensors, 1))


class _Softmaxes(TorchFunctionMode):
    """Keeps each softmax over a last axis, by the line that asked for it."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: Calls = defaultdict(list)

    def __torch_function__(
        self, func: Callable, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        if func in _SOFTMAXES and result.sum(dim=-1).allclose(result.new_ones(())):
            callers = (
                line
                for frame, line in traceback.walk_stack(inspect.currentframe())
                if not frame.f_globals["__name__"].startswith(("torch.", __name__))
            )
            self.calls[f"line{next(callers)}"].append(result)
        return result
