"""Watching what the layers of our models compute, without changing the models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from torch import nn

Calls = dict[str, list[Any]]
"""For each layer's name, an entry per call."""


@contextmanager
def recorded(layers: Mapping[str, nn.Module], *, weights: bool = False) -> Iterator[Calls]:
    """What these layers return within the block; or, of attention layers, their `weights`."""
    calls: Calls = defaultdict(list)

    def record(name: str, layer: Any, arguments: tuple, options: dict, output: Any) -> None:
        calls[name].append(layer.weights(*arguments, **options) if weights else output)

    with ExitStack() as hooks:
        for name, layer in layers.items():
            hook = partial(record, name)
            hooks.enter_context(layer.register_forward_hook(hook, with_kwargs=True))
        yield calls
