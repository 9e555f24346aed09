"""Write a lab folder or an online archive as tidy tables, under codes."""

from argparse import ArgumentParser, Namespace

from cogmodel import export_data
from cogmodel.commands.report import add_exclude_option

EXAMPLE = "cogmodel export results/lab --out results/export"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="DATA",
        help="lab folders, JATOS's results archives, and files that online participants sent",
    )
    add("--out", default="results/export", metavar="DIR", help="default: %(default)s")
    add_exclude_option(add)


def run(arguments: Namespace) -> None:
    out = export_data(arguments.paths, out=arguments.out, exclude=arguments.exclude)
    print(f"The export is {out}")
    print(
        "Take out its folder not-for-sharing, with the IDs and typed answers, before you share it."
    )
