"""Which participants and trials are analysed, and a count of all that are not."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.people.paradigm import AGENT, Paradigm


class People(NamedTuple):
    """Scored trials with a reason in `dropped`, and participants with one in `reason`."""

    paradigm: Paradigm
    trials: pd.DataFrame
    participants: pd.DataFrame

    @property
    def kept(self) -> pd.DataFrame:
        """The trials that are analysed."""
        return self.trials[self.trials["dropped"] == ""]


def apply_exclusions(responses: pd.DataFrame, paradigm: Paradigm, options: Options) -> People:
    """Score the answers, then drop trials, then participants. A negative time becomes missing."""
    trials = _with_modes(paradigm.score(responses), paradigm)
    rules = {
        "unfinished session": ~trials["finished"] & (not options.keep_unfinished),
        "timeout": trials["response"] == "",
        f"faster than {options.min_rt:g} s": (trials["rt"] < options.min_rt) & (options.min_rt > 0),
        f"slower than {options.max_rt:g} s": trials["rt"] > options.max_rt,
    }
    trials["dropped"] = np.select(list(rules.values()), list(rules), "")
    trials["negative_rt"] = trials["rt"] < 0
    trials["rt"] = trials["rt"].mask(trials["negative_rt"])
    valid, critical = trials["dropped"] == "", ~trials["control"]
    participants = (
        trials.assign(
            unfinished=rules["unfinished session"],
            control=trials[paradigm.outcome].astype(float).where(valid & ~critical),
            critical=valid & critical,
        )
        .groupby(AGENT, sort=False)
        .agg(
            mode=("mode", "first"),
            simulated=("simulated", "any"),
            unfinished=("unfinished", "all"),
            control_accuracy=("control", "mean"),
            critical=("critical", "any"),
        )
    )
    reasons = {
        "unfinished session": participants.pop("unfinished"),
        f"accuracy below {100 * options.min_accuracy:g}%": (
            participants["control_accuracy"] < options.min_accuracy
        ),
        paradigm.no_critical_answer: ~participants.pop("critical"),
    }
    participants["reason"] = np.select(list(reasons.values()), list(reasons), "")
    participants["control_accuracy"] *= 100
    excluded = trials.join(participants["reason"], on=AGENT)["reason"] != ""
    trials.loc[valid & excluded, "dropped"] = "participant excluded"
    return People(paradigm, trials, participants.reset_index())


def _with_modes(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """A group that answered in two modes becomes two groups."""
    mode = paradigm.modes(trials)
    both = mode.groupby(trials["group"]).transform("nunique") > 1
    return trials.assign(mode=mode, group=trials["group"].mask(both, trials["group"] + ", " + mode))


def exclusion_counts(people: People) -> pd.DataFrame:
    """For each group, how many participants and trials met each fate."""
    parts = [
        table.groupby(["group", table[column].replace("", "analysed").rename("fate")])
        .size()
        .reset_index(name="count")
        .assign(unit=unit)
        for unit, table, column in [
            ("participants", people.participants, "reason"),
            ("trials", people.trials, "dropped"),
        ]
    ]
    counts = pd.concat(parts).assign(dropped=lambda table: table["fate"] != "analysed")
    return counts.sort_values(["group", "unit", "dropped"])[["group", "unit", "fate", "count"]]
