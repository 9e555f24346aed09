"""Match recruitment IDs to online participants, and say who finished."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXAMPLE = "cogmodel payments results.zip --out payments.csv"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="JATOS's results archive, and any files that participants sent",
    )
    add("--out", type=Path, default="payments.csv", metavar="FILE", help="default: %(default)s")
    add(
        "--parameter",
        default="PROLIFIC_PID",
        metavar="NAME",
        help="the part of the study's link that holds the ID; default: %(default)s",
    )


def run(arguments: Namespace) -> None:
    from cogmodel.analysis.formats import to_csv
    from cogmodel.analysis.responses.payments import read_payments
    from stimuli.io.errors import InputError
    from stimuli.io.writing import write_atomically

    out = arguments.out
    table, doubts = read_payments(arguments.paths, arguments.parameter)
    header = ",".join(table.columns).encode()
    if out.is_file() and header not in out.read_bytes().splitlines()[:1]:
        raise InputError(f"{out} exists, and is not as this command wrote it. Give another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, to_csv(table))
    counts = table["status"].value_counts(sort=False)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    for doubt in doubts:
        print(f"Note: {doubt}")
    print(f"The table is {out}. It identifies people, so keep it apart from the data.")
