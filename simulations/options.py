"""The command line that all simulations share, so that options are spelled and checked alike."""

import argparse
from collections.abc import Callable, Collection
from typing import Any

from cogmodel.training.engines import DEVICES, ENGINES
from simulations.execution import CLUSTERS, Execution
from stimuli.io.errors import as_spelled_in, exit_status

_INTERRUPTED = "Stopped. Finished runs are kept, and the same command does the rest."
SEVERAL: dict[str, Any] = {"action": "extend", "nargs": "+"}


class _Once(argparse.Action):
    """Refuses a second value, where argparse would silently drop the first."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        if hasattr(namespace, self.dest):
            parser.error(f"{flag} takes one value here. Run the command once for each.")
        setattr(namespace, self.dest, values)


class _Mapping(argparse.Action):
    """Collects OURS=THEIRS pairs."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        ours, _, theirs = values.partition("=")
        if not theirs.strip():
            parser.error(f"write {flag} OURS=THEIRS, as in {flag} context=Preamble.")
        pairs = getattr(namespace, self.dest, {}) | {ours.strip().lower(): theirs}
        setattr(namespace, self.dest, pairs)


def add_column_option(add: Callable[..., Any]) -> None:
    """Add the option that gives a choice list's own headers."""
    add(
        "--column",
        dest="columns",
        action=_Mapping,
        metavar="OURS=THEIRS",
        help="a choice list's header for context, target, rival, item, condition or after",
    )


def one_of(names: Collection[str]) -> dict[str, Any]:
    """A choice in any letter case, and with a hyphen or an underscore."""
    return {"choices": names, "type": lambda typed: as_spelled_in(names, typed)}


def command_parser(program: str, description: str, examples: str) -> argparse.ArgumentParser:
    """A parser that leaves out what was not given, so that Python's defaults are the only ones."""
    parser = argparse.ArgumentParser(
        prog=program,
        description=description,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.register("action", None, _Once)
    return parser


def add_engine_options(add: Callable[..., Any], *, engines: bool = True) -> None:
    """Add the options for what computes a model."""
    add(
        "--device", type=str.lower, choices=DEVICES, help="default: a GPU where it should be faster"
    )
    if engines:
        add("--engine", type=str.lower, choices=ENGINES, help="default: numba on a CPU, else torch")


def add_run_options(
    parser: argparse.ArgumentParser, *, runs: str, out: str, engines: bool = True
) -> Callable[..., Any]:
    """Add the options for how many runs are trained, and where. Returns a way to add more."""
    add = parser.add_argument_group("the runs").add_argument
    add(
        "--runs",
        metavar="N",
        help=f"per condition, or a range such as 11-20; default: {runs}",
    )
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--out", metavar="DIR", help=f"default: {out}")
    add_engine_options(add, engines=engines)
    add("--jobs", type=int, metavar="N", help="cores to use; default: all, or 1 per cluster job")
    add("--quiet", action="store_true", help="show no progress")
    _add_cluster_options(parser.add_argument_group("on a cluster").add_argument)
    return add


def _add_cluster_options(add: Callable[..., Any]) -> None:
    add("--cluster", type=str.lower, choices=CLUSTERS, help="submit the missing runs as jobs")
    add("--partition", metavar="NAME", help="default: the cluster's")
    add("--time", help=f"per job, in minutes or as for sbatch; default: {Execution.time}")
    add("--gpus", type=int, metavar="N", help="per job, 0 or 1; default: 0")
    add("--runs-per-job", type=int, metavar="N", help="default: 10 per core, or 100 with a GPU")
    add("--sbatch", metavar="OPTION=VALUE", help="others, such as mem=4G account=lab", **SEVERAL)
    add("--no-wait", dest="wait", action="store_false", help="end once the jobs are submitted")


def run_study(simulate: Callable[..., Any], options: dict[str, Any]) -> int:
    """Carry out a study and print its results. Returns the command's exit status."""

    def command() -> int:
        if (results := simulate(**options)) is None:
            return 0
        print(results)
        return 1 if results.all_failed else 0

    return exit_status(command, interrupted=_INTERRUPTED)
