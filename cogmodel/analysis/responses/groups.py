"""Splitting groups of people by a trait, and renaming, ordering and leaving them out."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise

import pandas as pd

from cogmodel.analysis.naming import Naming
from cogmodel.analysis.paradigm import MAX_GROUPS_OF_PEOPLE, USUAL_GROUPS, Paradigm
from cogmodel.analysis.responses.exclusions import set_aside
from cogmodel.analysis.responses.labels import SIMULATED
from cogmodel.analysis.responses.questionnaire import Asked
from cogmodel.analysis.responses.table import Responses
from cogmodel.analysis.responses.traits import read_trait
from stimuli.io.errors import InputError
from stimuli.questionnaire import CHOICE, NUMBER, TEXT, number_in

ON_REQUEST = "group left out on request"


def arranged(responses: Responses, naming: Naming) -> Responses:
    """The groups in order, with their new names. Simulated people say so under any name."""
    trials = responses.trials
    groups = list(trials["group"].unique())
    kept = naming.arrange({g: [USUAL_GROUPS.get(g, g), g.removesuffix(SIMULATED)] for g in groups})
    if list(kept) == groups and not any(kept.values()):
        return responses
    names = {old: new or old for old, new in kept.items()}
    for old in set(trials.loc[trials["simulated"], "group"]) & names.keys():
        if "simulated" not in names[old].lower():
            names[old] += SIMULATED
    places = {group: place for place, group in enumerate(kept)}
    trials = set_aside(trials, ~trials["group"].isin(kept), ON_REQUEST)
    trials = trials.sort_values("group", key=lambda column: column.map(places), kind="stable")
    trials = trials.assign(group=trials["group"].replace(names))
    return responses._replace(trials=trials.reset_index(drop=True))


def grouped_by(responses: Mapping[Paradigm, Responses], group_by: str) -> dict[Paradigm, Responses]:
    """Split each group by a question or a column. ``age=30,60`` cuts a number into ranges."""
    name, _, cuts = group_by.partition("=")
    traits = read_trait(responses, name, "--group-by", is_number=bool(cuts))
    regrouped = {p: _split(responses[p], asked, cuts) for p, asked in traits.items()}
    return {**responses, **regrouped}


def _split(responses: Responses, asked: Asked, cuts: str) -> Responses:
    """Those without an answer are left out. A group that never had the question stays as it is."""
    question, trials = asked.question, responses.trials
    levels = _levels(asked, cuts)
    agents = zip(trials["group"], trials["participant"], strict=True)
    level = pd.Series([levels.get(asked.answers.get(agent, "")) for agent in agents], trials.index)
    is_split = trials["group"].isin({group for group, _ in asked.answers})
    if level.isna().all():
        raise InputError(f"nobody has a value for {question.name!r}. Give --group-by another.")

    names = f"{question.name}: " + level.fillna("")
    if trials["group"].nunique() > 1 or trials["simulated"].any():
        names = trials["group"] + ", " + names
    lacking = "answer to the question" if question.text else "value in the column"
    left_out = is_split & level.isna()
    place = level.map({name: place for place, name in enumerate(levels.values())})
    grouped = trials.assign(group=names.where(is_split & ~left_out, trials["group"]))
    grouped = set_aside(grouped, left_out, f"no {lacking} “{question.name}”")
    if (count := grouped.loc[~left_out, "group"].nunique()) > MAX_GROUPS_OF_PEOPLE:
        remedy = f"Cut it into ranges, as in --group-by {question.name}=30,60."
        raise InputError(
            f"{question.name!r} makes {count} groups, and the limit is {MAX_GROUPS_OF_PEOPLE}. "
            f"{remedy if question.type == NUMBER else 'Report on fewer groups at once.'}"
        )
    by = f"the question “{question.text}”" if question.text else f"the column “{question.name}”."
    responses.account.sentences.append(f"Participants were grouped by {by}")
    grouped = grouped.loc[place.sort_values(kind="stable").index].reset_index(drop=True)
    return responses._replace(trials=grouped)


def _levels(asked: Asked, cuts: str) -> dict[str, str]:
    """What each answer is called in a group's name, in the order of the groups."""
    question = asked.question
    if question.type == TEXT:
        raise InputError(
            f"the answers to {question.name!r} are free text, which a report never shows. "
            "Give --group-by a choice or a number."
        )
    if question.type == CHOICE:
        if cuts:
            raise InputError(
                "only a number can be cut into ranges. Leave out the = and its values."
            )
        return dict(zip(asked.options, asked.options, strict=True))
    given = sorted(set(asked.answers.values()) - {""}, key=float)
    if not cuts:
        return {answer: f"{float(answer):.12g}" for answer in given}
    numbers = [number_in(cut) for cut in cuts.split(",")]
    if None in numbers:
        raise InputError(f"{cuts!r} are not numbers. Write them as in --group-by age=30,60.")
    limits = sorted({float(number) for number in numbers if number})
    names = [f"{low:.12g} to under {high:.12g}" for low, high in pairwise(limits)]
    names = [f"under {limits[0]:.12g}", *names, f"{limits[-1]:.12g} or more"]
    return {answer: names[bisect_right(limits, float(answer))] for answer in given}
