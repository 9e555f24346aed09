"""Choosing where runs are trained."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from stimuli.io.errors import InputError, check_choice

DEVICES = ("auto", "cpu", "cuda")
ENGINES = ("auto", "numba", "torch")
_MAX_STACK = 100


@dataclass(frozen=True)
class Engine:
    """The numba kernels on a CPU, or torch on a CPU or GPU."""

    name: str
    device: str
    threads: int = 1
    """The cores that torch uses for one stack."""

    @classmethod
    def choose(cls, name: str = "auto", device: str = "auto") -> "Engine":
        """Resolve `auto`: torch if there is a GPU, and the kernels otherwise."""
        check_choice("engine", name, ENGINES)
        check_choice("device", device, DEVICES)
        if (name, device) == ("numba", "cuda"):
            raise InputError("the numba engine runs on the CPU. Use --engine torch with a GPU.")
        if device == "cuda" and not _has_gpu():
            raise InputError(
                "--device cuda needs a GPU, and torch finds none. Use --device cpu, "
                "or install a CUDA build of torch on a computer with an NVIDIA GPU."
            )
        if device == "auto":
            device = "cuda" if name != "numba" and _has_gpu() else "cpu"
        if name == "auto":
            name = "torch" if device == "cuda" else "numba"
        return cls(name, device)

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
        return 1 if self.device == "cuda" or self.threads > 1 else min(_cores(jobs), stacks)

    def on_all_cores(self, jobs: int | None) -> "Engine":
        """For a model too large to copy: one stack at a time, which all cores work on."""
        return replace(self, threads=_cores(jobs))

    @contextmanager
    def one_core_per_worker(self) -> Iterator[None]:
        """Keep torch from starting threads of its own, which would also change its rounding."""
        if self.name != "torch":
            yield
            return
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def _cores(jobs: int | None) -> int:
    # On a cluster, a process may use fewer cores than the node has.
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or own or 1


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()
