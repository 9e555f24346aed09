"""What the commands of all simulations do alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from stimuli.io import command_line
from stimuli.io.command_line import Command

_INTERRUPTED = "Stopped. Finished runs are kept, and the same command does the rest."


def run(
    task: str,
    command: Command,
    arguments: Sequence[str] | None,
    subcommands: Mapping[str, Command] | None = None,
) -> int:
    """Run a task's command, and return its exit status."""
    program = f"python -m simulations.{task}"
    return command_line.run(program, command, arguments, subcommands, interrupted=_INTERRUPTED)


def show(results: Any) -> int:
    """Print a study's results, unless its jobs are still in the queue. Returns the exit status."""
    if results is None:
        return 0
    print(results)
    return 1 if results.all_failed else 0
