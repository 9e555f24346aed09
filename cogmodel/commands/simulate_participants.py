"""Write a response table of simulated participants, to try the analysis before there is data."""

import inspect
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from cogmodel import simulate_participants
from cogmodel.commands.report import add_column_option
from stimuli.io.errors import check_choice
from stimuli.phrase.items import MODES
from stimuli.phrase.trials import ALL_READINGS

EXAMPLE = "cogmodel simulate-participants --participants 30 --hierarchical-share 0.9"
_CHOICE = "choice"
_DEFAULTS = inspect.unwrap(simulate_participants).__kwdefaults__


def add_population(parser: ArgumentParser, modes: Sequence[str] = MODES) -> None:
    """The options that say who is simulated, and on which items."""
    add = parser.add_argument
    add(
        "--hierarchical-share",
        type=float,
        default=_DEFAULTS["hierarchical_share"],
        metavar="SHARE",
        help="the chance that a participant reads hierarchically; default: %(default)s",
    )
    add(
        "--other-reading",
        type=str.lower,
        choices=[reading.replace("_", "-") for reading in ALL_READINGS[1:]],
        default="linear",
        help="of the others, in the phrase task; default: %(default)s",
    )
    add(
        "--lapse-rate",
        type=float,
        default=_DEFAULTS["lapse_rate"],
        metavar="SHARE",
        help="the chance of a guess on any trial; default: %(default)s",
    )
    add("--mode", type=str.lower, choices=modes, default=modes[0], help="default: %(default)s")
    add(
        "--items",
        metavar="FILE",
        help="or mixed-shapes, question, tense or passive; default: the mode's built-in list",
    )
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--participants",
        type=int,
        default=_DEFAULTS["participants"],
        metavar="N",
        help="default: %(default)s",
    )
    add_population(parser, (*MODES, _CHOICE))
    add_column_option(parser)
    add("--group", default="simulated", metavar="NAME", help="default: %(default)s")
    add(
        "--out",
        type=Path,
        default="results/simulated-participants.csv",
        metavar="FILE",
        help="default: %(default)s",
    )


def run(arguments: Namespace) -> None:
    from cogmodel.analysis.simulated import save_simulated

    out = arguments.out
    if out.is_dir() or not out.suffix:
        out /= "simulated-participants.csv"
    check_choice("file ending", out.suffix.lower(), [".csv"])
    table = simulate_participants(
        arguments.items or None,
        participants=arguments.participants,
        hierarchical_share=arguments.hierarchical_share,
        other_reading=arguments.other_reading,
        lapse_rate=arguments.lapse_rate,
        mode=arguments.mode,
        columns=dict(arguments.column),
        group=arguments.group,
        seed=arguments.seed,
    )
    save_simulated(table, out)
    print(
        f"{out} holds {arguments.participants} simulated participants: hierarchical share "
        f"{arguments.hierarchical_share:g}, lapse rate {arguments.lapse_rate:g}."
    )
