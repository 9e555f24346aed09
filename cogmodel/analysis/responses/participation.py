"""Who took part, and what became of each participant and trial."""

from dataclasses import dataclass

import pandas as pd

from cogmodel.analysis.design import in_natural_order
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, SESSION
from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.exclusions import People, exclusion_counts
from cogmodel.analysis.responses.identities import suspect_repeats

_NO_LIST = "(not recorded)"


@dataclass(frozen=True)
class Participation:
    """The counts from which both the section on participants and the Methods are worded."""

    participants: pd.DataFrame
    """A row each, with the `reason` if they are excluded."""
    causes: pd.Series
    """For each participant, the commonest reason for which a trial of theirs was dropped."""
    trials: int
    analysed_trials: int
    exclusions: pd.DataFrame
    lists: pd.DataFrame
    account: Account
    controls: str
    """What the paradigm calls them."""
    no_answer: str
    """Its reason for excluding someone who answered only those."""
    without_controls: int
    """How many participants were shown none."""
    observation: str
    time_limits: tuple[float, float]
    has_times: bool
    without_times: int
    """How many answers have none."""
    negative_times: int
    interrupted_trials: int
    repeats: pd.Series
    """How often each participant got an item again in one session."""

    @property
    def excluded(self) -> pd.DataFrame:
        """Where too few of their trials were left, the `cause` says why."""
        reasons = self.participants["reason"]
        too_few = reasons.str.contains("usable") | (reasons == self.no_answer)
        return self.participants.assign(cause=self.causes.where(too_few, ""))[reasons != ""]


def count_participation(people: People, account: Account, options: Options) -> Participation:
    """An account of every row that was read."""
    trials, kept = people.trials, people.kept
    timed = trials["rt"].notna() | trials["negative_rt"]
    return Participation(
        participants=people.participants,
        causes=_causes(people),
        trials=len(trials),
        analysed_trials=len(kept),
        exclusions=exclusion_counts(people),
        lists=_lists(trials),
        account=account,
        controls=people.paradigm.controls_in_words,
        no_answer=people.paradigm.no_critical_answer,
        without_controls=people.unchecked,
        observation=people.paradigm.observation,
        time_limits=people.paradigm.time_limits(options.min_rt, options.max_rt),
        has_times=bool(timed.any()),
        without_times=int((~timed & (trials["response"] != "")).sum()),
        negative_times=int(trials["negative_rt"].sum()),
        interrupted_trials=int(kept["interrupted"].sum()),
        repeats=suspect_repeats(trials, people.paradigm.identity)["participant"].value_counts(),
    )


def _causes(people: People) -> pd.Series:
    trials = people.trials[people.trials["set_aside"] == ""]
    lost = trials[~trials["dropped"].isin(["", "participant excluded"])]
    counts = lost.groupby([*AGENT, "dropped"]).size().sort_values(kind="stable")
    commonest = counts.reset_index().drop_duplicates(AGENT, keep="last").set_index(AGENT)["dropped"]
    return people.participants.join(commonest, on=AGENT)["dropped"].fillna("")


def _lists(trials: pd.DataFrame) -> pd.DataFrame:
    """Empty if there is only one list, or if the column `list` is about items and not people."""
    listed = trials[trials["list"] != ""]
    if listed["list"].nunique() < 2 or (listed.groupby(SESSION)["list"].nunique() > 1).any():
        return pd.DataFrame()
    had = (
        trials.drop(columns="list")
        .join(listed.groupby(SESSION)["list"].first(), on=SESSION)
        .fillna({"list": _NO_LIST})
        .assign(analysed=trials["dropped"] == "")
        .groupby([*AGENT, "list"])[["finished", "analysed"]]
        .any()
    )
    counts = had.assign(participants=1).groupby(["group", "list"]).sum()
    order = [trials["group"].unique(), in_natural_order(set(counts.index.unique("list")))]
    counts = counts.reindex(pd.MultiIndex.from_product(order, names=counts.index.names)).dropna()
    return counts[["participants", "finished", "analysed"]].astype(int).reset_index()
