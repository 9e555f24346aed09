"""People and models on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.groups import Groups, ModelGroup
from cogmodel.analysis.comparison.pairs import (
    GroupAnswers,
    Pairing,
    against_model,
    between_people,
    common_items,
    text_weights,
    weighted_means,
)
from cogmodel.analysis.design import FactorialDesign, designed
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.analysis.stats.anova import Pair
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.intervals import describe
from cogmodel.analysis.stats.resampling import percentile_interval
from cogmodel.analysis.stats.verdicts import Verdict


def agent_scores(trials: pd.DataFrame, measures: Sequence[Measure]) -> pd.DataFrame:
    """Each participant's or run's mean on each measure, and the number of their `trials`.

    Trials count by their `weight`, if they have one.
    """
    trials = trials.assign(weight=trials.get("weight", 1.0))
    counts = trials.groupby(AGENT, sort=False).size()
    means = {measure.name: weighted_means(measure.observed(trials), AGENT) for measure in measures}
    return pd.DataFrame(means, counts.index).assign(trials=counts).reset_index()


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
    """Those on people's scale, which are groups beside them."""
    linked: Sequence[ModelGroup]
    """Those on a scale of their own, which only a link sets against people."""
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
    sources: Sequence[Source] = ()
    """People's files. A trial's `file` is its place among them."""
    item_list: Path | None = None
    """The file that the user gave as the items."""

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
        factors = options.factors or paradigm.usual_factors(compared)
        trials, design = designed(compared.merge(items), paradigm, factors)
        items = items.merge(trials[["item", "item_set"]].drop_duplicates())
        answers = trials[trials["dropped"] == ""]

        columns = [*AGENT, "item", "item_set", "response", *(m.column for m in paradigm.measures)]
        models, linked = (models, []) if paradigm.link.same_scale else ([], models)
        runs = {model.name: model.trials(mode, items)[columns] for model in models}
        everyone = [answers[columns].assign(weight=1.0)]
        everyone += [of.assign(weight=_weights(answers, of["item"])) for of in runs.values()]
        return cls(
            paradigm=paradigm,
            mode=mode,
            people=list(pd.concat([shown["group"], in_report["group"]]).dropna().unique()),
            models=[model for model in models if len(runs[model.name])],
            linked=linked,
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

    @cached_property
    def groups(self) -> Groups:
        """Who is compared, and what they are called."""
        marked = self.took_part.loc[self.took_part["simulated"].astype(bool), "group"]
        others = [*self.linked, *self.left_out]
        return Groups.of(self.people, set(marked) & set(self.people), self.models, others)

    @property
    def measure(self) -> Measure:
        """The one on which groups are compared, with the user's margin."""
        return self.paradigm.measure.with_margin(self.options.margin)

    @property
    def text_noun(self) -> str:
        """What a row of `items` is called. One of several versions is no item itself."""
        if self.paradigm.by_word:
            return self.paradigm.observation
        return "item" if self.items["item_set"].is_unique else "text"

    def labelled(self, measure: Measure, columns: list[str]) -> pd.DataFrame:
        """The trials of all who have a measure, with some columns of `labels`.

        A model gets each label that its item had.
        """
        if not self.models or measure.column not in self.trials:
            return self.answers
        labels = self.labels[["item", *columns]].drop_duplicates()
        runs = self.trials.iloc[len(self.answers) :].drop(columns="weight")
        people = self.answers[[*runs.columns, *columns]]
        return pd.concat([people, runs.merge(labels)], ignore_index=True)

    def pooled(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Trials in which a single model is one participant, however often it was asked."""
        is_single = trials["group"].isin(self.groups.single_models)
        return trials.assign(participant=trials["participant"].mask(is_single, "all"))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per participant, run or single model, and an empty one for a group without any."""
        scores = agent_scores(self.pooled(self.trials), self.paradigm.measures)
        return pd.DataFrame({"group": list(self.groups)}).merge(scores, how="left")

    @cached_property
    def answers_of(self) -> dict[str, GroupAnswers]:
        """Each group's answers on the measure that is compared."""
        measure, seed = self.measure, self.options.seed
        trials = measure.observed(self.pooled(self.trials))
        trials = trials[[*AGENT, "item", "item_set", "weight", "value"]]
        found = dict(list(trials.groupby("group", sort=False)))
        item_sets = pd.Index(self.items["item_set"].unique())
        return {
            group: GroupAnswers(measure, found.get(group, trials[:0]), item_sets, seed, place)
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
        models = self.groups.samples[len(self.people) :]
        if not models:
            return self.tests_of_people
        texts = pd.Index(self.items["item"])
        for model in models:
            texts = texts.intersection(self.answers_of[model].by_text.index)
        answers = {group: self.answers_of[group].on_texts(texts) for group in self.groups.samples}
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
            margin=self.measure.margin,
            bounds=self.measure.unit.bounds,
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
