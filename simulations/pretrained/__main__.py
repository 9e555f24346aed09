"""The command ``python -m simulations.pretrained``."""

import sys
from collections.abc import Sequence

from cogmodel.pretrained.config import FULL_PRECISION, PRECISIONS
from simulations.options import (
    SEVERAL,
    add_column_option,
    add_run_options,
    command_parser,
    run_study,
)
from simulations.pretrained.api import (
    CHOICE,
    DEFAULT_CHOICES,
    DEFAULT_OUT,
    DEFAULT_SENTENCES,
    DEFAULT_TASKS,
    PROMPTS_PER_TASK,
    TASKS,
    simulate,
)

_EXAMPLES = """examples:
  python -m simulations.pretrained --model distilbert/distilgpt2 --task choice --items question
  python -m simulations.pretrained --model HuggingFaceTB/SmolLM2-135M-Instruct

It needs the lm extra. All cores (--jobs) work on one copy of the model."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = command_parser(
        "python -m simulations.pretrained",
        "Let a pretrained language model answer a choice list, or take the tasks under prompts.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("--model", required=True, metavar="NAME", help="on Hugging Face, or a folder", **SEVERAL)
    add(
        "--task",
        type=str.lower,
        choices=(*TASKS, CHOICE),
        help=f"all but choice need a causal model; default: {' '.join(DEFAULT_TASKS)}",
        **SEVERAL,
    )
    add(
        "--items",
        metavar="FILE",
        help="for choice: a list's file or built-in name; for phrase: default, the lab's list",
    )
    add_column_option(add)
    add(
        "--precision",
        type=str.lower,
        choices=PRECISIONS,
        help=f"the two half precisions need half the memory; default: {FULL_PRECISION}",
    )
    add(
        "--sentences",
        type=int,
        metavar="N",
        help=f"gen sentences, and as many controls; default: {DEFAULT_SENTENCES}",
    )
    runs = f"{PROMPTS_PER_TASK}, one for each prompt (choice has only one)"
    out = f"{DEFAULT_OUT}, or for choice {DEFAULT_CHOICES}"
    add_run_options(parser, runs=runs, out=out, engines=False)
    return run_study(simulate, vars(parser.parse_args(arguments)))


if __name__ == "__main__":
    sys.exit(main())
