"""Write the model-versus-human report."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields

from cogmodel import write_report
from cogmodel.analysis.options import KEEPABLE, RT_UNITS, TESTS, Options

EXAMPLE = "cogmodel report results/lab results/phrase-human-paper --out results/report"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="results folders, lab folders, response tables (CSV, TSV, xlsx, JSON), "
        "and folders or zip files of tables",
    )
    add("--out", default="results/report", metavar="DIR", help="default: %(default)s")
    add_column_option(parser)
    add(
        "--recode",
        action="append",
        type=_recoding,
        default=[],
        metavar="COLUMN:OLD=NEW",
        help="what a table's values stand for, as in response:f=yes,j=no; repeatable",
    )
    add(
        "--select",
        action="append",
        type=_selection,
        default=[],
        metavar="COLUMN=VALUE",
        help="analyse only such rows, and count the rest; VALUE,VALUE for either; repeatable",
    )
    add(
        "--items",
        metavar="FILE",
        help="the participants' item list, a file or built-in; it adds conditions and factors",
    )
    add(
        "--factor",
        action="append",
        dest="factors",
        metavar="COLUMN",
        help="to test by participants and by items; COLUMN=A,B orders its levels; repeatable",
    )
    add(
        "--group-by",
        metavar="QUESTION",
        help="compare people by their answer in the lab's questionnaire; age=30,60 makes ranges",
    )
    add("--mixed-model", action="store_true", help="fit mixed logistic models; needs R with lme4")
    add(
        "--rt-unit",
        type=str.lower,
        choices=RT_UNITS,
        help="of response times in tables; default: %(default)s",
    )
    add_test_option(add)
    add("--margin", type=float, metavar="POINTS", help="of equivalence; default: %(default)s")
    add("--seed", type=int, metavar="N", help="of permutations and bootstrap; default: %(default)s")

    add = parser.add_mutually_exclusive_group().add_argument
    add("--same-people", action="store_true", help="an ID in two groups is one person: pair them")
    add("--different-people", action="store_false", dest="same_people", help="or it is two people")

    add = parser.add_argument_group(
        "groups", "Name one as the page or agents.csv does. Each option is repeatable."
    ).add_argument
    add("--rename", action="append", type=_renaming, metavar="OLD=NEW", help="call it otherwise")
    add("--order", action="append", metavar="GROUP", help="show these first, in this order")
    add("--leave-out", action="append", metavar="GROUP", help="from all figures, tables and tests")

    add = parser.add_argument_group("exclusions").add_argument
    add(
        "--min-accuracy",
        type=float,
        metavar="SHARE",
        help="on controls and fillers; default: %(default)s",
    )
    add(
        "--min-answered",
        type=float,
        metavar="SHARE",
        help="of a participant's trials, within the time limits; default: %(default)s",
    )
    add("--min-rt", type=float, metavar="SECONDS", help="0 for none; default: %(default)s")
    add("--max-rt", type=float, metavar="SECONDS", help="default: %(default)s")
    add("--keep-unfinished", action="store_true", help="analyse unfinished sessions too")
    add(
        "--keep",
        action="append",
        type=str.lower,
        choices=KEEPABLE,
        metavar="KIND",
        help=f"analyse such sessions too: {', '.join(KEEPABLE)}; repeatable",
    )
    add_exclude_option(add)
    defaults = Options(factors=[], order=[], leave_out=[], keep=[], exclude=[])
    parser.set_defaults(**vars(defaults) | {"rename": []})


def add_exclude_option(add: Callable[..., object]) -> None:
    """``--exclude``, for whoever has withdrawn."""
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="ID",
        help="leave a participant out, counted; online also by their recruitment ID; repeatable",
    )


def add_column_option(parser: ArgumentParser) -> None:
    """``--column``, whose value is a list of pairs."""
    parser.add_argument(
        "--column",
        action="append",
        type=_mapping,
        default=[],
        metavar="OURS=THEIRS",
        help="a file's own name for a column, as in response=key_resp.keys; repeatable",
    )


def add_test_option(add: Callable[..., object]) -> None:
    """``--test``, which is the same wherever a verdict is given."""
    add(
        "--test",
        type=str.lower,
        choices=TESTS,
        default=Options.test,
        help="which test decides; default: Tukey's where its assumptions hold, else permutation",
    )


def _mapping(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    if not theirs:
        raise ArgumentTypeError(f"write OURS=THEIRS, as in response=answer, not {text!r}")
    return ours.strip().lower(), theirs


def _recoding(text: str) -> tuple[str, dict[str, str]]:
    column, _, changes = text.partition(":")
    if not column or not re.fullmatch(r"[^=]*=[^,=]*(,[^=]*=[^,=]*)*", changes):
        raise ArgumentTypeError(f"write COLUMN:OLD=NEW, as in response:f=yes,j=no, not {text!r}")
    pairs = re.findall(r"([^=]*)=([^,]*),?", changes)
    return column.strip().lower(), {old: new.strip() for old, new in pairs}


def _selection(text: str) -> tuple[str, list[str]]:
    column, equals, values = text.partition("=")
    if not column or not equals:
        raise ArgumentTypeError(f"write COLUMN=VALUE, as in trial_type=choice, not {text!r}")
    return column.strip().lower(), values.split(",")


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not new:
        raise ArgumentTypeError(f"write OLD=NEW, as in human=Adults, not {text!r}")
    return old, new


def run(arguments: Namespace) -> None:
    recode: dict[str, dict[str, str]] = {}
    for column, changes in arguments.recode:
        recode.setdefault(column, {}).update(changes)
    select: dict[str, list[str]] = {}
    for column, values in arguments.select:
        select.setdefault(column, []).extend(values)
    options = {field.name: getattr(arguments, field.name) for field in fields(Options)}
    options["rename"] = dict(arguments.rename)
    page = write_report(
        arguments.paths,
        out=arguments.out,
        columns=dict(arguments.column),
        recode=recode,
        select=select,
        items=arguments.items,
        **options,
    )
    print(f"The report is {page}")
