"""The command ``python -m simulations.pretrained``."""

import sys
from collections.abc import Sequence

from simulations.options import SEVERAL, add_run_options, command_parser, run_study
from simulations.pretrained.api import (
    DEFAULT_OUT,
    DEFAULT_SENTENCES,
    PROMPTS_PER_TASK,
    TASKS,
    simulate,
)

_EXAMPLES = """example:
  python -m simulations.pretrained --model HuggingFaceTB/SmolLM2-135M-Instruct

It needs the lm extra. Each core (--jobs) holds its own copy of the model."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = command_parser(
        "python -m simulations.pretrained",
        "Let a pretrained causal language model take the tasks, under several prompts.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("--model", required=True, metavar="NAME", help="on Hugging Face, or a folder", **SEVERAL)
    add("--task", type=str.lower, choices=TASKS, help="repeatable; default: all", **SEVERAL)
    add("--items", metavar="FILE", help="the item list of the phrase task; default: the lab's")
    add(
        "--sentences",
        type=int,
        metavar="N",
        help=f"gen sentences, and as many controls; default: {DEFAULT_SENTENCES}",
    )
    runs = f"{PROMPTS_PER_TASK}, one for each prompt"
    add_run_options(parser, runs=runs, out=DEFAULT_OUT, engines=False)
    return run_study(simulate, vars(parser.parse_args(arguments)))


if __name__ == "__main__":
    sys.exit(main())
