"""Refusing tables in which it is unclear who answered, or a session is there twice."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from stimuli.io.errors import InputError, located
from stimuli.responses import VERDICTS

_SESSION = ["group", "participant", "session"]
_ITEM = ["phrase", "picture"]
_EQUAL_TIMES_BY_CHANCE = 4


def check_identities(trials: pd.DataFrame, files: Sequence[Path]) -> None:
    """Raise an `InputError` that names the first row in doubt."""
    for find in (_case_twins, _stray_groups, _stray_verdicts, _repeated_sessions):
        rows, problem = find(trials)
        for row in rows.head(1).to_dict("records"):
            earlier = files[row.get("file_before", row["file"])]
            with located(files[row["file"]], row["row"]):
                raise InputError(problem.format(earlier=earlier, **row))


def _case_twins(trials: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    people = trials.drop_duplicates(["group", "participant"])
    same = people.groupby(["group", people["participant"].str.lower()])["participant"]
    return people.assign(first=same.transform("first"))[same.cumcount() > 0], (
        "the participants {participant!r} and {first!r} differ only in letter case. "
        "Spell one person alike, or rename one."
    )


def _stray_groups(trials: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Two groups may both have a participant 1, but then both answered some of the same items."""
    name = ["file", "participant", "session"]
    first = trials.groupby(name)["group"].transform("first")
    shared = trials.groupby(name + _ITEM)["group"].transform("nunique") > 1
    overlaps = shared.groupby([trials[key] for key in [*name, "group"]]).transform("any")
    return trials.assign(first=first)[(trials["group"] != first) & ~overlaps], (
        "participant {participant!r} is in the group {group!r} here, and in {first!r} above. "
        "Correct the group, or give two people two names."
    )


def _stray_verdicts(trials: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    answered = trials[trials["response"] != ""]
    verdict = answered["response"].isin(VERDICTS)
    usual = verdict.groupby([answered[key] for key in _SESSION]).transform("mean") > 0.5
    return answered[verdict != usual], (
        "participant {participant!r} has both positions and yes or no in one session, such as "
        "{response!r} here. Correct it, or tell the two tasks apart with a 'session' column."
    )


def _repeated_sessions(trials: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """A session may be split over files or repeat an item, but not be there twice."""
    item, session = _SESSION + _ITEM, [trials[key] for key in _SESSION]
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
