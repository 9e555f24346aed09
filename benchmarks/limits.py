"""A job's limit: the time of its matrix products alone, in torch or the kernels, whichever is less.

Which that is depends on the processor. On some, torch leaves half of the arithmetic unused.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.timing import milliseconds_per_update
from cogmodel.training.kernels import linear
from cogmodel.training.kernels.jit import entry_point
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS, activations, whole_panels
from cogmodel.training.kernels.simd import aligned_zeros


class Shape(NamedTuple):
    """Of a product of (rows, inputs) and (inputs, outputs)."""

    rows: int
    inputs: int
    outputs: int


class Products(TorchDispatchMode):
    """Keeps the shape of each product of a linear map."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes: list[Shape] = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation in (torch.ops.aten.mm.default, torch.ops.aten.addmm.default):
            self.shapes.append(Shape(*args[-2].shape, args[-1].shape[1]))
        return operation(*args, **(kwargs or {}))


@cache
def in_torch(shape: Shape) -> Callable[[], object]:
    rows, inputs, outputs = shape
    x, weight = torch.rand(rows, inputs), torch.rand(inputs, outputs)
    return partial(torch.mm, x, weight, out=torch.empty(rows, outputs))


@entry_point
def _multiply(y: np.ndarray, x: np.ndarray, weight: np.ndarray) -> None:
    linear.multiply(y, x, weight, 0, len(x), False)


@cache
def in_kernels(shape: Shape) -> Callable[[], object]:
    rows, inputs, outputs = shape
    panels = whole_panels(outputs) // PANEL
    weight = aligned_zeros(panels * (inputs + SPARE_ROWS), PANEL).reshape(panels, -1, PANEL)
    x, rng = activations(rows, inputs), np.random.default_rng(0)
    for operand in (x, weight):
        rng.random(out=operand, dtype=np.float32)
    return partial(_multiply, activations(rows, outputs), x, weight)


def products_loops(shapes: Sequence[Shape], turns: int = 1) -> list[Callable[[int], None]]:
    """Loops of only these products, in torch and in the kernels. The shapes are of so many turns.

    Products of one shape share their operands, so the cache favours the limit and not the job.
    """
    each = len(shapes) // turns

    def multiply(products: list[Callable[[], object]], count: int) -> None:
        for n in range(count * each):
            products[n % len(products)]()

    return [partial(multiply, list(map(engine, shapes))) for engine in (in_torch, in_kernels)]


def arithmetic_of(job: Callable[..., object], *arguments: object) -> int:
    """The floating-point operations of the matrix products that a job asks of torch."""
    with FlopCounterMode(display=False) as counter:
        job(*arguments)
    return counter.get_total_flops()


def limit_in_milliseconds(arithmetic: float) -> float:
    """What so many operations would take in large matrices, on as many cores as torch uses."""
    loops = products_loops([Shape(512, 512, 512)])
    by_torch, on_one_core = milliseconds_per_update([(loop, 10) for loop in loops], rounds=7)
    return min(by_torch, on_one_core / torch.get_num_threads()) * arithmetic / (2 * 512**3)
