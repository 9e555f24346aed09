"""A folder of phrase runs as tables."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.anova import ALPHA, anova, samples, tukey
from cogmodel.analysis.stats.verdicts import Conclusion, PlannedPairs
from cogmodel.runs.run_files import Checks
from stimuli.phrase.designs import GENERALIZATIONS, novel_word
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.scoring import score
from stimuli.phrase.trials import ALL_READINGS, ORDINALS, SHAPE_READINGS, Phrase, Trial, answer_text
from stimuli.phrase.world import NOVEL_PHRASE, World, own_world

MEASURES = ["hierarchical", "linear", "absent_correct"]
_FACTORS = ["study", "design", "training", "ambiguous_share", "train_size", "input", "model"]
_ABOUT_RUNS = ["condition", "run", "train_accuracy", "engine"]
_RAW = ["test", "phrase", "picture", "target", "trained_on", "response"]


class PhraseTables(Results):
    """A results folder's tables. Scores are percentages."""

    task = "phrase"
    description = (
        "Networks were trained to find the object that a phrase such as “second blue ball” names. "
        "The hierarchical reading counts only the blue balls, and the linear one all objects."
    )
    tables = ("summary", "means", "by_ordinal", "anova", "tukey", "verdicts", "curves")
    defaults: ClassVar = {"model": "lstm"}

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per run and trial: the response, each answer's probability, and its meaning."""
        parts = [score(answers) for _, answers in self._folder.read()]
        return self._with_factors(pd.concat(parts, ignore_index=True))

    @cached_property
    def measures(self) -> list[str]:
        """The scores of a run. Two more readings are among them if any trial tells them apart."""
        return [*MEASURES, *SHAPE_READINGS] if self._counts["shapes_matter"].any() else MEASURES

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per run and test set."""
        counts = self._counts.groupby(["condition", "test", "run"], sort=False)
        scores = _percentages(counts.sum(numeric_only=True), self.measures).reset_index()
        runs = pd.concat(runs[_ABOUT_RUNS] for runs, _, _ in self._stored)
        return self._with_factors(scores.merge(runs))

    @cached_property
    def by_ordinal(self) -> pd.DataFrame:
        """Scores for each ordinal, pooled over runs. Large training sets use up the later ones."""
        counts = self._counts.drop(columns="run")
        keys = ["condition", "test", "ordinal"]
        table = _percentages(counts.groupby(keys, sort=False).sum(numeric_only=True), self.measures)
        order = pd.MultiIndex.from_tuples(
            (*test, ordinal) for test in table.index.droplevel(-1).unique() for ordinal in ORDINALS
        )
        return table.loc[order.intersection(table.index, sort=False).set_names(keys)].reset_index()

    @cached_property
    def means(self) -> pd.DataFrame:
        """Mean and SD over runs for each condition, test and measure, beside the published ones."""
        keys = ["condition", "test", "measure"]
        long = self.summary.melt(["condition", "test"], self.measures, "measure", "score")
        means = long.groupby(keys, sort=False)["score"].agg(runs="count", mean="mean", sd="std")
        published = pd.DataFrame(
            self.manifest.published, columns=[*keys, "mean", "sd", "statement", "source"]
        ).astype({"mean": float, "sd": float})
        beside = means.join(published.set_index(keys).add_prefix("published_"))
        return self._with_factors(beside.reset_index())

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The scores after so many `updates`, a row per run, test and check. Needs `check_every`.

        The item list is among the tests in every study, since only it may have divergent trials.
        """
        parts = [
            _curve(score(self._folder.read_run(name, run)[0]), checks).assign(
                condition=name, run=run
            )
            for name in self.conditions
            for run, checks in self._folder.read_checks(name)
        ]
        keys = ["condition", "test", "run", "updates"]
        if not parts:
            columns = [*_FACTORS, *keys, *self.measures, "present_trials", "absent_trials"]
            return pd.DataFrame(columns=columns)
        counts = pd.concat(parts).set_index(keys)
        measures = [*MEASURES, *SHAPE_READINGS] if counts["shapes_matter"].any() else MEASURES
        return self._with_factors(_percentages(counts, measures).reset_index())

    @cached_property
    def anova(self) -> pd.DataFrame:
        """A one-way ANOVA over the conditions of each test that has a baseline.

        `constant_answer` is the one answer that would score best, and `constant_score` its score.
        """
        rows = []
        for name, contrast, runs in self.contrasts():
            counts = self._counts.merge(runs[["condition", "test"]].drop_duplicates())
            targets = counts.filter(like="target_").sum()
            best = {
                "constant_answer": targets.idxmax().removeprefix("target_"),
                "constant_score": 100 * targets.max() / max(targets.sum(), 1),
            }
            test = anova(runs, value=contrast["measure"], group="condition").iloc[0]
            rows.append({"contrast": name, **test, "published": contrast["published"], **best})
        return pd.DataFrame(rows)

    @cached_property
    def tukey(self) -> pd.DataFrame:
        """Tukey's HSD for all pairs in each ANOVA. A baseline is always `b`.

        `above_chance` is the paper's criterion: a significant difference from the baseline by this
        test, in the right direction. Conclusions are in `verdicts`.
        """
        tables = []
        for name, contrast, runs in self.contrasts():
            last = runs.sort_values(
                "condition", key=lambda c: c == contrast["baseline"], kind="stable"
            )
            pairs = tukey(last, value=contrast["measure"], group="condition")
            tested = (pairs["b"] == contrast["baseline"]) & pairs["p"].notna()
            above = (pairs["p"] < ALPHA) & (pairs["difference"] > 0)
            pairs.insert(0, "contrast", name)
            tables.append(pairs.assign(above_chance=above.astype("boolean").where(tested)))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The `verdict` on each condition `a` against its baseline `b`, as a report gives it.

        Beside it are the `difference`, the `test` that decides and its `p`, the runs `needed` if
        there are too few, and the `failed_assumptions` of Tukey's test.
        """
        rows = []
        for name, contrast, runs in self.contrasts():
            groups = samples(runs, value=contrast["measure"], group="condition")
            if (baseline := contrast["baseline"]) in groups:
                pairs = [(group, baseline) for group in groups if group != baseline]
                plan = PlannedPairs(groups, pairs, self.test)
                problems = "; ".join(plan.failed_assumptions)
                rows += [(name, *conclusion, problems) for conclusion in plan.conclusions()]
        columns = ["contrast", *Conclusion._fields, "failed_assumptions"]
        return pd.DataFrame(rows, columns=columns).drop(columns="p_items")

    @cached_property
    def item_answers(self) -> dict[str, pd.DataFrame]:
        """Each condition's raw answers to the item list, to be compared with people."""
        parts: dict[str, list[pd.DataFrame]] = {}
        for _, _, answers in self._stored:
            parts.setdefault(answers["condition"].iloc[0], []).append(answers)
        return {
            name: pd.concat(tables, ignore_index=True)
            .drop(columns=["condition", "test", "target"])
            .astype(dict.fromkeys(["phrase", "picture", "response"], "category"))
            for name, tables in parts.items()
        }

    @cached_property
    def items(self) -> list[Trial]:
        """The item list, which every run answered."""
        _, _, answers = self._stored[0]
        listed = answers[["phrase", "picture"]].drop_duplicates()
        return [Trial.parse(*texts) for texts in listed.itertuples(index=False)]

    @cached_property
    def own_world(self) -> World | None:
        """The words and the row length of training, if the list has others than the paper."""
        return own_world(self.items)

    @property
    def novel_phrase(self) -> Phrase:
        """The phrase on which generalization is tested."""
        return Phrase.parse(self.manifest.settings.get("novel_phrase") or str(NOVEL_PHRASE))

    @property
    def language_entries(self) -> dict[str, Any] | None:
        """The words that models read, unless they read the list's own in English order."""
        return self.manifest.settings.get("language_entries")

    def never_seen(self, condition: str) -> list[str]:
        """What the item list shows and a condition's training did not, such as ``triangles``."""
        shown, training = World.of(self.items).words, self.conditions[condition]["training"]
        unseen = []
        if not self.own_world and "triangle" in shown and not self.manifest.settings["triangles"]:
            unseen.append("triangles")
        if training == "extrapolation" and (word := novel_word(self.novel_phrase)) in shown:
            unseen.append(f"{word} objects")
        if not self.own_world and "red" in shown and training not in GENERALIZATIONS:
            unseen.append("red objects")
        return unseen

    def item_uncertainty(self, condition: str) -> pd.DataFrame:
        """Each listed item's `bits`: the answer's mean entropy in the runs not trained on it."""
        return self._uncertainty.loc[condition].reset_index()

    @cached_property
    def _uncertainty(self) -> pd.DataFrame:
        keys, parts = ["condition", "phrase", "picture"], []
        probabilities = [f"p_{answer_text(answer)}" for answer in self.items[0].answers]
        for _, answers in self._folder.read([*keys[1:], "test", "trained_on", *probabilities]):
            listed = answers[answers["test"] == LAB_TEST]
            bits = special.entr(listed[probabilities].astype(float)).sum(axis=1) / np.log(2)
            parts.append(listed[keys].astype(str).assign(bits=bits.mask(listed["trained_on"])))
        return pd.concat(parts).groupby(keys).mean()

    def contrasts(self) -> Iterator[tuple[str, dict, pd.DataFrame]]:
        """Each test against chance: its name, its entry in the manifest, and its summary rows."""
        for name, contrast in self.manifest.contrasts.items():
            runs = self.summary.merge(pd.DataFrame([self.defaults | contrast["rows"]]))
            if not runs.empty:
                yield name, contrast, runs

    @cached_property
    def _stored(self) -> list[tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]]:
        """For each part of the folder: its runs, their counts, and their answers to the items."""
        return [
            (runs, _count(score(answers)), _used_categories(answers[answers["test"] == LAB_TEST]))
            for runs, answers in self._folder.read(_RAW)
        ]

    @cached_property
    def _counts(self) -> pd.DataFrame:
        counts = pd.concat([counts for _, counts, _ in self._stored], ignore_index=True)
        compared_with_people = self.manifest.settings["study"] == "human"
        return counts if compared_with_people else counts[counts["test"] != LAB_TEST]

    def _with_factors(self, table: pd.DataFrame) -> pd.DataFrame:
        conditions = pd.DataFrame.from_dict(self.conditions, orient="index")
        factors = conditions.assign(design=self.manifest.settings["design"])[_FACTORS]
        factors = factors.astype({"ambiguous_share": float})
        return factors.rename_axis("condition").reset_index().merge(table)[[*_FACTORS, *table]]


def _used_categories(table: pd.DataFrame) -> pd.DataFrame:
    columns = table.select_dtypes("category").items()
    return table.assign(**{name: cells.cat.remove_unused_categories() for name, cells in columns})


def _present_and_absent(scored: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Which trials count as target-present, and which as target-absent.

    The lab's items have no correct answer. There the target-present trials are those on which the
    readings differ, and an item that the run was trained on does not count.
    """
    lab, new = scored["test"] == LAB_TEST, ~scored["trained_on"]
    present = new & scored["readings_differ"].where(lab, scored["target"] != "absent")
    nothing = (scored["kind"] == "neither") & ~scored["readings_differ"]
    return present, new & nothing.where(lab, scored["target"] == "absent")


def _curve(scored: pd.DataFrame, checks: Checks) -> pd.DataFrame:
    """Count one run's trials and answers per test and check."""
    present, absent = _present_and_absent(scored)
    responses = np.array(list(checks.values()), str)  # (checks, trials)
    expected = {r: scored[f"{r}_answer"].to_numpy(str) for r in ALL_READINGS}
    tables = []
    for test in scored["test"].unique():
        targets, blanks = ((scored["test"] == test) & trials for trials in (present, absent))
        counts = {
            "present_trials": targets.sum(),
            "absent_trials": blanks.sum(),
            "shapes_matter": scored["shapes_matter"][targets].sum(),
            **{r: (responses == expected[r])[:, targets].sum(axis=1) for r in ALL_READINGS},
            "absent_correct": (responses[:, blanks] == "absent").sum(axis=1),
        }
        tables.append(pd.DataFrame({"test": test, "updates": list(checks), **counts}))
    return pd.concat(tables)


def _count(scored: pd.DataFrame) -> pd.DataFrame:
    """Count trials and answers per run, test and ordinal."""
    present, absent = _present_and_absent(scored)
    counts = pd.DataFrame(
        {
            "present_trials": present,
            "absent_trials": absent,
            "shapes_matter": present & scored["shapes_matter"],
            **{reading: present & scored[reading] for reading in ALL_READINGS},
            "absent_correct": absent & (scored["response"] == "absent"),
        }
    ).join(pd.get_dummies(scored["hierarchical_answer"].where(present), prefix="target"))
    keys = [scored[key] for key in ("condition", "test", "run", "ordinal")]
    table = counts.groupby(keys, sort=False, observed=True).sum().reset_index()
    return table.astype({"test": str, "ordinal": str})


def _percentages(counts: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    trials = {m: "absent_trials" if m == "absent_correct" else "present_trials" for m in measures}
    scores = pd.DataFrame({m: 100 * counts[m] / counts[total] for m, total in trials.items()})
    return scores.join(counts[["present_trials", "absent_trials"]])
