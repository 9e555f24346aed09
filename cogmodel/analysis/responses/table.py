"""Files in, one checked table out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.responses.account import BROKEN_OFF, NOT_TABLES, Account
from cogmodel.analysis.responses.identities import check_identities
from cogmodel.analysis.responses.labels import check_labels, fill_blanks, group_names, with_items
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.rows.columns import Contents, OtherTableError, TableReader
from cogmodel.analysis.responses.rows.long import LongTable
from cogmodel.analysis.responses.rows.parsing import LONGEST_NAME, OF_PHASE, parse_trials
from cogmodel.analysis.responses.rows.selection import NOT_SELECTED
from cogmodel.analysis.responses.rows.words import complete_words, fold_questions
from cogmodel.analysis.responses.sources.online import OnlineData
from cogmodel.analysis.responses.sources.search import SESSION_NAME, Search
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.analysis.responses.training import read_training, with_learners
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.responses import TEST_PHASE


class Responses(NamedTuple):
    """A row per test trial, and an account of everything else."""

    trials: pd.DataFrame
    """Those that are not `selected` are there for the exclusions alone."""
    sources: list[Source]
    """A trial's `file` is its place in this list."""
    account: Account
    training: pd.DataFrame = pd.DataFrame()
    """The training rows of those who have trials. They name nobody but by the `learner`."""

    @property
    def files(self) -> list[Path]:
        return [source.path for source in self.sources]


def read_responses(
    paths: Sequence[Path | Frame],
    reader: TableReader,
    *,
    rt_unit: str = "s",
    critical: str | None = None,
    ids_may_recur: bool = False,
    left_out: LeftOut | None = None,
    labels: bool = True,
) -> dict[Paradigm, Responses]:
    """Read and check response tables and lab folders, which may be of several paradigms.

    Without `labels`, a text may have several items or conditions.
    """
    left_out, account = left_out or LeftOut(), Account()
    tables = _open(paths, reader, account)
    sources = [table.source for table in tables]
    fold_questions(tables, account)
    complete_words(tables, account, critical=critical, has_list=bool(reader.listed.paradigms))
    reader.mark_selection(tables)
    lessons = defaultdict(list)
    for file, table in enumerate(tables):
        if len(training := read_training(table, reader, account)):
            lessons[table.paradigm].append(training.assign(file=file))
    parts, without_trials = _parse(tables, reader, rt_unit, left_out, account)
    if not parts:
        _check_something_is_there(tables, account)
    reader.codes.check()
    reader.selector.check()
    left_out.check()
    account.sentences += reader.codes.notes()

    checked, trainings, presses = {}, {}, 0
    for paradigm, its_parts in parts.items():
        trials = pd.concat(its_parts, ignore_index=True)
        trials, trainings[paradigm] = with_learners(trials, lessons[paradigm])
        trials = fill_blanks(trials, paradigm.identity, reader.factors)
        trials = trials.assign(group=group_names, control=paradigm.score(trials)["control"])
        trials = reader.selector.settle(trials, account.not_trials)
        counted = trials[trials["selected"] & (trials["set_aside"] == "")]
        if len(counted):
            check_identities(counted, sources, paradigm, ids_may_recur=ids_may_recur)
            if labels:
                check_labels(
                    counted, paradigm.identity, sources, reader.factors, reader.listed.supplied
                )
        presses += int(counted["several_presses"].sum())
        if len(trials):
            trials = with_items(trials, paradigm.identity, sources)
            checked[paradigm] = trials.drop(columns=["control", "several_presses", "score_only"])
    if not checked:
        raise _no_trials(sources[0], account)

    if presses:
        count = apa.counted(presses, "trial")
        account.sentences.append(f"Several keys were pressed in {count}. The first counts.")
    present = {name for trials in checked.values() for name in trials["participant"].unique()}
    without_trials.update(*(part["participant"] for parts in lessons.values() for part in parts))
    account.without_trials["stopped before their first test trial"] = len(without_trials - present)
    account.without_trials["had no row that was selected"] = reader.selector.people_left_out
    return {  # The account is about the files, and is told once.
        paradigm: Responses(trials, sources, Account() if place else account, trainings[paradigm])
        for place, (paradigm, trials) in enumerate(checked.items())
    }


def _open(paths: Sequence[Path | Frame], reader: TableReader, account: Account) -> list[Contents]:
    """Online sessions come last, since any of the paths may hold a part of one.

    A group's sessions follow each other, so the groups have one order whoever is excluded.
    """
    online, tables = OnlineData(account), []
    for path in paths:
        search, before, read = Search(path, account), online.tables, []
        for source in online.sift(search):
            read.append(reader.read(source))
            if read[-1].paradigm:
                search.found()
        if online.tables == before and not any(table.paradigm for table in read):
            read = [reader.read(table.source, alone=True) for table in read]
        own = [table for table in read if not isinstance(table.error, OtherTableError)]
        others = [table for table in read if isinstance(table.error, OtherTableError)]
        account.names[NOT_TABLES] += [table.source.name for table in others]
        if not own and online.tables == before:
            raise next((table.error for table in others), None) or InputError(
                f"{path} holds no results and no response tables. "
                "Name a results folder, a lab folder, or a CSV, TSV, xlsx, JSON or zip file."
            )
        tables += _by_name_of_group(own)
    account.names[NOT_TABLES].sort()
    tables += _by_name_of_group([reader.read(source) for source in online.sources()])
    together: dict[str | int, list[Contents]] = defaultdict(list)
    for place, table in enumerate(tables):
        together[table.group or place].append(table)
    return [table for its_tables in together.values() for table in its_tables]


def _by_name_of_group(tables: list[Contents]) -> list[Contents]:
    """Sessions lie in the order of their IDs, which must not order the groups. An export's do."""
    return sorted(tables, key=lambda one: "" if "exported" in one.source.sidecar else one.group)


def _parse(
    tables: Sequence[Contents],
    reader: TableReader,
    rt_unit: str,
    left_out: LeftOut,
    account: Account,
) -> tuple[dict[Paradigm, list[pd.DataFrame]], set[str]]:
    """Each paradigm's trials by table, and the IDs of the sessions that have none."""
    parts, elsewhere = defaultdict(list), []
    stopped_early, beside_trials = set[str](), set[str]()
    for file, table in enumerate(tables):
        source, reasons = table.source, Counter[str]()
        _note_gaps(table, account)
        part = parse_trials(table, reader, rt_unit, reasons)
        account.not_trials.update(reasons)
        table.rows.clear()  # They take far more memory than the trials.
        if table.paradigm and len(part):
            aside = left_out.reasons(source, part)
            part = part.assign(
                file=file, finished=part["finished"] & source.finished, set_aside=aside
            )
            parts[table.paradigm].append(part)
            beside_trials.update(reasons)
            continue
        left_out.excludes(source)
        if not source.sidecar:
            account.names["Tables without a test trial"].append(source.name)
            elsewhere.append((source, reasons))
        elif not any(reason.startswith(NOT_SELECTED) for reason in reasons):
            account.not_trials["sessions that ended before their first test trial"] += 1
            stopped_early.add(source.participant)
    for source, reasons in elsewhere:  # Someone may have given up, but not in an unknown phase.
        if any(reason.startswith(OF_PHASE) for reason in reasons.keys() - beside_trials):
            raise InputError(
                f"{source.path} has no test trials, only {apa.listed(list(reasons))}. Name "
                f"the phase to analyse, as in --recode phase:main={TEST_PHASE}."
            )
    return parts, stopped_early


def _note_gaps(table: Contents, account: Account) -> None:
    source = table.source
    if not source.sidecar and source.path.match(SESSION_NAME):
        heading = "Sessions without their JSON file, which were taken to be finished"
        account.names[heading].append(source.name)
    if isinstance(source.table, LongTable):
        account.names["Columns of wide tables that were not read as ratings"] += source.table.unread
    for cut_off in table.cut_off:
        names = [cells["participant"] for number, cells in table.rows if number < cut_off]
        place = f"{source.name}, row {cut_off}"
        if name := next(filter(None, reversed(names)), "")[:LONGEST_NAME]:
            place = f"after participant {name}'s last whole row ({place})"
        account.names["Places where data break off in a row; the whole rows were kept"].append(
            place
        )
        account.unread[BROKEN_OFF] += 1


def _check_something_is_there(tables: Sequence[Contents], account: Account) -> None:
    """If rows were passed over, a wrong option is the likelier cause, and is checked first."""
    first = tables[0].source
    if all(table.source.sidecar for table in tables):
        raise InputError(f"{first.path}: no session has a test trial yet. Run a participant first.")
    if not account.not_trials:
        errors = [table.error for table in tables if table.error and not account.unread]
        raise errors[0] if errors else _no_trials(first, account)


def _no_trials(source: Source, account: Account) -> InputError:
    reasons = list(account.passed_over)
    found = f", only {apa.listed(reasons)}" if reasons else ""
    return InputError(
        f"{source.path} has no test trials{found}. Give each answer a row, "
        f"with the phase {TEST_PHASE!r} if there is such a column."
    )
