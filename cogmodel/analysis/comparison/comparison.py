"""People and models on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.comparison.pairs import (
    GroupAnswers,
    Pairing,
    against_model,
    between_people,
    common_items,
    text_weights,
)
from cogmodel.analysis.design import FactorialDesign, designed
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, USUAL_GROUPS, Paradigm
from cogmodel.analysis.stats.anova import Pair
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.intervals import describe
from cogmodel.analysis.stats.resampling import percentile_interval
from cogmodel.analysis.stats.verdicts import Verdict


def agent_scores(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """Each participant's or run's measures, in percent, and the number of their trials.

    Trials count by their `weight`, if they have one.
    """
    weight = trials.get("weight", pd.Series(1.0, trials.index))
    parts = {m.name: 100 * weight * trials[m.column] for m in paradigm.measures}
    agents = [trials[key] for key in AGENT]
    grouped = pd.DataFrame({**parts, "weight": weight}).groupby(agents, sort=False, observed=True)
    sums = grouped.sum().astype(float)
    scores = sums[list(parts)].div(sums["weight"], axis="index").round(10)
    return scores.assign(trials=grouped.size()).reset_index()


@dataclass(frozen=True)
class Comparison:
    """The groups of people who did one task, and the models' answers to their items.

    Items and design follow from the analysed answers alone. So people's results depend neither on
    anyone who is excluded nor on the models.
    """

    paradigm: Paradigm
    mode: str
    people: list[str]
    models: Sequence[ModelGroup]
    left_out: Sequence[ModelGroup]
    """Models that answered none of the items."""
    took_part: pd.DataFrame
    """A row per participant in this mode, analysed or not."""
    shown: pd.DataFrame
    """People's analysed trials in this mode, with the controls; or all, if none is analysed."""
    items: pd.DataFrame
    """`item` (a number), `item_set` (which the versions of one item share) and the identity."""
    answers: pd.DataFrame
    """The participants' analysed trials on `items`, with their times, conditions and factors."""
    trials: pd.DataFrame
    """The answers of everyone, people first. A run's `weight` is the text's among the people."""
    labels: pd.DataFrame
    """Each combination of item, condition and factors that was shown."""
    design: FactorialDesign
    options: Options
    suffix: str = ""
    """For the names of sections and files, in a report with several comparisons."""
    remarks: Sequence[str] = ()
    """For the opening: which rows were selected, and who has no row here at all."""

    @classmethod
    def of(
        cls,
        paradigm: Paradigm,
        scored: pd.DataFrame,
        models: Sequence[ModelGroup],
        mode: str,
        options: Options,
    ) -> "Comparison":
        """`scored` has all of people's trials in this mode, or what `without_people` gives."""
        in_report = _some_or_all(scored, scored["set_aside"] == "")
        shown = _some_or_all(in_report, in_report["dropped"] == "")
        compared, identity = shown[paradigm.compared(shown, mode)], paradigm.identity
        items = compared[identity].drop_duplicates().sort_values(identity)
        items = items.assign(item=range(1, len(items) + 1))
        trials, design = designed(compared.merge(items), paradigm, options.factors)
        items = items.merge(trials[["item", "item_set"]].drop_duplicates())
        answers = trials[trials["dropped"] == ""]

        columns = [*AGENT, "item", "item_set", "response", *(m.column for m in paradigm.measures)]
        runs = {model.name: model.trials(mode, items)[columns] for model in models}
        everyone = [answers[columns].assign(weight=1.0)]
        everyone += [of.assign(weight=_weights(answers, of["item"])) for of in runs.values()]
        return cls(
            paradigm=paradigm,
            mode=mode,
            people=list(pd.concat([shown["group"], in_report["group"]]).dropna().unique()),
            models=[model for model in models if len(runs[model.name])],
            left_out=[model for model in models if runs[model.name].empty],
            took_part=scored[[*AGENT, "simulated"]].dropna().drop_duplicates(AGENT),
            shown=shown,
            items=items,
            answers=answers,
            trials=pd.concat(everyone, ignore_index=True),
            labels=trials[["item", "condition", *design.columns]].drop_duplicates(),
            design=design,
            options=options,
        )

    def labelled(self, columns: list[str]) -> pd.DataFrame:
        """The trials with some columns of `labels`. A model gets each label that its item had."""
        labels = self.labels[["item", *columns]].drop_duplicates()
        runs = self.trials.iloc[len(self.answers) :].drop(columns="weight")
        people = self.answers[[*runs.columns, *columns]]
        return pd.concat([people, runs.merge(labels)], ignore_index=True)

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
        marked = self.took_part.loc[self.took_part["simulated"].astype(bool), "group"]
        return set(marked).intersection(self.people)

    @property
    def simulated(self) -> bool:
        """Whether any group of people is simulated."""
        return bool(self.simulated_groups)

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
    def _pooled(self) -> pd.DataFrame:
        """The trials, in which a single model is one participant however often it was asked."""
        is_single = self.trials["group"].isin(self.singles)
        return self.trials.assign(participant=self.trials["participant"].mask(is_single, "all"))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per participant, run or single model, and an empty one for a group without any."""
        scores = agent_scores(self._pooled, self.paradigm)
        return pd.DataFrame({"group": self.groups}).merge(scores, how="left")

    @cached_property
    def answers_of(self) -> dict[str, GroupAnswers]:
        """Each group's answers on the measure that is compared."""
        trials = self._pooled[[*AGENT, "item", "item_set", "weight"]]
        trials = trials.assign(value=100 * self._pooled[self.paradigm.measure.column].astype(float))
        found = dict(list(trials.groupby("group", sort=False)))
        item_sets = pd.Index(self.items["item_set"].unique())
        return {
            group: GroupAnswers(found.get(group, trials[:0]), item_sets, self.options.seed, place)
            for place, group in enumerate(sorted(self.groups, key=lambda g: g not in found))
        }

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
    def common_items(self) -> dict[Pair, pd.Index]:
        """For each two groups of people with answers, the items that both have in any version."""
        answers = dict(list(self.answers.groupby("group")))
        pairs = combinations([group for group in self.people if group in answers], 2)
        return {(a, b): common_items(answers[a], answers[b]) for a, b in pairs}

    @property
    def without_common_items(self) -> list[Pair]:
        """The pairs of groups of people that share no item."""
        return [pair for pair, items in self.common_items.items() if items.empty]

    def pairing(self, a: str, b: str) -> Pairing:
        """Two groups on what they have in common. If one of them is people, it comes first."""
        first, second = self.answers_of[a], self.answers_of[b]
        if b not in self.people:
            return against_model(first, second)
        items = self.common_items.get((a, b), pd.Index([]))
        return between_people(first, second, items, same_people=(a, b) in self.paired)

    @cached_property
    def tests_of_people(self) -> GroupComparison:
        """The tests between the groups of people, in which no model has a part."""
        answers = {group: self.answers_of[group] for group in self.people}
        return self._tested(answers, list(combinations(self.people, 2)))

    @cached_property
    def tests(self) -> GroupComparison:
        """The tests over all samples, on the texts that all their models answered.

        The planned pairs are those of `tests_of_people`, then people against each model.
        """
        models = self.samples[len(self.people) :]
        if not models:
            return self.tests_of_people
        texts = pd.Index(self.items["item"])
        for model in models:
            texts = texts.intersection(self.answers_of[model].by_text.index)
        answers = {group: self.answers_of[group].on_texts(texts) for group in self.samples}
        if not self.people:
            return self._tested(answers, list(combinations(models, 2)))
        tests = self._tested(answers, list(product(self.people, models)))
        if len(self.people) == 1:
            return tests
        planned = pd.concat([self.tests_of_people.planned, tests.planned], ignore_index=True)
        return replace(tests, planned=planned)

    def _tested(self, answers: dict[str, GroupAnswers], pairs: list[Pair]) -> GroupComparison:
        pairings = {pair: self.pairing(*pair) for pair in pairs}
        scores = [(group, score) for group, of in answers.items() for score in of.scores]
        scores = pd.DataFrame(scores, columns=["group", "score"]).astype({"score": float})
        tests = compare_groups(
            pd.DataFrame({"group": list(answers)}, dtype=str).merge(scores, how="left"),
            pairs,
            margin=self.options.margin,
            seed=self.options.seed,
            test=self.options.test,
            own_scores={pair: pairing.scores for pair, pairing in pairings.items()},
            paired=self.paired,
            by_items={pair: pairing.by_items for pair, pairing in pairings.items()},
            score_p={
                (a, b): pairing.score_p
                for (a, b), pairing in pairings.items()
                if a in self.people and b not in self.people
            },
        )
        intervals = [
            pairing.interval if min(map(len, pairing.scores)) > 1 else (np.nan, np.nan)
            for pairing in pairings.values()
        ]
        tests.planned[["bootstrap_low", "bootstrap_high"]] = np.reshape(intervals, (-1, 2))
        apart = [
            pairing.first.trials.empty and all(len(self.answers_of[g].trials) for g in pair)
            for pair, pairing in pairings.items()
        ]
        tests.planned.loc[apart, "verdict"] = Verdict.DIFFERENT_ITEMS
        return tests

    @cached_property
    def described(self) -> pd.DataFrame:
        """A row per group: its members' mean with its intervals, and the other measures."""
        measure, *others = (m.name for m in self.paradigm.measures)
        rows = []
        for group, members in self.scores.groupby("group", sort=False):
            row = describe(members[measure].dropna().to_numpy(float))
            interval = np.nan, np.nan
            if row["n"] > 1:
                interval = percentile_interval(self.answers_of[group].draws)
            row["bootstrap_low"], row["bootstrap_high"] = interval
            row |= {name: members[name].mean() for name in others}
            rows.append({"group": group, **row, "trials_each": members["trials"].fillna(0).mean()})
        return pd.DataFrame(rows)


def _some_or_all(trials: pd.DataFrame, keep: pd.Series) -> pd.DataFrame:
    return trials[keep] if keep.any() else trials


def _weights(answers: pd.DataFrame, texts: pd.Series) -> pd.Series | float:
    """For a model's texts. Without people, all count alike."""
    if answers.empty:
        return 1.0
    return texts.map(text_weights(answers[answers["item"].isin(texts)], AGENT)).astype(float)


def without_people(paradigm: Paradigm, listed: pd.DataFrame) -> pd.DataFrame:
    """An item list as trials that nobody answered, so that models alone can be compared on it."""
    nobody = {"group": None, "participant": None, "simulated": False, "rt": np.nan}
    return paradigm.score(listed.assign(response="", dropped="not shown", set_aside="", **nobody))
