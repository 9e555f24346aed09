"""Everyone who did one paradigm, people and models, and the comparisons between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.comparison.comparison import Comparison, agent_scores, without_people
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, MAX_GROUPS_OF_PEOPLE, Paradigm
from cogmodel.analysis.responses.exclusions import People, apply_exclusions
from cogmodel.analysis.responses.identities import refuse
from cogmodel.analysis.responses.pseudonyms import in_order_of_codes
from cogmodel.analysis.responses.table import Responses
from stimuli.io.errors import InputError, located


class Dataset(NamedTuple):
    """There is a comparison for each mode in which people answered, or else for each item list."""

    paradigm: Paradigm
    responses: Responses | None
    people: People | None
    models: Sequence[ModelGroup]
    comparisons: list[Comparison]

    @classmethod
    def of(
        cls,
        paradigm: Paradigm,
        responses: Responses | None,
        models: Sequence[ModelGroup],
        options: Options,
    ) -> "Dataset":
        if responses is None:
            return cls(paradigm, None, None, models, _models_alone(paradigm, models, options))
        for bad_rows in paradigm.rows_against(responses.trials, options):
            refuse(bad_rows, responses.sources)
        people = apply_exclusions(responses.trials, paradigm, options)
        in_report = people.trials[people.trials["set_aside"] == ""]
        _check_groups(in_report, responses.files, {model.name for model in models})
        if options.same_people:
            _check_same_people(people.participants)
        people = in_order_of_codes(people)
        modes = set(in_report["mode"]) or set(people.trials["mode"])
        comparisons = [
            Comparison.of(paradigm, shown, models, mode, options)
            for mode, shown in people.trials.groupby("mode")
            if mode in modes
        ]
        _check_shared_items(comparisons, people, responses.files)
        return cls(paradigm, responses, people, models, comparisons)

    def agents(self) -> pd.DataFrame:
        """A row per participant or run, scored on every answered trial that is no control.

        Beside people, runs are scored on the items that people's analysed answers are to.
        """
        paradigm, parts = self.paradigm, []
        tasks = [(paradigm.default_mode, None, self.models)]
        if self.people is not None:
            trials = self.people.trials
            valid = trials["dropped"].isin(["", "participant excluded"]) & ~trials["control"]
            scores = agent_scores(trials[valid], paradigm.measures)
            parts.append(self.people.participants.merge(scores, how="left"))
            tasks = [
                (c.mode, c.shown[paradigm.identity].drop_duplicates(), c.models)
                for c in self.comparisons
            ]
        for mode, items, models in tasks:
            for model in models:
                trials = model.trials(mode, items)
                scores = agent_scores(trials[~trials["control"]], paradigm.measures)
                parts.append(scores.assign(mode=mode, simulated=False, reason=""))
        agents = pd.concat(parts, ignore_index=True)
        agents["excluded"] = agents["reason"] != ""
        agents["trials"] = agents["trials"].fillna(0).astype(int)
        measures = [measure.name for measure in paradigm.measures]
        columns = [*AGENT, *measures, "excluded", "reason", "trials", "mode", "simulated"]
        if not self.comparisons:
            return agents[columns]
        compared = pd.concat(c.scores.assign(mode=c.mode) for c in self.comparisons)
        compared = compared.dropna(subset=["participant", measures[0]])
        compared = compared.set_index([*AGENT, "mode"])[[measures[0], "trials"]]
        return agents[columns].join(compared.add_prefix("compared_"), on=[*AGENT, "mode"])


def _models_alone(
    paradigm: Paradigm, models: Sequence[ModelGroup], options: Options
) -> list[Comparison]:
    by_list: dict[frozenset, tuple[pd.DataFrame, list[ModelGroup]]] = {}
    for model in models:
        if model.listed is not None:
            items = frozenset(model.listed[paradigm.identity].itertuples(index=False))
            by_list.setdefault(items, (model.listed, []))[1].append(model)
    comparisons = []
    for listed, its_models in by_list.values():
        trials, mode = without_people(paradigm, listed), paradigm.default_mode
        comparisons.append(Comparison.of(paradigm, trials, its_models, mode, options))
        if not comparisons[-1].models:
            raise InputError(
                f"{its_models[0].source}: no model has a score on any item but the controls. "
                "Score a list with critical items whose choices the model can tell apart."
            )
    return comparisons


def _check_shared_items(
    comparisons: Sequence[Comparison], people: People, files: Sequence[Path]
) -> None:
    left_out = [model for comparison in comparisons for model in comparison.left_out]
    if left_out and not any(comparison.models for comparison in comparisons):
        first = people.trials.loc[people.trials["control"].idxmin()]
        raise InputError(
            f"{files[first['file']]}, row {first['row']}: there are no shared items: the runs in "
            f"{left_out[0].source} answered neither this item nor any other that could be "
            "compared. Run the simulations with --items set to the participants' list."
        )


def _check_same_people(participants: pd.DataFrame) -> None:
    if participants["group"].nunique() > 1 and participants["participant"].is_unique:
        raise InputError(
            "--same-people: no ID is in two groups, so nobody can be paired. Give each person the "
            "same ID in all of their groups, or leave the option out."
        )


def _check_groups(trials: pd.DataFrame, files: Sequence[Path], models: set[str]) -> None:
    for number, first in enumerate(trials.drop_duplicates("group").itertuples(), start=1):
        with located(files[first.file], first.row):
            if first.group in models:
                raise InputError(f"a model is also called {first.group!r}. Rename the group.")
            if number > MAX_GROUPS_OF_PEOPLE:
                raise InputError(
                    f"a report compares at most {MAX_GROUPS_OF_PEOPLE} groups of people. "
                    "Check the 'group' column, or make several reports."
                )
