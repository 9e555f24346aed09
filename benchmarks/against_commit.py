"""Both engines on one core, beside the same engines at an earlier commit.

Each version runs in a process of its own, and the two take turns.

Run it on an idle computer, in a clone:  python benchmarks/against_commit.py 6c6f06e
"""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from timing import milliseconds_per_update, use_one_core_fairly

CLONE = Path(__file__).parents[1]
CASES = [
    # model, engine, runs, updates timed at once
    ("GRU", "torch", 20, 5),
    ("tree to tree", "torch", 20, 3),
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
    import stacks  # and with it cogmodel, which `use_version` has chosen by now

    return stacks.loop(model, stacks.Engine(engine, "cpu"), range(runs))


def update(case: tuple[str, str, int], count: int) -> None:
    loop(*case)(count)


def update_in(process: ProcessPoolExecutor, case: tuple[str, str, int], count: int) -> None:
    process.submit(update, case, count).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    commit, spawn = parser.parse_args().commit, multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as earlier:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", CLONE, earlier], check=True)
        subprocess.run(["git", "-C", earlier, "checkout", "--quiet", commit], check=True)
        versions = [ProcessPoolExecutor(1, spawn, use_version, [str(f)]) for f in (earlier, CLONE)]
        print(f"| model | engine | runs | {commit}, ms | now, ms | speed-up |")
        print("|---|---|--:|--:|--:|--:|")
        for model, engine, runs, count in CASES:
            loops = [(partial(update_in, v, (model, engine, runs)), count) for v in versions]
            before, now = milliseconds_per_update(loops, ROUNDS)
            times = f"{before:.2f} | {now:.2f} | {before / now:.2f}"
            print(f"| {model} | {engine} | {runs} | {times} |", flush=True)
        for version in versions:
            version.shutdown()


if __name__ == "__main__":
    main()
