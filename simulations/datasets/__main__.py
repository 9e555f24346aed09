"""The command ``python -m simulations.datasets``."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from simulations.command import run
from simulations.datasets import reproduce
from stimuli.io.options import Flag, takes


@takes(reproduce)
def report(
    recipe: Annotated[str, Flag("RECIPE")],
    paths: Annotated[Sequence[Path], Flag("PATH")] = (),
    **options: Any,
) -> None:
    """Take your copy of a public data set to its report.

    Examples:
        python -m simulations.datasets prasad
        python -m simulations.datasets prasad spr-methods --model openai-community/gpt2

    Without a path, it says where the data set is published.
    """
    for page in reproduce(recipe, paths, **options):
        print(f"The report is {page}.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run("datasets", report, arguments)


if __name__ == "__main__":
    sys.exit(main())
