"""Replaying an update as a CUDA graph.

An update is about a thousand small operations, and Python takes several times as long to launch
them as a GPU takes to run them. A graph launches them all at once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

ADAM_MOMENTS = ("exp_avg", "exp_avg_sq")
"""Their names in the state of torch's Adam."""
Update = Callable[..., Tensor]
"""Takes tensors, changes a model in place, and returns the loss. It reads no value on the host."""


def replayed(update: Update, device: str) -> Update:
    """The same update, as fast as this device can launch it."""
    return _Replay(update) if device == "cuda" else update


def adam_options(device: str) -> dict[str, Any]:
    """In a graph, Adam must count its steps on the GPU."""
    return {"fused": True, "capturable": True} if device == "cuda" else {}


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    loss: Tensor


class _Replay:
    """Runs inputs of new shapes as they are, records them when they recur, and then replays.

    The first call is thus also the warm-up, in which the optimizer and cuBLAS allocate their state.
    """

    def __init__(self, update: Update):
        self._update = update
        self._seen: set[tuple[torch.Size, ...]] = set()
        self._recordings: dict[tuple[torch.Size, ...], _Recording] = {}
        # No graph needs what another left behind, so all can work in the same memory.
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._seen:
            self._seen.add(shapes)
            return self._warm_up(inputs)
        if shapes not in self._recordings:
            self._recordings[shapes] = self._record(inputs)
        recording = self._recordings[shapes]
        for recorded, given in zip(recording.inputs, inputs, strict=True):
            recorded.copy_(given)
        recording.graph.replay()
        return recording.loss.clone()

    def _warm_up(self, inputs: tuple[Tensor, ...]) -> Tensor:
        torch.cuda.synchronize()
        with torch.cuda.stream(_recording_stream()):
            loss = self._update(*inputs)
        torch.cuda.synchronize()
        return loss

    def _record(self, inputs: tuple[Tensor, ...]) -> _Recording:
        graph, copies = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
        with torch.cuda.graph(graph, self._pool, _recording_stream()):
            return _Recording(graph, copies, self._update(*copies))


@cache
def _recording_stream() -> torch.cuda.Stream:
    """One for all graphs, since cuBLAS keeps a workspace for each stream that it has seen."""
    return torch.cuda.Stream()
