"""From a command to a running session. Everything is checked before the window opens."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from experiments_human.frontend import dialogs, load_psychopy, open_display
from experiments_human.paradigms import PARADIGMS
from experiments_human.session.flow import Flow
from experiments_human.session.folder import (
    DEFAULT_FOLDER,
    Summary,
    check_writable,
    checked_id,
    sessions_of,
    summarise,
)
from experiments_human.session.proofreading import proofread_session, proofread_study
from experiments_human.session.reservation import Reservation
from experiments_human.session.session import Session
from experiments_human.study.settings_file import ABOUT_THE_COMPUTER, given_settings, make_settings
from experiments_human.study.study import item_source, load_study, read_lists
from stimuli.io.errors import InputError, located
from stimuli.io.frames import Frame, TableLike
from stimuli.io.options import Flag, takes

_RESUME, _NEW_SESSION = "Resume the unfinished session", "Start a new session"


class Outcome(NamedTuple):
    """How a start ended. Nothing is stored before consent, and then there is no `summary`."""

    reason: str
    summary: Summary | None = None
    failed_checks: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.summary is None:
            return f"Nothing was stored: {self.reason}."
        who, session, _, answered, planned, _, table = self.summary
        lines = [
            f"Session {session} of {who} {self.reason}: "
            f"{answered} of {planned} trials answered, in {table}",
            *(f"Note: the {check} was not passed." for check in self.failed_checks),
        ]
        if self.summary.resumable:
            lines.append("To go on, run the same command with --resume.")
        return "\n".join(lines)


@takes()
def run_session(
    participant: Annotated[str | None, Flag("ID")] = None,
    *,
    language: Annotated[str | None, Flag("CODE")] = None,
    mode: Annotated[str | None, Flag(choices=PARADIGMS)] = None,
    settings: Annotated[Path | str | None, Flag("PATH")] = None,
    items: "TableLike | None" = None,
    item_list: Annotated[str | int | None, Flag("N")] = None,
    out: Path | str = DEFAULT_FOLDER,
    windowed: bool = False,
    trials_only: bool = False,
    resume: bool = False,
    new_session: bool = False,
) -> Outcome:
    """Run one participant, and say how that ended.

    Args:
        participant: A code such as P01. Without it, a dialog asks.
        language: `en`, `nl`, `es`, or the code of a language file beside the settings.
        mode: `pointing`, `verification`, `choice`, `reading`, `maze` or `rating`.
        settings: A study's folder, or its settings file. The other arguments override it.
        items: An item list's file or DataFrame, or for `choice` `question`, `tense` or `passive`.
        item_list: Which of the item file's lists to run. By default, the one that is needed most.
        out: The folder for the data.
        windowed: Use a window instead of the whole screen.
        trials_only: Go straight to the test trials, without questionnaire or debriefing.
        resume: Go on with the participant's unfinished session.
        new_session: Start another session for a used ID.

    Returns:
        The `reason` why it ended, the names of any `failed_checks`, and a `summary` as in
        `list_sessions`, which is None if nothing was stored.

    Example:
        >>> outcome = run_session("P01", mode="choice", items="question", trials_only=True)
        >>> outcome.summary.complete
        True
    """
    folder = Path(out)
    given = given_settings(settings, language=language, mode=mode, items=items, windowed=windowed)
    if participant is not None:
        participant = checked_id(participant)
    if not resume:
        study = load_study(make_settings(**given), settings, items)
        name = None if item_list is None else study.lists.named(item_list)
        proofread_study(study, settings)

    if participant is None:
        if not (asked := _ask_who(folder, decided=resume or new_session)):
            return Outcome("the dialog was cancelled")
        participant, decision = checked_id(asked[0]), asked[1]
        resume, new_session = resume or decision == _RESUME, new_session or decision == _NEW_SESSION
    if resume and not sessions_of(folder, participant):
        raise InputError(
            f"{folder} has no session of {participant} to resume. Check the ID and --out."
        )
    check_writable(folder)

    with Reservation(folder, participant) as reservation, ExitStack() as held:
        earlier = sessions_of(folder, participant)
        if resume:
            computer = {name: given[name] for name in ABOUT_THE_COMPUTER if name in given}
            session = Session.resume(_to_resume(earlier[-1]), computer)
            held.callback(session.close)
            _check_unchanged(session, given, items, item_list)
            with located(session.path.with_suffix(".json")):
                proofread_session(session)
            reservation.announce(session)
        else:
            number = _next_number(earlier, new_session=new_session)
            session = reservation.new_session(number, study, name, trials_only=trials_only)
            held.callback(session.close)
        load_psychopy()
        with open_display(session.settings, session.has_sound) as display:
            reason = Flow(session, display).run()
    if not session.begun:
        return Outcome(reason)
    checks = {name: session.notes[f"{name}_check"] for name in ("key", "colour")}
    failed = [f"{name} check" for name, check in checks.items() if check and not check["passed"]]
    return Outcome(reason, summarise(session.path), tuple(failed))


def _ask_who(folder: Path, *, decided: bool) -> tuple[str, str | None] | None:
    """An ID and, if it is used, what to do about that. None if the experimenter cancels."""
    typed: str | None = dialogs.ask_id()
    while typed is not None:
        try:
            earlier = sessions_of(folder, checked_id(typed))
        except InputError as error:
            typed = dialogs.ask_id(typed, str(error))
            continue
        if decided or not earlier:
            return typed, None
        options = [_RESUME, _NEW_SESSION] if earlier[-1].resumable else [_NEW_SESSION]
        if decision := dialogs.ask_choice(_used(earlier[-1]), options):
            return typed, decision
        typed = dialogs.ask_id(typed)
    return None


def _used(last: Summary) -> str:
    return (
        f"ID {last.participant} is used: session {last.session} is {last.status}, "
        f"with {last.answered} of {last.planned} trials answered."
    )


def _to_resume(last: Summary) -> Path:
    if not last.resumable:
        raise InputError(f"{_used(last)} There is nothing to resume. See --new-session.")
    return last.table


def _next_number(earlier: Sequence[Summary], *, new_session: bool) -> int:
    if not earlier:
        return 1
    last = earlier[-1]
    if not new_session:
        offer = "--resume to go on with it, or " if last.resumable else ""
        raise InputError(
            f"{_used(last)} Add {offer}--new-session to start session {last.session + 1}. "
            "For another person, choose another ID."
        )
    return last.session + 1


def _check_unchanged(
    session: Session,
    given: dict[str, Any],
    items: "TableLike | None",
    item_list: str | int | None,
) -> None:
    """A resumed session keeps its settings and items, so others are refused rather than ignored."""
    began = vars(session.settings)
    wanted = vars(make_settings(**(began | given)))
    pairs = {name: (began[name], wanted[name]) for name in began if name in wanted}
    if item_list is not None:
        pairs["list"] = (session.notes.get("list", "1").casefold(), str(item_list).casefold())
    for name, (old, new) in pairs.items():
        if old != new and name not in ("items", "media"):
            raise InputError(
                f"this session began with {name} = {old!r:.40}, not {new!r:.40}. "
                "Resume with only --participant and --out, and it keeps its own settings."
            )
    if given.get("items") and not _has_items(
        session, item_source(session.paradigm, given["items"], items)
    ):
        raise InputError(
            "this session began with other items. Resume it without --items and --settings."
        )


def _has_items(session: Session, file: Path | Frame) -> bool:
    """Whether the file gives the session's items. In format 1, every row was one."""
    paradigm = session.paradigm
    if session.notes["format_version"] == 1:
        rows, columns = paradigm.read_rows(file), list(session.items[0])
    else:
        rows = read_lists(paradigm, file).by_name.get(session.notes["list"], [])
        columns = list(paradigm.list_columns)
    listed = {tuple(map(row.cells.get, columns)) for row in rows}
    return listed == {tuple(map(item.get, columns)) for item in session.items}
