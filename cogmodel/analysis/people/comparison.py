"""People and models on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.people.exclusions import AGENT, People
from cogmodel.analysis.people.models import ModelGroup
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.intervals import describe, exact_interval
from cogmodel.analysis.stats.resampling import bootstrap_means, percentile_interval
from stimuli.phrase.scoring import READINGS, critical, score, separates

ITEM = ["phrase", "picture"]
_COLUMNS = [*AGENT, "item", "response", *READINGS]


def agent_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Each participant's or run's percentage of answers that follow each reading."""
    grouped = trials.groupby(AGENT, sort=False, observed=True)
    return (100 * grouped[list(READINGS)].mean()).assign(trials=grouped.size()).reset_index()


def model_trials(model: ModelGroup, mode: str, items: pd.DataFrame | None = None) -> pd.DataFrame:
    """A condition's scored answers to some items, but for those that a run was trained on."""
    answers = model.answers[~model.answers["trained_on"]]
    if items is not None:  # Matching categories is far quicker than matching text.
        known = items[np.logical_and(*(items[c].isin(answers[c].cat.categories) for c in ITEM))]
        answers = answers.merge(known.astype(dict(answers[ITEM].dtypes)))
    if mode == "verification":
        answers = answers.assign(response=np.where(answers["response"] == "absent", "no", "yes"))
    scored = score(answers).astype({"participant": str, "response": str})
    return scored[separates(scored["kind"])].assign(group=model.name)


@dataclass(frozen=True)
class Comparison:
    """The groups of people who did one task, and the models, on the items that they share."""

    mode: str
    people: list[str]
    models: Sequence[ModelGroup]
    left_out: Sequence[ModelGroup]
    """Models that answered none of the items."""
    simulated: bool
    items: pd.DataFrame
    """`item` (a number), `phrase` and `picture`."""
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
        shown = people.trials[people.trials["mode"] == mode]
        groups = list(shown["group"].unique())
        compared = shown[critical(shown["kind"], mode)]
        items = candidates = compared[ITEM].drop_duplicates().sort_values(ITEM)
        sharing, left_out = [], []
        for model in models:
            shared = items.merge(model.answers[ITEM].drop_duplicates().astype(str))
            if shared.empty:
                left_out.append(model)
            else:
                items = shared
                sharing.append(model)
        items = items.assign(item=range(1, len(items) + 1))
        parts = [compared[compared["dropped"] == ""].merge(items)[_COLUMNS]]
        parts += [model_trials(model, mode, items)[_COLUMNS] for model in sharing]
        trials = pd.concat(parts, ignore_index=True)
        usable = compared[compared["dropped"] == ""]
        return cls(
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
        return pd.DataFrame({"group": self.groups}).merge(agent_scores(self.trials), how="left")

    @cached_property
    def tests(self) -> GroupComparison:
        """All tests. People are compared with each other and with every model."""
        others = self.groups[len(self.people) :]
        pairs = [*combinations(self.people, 2), *product(self.people, others)]
        scores = self.scores.rename(columns={"hierarchical": "score"})
        tests = compare_groups(scores, pairs, margin=self.options.margin, seed=self.options.seed)

        draws = bootstrap_means(self.trials, value="hierarchical", seed=self.options.seed)
        several = tests.groups.loc[tests.groups["n"] > 1, "group"]
        draws = draws[list(several)].reindex(columns=self.groups).astype(float)
        for table, series in [
            (tests.groups, [draws[name] for name in self.groups]),
            (tests.planned, [draws[a] - draws[b] for a, b in pairs]),
        ]:
            intervals = np.reshape([percentile_interval(one) for one in series], (-1, 2))
            table["bootstrap_low"], table["bootstrap_high"] = intervals.T
        per_group = self.scores.groupby("group", sort=False)
        tests.groups["linear"] = per_group["linear"].mean().to_numpy()
        tests.groups["trials_each"] = per_group["trials"].mean().fillna(0).to_numpy()
        return tests

    @cached_property
    def preferences(self) -> pd.DataFrame:
        """How many in each group gave more answers of one reading than of the other."""
        rows = []
        for (group, own), (reading, other) in product(
            self.scores.groupby("group", sort=False), (READINGS, READINGS[::-1])
        ):
            count, n = int((own[reading] > own[other]).sum()), int(own[reading].count())
            rows.append((group, reading, count, n, *exact_interval(count, n)))
        return pd.DataFrame(rows, columns=["group", "reading", "count", "n", "low", "high"])


def response_times(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and kind of trial, the mean over participants of their median time."""
    timed = trials.dropna(subset="rt")
    medians = timed.groupby(["group", "kind", "participant"], observed=True)["rt"].median()
    cells = medians.groupby(["group", "kind"], observed=True)
    return pd.DataFrame(
        [{"group": group, "kind": kind, **describe(v.to_numpy())} for (group, kind), v in cells]
    )
