"""Options that both simulations share, so that they are spelled and checked alike."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from cogmodel.training.engines import DEVICES, ENGINES
from stimuli.errors import check_whole_number

MAX_RUNS = 10_000
INTERRUPTED = "Stopped. Finished runs are kept, and the same command does the rest."
SEVERAL: dict[str, Any] = {"action": "extend", "nargs": "+"}

_Value = TypeVar("_Value", str, int, float)


def command_parser(program: str, description: str, examples: str) -> argparse.ArgumentParser:
    """A parser that leaves out what was not given, so that Python's defaults are the only ones."""
    return argparse.ArgumentParser(
        prog=program,
        description=description,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )


def add_engine_options(add: Callable[..., Any]) -> None:
    """Add the options for what computes a model."""
    add("--device", type=str.lower, choices=DEVICES, help="default: a GPU if there is one")
    add("--engine", type=str.lower, choices=ENGINES, help="default: numba on a CPU, else torch")


def add_run_options(parser: argparse.ArgumentParser, *, runs: int, out: str) -> Callable[..., Any]:
    """Add the options for how many runs are trained, and where. Returns a way to add more."""
    add = parser.add_argument_group("the runs").add_argument
    add("--runs", type=int, metavar="N", help=f"per condition; default: {runs} (the paper has 100)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--out", metavar="DIR", help=f"default: {out}")
    add_engine_options(add)
    add("--jobs", type=int, metavar="N", help="cores to use; default: all")
    add("--quiet", action="store_true", help="show no progress")
    return add


def run_numbers(runs: int, jobs: int | None) -> range:
    """The numbers of the wanted runs, once both counts are checked."""
    check_whole_number("the number of runs", runs, 1, MAX_RUNS)
    if jobs is not None:
        check_whole_number("the number of jobs", jobs, 1, 1024)
    return range(1, runs + 1)


def listed(values: _Value | Iterable[_Value]) -> list[_Value]:
    """One value or several, NumPy's included, as a plain list."""
    several = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    return [value.item() if hasattr(value, "item") else value for value in several]
