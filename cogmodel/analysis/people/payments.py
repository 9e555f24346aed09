"""Who is to be paid: the one table that holds recruitment IDs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.people.online import RECRUITMENT_ID, OnlineData
from cogmodel.analysis.people.sources import Search
from stimuli.io.errors import InputError

STATUSES = FINISHED, UNFINISHED, DECLINED, NO_DATA = (
    "finished",
    "unfinished",
    "declined consent",
    "no data",
)
_COLUMNS = ("recruitment_id", "participant", "status", "answered", "planned", "started")


class Payments(NamedTuple):
    """The table, and sentences on those whom it could get paid wrongly. Both hold IDs."""

    table: pd.DataFrame
    doubts: list[str]


def read_payments(paths: Sequence[Path], parameter: str = RECRUITMENT_ID) -> Payments:
    """A row for each session, and one for each recruitment ID that has none. Finishers lead."""
    online = OnlineData()
    for path in paths:
        list(online.sift(Search(path)))  # Other tables say nothing about payment.
    _check(online, paths[0], parameter)

    rows = []
    for session in online.sessions.values():
        status, notes = FINISHED if session.finished else UNFINISHED, session.notes
        progress = (len(session.all("trial")), notes.get("planned", ""), notes.get("time", ""))
        for recruit in sorted(online.recruitment_ids(session, parameter)) or [""]:
            rows.append((recruit, session.participant, status, *progress))
    listed = {"", *(row[0] for row in rows)}
    for run in sorted(online.runs.values(), key=lambda run: not run.declined):
        if (recruit := str(run.link.get(parameter, ""))) not in listed:
            listed.add(recruit)
            rows.append((recruit, "", DECLINED if run.declined else NO_DATA, 0, "", ""))
    table = pd.DataFrame(sorted(rows, key=lambda row: STATUSES.index(row[2])), columns=_COLUMNS)
    return Payments(table, list(_doubts(online, table, parameter)))


def _doubts(online: OnlineData, table: pd.DataFrame, parameter: str) -> Iterator[str]:
    finishes = table.loc[table["status"] == FINISHED, "recruitment_id"].value_counts()
    ended = {str(run.link.get(parameter, "")) for run in online.runs.values() if run.finished}
    for session in online.sessions.values():
        if session.all("end"):
            ended |= online.recruitment_ids(session, parameter)
    if incomplete := sorted(ended - {"", *finishes.index}):
        yield (
            "These reached the end, but are not listed as finished since rows are missing. "
            f"Export again, or ask for their saved file: {', '.join(map(repr, incomplete))}."
        )
    if repeated := sorted(set(finishes.index[finishes > 1]) - {""}):
        yield f"These finished more than once: {', '.join(map(repr, repeated))}."


def _check(online: OnlineData, path: Path, parameter: str) -> None:
    if not online.runs:
        raise InputError(
            f"{path} has no metadata.json from JATOS, and only that holds recruitment IDs. "
            "Export the results as a 'JATOS Results Archive'."
        )
    found = sorted({name for run in online.runs.values() for name in run.link})
    if parameter not in found:
        raise InputError(
            f"{path}: no link had the parameter {parameter}. Name the one that holds the ID with "
            f"--parameter. The links had: {', '.join(found)[:200] or 'none'}."
        )
    if not online.sessions and any(run.finished for run in online.runs.values()):
        raise InputError(
            f"{path} holds no data of the web page, although some runs are finished. "
            "Export the results of a study made with --export-web, as a 'JATOS Results Archive'."
        )
