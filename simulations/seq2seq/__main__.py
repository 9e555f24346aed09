"""The command ``python -m simulations.seq2seq``, which trains unless a subcommand is named."""

import sys
from collections.abc import Sequence

from simulations.command import run
from simulations.seq2seq.commands import SUBCOMMANDS, train


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run("seq2seq", train, arguments, SUBCOMMANDS)


if __name__ == "__main__":
    sys.exit(main())
