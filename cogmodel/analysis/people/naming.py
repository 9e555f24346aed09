"""Renaming, ordering and leaving out groups of people."""

from cogmodel.analysis import apa
from cogmodel.analysis.naming import Naming
from cogmodel.analysis.people.comparison import USUAL_GROUPS
from cogmodel.analysis.people.responses import Responses

_SIMULATED = " (simulated)"


def arranged(responses: Responses, naming: Naming) -> Responses:
    """The trials of the groups that stay. Simulated people say so under any name."""
    trials = responses.trials
    groups = list(trials["group"].unique())
    kept = naming.arrange({g: [USUAL_GROUPS.get(g, g), g.removesuffix(_SIMULATED)] for g in groups})
    if list(kept) == groups and not any(kept.values()):
        return responses
    names = {old: new or old for old, new in kept.items()}
    for old in set(trials.loc[trials["simulated"], "group"]) & names.keys():
        if "simulated" not in names[old].lower():
            names[old] += _SIMULATED
    remarks = [
        f"Left out on request: the group “{group}”, with "
        f"{apa.counted(rows['participant'].nunique(), 'participant')}."
        for group, rows in trials[~trials["group"].isin(kept)].groupby("group")
    ]
    places = {group: place for place, group in enumerate(kept)}
    trials = trials[trials["group"].isin(kept)]
    trials = trials.sort_values("group", key=lambda column: column.map(places), kind="stable")
    trials = trials.assign(group=trials["group"].map(names)).reset_index(drop=True)
    return responses._replace(trials=trials, remarks=[*responses.remarks, *remarks])
