"""Renaming, ordering and leaving out groups of people."""

from cogmodel.analysis.naming import Naming
from cogmodel.analysis.paradigm import USUAL_GROUPS
from cogmodel.analysis.responses.exclusions import set_aside
from cogmodel.analysis.responses.table import Responses

ON_REQUEST = "group left out on request"
_SIMULATED = " (simulated)"


def arranged(responses: Responses, naming: Naming) -> Responses:
    """The groups in order, with their new names. Simulated people say so under any name."""
    trials = responses.trials
    groups = list(trials["group"].unique())
    kept = naming.arrange({g: [USUAL_GROUPS.get(g, g), g.removesuffix(_SIMULATED)] for g in groups})
    if list(kept) == groups and not any(kept.values()):
        return responses
    names = {old: new or old for old, new in kept.items()}
    for old in set(trials.loc[trials["simulated"], "group"]) & names.keys():
        if "simulated" not in names[old].lower():
            names[old] += _SIMULATED
    places = {group: place for place, group in enumerate(kept)}
    trials = set_aside(trials, ~trials["group"].isin(kept), ON_REQUEST)
    trials = trials.sort_values("group", key=lambda column: column.map(places), kind="stable")
    trials = trials.assign(group=trials["group"].replace(names))
    return responses._replace(trials=trials.reset_index(drop=True))
