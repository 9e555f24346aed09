"""Time per update of 1, 10 and 100 runs: as one stack on the GPU, and in the kernels on all cores.

Without a GPU, it counts what an update of 100 stacked runs asks of one.

Run it on an idle computer:  make gpu
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import torch

from benchmarks import stacks, transformer_speed
from benchmarks.counting import count_update
from benchmarks.sizes import sized
from cogmodel.training.engines import Engine, available_cores

MODELS = (stacks.PHRASE, *stacks.UNITS)
STACKS = sized((1, 10, 100), (1, 2))
GPU_UPDATES, KERNEL_UPDATES = sized((250, 100), (1, 1))
"""So many are timed at once, with the recording of graphs and the transfer of weights."""


def milliseconds(update: Callable[[int], None], count: int) -> float:
    update(3)
    start = time.perf_counter()
    update(count)
    return 1000 * (time.perf_counter() - start) / count


def on_gpu(model: str, runs: int) -> float:
    return milliseconds(stacks.loop(model, Engine("torch", "cuda"), range(runs)), GPU_UPDATES)


def on_cores(model: str, runs: int) -> float:
    """As in a command, each thread takes one run after another."""
    loops = [stacks.loop(model, stacks.KERNELS, range(n, n + 1)) for n in range(runs)]
    with ThreadPoolExecutor(available_cores()) as pool:

        def update(count: int) -> None:
            list(pool.map(lambda loop: loop(count), loops))

        return milliseconds(update, KERNEL_UPDATES if runs > 1 else 5 * KERNEL_UPDATES)


def print_times() -> None:
    cores = available_cores()
    print(f"{torch.cuda.get_device_name()}, {cores} cores, torch {torch.__version__}, ", end="")
    print(f"numba {numba.__version__}\n")
    print(f"| model | runs | GPU, ms | {cores} cores, ms | speed-up | GPU, in runs of one core |")
    print("|---|--:|--:|--:|--:|--:|")
    for model in MODELS:
        kernels = {runs: on_cores(model, runs) for runs in STACKS}
        for runs, cpu in kernels.items():
            gpu = on_gpu(model, runs)
            cells = f"{gpu:.2f} | {cpu:.2f} | {cpu / gpu:.1f} | {gpu / kernels[1]:.1f}"
            print(f"| {model} | {runs} | {cells} |", flush=True)
    simulation, engine = transformer_speed.long_training(), Engine("torch", "cuda")
    one, ten = (
        milliseconds(transformer_speed.our_loop(simulation, engine, runs), GPU_UPDATES)
        for runs in (1, 10)
    )
    print(f"\nTen Transformers take {ten:.2f} ms, or {ten / one:.1f} times as long as one.")


def print_counts() -> None:
    print("Torch finds no GPU. One update of 100 stacked runs would ask this of it:\n")
    print("| model | operations | GB read and written |\n|---|--:|--:|")
    for model in MODELS:
        operations, traffic = count_update(model, 100)
        print(f"| {model} | {operations:,} | {traffic / 1e9:.1f} |")


if __name__ == "__main__":
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        print_times()
    else:
        print_counts()
