"""Whom and what the opening sentence and its figure are about."""

from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.paradigm import AGENT


class ShownGroup(NamedTuple):
    """A group, or the `part` of it that a paired test uses, with its rows of `scores`."""

    group: str
    part: str
    members: pd.DataFrame


def shown_groups(comparison: Comparison) -> list[ShownGroup]:
    """Each group with exactly the members on whom it is tested.

    If some missed a session, a group can have other members in each of its tests.
    """
    answered = {group for group, of in comparison.answers_of.items() if len(of.trials)}
    shown = []
    for group, scores in comparison.scores.groupby("group", sort=False):
        members = scores.dropna(subset="participant")
        partners = {
            other: frozenset(comparison.recurring[pair])
            for pair in comparison.paired
            for one, other in (pair, pair[::-1])
            if one == group
        }
        everyone = frozenset(members["participant"])
        parts = {ids: f"those also in “{other}”" for other, ids in partners.items()}
        if not partners or answered - {group, *partners} or everyone in parts:
            parts = {everyone: ""} | {ids: part for ids, part in parts.items() if ids != everyone}
        for ids, part in parts.items():
            of_part = members[members["participant"].isin(ids)]
            shown.append(ShownGroup(group, part if len(parts) > 1 else "", of_part))
    return shown


def scope_sentences(comparison: Comparison) -> list[str]:
    """What a reader must know about the people's scores: who is missing, and which trials count."""
    sentences = []
    if empty := [g for g in comparison.people if comparison.answers_of[g].trials.empty]:
        sentences.append(f"Nobody is left in {apa.listed([f'“{group}”' for group in empty])}.")
    scored = sum(len(comparison.answers_of[g].scores) for g in comparison.people)
    shown = [row.members for row in shown_groups(comparison) if row.group in comparison.people]
    if alone := scored - len(pd.concat(shown).drop_duplicates(AGENT)):
        sentences.append(f"That leaves out {alone:,} with a score in only one group.")
    if (comparison.answers.groupby(AGENT)["session"].nunique() > 1).any():
        sentences.append("A participant's sessions were pooled.")
    return [*sentences, *comparison.remarks]
