"""Write a response table of simulated participants, to try the analysis before there is data."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.commands.report import add_column_option
from stimuli.choice import read_list
from stimuli.io.errors import InputError, check_choice
from stimuli.io.tables import MissingColumnError
from stimuli.phrase.items import BUILT_IN_LISTS, ITEM_LISTS, MODES, read_item_rows
from stimuli.phrase.trials import ALL_READINGS, Trial
from stimuli.responses import is_practice

if TYPE_CHECKING:
    from cogmodel.analysis.people.simulated import Population
    from cogmodel.analysis.phrase.simulated import Readers

EXAMPLE = "cogmodel simulate-participants --participants 30 --hierarchical-share 0.9"
_CHOICE = "choice"


def add_population(parser: ArgumentParser, modes: Sequence[str] = MODES) -> None:
    """The options that say who is simulated, and on which items."""
    add = parser.add_argument
    add(
        "--hierarchical-share",
        type=float,
        default=0.9,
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
        default=0.05,
        metavar="SHARE",
        help="the chance of a guess on any trial; default: %(default)s",
    )
    add("--mode", type=str.lower, choices=modes, default=modes[0], help="default: %(default)s")
    add("--items", metavar="FILE", help="or mixed-shapes; default: the mode's built-in list")
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")


def population(arguments: Namespace) -> tuple["Readers", tuple[Trial, ...]]:
    """What the options of `add_population` describe."""
    from cogmodel.analysis.phrase.simulated import Readers

    people = Readers(
        hierarchical_share=arguments.hierarchical_share,
        lapse_rate=arguments.lapse_rate,
        mode=arguments.mode,
        other_reading=arguments.other_reading.replace("-", "_"),
    )
    rows = read_item_rows(Path(arguments.items or ITEM_LISTS[arguments.mode]))
    tested = [trial for trial, row in rows if not is_practice(row.cells)]
    return people, tuple(dict.fromkeys(tested or (trial for trial, _ in rows)))


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--participants", type=int, default=30, metavar="N", help="default: %(default)s")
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


def _any_population(arguments: Namespace) -> tuple["Population", Sequence[Any]]:
    """A choice list needs no --mode, since its columns show what it is."""
    from cogmodel.analysis.choice.simulated import Choosers

    choice = arguments.mode == _CHOICE or arguments.column
    if not choice and (not arguments.items or arguments.items.lower() in BUILT_IN_LISTS):
        return population(arguments)
    try:
        items = read_list(arguments.items or "question", dict(arguments.column))
    except MissingColumnError:
        if choice:
            raise
        return population(arguments)
    if arguments.other_reading != "linear":
        raise InputError("--other-reading belongs to the phrase task. Drop it for a choice list.")
    tested = [item for item in items if not is_practice(item.columns)] or items.items
    share, lapses = arguments.hierarchical_share, arguments.lapse_rate
    return Choosers(hierarchical_share=share, lapse_rate=lapses), tested


def run(arguments: Namespace) -> None:
    from cogmodel.analysis.people.simulated import save_simulated, simulate_participants

    people, items = _any_population(arguments)
    count, out = arguments.participants, arguments.out
    if out.is_dir() or not out.suffix:
        out /= "simulated-participants.csv"
    check_choice("file ending", out.suffix.lower(), [".csv"])
    table = simulate_participants(people, items, count, group=arguments.group, seed=arguments.seed)
    save_simulated(table, out)
    print(
        f"{out} holds {count} simulated participants: hierarchical share "
        f"{people.hierarchical_share:g}, lapse rate {people.lapse_rate:g}."
    )
