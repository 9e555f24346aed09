"""A job's limit: the time of its matrix products alone, in torch or the kernels, whichever is less.

Which that is depends on the processor. On some, torch leaves half of the arithmetic unused.
"""

import math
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
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS, whole_panels
from cogmodel.training.kernels.rows import MARGIN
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


@entry_point
def _multiply(y: np.ndarray, x: np.ndarray, weight: np.ndarray) -> None:
    linear.multiply(y, x, weight, 0, len(x), False)


@cache
def _memory(role: str) -> np.ndarray:
    """Only what is used takes room."""
    return aligned_zeros(1, 2**26)[0]


def _operand(role: str, *shape: int) -> np.ndarray:
    """All products share this memory, so that the cache favours the limit and not the job."""
    operand = _memory(role)[: math.prod(shape)].reshape(shape)
    operand[...] = 1  # Pages that were never written would all be one page of zeros.
    return operand


@cache
def in_torch(shape: Shape) -> Callable[[], object]:
    rows, inputs, outputs = shape
    x, weight = _operand("x", rows, inputs), _operand("weight", inputs, outputs)
    y = torch.from_numpy(_operand("y", rows, outputs))
    return partial(torch.mm, torch.from_numpy(x), torch.from_numpy(weight), out=y)


@cache
def in_kernels(shape: Shape) -> Callable[[], object]:
    rows, inputs, outputs = shape.rows, shape.inputs, whole_panels(shape.outputs)
    x, y = _operand("x", rows, whole_panels(inputs) + MARGIN), _operand("y", rows, outputs + MARGIN)
    return partial(
        _multiply, y, x, _operand("weight", outputs // PANEL, inputs + SPARE_ROWS, PANEL)
    )


def products_loops(shapes: Sequence[Shape], turns: int = 1) -> list[Callable[[int], None]]:
    """Loops of the products of so many turns, and nothing else: in torch, and in the kernels."""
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
    """What so many operations would take in large matrices, on as many cores as torch uses.

    The kernels are timed on one, and each of torch's threads is taken to have a whole core.
    """
    loops = products_loops([Shape(512, 512, 512)])
    by_torch, on_one_core = milliseconds_per_update([(loop, 10) for loop in loops], rounds=7)
    return min(by_torch, on_one_core / torch.get_num_threads()) * arithmetic / (2 * 512**3)
