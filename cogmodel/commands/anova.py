"""One-way ANOVA and Tukey's HSD on any tidy table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXAMPLE = "cogmodel anova results/report/agents.csv --value compared_hierarchical --group group"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV or xlsx; a row per participant or run")
    add("--value", required=True, metavar="COLUMN", help="the scores")
    add("--group", required=True, metavar="COLUMN", help="the groups")
    add("--decimal", choices=(".", ","), metavar="MARK", help="for numbers such as 1,234")
    add("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    import pandas as pd

    from cogmodel.analysis import apa
    from cogmodel.analysis.formats import to_json
    from cogmodel.analysis.stats.anova import anova, tukey
    from cogmodel.analysis.stats.intervals import describe
    from cogmodel.analysis.tidy import read_scores

    table = read_scores(arguments.file, arguments.value, arguments.group, arguments.decimal)
    test = anova(table, value="value", group="group").iloc[0]
    pairs = tukey(table, value="value", group="group")
    groups = pd.DataFrame(
        {"group": name, **describe(values.dropna().to_numpy())}
        for name, values in table.groupby("group", sort=False)["value"]
    )
    missing = int(table["value"].isna().sum())
    if arguments.json:
        print(to_json({**test, "tukey": pairs, "groups": groups, "rows_without_a_value": missing}))
        return
    for row in groups.itertuples():
        print(f"{row.group}: n = {row.n}, M (SD) = {apa.mean_sd(row.mean, row.sd, 3)}")
    if missing:
        print(f"Left out: {apa.counted(missing, 'row')} without a value.")
    effect = "" if test.note else f", eta squared = {apa.share(test.eta_squared)}"
    print(f"\nANOVA: {apa.f_test(test)}{effect}")
    for pair in pairs.itertuples():
        print(
            f"  {pair.a} minus {pair.b}: {apa.number(pair.difference, 3)}, "
            f"95% CI {apa.interval(pair.low, pair.high, 3)}, Tukey {apa.p_value(pair.p)}"
        )
