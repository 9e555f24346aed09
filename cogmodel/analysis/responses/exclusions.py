"""Which participants and trials are analysed, and a count of all that are not."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, Paradigm


class People(NamedTuple):
    """Scored trials with a reason in `dropped`, and participants with one in `reason`."""

    paradigm: Paradigm
    trials: pd.DataFrame
    participants: pd.DataFrame

    @property
    def kept(self) -> pd.DataFrame:
        """The trials that are analysed."""
        return self.trials[self.trials["dropped"] == ""]

    @property
    def unchecked(self) -> int:
        """How many participants were shown no control."""
        return int((~self.trials.groupby(AGENT)["control"].any()).sum())


def set_aside(trials: pd.DataFrame, rows: pd.Series, reason: str) -> pd.DataFrame:
    """Mark rows as left out whatever their answers. They stay in every count, under this reason.

    A row keeps its first reason. Someone with no other rows is excluded for it, and a group with
    no other rows is in no comparison.
    """
    reasons = set_aside_reasons(trials)
    return trials.assign(set_aside=reasons.mask(rows & (reasons == ""), reason))


def set_aside_reasons(trials: pd.DataFrame) -> pd.Series:
    """What `set_aside` gave each row, which is empty for most."""
    return trials.get("set_aside", pd.Series("", trials.index))


def apply_exclusions(responses: pd.DataFrame, paradigm: Paradigm, options: Options) -> People:
    """Score the answers, then drop trials, then participants.

    A negative time becomes missing, and so does that of an interrupted trial.
    """
    trials = _with_modes(paradigm.score(responses), paradigm)
    trials["set_aside"] = set_aside_reasons(trials)
    trials["rt"] = trials["rt"].mask(trials["interrupted"])
    aside = trials["set_aside"] != ""
    least, most = paradigm.time_limits(options.min_rt, options.max_rt)
    rules = {
        "unfinished session": ~trials["finished"] & (not options.keep_unfinished),
        "timeout": trials["response"] == "",
        f"faster than {least:g} s": (trials["rt"] < least) & (least > 0),
        f"slower than {most:g} s": trials["rt"] > most,
    }
    trials["dropped"] = np.select(list(rules.values()), list(rules), "")
    trials["dropped"] = trials["dropped"].mask(aside, trials["set_aside"])
    trials["negative_rt"] = trials["rt"] < 0
    trials["rt"] = trials["rt"].mask(trials["negative_rt"])
    valid, critical = trials["dropped"] == "", ~trials["control"]
    selected = trials.get("selected", pd.Series(True, trials.index))
    answered = valid.astype(float).mask(rules["unfinished session"] | aside)
    participants = (
        trials.assign(
            aside=aside,
            unfinished=rules["unfinished session"] | aside,
            control=trials["passed"].where(valid),
            critical=valid & critical & selected,
            answered=answered,
            controls_answered=answered.where(~critical),
        )
        .groupby(AGENT, sort=False)
        .agg(
            mode=("mode", "first"),
            simulated=("simulated", "any"),
            aside=("aside", "all"),
            set_aside=("set_aside", "first"),
            unfinished=("unfinished", "all"),
            control_accuracy=("control", "mean"),
            critical=("critical", "any"),
            answered=("answered", "mean"),
            controls_answered=("controls_answered", "mean"),
        )
    )
    controls = participants.pop("controls_answered")  # Missing for those who were shown none.
    unproven = ((controls == 0) | (controls < options.min_answered)) & (options.min_accuracy > 0)
    reasons = {
        "unfinished session": participants.pop("unfinished"),
        f"accuracy below {100 * options.min_accuracy:g}%": (
            participants["control_accuracy"] < options.min_accuracy
        ),
        paradigm.no_critical_answer: ~participants.pop("critical"),
        f"under {100 * options.min_answered:g}% of trials usable": (
            participants.pop("answered") < options.min_answered
        ),
        "too few usable controls": unproven,
    }
    participants["reason"] = np.select(list(reasons.values()), list(reasons), "")
    participants["reason"] = participants["reason"].mask(
        participants.pop("aside"), participants.pop("set_aside")
    )
    participants["control_accuracy"] *= 100
    excluded = trials.join(participants["reason"], on=AGENT)["reason"] != ""
    trials.loc[valid & excluded, "dropped"] = "participant excluded"
    # Only now, since a selection of items must not change who is excluded.
    trials = set_aside(trials, ~selected, "not selected")
    trials["dropped"] = trials["dropped"].mask(~selected, trials["set_aside"])
    return People(paradigm, trials, participants.reset_index())


def _with_modes(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """A group that answered in two modes becomes two groups."""
    mode = paradigm.modes(trials)
    counted = mode.where(set_aside_reasons(trials) == "")
    both = counted.groupby(trials["group"]).transform("nunique") > 1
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
