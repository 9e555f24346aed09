"""People and models on the same items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.people.design import Design, designed
from cogmodel.analysis.people.exclusions import set_aside_reasons
from cogmodel.analysis.people.models import ModelGroup, shared_items
from cogmodel.analysis.people.paradigm import AGENT, Paradigm
from cogmodel.analysis.stats.anova import Pair
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.permutation import TwoSamples
from cogmodel.analysis.stats.resampling import bootstrap_means, percentile_interval
from cogmodel.analysis.stats.verdicts import Verdict

USUAL_GROUPS = {"human": "participants", "simulated": "simulated participants"}
"""The groups of people that nobody has named, in words."""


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
    """Models that answered too few of the items."""
    answered_by_left_out: Mapping[str, int]
    shown: pd.DataFrame
    """All of people's scored trials in this mode, with the controls and the dropped ones."""
    simulated: bool
    items: pd.DataFrame
    """`item` (a number), `item_set` (which the versions of one item share) and the identity."""
    items_shown: int
    """How many of the items that people saw are of the kind that is compared."""
    unmatched: int
    """Participants who answered only items that are not shared."""
    answers: pd.DataFrame
    """The participants' analysed trials, with their times, conditions and factors."""
    labels: pd.DataFrame
    """Each combination of item, condition and factors that was shown."""
    design: Design
    options: Options
    suffix: str = ""
    """For the names of sections and files, in a report with several comparisons."""

    @classmethod
    def of(
        cls,
        paradigm: Paradigm,
        shown: pd.DataFrame,
        models: Sequence[ModelGroup],
        mode: str,
        options: Options,
    ) -> "Comparison":
        """`shown` has people's scored trials in this mode, or what `without_people` gives."""
        identity = paradigm.identity
        if (in_report := set_aside_reasons(shown) == "").any():
            shown = shown[in_report]
        compared = shown[paradigm.compared(shown, mode)]
        candidates = compared[identity].drop_duplicates().sort_values(identity)
        items, too_few = shared_items(candidates, models)
        items = items.assign(item=range(1, len(items) + 1))
        trials, design = designed(compared.merge(items), paradigm, options.level_orders)
        usable, answers = compared[compared["dropped"] == ""], trials[trials["dropped"] == ""]
        return cls(
            paradigm=paradigm,
            mode=mode,
            people=list(shown["group"].dropna().unique()),
            models=[model for model in models if model.name not in too_few],
            left_out=[model for model in models if model.name in too_few],
            answered_by_left_out=too_few,
            shown=shown,
            simulated=bool(shown["simulated"].any()),
            items=items.merge(trials[["item", "item_set"]].drop_duplicates()),
            items_shown=len(candidates),
            unmatched=len(usable.drop_duplicates(AGENT)) - len(answers.drop_duplicates(AGENT)),
            answers=answers,
            labels=trials[["item", "condition", *design.columns]].drop_duplicates(),
            design=design,
            options=options,
        )

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The scored answers of everyone, people and runs."""
        runs = [model.trials(self.mode, self.items)[self._columns] for model in self.models]
        return pd.concat([self.answers[self._columns], *runs], ignore_index=True)

    def labelled(self, columns: list[str]) -> pd.DataFrame:
        """The trials with some columns of `labels`. A model gets each label that its item had."""
        labels = self.labels[["item", *columns]].drop_duplicates()
        runs = self.trials.iloc[len(self.answers) :].merge(labels)
        return pd.concat([self.answers[self._columns + columns], runs], ignore_index=True)

    @property
    def _columns(self) -> list[str]:
        return [*AGENT, "item", "item_set", "response", *self.paradigm.measures.values()]

    @property
    def groups(self) -> list[str]:
        """People first, then the models, then the baselines."""
        return self.people + [m.name for m in sorted(self.models, key=lambda m: m.baseline)]

    @property
    def singles(self) -> list[str]:
        """The models that are one observation each, and so can only be tested over items."""
        return [model.name for model in self.models if not model.is_sample]

    @property
    def samples(self) -> list[str]:
        """The groups of several participants or runs."""
        return [group for group in self.groups if group not in self.singles]

    def in_words(self, group: str) -> str:
        """``group “children”`` or ``pretrained model gpt2``."""
        words = self._unnamed | {model.name: model.in_words for model in self.models}
        return words.get(group, f"group “{group}”")

    @cached_property
    def simulated_groups(self) -> set[str]:
        """The groups of people that are marked as simulated, whatever their names."""
        return set(self.shown.loc[self.shown["simulated"].astype(bool), "group"])

    @cached_property
    def _unnamed(self) -> dict[str, str]:
        return {
            group: USUAL_GROUPS[group]
            for group in self.people
            if group == ("simulated" if group in self.simulated_groups else "human")
        }

    def label(self, group: str) -> str:
        """A group's name in a figure or table."""
        return self.names.get(group, group)

    @cached_property
    def names(self) -> dict[str, str]:
        """The readable name of each group that is stored under another."""
        names = {group: words.capitalize() for group, words in self._unnamed.items()}
        return names | {m.name: m.label for m in [*self.models, *self.left_out] if m.label}

    @property
    def key_models(self) -> list[str]:
        """The models that were never taught a reading; failing that, all."""
        trained = [model for model in self.models if not model.baseline]
        untaught = [model for model in trained if not model.taught]
        return [model.name for model in untaught or trained]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per participant, run or single model, and an empty one for a group without any."""
        pooled = self.trials["participant"].mask(self.trials["group"].isin(self.singles), "all")
        scores = agent_scores(self.trials.assign(participant=pooled), self.paradigm)
        return pd.DataFrame({"group": self.groups}).merge(scores, how="left")

    @cached_property
    def recurring(self) -> dict[Pair, list[str]]:
        """For each two groups of people, the IDs that are analysed in both, if there are any.

        Simulated participants are different people, unless the researcher says otherwise.
        """
        people = self.answers.drop_duplicates(AGENT)
        if not self.options.same_people:
            people = people[~people["simulated"].astype(bool)]
        ids = {g: set(people.loc[people["group"] == g, "participant"]) for g in self.people}
        return {(a, b): sorted(ids[a] & ids[b]) for a, b in combinations(ids, 2) if ids[a] & ids[b]}

    @property
    def paired(self) -> list[Pair]:
        """The pairs of groups that are tested on the people who are in both."""
        return list(self.recurring) if self.options.same_people else []

    @cached_property
    def items_seen(self) -> dict[str, pd.DataFrame]:
        """The rows of `items` that each group of people was shown."""
        identity = self.paradigm.identity
        seen = self.shown[["group", *identity]].drop_duplicates().merge(self.items)
        return {group: seen[seen["group"] == group] for group in self.people}

    @cached_property
    def without_common_items(self) -> list[Pair]:
        """The pairs of groups of people that share no item, in any version."""
        sets = {g: set(seen["item_set"]) for g, seen in self.items_seen.items() if len(seen)}
        return [(a, b) for a, b in combinations(sets, 2) if sets[a].isdisjoint(sets[b])]

    def _scores_of(self, pair: Pair) -> TwoSamples:
        scores = self.scores.set_index(AGENT)[self.paradigm.measure]
        first, second = (scores[group][self.recurring[pair]].to_numpy(float) for group in pair)
        return first, second

    def _paired_draws(self, trials: pd.DataFrame, pair: Pair) -> pd.Series:
        if len(self.recurring[pair]) < 2:
            return pd.Series(dtype=float)
        of_pair = trials[
            trials["group"].isin(pair) & trials["participant"].isin(self.recurring[pair])
        ]
        outcome, seed = self.paradigm.outcome, self.options.seed
        draws = bootstrap_means(of_pair, value=outcome, seed=seed, paired=True)
        return draws[pair[0]] - draws[pair[1]]

    @cached_property
    def tests(self) -> GroupComparison:
        """All tests between samples. People are compared with each other and with the models."""
        groups, seed = self.samples, self.options.seed
        others = groups[len(self.people) :]
        pairs = [*combinations(self.people or others, 2), *product(self.people, others)]
        scores = self.scores[self.scores["group"].isin(groups)]
        tests = compare_groups(
            scores.rename(columns={self.paradigm.measure: "score"}),
            pairs,
            margin=self.options.margin,
            seed=seed,
            test=self.options.test,
            matched={pair: self._scores_of(pair) for pair in self.paired},
        )
        apart = [pair in self.without_common_items for pair in pairs]
        tests.planned.loc[apart, ["p", "equivalence_p", "needed"]] = np.nan
        tests.planned.loc[apart, "verdict"] = Verdict.DIFFERENT_ITEMS

        trials = self.trials[self.trials["group"].isin(groups)]
        trials = trials.assign(item=trials["item_set"])
        draws = bootstrap_means(trials, value=self.paradigm.outcome, seed=seed)
        several = tests.groups.loc[tests.groups["n"] > 1, "group"]
        draws = draws[list(several)].reindex(columns=groups).astype(float)
        differences = {(a, b): draws[a] - draws[b] for a, b in pairs}
        differences |= {pair: self._paired_draws(trials, pair) for pair in self.paired}
        for table, series in [
            (tests.groups, [draws[name] for name in groups]),
            (tests.planned, list(differences.values())),
        ]:
            intervals = np.reshape([percentile_interval(one) for one in series], (-1, 2))
            table["bootstrap_low"], table["bootstrap_high"] = intervals.T
        per_group = scores.groupby("group", sort=False)
        for measure in list(self.paradigm.measures)[1:]:
            tests.groups[measure] = per_group[measure].mean().to_numpy()
        tests.groups["trials_each"] = per_group["trials"].mean().fillna(0).to_numpy()
        return tests

    @cached_property
    def described(self) -> pd.DataFrame:
        """A row per group: that of `tests`, or only the mean of a single model."""
        singles = self.scores[self.scores["group"].isin(self.singles)].drop(columns="participant")
        singles = singles.rename(columns={self.paradigm.measure: "mean", "trials": "trials_each"})
        rows = pd.concat([self.tests.groups, singles.assign(n=1)]).astype({"n": int})
        return pd.DataFrame({"group": self.groups}).merge(rows)


def without_people(paradigm: Paradigm, listed: pd.DataFrame) -> pd.DataFrame:
    """An item list as trials that nobody answered, so that models alone can be compared on it."""
    nobody = {"group": None, "participant": None, "simulated": False, "rt": np.nan}
    return paradigm.score(listed.assign(response="", dropped="not shown", **nobody))
