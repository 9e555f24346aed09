"""How much memory a job asks of a cluster.

docs/evidence/tried.md compares it with measured peaks.
"""

from math import ceil
from typing import NamedTuple

_MB = 2**20
_COMMAND = 1300 * _MB  # with its libraries, while it compiles the kernels
_WORKER_PROCESS = 700 * _MB  # with a CUDA build of torch, which is the larger
_CUDA_LIBRARIES = 3000 * _MB
_HALF_A_LARGE_GPU = 70_000 * _MB
_HOST_COPIES = 4
_TRIALS_AND_ANSWERS = 20 * _MB
_ROW_IN_THE_TABLES = 50_000
_MARGIN = 1.25
_STEP = 256


class Footprint(NamedTuple):
    """The bytes that a condition takes, apart from the libraries."""

    weights: int
    """One copy of a run's weights."""
    run: int
    """A run at work: its weights with all copies, gradients and moments, and its activations."""
    data: int = 0
    """What its runs share."""
    stacks: bool = True
    """Whether a GPU trains several of its runs at once."""


def on_cores(footprint: Footprint, *, workers: int, stack: int, processes: bool) -> int:
    """The peak, in bytes, of `workers` that each train `stack` runs at once.

    Threads share the libraries and the data, and `processes` do not.
    """
    worker = stack * (footprint.run + _TRIALS_AND_ANSWERS)
    if processes:
        worker += _WORKER_PROCESS + footprint.data
    return _COMMAND + footprint.data + workers * worker


def beside_a_gpu(footprint: Footprint, *, runs: int) -> int:
    """The host's peak, in bytes, while a GPU trains as many of these runs at once as it holds."""
    stack = max(1, min(runs, _HALF_A_LARGE_GPU // footprint.run)) if footprint.stacks else 1
    run = min(_HOST_COPIES * footprint.weights, footprint.run) + _TRIALS_AND_ANSWERS
    return _COMMAND + _CUDA_LIBRARIES + footprint.data + stack * run


def megabytes_to_request(peak: int, *, runs_in_study: int) -> int:
    """With a margin, and with room for the study's tables, since any job may be the last."""
    total = _MARGIN * (peak + runs_in_study * _ROW_IN_THE_TABLES) / _MB
    return _STEP * ceil(total / _STEP)
