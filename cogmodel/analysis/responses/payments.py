"""Who is to be paid: the one table that holds recruitment IDs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.sources.online import RECRUITMENT_ID, OnlineData, WebSession
from cogmodel.analysis.responses.sources.search import Search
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
    warnings: list[str]


def read_payments(paths: Sequence[Path], parameter: str = RECRUITMENT_ID) -> Payments:
    """A row for each recruitment ID, and one for each session that has none. Finishers lead."""
    online = OnlineData(account := Account())
    for path in paths:
        list(online.sift(Search(path, account)))  # Other tables say nothing about payment.
    _check(online, paths[0], parameter)

    recruits = online.by_recruit(parameter)
    rows = [_row(recruit, _best(sessions)) for recruit, sessions in recruits.items()]
    for session in online.sessions.values():
        if not online.recruitment_ids(session, parameter):
            rows.append(_row("", session))
    listed = {"", *recruits}
    for run in sorted(online.runs.values(), key=lambda run: not run.declined):
        if (recruit := run.recruitment_id(parameter)) not in listed:
            listed.add(recruit)
            rows.append((recruit, "", DECLINED if run.declined else NO_DATA, 0, "", ""))
    table = pd.DataFrame(sorted(rows, key=lambda row: STATUSES.index(row[2])), columns=_COLUMNS)
    return Payments(table, list(_warnings(online, table, parameter)))


def _best(sessions: list[WebSession]) -> WebSession:
    """The first that is finished, or else the one that got furthest."""
    furthest = max(sessions, key=lambda session: len(session.all("trial")))
    return next((session for session in sessions if session.finished), furthest)


def _row(recruit: str, session: WebSession) -> tuple[str, str, str, int, object, object]:
    status = FINISHED if session.finished else UNFINISHED
    planned, started = session.notes.get("planned", ""), session.notes.get("time", "")
    return recruit, session.participant, status, session.answered, planned, started


def _warnings(online: OnlineData, table: pd.DataFrame, parameter: str) -> Iterator[str]:
    finishers = list(table.loc[table["status"] == FINISHED, "recruitment_id"])
    ended = {run.recruitment_id(parameter) for run in online.runs.values() if run.finished}
    repeated = []
    for recruit, sessions in online.by_recruit(parameter).items():
        if any(session.all("end") for session in sessions):
            ended.add(recruit)
        if sum(session.finished for session in sessions) > 1:
            repeated.append(recruit)
    if incomplete := sorted(ended - {"", *finishers}):
        yield (
            "These reached the end, but are not listed as finished since rows are missing. "
            f"Export again, or ask for their saved file: {', '.join(map(repr, incomplete))}."
        )
    if repeated:
        yield f"These finished more than once: {', '.join(map(repr, sorted(repeated)))}."
    if unknown := finishers.count(""):
        yield (
            f"{unknown} finished without an ID, since {parameter} was missing from their link or "
            "not filled in. Match them by the time at which they started."
        )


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
