"""Which participants and trials are analysed, and a count of all that are not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy

from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, Paradigm

_UNFINISHED = "unfinished session"
NON_LEARNER = "did not reach the training criterion"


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
    def judged(self) -> pd.DataFrame:
        """The trials that are neither set aside nor of an unfinished session."""
        trials = self.trials
        return trials[(trials["set_aside"] == "") & (trials["dropped"] != _UNFINISHED)]

    @property
    def unchecked(self) -> int:
        """How many participants were shown no control."""
        return int((self.trials.groupby(AGENT)["passed"].count() == 0).sum())


def set_aside(trials: pd.DataFrame, rows: pd.Series, reason: str) -> pd.DataFrame:
    """Mark rows as left out whatever their answers. They stay in every count, under this reason.

    A row keeps its first reason. Someone with no other rows is excluded for it, and a group with
    no other rows is in no comparison.
    """
    reasons = trials["set_aside"]
    return trials.assign(set_aside=reasons.mask(rows & (reasons == ""), reason))


def apply_exclusions(responses: pd.DataFrame, paradigm: Paradigm, options: Options) -> People:
    """Score the answers, then drop trials, then participants.

    A negative time becomes missing, and so does that of an interrupted trial.
    """
    trials = _with_modes(paradigm.score(responses), paradigm)
    trials["rt"] = trials["rt"].mask(trials["interrupted"])
    least, most = paradigm.time_limits(options.min_rt, options.max_rt)
    trials["dropped"] = _first_reason(
        trials["set_aside"],
        {
            _UNFINISHED: ~trials["finished"] & (not options.keep_unfinished),
            "timeout": trials["response"] == "",
            f"faster than {least:g} s": (trials["rt"] < least) & (least > 0),
            f"slower than {most:g} s": trials["rt"] > most,
        },
    )
    trials["negative_rt"] = trials["rt"] < 0
    trials["rt"] = trials["rt"].mask(trials["negative_rt"])
    trials = paradigm.screened(trials.assign(unfit=""))
    participants = _participants(trials, paradigm, options)
    excluded = trials.join(participants["reason"], on=AGENT)["reason"] != ""
    trials.loc[(trials["dropped"] == "") & excluded, "dropped"] = "participant excluded"
    # Only now, since a selection of items must not change who is excluded.
    trials = set_aside(trials, ~trials["selected"], "not selected")
    trials["dropped"] = trials["dropped"].where(trials["selected"], trials["set_aside"])
    return People(paradigm, trials, participants.reset_index())


def _participants(trials: pd.DataFrame, paradigm: Paradigm, options: Options) -> pd.DataFrame:
    """Each one's accuracy, and the `reason` for which they are excluded."""

    def each(rows: pd.Series) -> SeriesGroupBy:
        return rows.groupby([trials[key] for key in AGENT], sort=False)

    aside, usable = trials["set_aside"] != "", trials["dropped"] == ""
    judged = ~aside & (trials["dropped"] != _UNFINISHED)
    # A word that was read too fast takes nothing from the answer to its sentence's question.
    tested = judged & trials["passed"].notna()
    checked = usable | (paradigm.observation != "trial")
    accuracy = each(trials["passed"].where(tested & checked)).mean()
    controls = each(checked.astype(float).where(tested)).mean()  # Missing if none were shown.
    unproven = (controls == 0) | (controls < options.min_answered)
    missed = trials.get("missed_criterion", pd.Series(False, trials.index))
    reason = _first_reason(
        each(trials["set_aside"]).first().where(each(aside).all(), ""),
        {
            _UNFINISHED: ~each(judged).any(),
            NON_LEARNER: each(missed).any() & ("non-learners" not in options.keep),
            f"accuracy below {100 * options.min_accuracy:g}%": accuracy < options.min_accuracy,
            paradigm.no_critical_answer: ~each(
                usable & ~trials["control"] & trials["selected"]
            ).any(),
            f"under {100 * options.min_answered:g}% of {paradigm.observation}s usable": (
                each(usable.astype(float).where(judged)).mean() < options.min_answered
            ),
            "too few usable controls": unproven & (options.min_accuracy > 0),
        },
    )
    reason = reason.mask(reason == "", each(trials["unfit"]).max())
    about = trials.groupby(AGENT, sort=False).agg({"mode": "first", "simulated": "any"})
    return about.assign(control_accuracy=100 * accuracy, reason=reason)


def _first_reason(given: pd.Series, rules: dict[str, pd.Series]) -> pd.Series:
    """Where no reason is given yet, that of the first rule that applies."""
    return given.mask(given == "", np.select(list(rules.values()), list(rules), ""))


def _with_modes(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """A group that answered in two modes becomes two groups."""
    mode = paradigm.modes(trials)
    counted = mode.where(trials["set_aside"] == "")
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
            (f"{people.paradigm.observation}s", people.trials, "dropped"),
        ]
    ]
    counts = pd.concat(parts).assign(dropped=lambda table: table["fate"] != "analysed")
    return counts.sort_values(["group", "unit", "dropped"])[["group", "unit", "fate", "count"]]
