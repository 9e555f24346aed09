"""People and models on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.people.exclusions import People
from cogmodel.analysis.people.models import ModelGroup
from cogmodel.analysis.people.paradigm import AGENT, Paradigm
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.intervals import describe
from cogmodel.analysis.stats.resampling import bootstrap_means, percentile_interval


def agent_scores(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """Each participant's or run's measures, in percent, and the number of their trials."""
    grouped = trials.groupby(AGENT, sort=False, observed=True)
    scores = {name: 100 * grouped[column].mean() for name, column in paradigm.measures.items()}
    return pd.DataFrame(scores).assign(trials=grouped.size()).reset_index()


@dataclass(frozen=True)
class Comparison:
    """The groups of people who did one task, and the models, on the items that they share."""

    paradigm: Paradigm
    mode: str
    people: list[str]
    models: Sequence[ModelGroup]
    left_out: Sequence[ModelGroup]
    """Models that answered none of the items."""
    simulated: bool
    items: pd.DataFrame
    """`item` (a number), and the paradigm's identity."""
    items_shown: int
    unmatched: int
    """Participants who answered only items that are not shared."""
    trials: pd.DataFrame
    options: Options

    @classmethod
    def of(
        cls,
        people: People,
        models: Sequence[ModelGroup],
        mode: str,
        options: Options,
    ) -> "Comparison":
        paradigm, identity = people.paradigm, people.paradigm.identity
        columns = [*AGENT, "item", "response", *paradigm.measures.values()]
        shown = people.trials[people.trials["mode"] == mode]
        groups = list(shown["group"].unique())
        compared = shown[paradigm.compared(shown, mode)]
        items = candidates = compared[identity].drop_duplicates().sort_values(identity)
        sharing, left_out = [], []
        for model in models:
            shared = items.merge(model.answers[identity].drop_duplicates().astype(str))
            if shared.empty:
                left_out.append(model)
            else:
                items = shared
                sharing.append(model)
        items = items.assign(item=range(1, len(items) + 1))
        parts = [compared[compared["dropped"] == ""].merge(items)[columns]]
        parts += [model.trials(mode, items)[columns] for model in sharing]
        trials = pd.concat(parts, ignore_index=True)
        usable = compared[compared["dropped"] == ""]
        return cls(
            paradigm=paradigm,
            mode=mode,
            people=groups,
            models=sharing,
            left_out=left_out,
            simulated=bool(shown["simulated"].any()),
            items=items,
            items_shown=len(candidates),
            unmatched=len(usable.drop_duplicates(AGENT)) - len(parts[0].drop_duplicates(AGENT)),
            trials=trials,
            options=options,
        )

    @property
    def groups(self) -> list[str]:
        """People first, then the models, then the baselines."""
        return self.people + [m.name for m in sorted(self.models, key=lambda m: m.baseline)]

    @property
    def key_models(self) -> list[str]:
        """The models that were never taught a reading; failing that, all."""
        trained = [model for model in self.models if not model.baseline]
        untaught = [model for model in trained if model.training in ("ambiguous", "pretrained")]
        return [model.name for model in untaught or trained]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per participant or run, and an empty one for a group that has none."""
        scores = agent_scores(self.trials, self.paradigm)
        return pd.DataFrame({"group": self.groups}).merge(scores, how="left")

    @cached_property
    def tests(self) -> GroupComparison:
        """All tests. People are compared with each other and with every model."""
        others = self.groups[len(self.people) :]
        pairs = [*combinations(self.people, 2), *product(self.people, others)]
        scores = self.scores.rename(columns={self.paradigm.measure: "score"})
        tests = compare_groups(scores, pairs, margin=self.options.margin, seed=self.options.seed)

        draws = bootstrap_means(self.trials, value=self.paradigm.outcome, seed=self.options.seed)
        several = tests.groups.loc[tests.groups["n"] > 1, "group"]
        draws = draws[list(several)].reindex(columns=self.groups).astype(float)
        for table, series in [
            (tests.groups, [draws[name] for name in self.groups]),
            (tests.planned, [draws[a] - draws[b] for a, b in pairs]),
        ]:
            intervals = np.reshape([percentile_interval(one) for one in series], (-1, 2))
            table["bootstrap_low"], table["bootstrap_high"] = intervals.T
        per_group = self.scores.groupby("group", sort=False)
        for measure in list(self.paradigm.measures)[1:]:
            tests.groups[measure] = per_group[measure].mean().to_numpy()
        tests.groups["trials_each"] = per_group["trials"].mean().fillna(0).to_numpy()
        return tests


def response_times(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and kind of trial, the mean over participants of their median time."""
    timed = trials.dropna(subset="rt")
    medians = timed.groupby(["group", "kind", "participant"], observed=True)["rt"].median()
    cells = medians.groupby(["group", "kind"], observed=True)
    return pd.DataFrame(
        [{"group": group, "kind": kind, **describe(v.to_numpy())} for (group, kind), v in cells]
    )
