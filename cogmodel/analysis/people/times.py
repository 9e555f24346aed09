"""Response times, as the mean over participants of each one's median."""

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.report.document import Table
from cogmodel.analysis.stats.intervals import describe


def median_times(trials: pd.DataFrame, by: str) -> pd.DataFrame:
    """A row per group and value of the column `by`, in seconds."""
    timed = trials.dropna(subset="rt")
    medians = timed.groupby(["group", by, "participant"], observed=True)["rt"].median()
    cells = medians.groupby(["group", by], observed=True)
    return pd.DataFrame(
        [{"group": group, by: value, **describe(v.to_numpy())} for (group, value), v in cells]
    )


def times_table(times: pd.DataFrame, by: str, heading: str, *, folded: bool = False) -> Table:
    """What `median_times` gave."""
    return Table(
        "response-times",
        "Response times in seconds: the mean of participants' medians.",
        times,
        {
            "Group": lambda r: r.group,
            heading: lambda r: getattr(r, by),
            "n": lambda r: r.n,
            "M (SD)": lambda r: apa.mean_sd(r.mean, r.sd, 2),
            "95% CI": lambda r: apa.interval(r.low, r.high, 2),
        },
        folded,
    )
