"""The command ``python -m simulations.phrase``."""

import argparse
import sys
from collections.abc import Sequence

from cogmodel.commands.report import add_test_option
from cogmodel.phrase.config import INPUTS, MODELS, Settings
from simulations.options import SEVERAL, add_run_options, command_parser, one_of, run_study
from simulations.phrase.api import DEFAULT_RUNS, simulate
from simulations.phrase.studies import STUDIES, TRAININGS
from stimuli.phrase.designs import DESIGNS

_EXAMPLES = """examples:
  python -m simulations.phrase --input word2vec
  python -m simulations.phrase --study learning-curve --train-size 100 --train-size 700
  python -m simulations.phrase --study ambiguous --model lstm structured flat
  python -m simulations.phrase --study all --runs 100

The same command again trains only the missing runs."""


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "python -m simulations.phrase",
        "Train the LSTM of Coopmans et al. (2021) on the 'second blue ball' task.",
        _EXAMPLES,
    )

    add = parser.add_argument_group("the study").add_argument
    add("--study", help=f"default: {Settings.study}", **one_of(STUDIES))
    add(
        "--design",
        help="follow the paper (default) or the authors' released code",
        **one_of(DESIGNS),
    )
    add(
        "--input",
        help="repeatable; default: all three for generalization and human, otherwise one-hot",
        **one_of(INPUTS),
        **SEVERAL,
    )
    add(
        "--training",
        help="the reading that a curve teaches (default: hierarchical), or one generalization test",
        **one_of([name for names in TRAININGS.values() for name in names]),
    )
    add(
        "--train-size",
        type=int,
        metavar="N",
        help="training trials; repeatable; default: the paper's (100 to 1,000 for a curve)",
        **SEVERAL,
    )
    add(
        "--ambiguous-share",
        type=float,
        metavar="SHARE",
        help="of mixed training, from 0 to 1; repeatable; default: 0.5",
        **SEVERAL,
    )
    add_test_option(add)
    add("--triangles", action="store_true", help="mix balls and triangles")
    add("--items", metavar="FILE", help="the item list that every run answers; default: the lab's")

    add = parser.add_argument_group("the model").add_argument
    add(
        "--model",
        metavar="NAME",
        help=f"{', '.join(MODELS)}, or your own as FILE.py:Class; repeatable; default: lstm",
        **SEVERAL,
    )
    add(
        "--vectors",
        metavar="FILE",
        help="a word2vec, GloVe, fastText or gensim file, or a gensim-data name; default: built in",
    )
    add(
        "--trust-vectors",
        action="store_true",
        help="open --vectors even in gensim's own format, which can run code",
    )
    add("--hidden-size", "--hs", type=int, metavar="N", help="of the LSTM; default: 100")
    add("--updates", type=int, metavar="N", help=f"default: {Settings.updates}")

    add = add_run_options(
        parser, runs=f"{DEFAULT_RUNS} (the paper has 100)", out="results/phrase-STUDY-DESIGN"
    )
    add("--save-weights", action="store_true", help="keep each run's weights, as safetensors")
    add(
        "--check-every",
        type=int,
        metavar="N",
        help="record each reading's share every N updates, for curves.csv and curves.png",
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run_study(simulate, vars(_parser().parse_args(arguments)))


if __name__ == "__main__":
    sys.exit(main())
