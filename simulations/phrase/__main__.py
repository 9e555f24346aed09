"""The command ``python -m simulations.phrase``."""

import sys
from collections.abc import Sequence
from typing import Any

from simulations.command import run, show
from simulations.phrase import simulate
from stimuli.io.options import takes


@takes(simulate)
def train(**options: Any) -> int:
    """Train the LSTM of Coopmans et al. (2021) on the 'second blue ball' task.

    Examples:
        python -m simulations.phrase --input word2vec
        python -m simulations.phrase --study learning-curve --train-size 100 --train-size 700
        python -m simulations.phrase --study ambiguous --model lstm structured flat
        python -m simulations.phrase --study human --items study/items.csv --language es
        python -m simulations.phrase --like results/lab
        python -m simulations.phrase --study all --runs 100

    The same command again trains only the missing runs.
    """
    return show(simulate(**options))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run("phrase", train, arguments)


if __name__ == "__main__":
    sys.exit(main())
