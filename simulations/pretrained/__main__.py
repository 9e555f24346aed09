"""The command ``python -m simulations.pretrained``."""

import sys
from collections.abc import Sequence
from typing import Any

from simulations.command import run, show
from simulations.pretrained import simulate
from stimuli.io.options import takes


@takes(simulate)
def answer(**options: Any) -> int:
    """Let a pretrained language model answer a list of choices or sentences, or some prompts.

    Examples:
        python -m simulations.pretrained --model distilbert/distilgpt2 --task choice --items tense
        python -m simulations.pretrained --model distilbert/distilgpt2 --task surprisal --items FILE
        python -m simulations.pretrained --model distilbert/distilgpt2 --like results/lab
        python -m simulations.pretrained --model HuggingFaceTB/SmolLM2-135M-Instruct

    It needs the lm extra. All cores (--jobs) work on one copy of the model.
    """
    return show(simulate(**options))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run("pretrained", answer, arguments)


if __name__ == "__main__":
    sys.exit(main())
