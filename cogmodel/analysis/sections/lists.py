"""How many people had each list of a Latin square."""

import pandas as pd

from cogmodel.analysis.design import in_natural_order
from cogmodel.analysis.paradigm import AGENT, SESSION
from cogmodel.analysis.report.document import Table
from cogmodel.analysis.responses.exclusions import People

_NO_LIST = "(not recorded)"


def lists_table(people: People) -> list[Table]:
    """Nothing if there is only one list, or if the column `list` is about items and not people."""
    trials = people.trials
    listed = trials[trials["list"] != ""]
    if listed["list"].nunique() < 2 or (listed.groupby(SESSION)["list"].nunique() > 1).any():
        return []
    own = listed.groupby(SESSION)["list"].first()
    had = (
        trials.drop(columns="list")
        .join(own, on=SESSION)
        .fillna({"list": _NO_LIST})
        .assign(analysed=trials["dropped"] == "")
        .groupby([*AGENT, "list"])[["finished", "analysed"]]
        .any()
    )
    counts = had.assign(participants=1).groupby(["group", "list"]).sum()
    order = [trials["group"].unique(), in_natural_order(set(counts.index.unique("list")))]
    counts = counts.reindex(pd.MultiIndex.from_product(order, names=counts.index.names)).dropna()
    return [
        Table(
            "lists",
            "How many participants had each list.",
            counts[["participants", "finished", "analysed"]].astype(int).reset_index(),
            {
                "Group": lambda r: r.group,
                "List": lambda r: r.list,
                "Took part": lambda r: r.participants,
                "Finished": lambda r: r.finished,
                "Analysed": lambda r: r.analysed,
            },
            folded=len(counts) > 24,
        )
    ]
