"""Both engines on one core, beside the same engines in a checkout of another commit.

Each version runs in a process of its own, and the two take turns. Run it on an idle computer:

    git worktree add ../released 6c6f06e
    python benchmarks/against_checkout.py ../released
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from timing import milliseconds_per_update, use_one_core_fairly

HERE = Path(__file__).parents[1]
CASES = [
    # model, engine, runs, updates timed at once
    ("GRU", "torch", 20, 10),
    ("tree to tree", "torch", 20, 5),
    ("phrase LSTM", "torch", 1, 20),
    ("GRU", "numba", 1, 200),
    ("tree to tree", "numba", 1, 300),
    ("phrase LSTM", "numba", 1, 700),
]
ROUNDS = 5


def use_version(folder: str) -> None:
    sys.path.insert(0, folder)
    use_one_core_fairly()


@cache
def loop(model: str, engine: str, runs: int):
    # Imported here, since `use_version` has chosen which cogmodel by now.
    from cogmodel.training.phrase import learner

    if not hasattr(learner, "RunSetup"):
        learner.RunSetup = learner.Lesson  # its name at 6c6f06e
    import stacks

    return stacks.loop(model, stacks.Engine(engine, "cpu"), range(runs))


def update(case: tuple[str, str, int], count: int) -> None:
    loop(*case)(count)


def update_in(process: ProcessPoolExecutor, case: tuple[str, str, int], count: int) -> None:
    process.submit(update, case, count).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    other, spawn = parser.parse_args().checkout.resolve(), multiprocessing.get_context("spawn")
    if not (other / "cogmodel").is_dir():
        parser.error(f"{other} is no checkout of cogmodel")
    versions = [ProcessPoolExecutor(1, spawn, use_version, (str(f),)) for f in (other, HERE)]
    print("| model | engine | runs | there, ms | here, ms | speed-up |\n|---|---|--:|--:|--:|--:|")
    for model, engine, runs, count in CASES:
        loops = [(partial(update_in, v, (model, engine, runs)), count) for v in versions]
        there, here = milliseconds_per_update(loops, ROUNDS)
        times = f"{there:.2f} | {here:.2f} | {there / here:.2f}"
        print(f"| {model} | {engine} | {runs} | {times} |", flush=True)
    for version in versions:
        version.shutdown()


if __name__ == "__main__":
    main()
