"""Refusing tables in which it is unclear who answered, or a session is there twice."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cogmodel.analysis.people.paradigm import SESSION, Doubt, Paradigm
from stimuli.io.errors import InputError, located

_EQUAL_TIMES_BY_CHANCE = 4


def check_identities(
    trials: pd.DataFrame, files: Sequence[Path], paradigm: Paradigm, *, ids_may_recur: bool = False
) -> None:
    """Raise an `InputError` that names the first row in doubt."""
    for rows, problem in [
        _case_twins(trials),
        *([] if ids_may_recur else [_stray_groups(trials, paradigm.identity)]),
        *paradigm.doubts(trials),
        _repeated_sessions(trials, paradigm.identity),
        _repeated_lists(trials, paradigm.identity),
    ]:
        for row in rows.head(1).to_dict("records"):
            earlier = files[row.get("file_before", row["file"])]
            with located(files[row["file"]], row["row"]):
                raise InputError(problem.format(earlier=earlier, **row))


def _case_twins(trials: pd.DataFrame) -> Doubt:
    people = trials.drop_duplicates(["group", "participant"])
    same = people.groupby(["group", people["participant"].str.lower()])["participant"]
    return people.assign(first=same.transform("first"))[same.cumcount() > 0], (
        "the participants {participant!r} and {first!r} differ only in letter case. "
        "Spell one person alike, or rename one."
    )


def _stray_groups(trials: pd.DataFrame, identity: list[str]) -> Doubt:
    """Two groups may both have a participant 1, but then both answered some of the same items."""
    name = ["file", "participant", "session"]
    first = trials.groupby(name)["group"].transform("first")
    shared = trials.groupby(name + identity)["group"].transform("nunique") > 1
    overlaps = shared.groupby([trials[key] for key in [*name, "group"]]).transform("any")
    return trials.assign(first=first)[(trials["group"] != first) & ~overlaps], (
        "participant {participant!r} is in the group {group!r} here, and in {first!r} above. "
        "Correct the group, or say who they are with --same-people or --different-people."
    )


def _repeated_sessions(trials: pd.DataFrame, identity: list[str]) -> Doubt:
    """A session may be split over files or repeat an item, but not be there twice."""
    item, session = SESSION + identity, [trials[key] for key in SESSION]
    first = trials.groupby(item, sort=False)[["file", "row"]].transform("first")
    answer = [*item, "response", "rt"]
    copy = trials.duplicated(answer)
    wholly = trials.duplicated(answer, keep=False).groupby(session).transform("all")
    timed = (copy & trials["rt"].notna()).groupby(session).transform("sum")
    pasted = copy & (wholly | (timed > _EQUAL_TIMES_BY_CHANCE))
    return trials.join(first.add_suffix("_before"))[(trials["file"] != first["file"]) | pasted], (
        "this session of participant {participant!r} is also in {earlier}, row {row_before}. Give "
        "it once, or tell the two apart with a 'session' column (--column session=block)."
    )


def _repeated_lists(trials: pd.DataFrame, identity: list[str]) -> Doubt:
    """Every item twice may be two people, two sessions, or two rows for each trial."""
    item, session = SESSION + identity, [trials[key] for key in SESSION]
    again = trials.duplicated(item)
    wholly = trials.duplicated(item, keep=False).groupby(session).transform("all")
    several = (~again).groupby(session).transform("sum") > 1
    return trials[again & wholly & several & ~trials["has_session"]], (
        "participant {participant!r} has every item more than once, from here on. Give two people "
        "two names. For one person, add a 'session' column (--column session=block). If a trial "
        "has several rows, keep those with the answer (--select COLUMN=VALUE)."
    )
