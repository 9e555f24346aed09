"""Refusing tables in which it is unclear who answered, or a session is there twice."""

from collections.abc import Sequence

import pandas as pd

from cogmodel.analysis.paradigm import SESSION, SIMULATED_ID, BadRows, Paradigm
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.errors import InputError, located

_EQUAL_TIMES_BY_CHANCE = 4
_MOST_CHECKS = 3
"""So many controls may recur in a session as attention checks. More are a second set of fillers."""
_TWO_PEOPLE = "If they are two people, rename one, or add --column participant=@file+HEADER."


def check_identities(
    trials: pd.DataFrame,
    sources: Sequence[Source],
    paradigm: Paradigm,
    *,
    ids_may_recur: bool = False,
) -> None:
    """Raise an `InputError` that names the first row in doubt."""
    for bad_rows in [
        case_twins(trials),
        *([] if ids_may_recur else [_several_groups(trials)]),
        *paradigm.bad_rows(trials),
        _repeated_sessions(trials, paradigm.identity),
        _repeated_lists(trials, paradigm.identity),
        _two_lists(trials, paradigm.identity),
    ]:
        refuse(bad_rows, sources)


def refuse(bad_rows: BadRows, sources: Sequence[Source]) -> None:
    """Name the first row, if there is one. `earlier` is the file of the row that it contradicts."""
    rows, problem = bad_rows
    for row in rows.head(1).to_dict("records"):
        earlier = sources[row.get("file_before", row["file"])].path
        with located(sources[row["file"]].path, row["row"]):
            raise InputError(problem.format(earlier=earlier, **row))


def with_first(rows: pd.DataFrame, keys: list[str], *columns: str) -> pd.DataFrame:
    """Each row beside the first with the same keys, as `file_before`, `row_before` and so on."""
    first = rows.groupby(keys, sort=False)[["file", "row", *columns]].transform("first")
    return rows.join(first.add_suffix("_before"))


def suspect_repeats(trials: pd.DataFrame, identity: list[str]) -> pd.DataFrame:
    """The trials that repeat an item of their session, but for a few recurring checks."""
    repeats = trials[trials.duplicated([*SESSION, *identity])]
    checks = repeats["control"] & ~repeats.duplicated([*SESSION, *identity])
    few = checks.groupby([repeats[key] for key in SESSION]).transform("sum") <= _MOST_CHECKS
    return repeats[~(repeats["control"] & few)]


def case_twins(trials: pd.DataFrame) -> BadRows:
    """IDs such as P01 and p01."""
    people = trials.drop_duplicates("participant")
    same = people.groupby(people["participant"].str.lower())["participant"]
    return people.assign(first=same.transform("first"))[same.cumcount() > 0], (
        "the participants {participant!r} and {first!r} differ only in letter case. "
        "Spell one person alike, or rename one."
    )


def _several_groups(trials: pd.DataFrame) -> BadRows:
    """Each group that `simulate-participants` makes is new people, numbered from 1."""
    people = trials.drop_duplicates(["group", "participant"])
    people = people[~(people["simulated"] & people["participant"].str.startswith(SIMULATED_ID))]
    same = ["simulated", "participant"]
    return with_first(people, same, "group")[people.duplicated(same)], (
        "participant {participant!r} is in the group {group!r} here, and in {group_before!r} in "
        "{earlier}, row {row_before}. Add --same-people if that is one person, or "
        "--different-people if each group has its own numbers. Or else correct the group."
    )


def _repeated_sessions(trials: pd.DataFrame, identity: list[str]) -> BadRows:
    """A session may be split over files and repeat items, but not be there twice.

    A second file gives it again if it repeats mostly items, or many controls, or an answer's time.
    """
    item, session = SESSION + identity, [trials[key] for key in SESSION]
    trials, answer = with_first(trials, item), [*item, "response", "rt"]
    copy = trials.duplicated(answer)
    wholly = trials.duplicated(answer, keep=False).groupby(session).transform("all")
    timed = (copy & trials["rt"].notna()).groupby(session).transform("sum")
    pasted = copy & (wholly | (timed > _EQUAL_TIMES_BY_CHANCE))
    recurs = trials.duplicated([*item, "file"]).groupby([trials[key] for key in identity])
    is_check = trials["control"] & recurs.transform("any")
    elsewhere = (trials["file"] != trials["file_before"]) & ~is_check
    in_file = elsewhere.groupby([*session, trials["file"]])
    mostly = (in_file.transform("mean") >= 1 / 2) & (in_file.transform("sum") > _MOST_CHECKS)
    controls = (elsewhere & trials["control"] & ~trials.duplicated([*item, "file"])).groupby(
        session
    )
    given_again = (
        mostly | (controls.transform("sum") > _MOST_CHECKS) | (copy & trials["rt"].notna())
    )
    return trials[(elsewhere & given_again) | pasted], (
        "this session of participant {participant!r} is also in {earlier}, row {row_before}. Give "
        "it once, or tell the two apart with a 'session' column (--column session=block). "
        + _TWO_PEOPLE
    )


def _repeated_lists(trials: pd.DataFrame, identity: list[str]) -> BadRows:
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


def _two_lists(trials: pd.DataFrame, identity: list[str]) -> BadRows:
    """Files of a Latin square's lists may each number their people from 1."""
    item = [*SESSION, "item_set"]
    texts = trials[~trials["control"] & (trials["item_set"] != "")]
    texts = texts.drop_duplicates([*SESSION, *identity])
    session = [texts[key] for key in SESSION]
    in_several = texts.groupby(item)["file"].transform("nunique") > 1
    once_per_file = ~texts.duplicated([*item, "file"])
    wholly = (in_several & once_per_file).groupby(session).transform("all")
    several = texts.groupby(SESSION)["item_set"].transform("nunique") > 1
    return with_first(texts, item)[wholly & several & texts.duplicated(item)], (
        "participant {participant!r} has another version of every item in {earlier}, such as in "
        f"its row {{row_before}}. {_TWO_PEOPLE} For one person, add --column session=@file."
    )
