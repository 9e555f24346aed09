"""One-way ANOVA and pairwise tests on any tidy table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXAMPLE = "cogmodel anova results/report/agents.csv --value compared_hierarchical --group group"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, xlsx or JSON, or a folder or zip of those",
    )
    add("--value", required=True, metavar="COLUMN", help="the scores")
    add("--group", required=True, metavar="COLUMN", help="the groups")
    add(
        "--participant",
        metavar="COLUMN",
        help="average each person's rows first, with repeated measures if people recur in groups "
        "(default: the column 'participant', if somebody has several rows in a group)",
    )
    add("--decimal", choices=(".", ","), metavar="MARK", help="for numbers such as 1,234")
    add("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    from cogmodel.analysis.formats import to_json
    from cogmodel.analysis.one_way import in_words, one_way
    from cogmodel.analysis.responses.scores import read_scores
    from stimuli.io.errors import located

    scores = read_scores(
        arguments.file, arguments.value, arguments.group, arguments.decimal, arguments.participant
    )
    with located(arguments.file):
        result = one_way(scores)
    print(to_json(result) if arguments.json else "\n".join(in_words(result)))
