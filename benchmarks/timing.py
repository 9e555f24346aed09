"""Timing updates so that the plain torch loop, which is the baseline, is at its best."""

import ctypes
import platform
import statistics
import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from benchmarks.sizes import sized

Loop = tuple[Callable[[int], None], int]
"""A function that makes some updates, and how many of them to time at once."""


def use_one_core_fairly() -> None:
    """One thread and no denormals, as in the kernels. Freed memory is kept for the next update."""
    torch.set_num_threads(1)
    np.finfo(np.float32), np.finfo(np.float64)  # NumPy warns if it first looks after the flush.
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        for trim_or_mmap_threshold in (-1, -3):
            ctypes.CDLL(None).mallopt(trim_or_mmap_threshold, 2**30)


def milliseconds_per_update(loops: Sequence[Loop], rounds: int) -> list[float]:
    """The median of each loop. They take turns, so that a change in clock speed falls on all."""
    for update, _ in loops:
        update(sized(5, 1))
    times = [[_milliseconds(*loop) for loop in loops] for _ in range(sized(rounds, 1))]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def _milliseconds(update: Callable[[int], None], count: int) -> float:
    count, start = sized(count, 1), time.perf_counter()
    update(count)
    return 1000 * (time.perf_counter() - start) / count
