"""Write the model-versus-human report."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields

from cogmodel import write_report
from cogmodel.analysis.options import RT_UNITS, Options

EXAMPLE = "cogmodel report results/lab results/phrase-human-paper --out results/report"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="results folders, lab folders, and CSV, TSV or xlsx response tables",
    )
    add("--out", default="results/report", metavar="DIR", help="default: %(default)s")
    add(
        "--column",
        action="append",
        type=_mapping,
        default=[],
        metavar="OURS=THEIRS",
        help="a table's own name for a column, as in response=key_resp.keys; repeatable",
    )
    add(
        "--rt-unit",
        type=str.lower,
        choices=RT_UNITS,
        help="of response times in tables; default: %(default)s",
    )
    add("--margin", type=float, metavar="POINTS", help="of equivalence; default: %(default)s")
    add("--seed", type=int, metavar="N", help="of permutations and bootstrap; default: %(default)s")

    add = parser.add_argument_group("exclusions").add_argument
    add(
        "--min-accuracy",
        type=float,
        metavar="SHARE",
        help="on trials where the readings agree; default: %(default)s",
    )
    add("--min-rt", type=float, metavar="SECONDS", help="default: %(default)s")
    add("--max-rt", type=float, metavar="SECONDS", help="default: %(default)s")
    add("--keep-unfinished", action="store_true", help="analyse unfinished sessions too")
    parser.set_defaults(**vars(Options()))


def _mapping(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    if not theirs:
        raise ArgumentTypeError(f"write OURS=THEIRS, as in response=answer, not {text!r}")
    return ours.strip().lower(), theirs


def run(arguments: Namespace) -> None:
    options = {field.name: getattr(arguments, field.name) for field in fields(Options)}
    page = write_report(
        arguments.paths, out=arguments.out, columns=dict(arguments.column), **options
    )
    print(f"The report is {page}")
