"""The table of all participants and runs."""

from collections.abc import Sequence

import pandas as pd

from cogmodel.analysis.people.comparison import Comparison, agent_scores
from cogmodel.analysis.people.exclusions import People
from cogmodel.analysis.people.models import ModelGroup
from cogmodel.analysis.people.paradigm import AGENT, Paradigm


def agents_table(
    paradigm: Paradigm,
    people: People | None,
    models: Sequence[ModelGroup],
    comparisons: Sequence[Comparison],
) -> pd.DataFrame:
    """A row per participant or run, scored on every answered trial that is no control.

    Beside people, runs are scored on the items that people were shown.
    """
    parts = []
    tasks = [(paradigm.default_mode, None, models)]
    if people is not None:
        trials = people.trials
        valid = trials["dropped"].isin(["", "participant excluded"]) & ~trials["control"]
        parts.append(people.participants.merge(agent_scores(trials[valid], paradigm), how="left"))
        shown = trials.groupby("mode")[paradigm.identity]
        tasks = [(c.mode, shown.get_group(c.mode).drop_duplicates(), c.models) for c in comparisons]
    for mode, items, compared_models in tasks:
        scores = [agent_scores(model.trials(mode, items), paradigm) for model in compared_models]
        parts += [part.assign(mode=mode, simulated=False, reason="") for part in scores]
    agents = pd.concat(parts, ignore_index=True)
    agents["excluded"] = agents["reason"] != ""
    agents["trials"] = agents["trials"].fillna(0).astype(int)
    columns = [*AGENT, *paradigm.measures, "excluded", "reason", "trials", "mode", "simulated"]
    if not comparisons:
        return agents[columns]
    compared = pd.concat(c.scores.assign(mode=c.mode) for c in comparisons).dropna()
    compared = compared.set_index([*AGENT, "mode"])[[paradigm.measure, "trials"]]
    return agents[columns].join(compared.add_prefix("compared_"), on=[*AGENT, "mode"])
