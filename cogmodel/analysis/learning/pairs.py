"""Each participant beside the run that had their training."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from cogmodel.analysis.choice.options import probabilities, target_is_likeliest
from cogmodel.analysis.comparison.comparison import Comparison, agent_scores
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.learning.people import experiences_of, own_runs
from cogmodel.analysis.learning.results import LikeResults
from cogmodel.analysis.measures import Link, Measure
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.responses.exclusions import NON_LEARNER, People
from cogmodel.analysis.stats.correlation import pearson
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.intervals import against_zero
from cogmodel.analysis.stats.score_test import score_p
from cogmodel.runs.experiences import Experience
from stimuli.io.errors import InputError

_DIGITS = 10  # Differences that are equal on paper are then equal here.


class OwnModel(NamedTuple):
    """One model's answers to the trials of the people whose runs it has."""

    name: str
    trials: pd.DataFrame
    """People's trials with the run's response and scores in place of theirs, under their index."""
    runs: pd.DataFrame
    """The folder's `summary`, by learner."""
    spare_runs: int
    """How many runs are like nobody who was read."""


def runs_name(model: str, group: str) -> str:
    """What a model's runs for a group of people are called."""
    return f"{model} like {group}"


def own_models(
    people: People, training: pd.DataFrame, folders: Mapping[int, LikeResults]
) -> list[OwnModel]:
    """`folders` are by their study's number."""
    experiences = experiences_of(people.trials, training, people.paradigm.name)
    analysed = set(people.kept["learner"])
    uses = Counter(label for folder in folders.values() for label in folder.labels.values())
    models = []
    for number, folder in folders.items():
        runs = _runs_of(experiences, analysed, folder)
        if runs.empty:
            raise InputError(
                f"{folder.path}: no run had the training of any participant here. Give the people "
                "that --like was given, with the same --column, --recode and --select."
            )
        for model, summary in folder.summary.groupby("model", sort=False):
            name = folder.labels[model]
            answers = folder.answers[folder.answers["model"] == model]
            own = runs.rename_axis("learner").reset_index().merge(summary).set_index("learner")
            if own.empty:
                raise InputError(
                    f"{folder.path} has no run of {model} for these people. Repeat --like."
                )
            models.append(
                OwnModel(
                    name if uses[name] == 1 else f"{name} in study {number}",
                    _answered(people, own["run"], answers),
                    own,
                    len(summary) - len(own),
                )
            )
    return models


def _runs_of(
    experiences: Mapping[int, Experience], analysed: Collection[int], folder: LikeResults
) -> pd.Series:
    """By learner. If people with one experience have too few runs, the analysed get them.

    Who gets which goes by the order of reading, so that an exclusion changes nobody else's run.
    """
    analysed_first = dict(sorted(experiences.items(), key=lambda one: one[0] not in analysed))
    served = own_runs(analysed_first, folder.experiences)
    as_read = {learner: had for learner, had in experiences.items() if learner in served}
    return pd.Series(own_runs(as_read, folder.experiences), name="run", dtype=int)


def _answered(people: People, runs: pd.Series, answers: pd.DataFrame) -> pd.DataFrame:
    paradigm, trials = people.paradigm, people.trials
    keys = ["run", *paradigm.identity]
    if "p_target" in answers:
        answers = answers.assign(is_right=target_is_likeliest(probabilities(answers)) == 1)
    given = answers.filter([*keys, "response", "p_target", "is_right"]).dropna().set_index(keys)
    asked = trials[[*AGENT, "learner", *paradigm.identity, "condition", "mode", "dropped"]]
    asked = asked.assign(run=asked["learner"].map(runs)).dropna(subset="run")
    found = asked.astype({"run": int}).join(given, on=keys, how="inner")
    if paradigm.link.kind == "probability":
        scored = paradigm.score(found.assign(response=""))
        return scored.assign(correct=found["p_target"], passed=found["is_right"].astype(float))
    by_mode = found.astype({"response": str}).groupby("mode")
    return pd.concat(paradigm.score_runs(rows, mode) for mode, rows in by_mode)


def run_agents(people: People, models: Sequence[OwnModel]) -> pd.DataFrame:
    """Rows for the table of agents. A run has its participant's name, trials and fate."""
    paradigm, measures, parts = people.paradigm, people.paradigm.measures, []
    compared = [
        row
        for mode, kept in people.kept.groupby("mode")
        for row in kept.index[paradigm.compared(kept, mode)]
    ]
    for model in models:
        trials = model.trials
        valid = trials[trials["dropped"].isin(["", "participant excluded"]) & ~trials["control"]]
        tested = agent_scores(trials[trials.index.isin(compared)], measures[:1])
        agents = (
            people.participants[[*AGENT, "reason", "mode", "simulated"]]
            .merge(trials[AGENT].drop_duplicates())
            .merge(agent_scores(valid, measures), how="left")
            .join(tested.set_index(AGENT).add_prefix("compared_"), on=AGENT)
        )
        parts.append(
            agents.assign(
                paired_with=agents["group"],
                group=[runs_name(model.name, group) for group in agents["group"]],
                excluded=agents["reason"] != "",
                trials=agents["trials"].fillna(0).astype(int),
            )
        )
    return pd.concat(parts, ignore_index=True)


def learners_in(people: People, mode: str) -> pd.DataFrame:
    """By learner: whether each is `analysed`, or `counted_apart` for missing the criterion.

    Those whom the test excludes are neither, but are here: without them, more would seem to learn.
    """
    trials = people.judged
    found = trials.loc[trials["mode"] == mode, [*AGENT, "learner"]].drop_duplicates("learner")
    found = found.merge(people.participants[[*AGENT, "reason"]]).set_index("learner")
    reason = found.pop("reason")
    return found.assign(analysed=reason == "", counted_apart=reason == NON_LEARNER)


class Pairs(NamedTuple):
    """People and their own runs, on the trials that both answered."""

    groups: Groups
    measure: Measure
    link: Link
    scores: pd.DataFrame
    """A row per `model` and participant, with the `person`'s score and the `run`'s."""
    tests: GroupComparison | None
    """Its `planned` has a row per `group` and `model`, with the paired t and a correlation too."""
    models: pd.DataFrame
    """A row each: how the analysed people's runs did in training and on controls."""
    least: float
    """The percentage on the controls below which a run fails."""


def pairs_of(
    comparison: Comparison, people: People, learners: pd.DataFrame, models: Sequence[OwnModel]
) -> Pairs:
    """Of the `learners`, those who are `counted_apart` have their scores, and are in no test."""
    measure, link = comparison.measure, comparison.paradigm.link
    learners = learners[learners["analysed"] | learners["counted_apart"]]
    theirs = _compared_trials(comparison, people, learners)
    both = pd.concat(
        theirs.assign(
            model=model.name,
            person=measure.observed(theirs)["value"],
            run=measure.observed(model.trials)["value"],
        ).dropna(subset="run")
        for model in models
    )
    scores = both.groupby(["model", *AGENT, "analysed"], sort=False, as_index=False).agg(
        trials=("run", "size"), person=("person", "mean"), run=("run", "mean")
    )
    tests = None
    if scores["analysed"].any():
        tests = paired_tests(both[both["analysed"]], measure, link, comparison.options)
    analysed, least = learners.index[learners["analysed"]], 100 * comparison.options.min_accuracy
    about = pd.DataFrame(_about(model, analysed, theirs, least) for model in models)
    return Pairs(comparison.groups, measure, link, scores, tests, about, least)


def _compared_trials(
    comparison: Comparison, people: People, learners: pd.DataFrame
) -> pd.DataFrame:
    """These learners' usable trials of the kind that is compared, with the comparison's items."""
    paradigm, trials = people.paradigm, people.trials
    usable = trials["dropped"].isin(["", "participant excluded"]) & (
        trials["mode"] == comparison.mode
    )
    trials = trials[usable & trials["learner"].isin(learners.index)]
    trials = trials[paradigm.compared(trials, comparison.mode)]
    items = comparison.items.set_index(paradigm.identity)["item_set"]
    return (
        trials.drop(columns="item_set")
        .join(items, on=paradigm.identity)
        .assign(analysed=trials["dropped"] == "")
    )


def paired_tests(
    trials: pd.DataFrame, measure: Measure, link: Link, options: Options
) -> GroupComparison:
    """The tests of any verdict on people and a model, in their paired form.

    A trial has its `model`, `group`, `participant` and `item_set`, and the two values `person` and
    `run`.
    """
    own_scores, by_items, by_score, samples, rows = {}, {}, {}, {}, []
    for (model, group), its in trials.groupby(["model", "group"], sort=False):
        pair, sides = (group, runs_name(model, group)), its[["person", "run"]]
        person, run = sides.groupby(its["participant"]).mean().round(_DIGITS).to_numpy(float).T
        own_scores[pair] = samples[pair[0]], samples[pair[1]] = person, run
        differences = (its["person"] - its["run"]).groupby(its["item_set"]).mean()
        by_items[pair] = differences.round(_DIGITS).to_numpy(float)
        if link.kind == "probability":
            by_score[pair] = score_p(*sides.to_numpy(float).T / measure.unit.factor)
        t = against_zero((person - run).round(_DIGITS))
        paired_t = {"low": t["low"], "high": t["high"], "t": t["t"], "t_p": t["p"]}
        rows.append({"group": group, "model": model, **paired_t, **_correlation(person, run)})
    scores = [(name, score) for name, own in samples.items() for score in own]
    tests = compare_groups(
        pd.DataFrame(scores, columns=["group", "score"]),
        list(own_scores),
        margin=measure.margin,
        bounds=measure.unit.bounds,
        seed=options.seed,
        test=options.test,
        own_scores=own_scores,
        paired=list(own_scores),
        by_items=by_items,
        score_p=by_score,
    )
    return replace(tests, planned=pd.DataFrame(rows).join(tests.planned))


def _correlation(person: np.ndarray, run: np.ndarray) -> dict[str, float]:
    """Over participants, with Fisher's interval."""
    r = pearson(person, run)
    low, high = (
        (np.nan, np.nan) if np.isnan(r) else stats.pearsonr(person, run).confidence_interval()
    )
    return {"r": r, "r_low": low, "r_high": high}


def _about(
    model: OwnModel, analysed: pd.Index, theirs: pd.DataFrame, least: float
) -> dict[str, Any]:
    runs = model.runs[model.runs.index.isin(analysed)]
    controls = model.trials[model.trials["control"] & model.trials["learner"].isin(analysed)]
    accuracy = 100 * controls.groupby("learner")["passed"].mean()
    with_run = theirs[theirs["learner"].isin(runs.index)]
    return {
        "model": model.name,
        "runs": len(runs),
        "train_accuracy": runs.get("train_accuracy", pd.Series(dtype=float)).mean(),
        "controls": accuracy.mean(),
        "failed": int((accuracy < least).sum()),
        "people_without_run": len(analysed) - len(runs),
        "spare_runs": model.spare_runs,
        "trials_without_score": int((~with_run.index.isin(model.trials.index)).sum()),
    }
