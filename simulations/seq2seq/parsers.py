"""The options of the seq2seq commands. Those of the authors' code are spelled as there."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cogmodel.models.architecture import ATTENTIONS, OBJECTIVES, units
from cogmodel.seq2seq.config import OPTIMIZERS, PARSE_STRATEGIES, Condition
from simulations.options import (
    SEVERAL,
    add_column_option,
    add_engine_options,
    add_run_options,
    command_parser,
    one_of,
)
from simulations.seq2seq.api import DEFAULT_CHOICES, DEFAULT_OUT, DEFAULT_RUNS
from simulations.seq2seq.studies import STUDIES
from stimuli.choice.item_list import BUILT_IN_LISTS
from stimuli.syntax.tasks import TASKS

_PROGRAM = "python -m simulations.seq2seq"
_EXAMPLES = f"""other commands, each with its own --help:
  evaluate   score a trained model, ours or the authors', on a file
  ask        type a sentence and see a model's answer
  choose     let every stored run answer a choice list, as people do
  export     write a task as four tab-separated files
  grammar    write a copy of a task's grammar, to edit and give to --grammar

examples:
  {_PROGRAM} --task question --encoder GRU --decoder GRU --attention location
  {_PROGRAM} --task question --objective lm --decoder Transformer --updates 20000
  {_PROGRAM} --study all --runs 100 --dry-run

The same command again trains only what is missing, from the last checkpoint."""


def _add_task_name(add: Callable[..., Any]) -> None:
    add("--task", metavar="TASK", help=f"{', '.join(TASKS)}; default: question", **one_of(TASKS))


def _add_task(add: Callable[..., Any], **sweep: Any) -> None:
    _add_task_name(add)
    add("--grammar", type=Path, metavar="FILE", help="your own, to draw the task's sentences from")
    several = "; several make a dose-response figure" if sweep else ""
    add(
        "--unambiguous-share",
        type=float,
        metavar="SHARE",
        help=f"of training sentences that are of the withheld kind, from 0 (default) to 1{several}",
        **sweep,
    )
    add("--data-seed", type=int, metavar="N", help="of the generated sentences; default: 0")
    add(
        "--data-version",
        type=int,
        metavar="N",
        help="how repeats are discarded; default: a stored folder's, or 2, as the authors did",
    )
    add(
        "--sizes",
        type=int,
        nargs=4,
        metavar=("TRAIN", "DEV", "TEST", "GEN"),
        help="of the generated sets; default: 100000 1000 10000 10000",
    )


def _add_parse_strategy(add: Callable[..., Any], default: str) -> None:
    help_text = f"the trees that tree models get; default: {default}"
    add("--parse-strategy", "--parse_strategy", help=help_text, **one_of(PARSE_STRATEGIES))


def _add_key_word(add: Callable[..., Any]) -> None:
    help_text = "for your own data: the word of the target, from 1, that tells the rules apart"
    add("--key-word", type=int, metavar="N", help=help_text)


def train() -> ArgumentParser:
    parser = command_parser(_PROGRAM, "Train the models of McCoy et al. (2020).", _EXAMPLES)
    add = parser.add_argument_group("the task").add_argument
    add("--study", help="one of the paper's experiments", **one_of(STUDIES))
    add("--data", metavar="PREFIX", help="your own PREFIX.train, .dev, .test and .gen")
    _add_key_word(add)
    _add_task(add, **SEVERAL)

    add = parser.add_argument_group("the model").add_argument
    for side in ("--encoder", "--decoder"):
        add(side, help=f"default: {Condition.decoder}", **one_of(units()))
    add("--attention", help=f"default: {Condition.attention}", **one_of(ATTENTIONS))
    _add_parse_strategy(add, "correct")
    sweep = "several make a sweep; default:"
    add("--hidden-size", "--hs", type=int, metavar="N", help=f"{sweep} 256", **SEVERAL)
    add("--objective", help="lm trains a decoder alone; default: seq2seq", **one_of(OBJECTIVES))
    add("--layers", type=int, metavar="N", help="of a Transformer (2) or language model (1)")
    add("--model", metavar="FILE.py:Class", help="your own model")

    add = parser.add_argument_group("training (by default as in the paper)").add_argument
    add("--lr", type=float, metavar="RATE", help=f"{sweep} {Condition.lr}", **SEVERAL)
    add(
        "--optimizer",
        "--optimiser",
        help="default: sgd; for other models, adam",
        **one_of(OPTIMIZERS),
    )
    for flag, meaning in {
        "--batch-size": "5; with a tree, 1; for other models, 32",
        "--check-every": "updates between checks on the dev set: 1,000; with a tree, 5,000",
        "--patience": "checks without improvement that end a run: 3; with brackets, 6",
        "--min-updates": "30,000; with a tree, 150,000; for other models, 5,000",
        "--max-updates": "no limit",
    }.items():
        add(flag, type=int, metavar="N", help=meaning)
    add(
        "--updates", type=int, metavar="N", help="a fixed length, without early stopping", **SEVERAL
    )

    add = add_run_options(parser, runs=f"{DEFAULT_RUNS} (the paper has 100)", out=DEFAULT_OUT)
    add("--dry-run", action="store_true", help="list the conditions and estimate their time")
    return parser


def _with_model(name: str, description: str, example: str) -> ArgumentParser:
    parser = command_parser(
        f"{_PROGRAM} {name}", description, f"example:\n  {_PROGRAM} {name} {example}"
    )
    add = parser.add_argument
    add(
        "--checkpoint",
        required=True,
        metavar="DIR",
        help="a results folder, a condition's folder in it, or one of the authors' folders",
    )
    add("--run", type=int, metavar="N", help="of ours; default: the first")
    add("--index", metavar="FILE", help="the authors' index.txt; default: the nearest above DIR")
    add("--model", metavar="FILE.py:Class", help="your own model, if the run is of one")
    _add_parse_strategy(add, "those of its training")
    add_engine_options(add)
    return parser


def evaluate() -> ArgumentParser:
    example = "--checkpoint results/gru --data data/question.gen --out outputs.tsv"
    parser = _with_model("evaluate", "Score a trained model on a file.", example)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="FILE", help="lines of input, tab, target")
    _add_key_word(add)
    add("--out", type=Path, metavar="FILE.tsv", help="for the columns input, target, output")
    add(
        "--move-first-tree",
        action="store_true",
        help="give a tree decoder the linear rule's tree: move-first, or for passives move-second",
    )
    return parser


def ask() -> ArgumentParser:
    example = '--checkpoint results/gru "my yak does read . quest"'
    parser = _with_model("ask", "Type a sentence and see a model's answer.", example)
    parser.add_argument("sentence", nargs="*", help="if left out, one is read from each line typed")
    return parser


def choose() -> ArgumentParser:
    parser = command_parser(
        f"{_PROGRAM} choose",
        "Let every stored run answer a choice list. Each then counts as a participant.",
        f"example:\n  {_PROGRAM} choose --checkpoint results/gru --items question --out results/q",
    )
    add = parser.add_argument
    add(
        "--checkpoint",
        required=True,
        metavar="DIR",
        help="results folders, conditions' folders, or the authors' folders or one that holds them",
        **SEVERAL,
    )
    add("--items", required=True, metavar="LIST", help=f"{', '.join(BUILT_IN_LISTS)}, or a file")
    add_column_option(add)
    add("--out", metavar="DIR", help=f"default: {DEFAULT_CHOICES}")
    add("--index", metavar="FILE", help="the authors' index.txt; default: the nearest above DIR")
    add("--model", metavar="FILE.py:Class", help="your own, if runs are of those", **SEVERAL)
    _add_parse_strategy(add, "those of their training")
    add_engine_options(add, engines=False)
    add("--quiet", action="store_true", help="show no progress")
    return parser


def export() -> ArgumentParser:
    parser = command_parser(
        f"{_PROGRAM} export",
        "Write a task as four tab-separated files.",
        f"example:\n  {_PROGRAM} export --task question --out data/question",
    )
    _add_task(parser.add_argument)
    parser.add_argument("--out", required=True, metavar="PREFIX", help="of the four files")
    return parser


def grammar() -> ArgumentParser:
    parser = command_parser(
        f"{_PROGRAM} grammar",
        "Write a copy of a task's grammar, to edit and give to --grammar.",
        f"example:\n  {_PROGRAM} grammar --task question --out centre.toml",
    )
    _add_task_name(parser.add_argument)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.toml", help="the copy")
    return parser
