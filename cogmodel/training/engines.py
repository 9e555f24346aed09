"""Choosing where runs are trained."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from stimuli.io.errors import InputError, check_choice

DEVICES = ("auto", "cpu", "cuda")
ENGINES = ("auto", "numba", "torch")
_MAX_STACK = 100
_DECODED_AT_ONCE = 250
_DECODED_PER_RUN_AT_LEAST = 25
RUNS_PER_CORE = 4
"""From a stack of so many runs per core, a GPU should beat the kernels.
See `docs/guides/models/cluster.md`."""


@dataclass(frozen=True)
class Engine:
    """The numba kernels on a CPU, or torch on a CPU or GPU."""

    name: str
    device: str
    threads: int = 1
    """The cores that torch uses for one stack."""
    movable: bool = False
    """Whether the device was left open, so that `placed` may take the GPU."""
    prefers_gpu: bool = False
    """Whether even a single run should be faster on a GPU than in the kernels."""

    @classmethod
    def choose(cls, name: str = "auto", device: str = "auto") -> "Engine":
        """Resolve `auto` to the kernels on the CPU, until `placed` knows the work."""
        check_choice("engine", name, ENGINES)
        check_choice("device", device, DEVICES)
        if (name, device) == ("numba", "cuda"):
            raise InputError("the numba engine runs on the CPU. Use --engine torch with a GPU.")
        if device == "cuda" and not has_gpu():
            raise InputError(
                "--device cuda needs a GPU, and torch finds none. Use --device cpu, "
                "or install a CUDA build of torch on a computer with an NVIDIA GPU."
            )
        if device == "cuda":
            return cls("torch", device)
        movable = device == "auto" and name != "numba"
        return cls("numba" if name == "auto" else name, "cpu", movable=movable)

    def placed(self, runs: int, cores: int) -> tuple["Engine", str]:
        """The engine for so many runs of one condition, and why it is on its device."""
        if self.device == "cuda":
            return self, "as the options ask"
        if not self.movable:
            return self, "since the options rule out a GPU"
        needs_stack = self.name == "numba" and not self.prefers_gpu
        if needs_stack and runs < RUNS_PER_CORE * cores:
            return self, f"since a GPU needs a stack of {RUNS_PER_CORE} runs per core to gain"
        if needs_stack and RUNS_PER_CORE * cores > _MAX_STACK:
            return self, f"since {cores} cores should beat a GPU's stack of {_MAX_STACK}"
        if not (self._may_have_gpu() and has_gpu()):
            return self, "since no GPU was found"
        if needs_stack:
            reason = f"since the stack has {RUNS_PER_CORE} runs per core or more"
        elif self.name == "numba":
            reason = "since this model should be faster there"
        else:
            reason = "since no kernel is used"
        return Engine("torch", "cuda"), reason

    def _may_have_gpu(self) -> bool:
        """The kernels do not wait for torch's import only to learn that there is no driver."""
        return self.name == "torch" or "torch" in sys.modules or bool(shutil.which("nvidia-smi"))

    def in_torch(self) -> "Engine":
        """Torch on the same device, for what the kernels lack."""
        return replace(self, name="torch")

    def stack_size(self, bytes_per_run: int) -> int:
        """How many runs to train at once: one on a CPU, and what half a GPU's free memory holds."""
        if self.device == "cpu":
            return 1
        import torch

        free, _ = torch.cuda.mem_get_info()
        return max(1, min(_MAX_STACK, free // 2 // bytes_per_run))

    def workers(self, jobs: int | None, stacks: int) -> int:
        """How many stacks to train side by side: by default one per core, and one on a GPU."""
        return (
            1 if self.device == "cuda" or self.threads > 1 else min(available_cores(jobs), stacks)
        )

    def on_all_cores(self, jobs: int | None) -> "Engine":
        """For a model too large to copy: one stack at a time, which all cores work on."""
        return replace(self, threads=available_cores(jobs))

    @contextmanager
    def one_core_per_worker(self) -> Iterator[None]:
        """Keep torch from starting threads of its own. Those, like TF32, change its rounding."""
        if self.name != "torch":
            yield
            return
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with without_tf32(self.device):
                yield
        finally:
            torch.set_num_threads(threads)


@contextmanager
def without_tf32(device: str) -> Iterator[None]:
    """By default, cuDNN rounds what torch's recurrent layers and convolutions multiply."""
    if device != "cuda":
        yield
        return
    from torch.backends import cudnn

    before, cudnn.allow_tf32 = cudnn.allow_tf32, False
    try:
        yield
    finally:
        cudnn.allow_tf32 = before


def decoded_at_once(runs: int) -> int:
    """How many sentences torch gives each run of a stack in one batch, outside training."""
    return max(_DECODED_AT_ONCE // runs, _DECODED_PER_RUN_AT_LEAST)


def available_cores(jobs: int | None = None) -> int:
    """The number of jobs if it is given, or else the cores that this process may use."""
    # On a cluster, these may be fewer than the node has.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or usable or 1


def has_gpu() -> bool:
    """Whether torch can use one."""
    import torch

    return torch.cuda.is_available()
