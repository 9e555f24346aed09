"""Reading participants' answers from response tables and lab folders."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.responses.identities import check_identities
from cogmodel.analysis.responses.labels import check_labels, fill_blanks, with_items
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.remarks import Named
from cogmodel.analysis.responses.rows.columns import Contents, OtherTableError, TableReader
from cogmodel.analysis.responses.rows.other_tools import in_milliseconds
from cogmodel.analysis.responses.rows.parsing import LONGEST_NAME, is_trial, parse_trials
from cogmodel.analysis.responses.rows.selection import NOT_SELECTED, UNMET, Candidate
from cogmodel.analysis.responses.sources.online import OnlineData
from cogmodel.analysis.responses.sources.search import Search, without_sidecar
from cogmodel.analysis.responses.sources.source import Source
from stimuli import responses as table
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.numbers import is_missing
from stimuli.io.tables import Row

_OF_PHASE = "rows of the phase"


class Responses(NamedTuple):
    """A row per test trial, and how many other rows were passed over for each reason."""

    trials: pd.DataFrame
    """Those that are not `selected` are there for the exclusions alone."""
    sources: list[Source]
    """A trial's `file` is its place in this list."""
    passed_over: Counter[str]
    unread: Counter[str]
    """Those of them that are in no table of `sources`, since they are torn or copies."""
    removed: Counter[str]
    """The people of whom no data are left, by what happened."""
    without_trials: Counter[str]
    """The people who are in `sources` but have no row in `trials`, likewise."""
    remarks: list[str]
    """For the page, so they name no file and nobody."""
    for_terminal: list[str]

    @property
    def removals(self) -> list[str]:
        """Sentences on those who are in no other count."""
        return [
            f"Not in these counts: {apa.counted(count, 'participant')} who {what}."
            for what, count in (self.removed + self.without_trials).items()
        ]

    @property
    def files(self) -> list[Path]:
        return [source.path for source in self.sources]


def read_responses(
    paths: Sequence[Path | Frame],
    reader: TableReader,
    *,
    rt_unit: str = "s",
    ids_may_recur: bool = False,
    left_out: LeftOut | None = None,
    labels: bool = True,
) -> dict[Paradigm, Responses]:
    """Read and check response tables and lab folders, which may be of several paradigms.

    Without `labels`, a text may have several items or conditions.
    """
    left_out = left_out or LeftOut()
    reading = _Reading(reader, rt_unit, left_out)
    for path in paths:
        reading.add_path(path)
    reading.add_online_sessions()
    reading.parse()
    reading.check()
    tables = {
        p: reading.trials(p, ids_may_recur=ids_may_recur, labels=labels) for p in reading.parts
    }
    named = list(reading.named())
    remarks = [*(line for one in named for line in one.counted()), *reading.remarks()]
    notes = [line for one in named for line in one.spelled_out()]
    unread = reading.unread
    counts = [reading.passed_over + unread, unread, reading.removed, reading.absent(tables)]
    responses = {}
    for paradigm, trials in tables.items():
        if len(trials):
            passed_over, unread, removed, absent = counts
            responses[paradigm] = Responses(
                trials, reading.sources, passed_over, unread, removed, absent, remarks, notes
            )
            # The rest is about the files, and is told once.
            counts, remarks, notes = [Counter() for _ in counts], [], []
    if not responses:
        raise reading.no_trials()
    return responses


class _Reading:
    """The test trials of the tables read so far, and an account of everything else in them."""

    def __init__(self, reader: TableReader, rt_unit: str, left_out: LeftOut):
        self.sources: list[Source] = []
        self.parts: dict[Paradigm, list[pd.DataFrame]] = defaultdict(list)
        self.passed_over: Counter[str] = Counter()
        self.unread: Counter[str] = Counter()
        self.removed: Counter[str] = Counter()
        self._reader, self._rt_unit, self._left_out = reader, rt_unit, left_out
        self._of_exports: list[str] = []
        self._online = OnlineData()
        self._tables: list[tuple[Source, Contents]] = []
        self._others: list[OtherTableError] = []
        self._skipped: list[str] = []
        self._below: list[str] = []
        self._cut_off: list[str] = []
        self._without_trials: list[tuple[Source, Counter[str]]] = []
        self._beside_trials: set[str] = set()
        self._stopped_early: set[str] = set()
        self._several_presses = 0

    @property
    def _count(self) -> int:
        return len(self.sources) + len(self._tables) + self._online.tables

    def add_path(self, path: Path | Frame) -> None:
        search, before, others = Search(path), self._count, []
        for source in self._online.sift(search):
            try:
                contents = self._reader.read(source)
            except OtherTableError as error:
                if error.of_participant:
                    self._add_without_trials(source, Counter())
                else:
                    self._skipped.append(source.name)
                others.append(error)
            else:
                search.found()
                self._tables.append((source, contents))
        self._skipped += search.skipped
        self._below += search.below
        self._of_exports += search.remarks
        self.unread.update(search.unread)
        self.removed.update(search.removed)
        self._others += sorted(others, key=lambda error: not error.of_participant)
        if self._count > before:
            return
        if others:
            raise others[0]
        raise InputError(
            f"{path} holds no results and no response tables. "
            "Name a results folder, a lab folder, or a CSV, TSV, xlsx, JSON or zip file."
        )

    def add_online_sessions(self) -> None:
        """They come last, since any of the paths may hold a part of one."""
        self.unread.update(self._online.passed_over)
        for source in self._online.sources():
            if self._online.sessions[source.participant].all("trial"):
                self._tables.append((source, self._reader.read(source)))
            else:
                self._add_without_trials(source, Counter())

    def parse(self) -> None:
        """Only all tables together show what a selection is of."""
        reader = self._reader
        if reader.selector.columns:
            rows = [
                Candidate(cells, reader.listed_row(contents.paradigm, cells), contents.paradigm)
                for _, contents in self._tables
                for _, cells in contents.rows
            ]
            reader.selector.mark(rows)
        while self._tables:
            self._add(*self._tables.pop(0))

    def trials(self, paradigm: Paradigm, *, ids_may_recur: bool, labels: bool) -> pd.DataFrame:
        """All of a paradigm's trials in one table, checked as a whole."""
        reader, identity = self._reader, paradigm.identity
        trials = pd.concat(self.parts[paradigm], ignore_index=True)
        trials = trials.fillna(dict.fromkeys(map(factor_column, reader.factors), ""))
        trials = fill_blanks(trials.assign(group=_group_names(trials)), identity, reader.factors)
        trials["control"] = paradigm.score(trials)["control"]
        trials = reader.selector.settle(trials, self.passed_over)
        selected = trials[trials["selected"] & (trials["set_aside"] == "")]
        if len(selected):
            files = [source.path for source in self.sources]
            check_identities(selected, files, paradigm, ids_may_recur=ids_may_recur)
            if labels:
                check_labels(selected, identity, self.sources, reader.factors, reader.supplied)
        self._several_presses += int(selected["several_presses"].sum())
        trials = with_items(trials, identity, self.sources)
        return trials.drop(columns=["control", "several_presses", "score_only"])

    def absent(self, tables: Mapping[Paradigm, pd.DataFrame]) -> Counter[str]:
        """How many took part without a row in these tables, for each reason."""
        present = {name for trials in tables.values() for name in trials["participant"]}
        counts = {
            "stopped before their first test trial": len(self._stopped_early - present),
            "had no row that was selected": self._reader.selector.people_left_out,
        }
        return +Counter(counts)

    def no_trials(self) -> InputError:
        reasons = list(self.passed_over + self.unread)
        found = f", only {apa.listed(reasons)}" if reasons else ""
        return InputError(
            f"{self.sources[0].path} has no test trials{found}. Give each answer a row, "
            f"with the phase {table.TEST_PHASE!r} if there is such a column."
        )

    def check(self) -> None:
        """A table may lack test trials if someone gave up, but not for an unknown `phase`."""
        for source, reasons in self._without_trials:
            for reason in reasons.keys() - self._beside_trials:
                if reason.startswith(_OF_PHASE) and source.sidecar is None:
                    raise InputError(
                        f"{source.path} has no test trials, only {apa.listed(list(reasons))}. Name "
                        f"the phase to analyse, as in --recode phase:main={table.TEST_PHASE}."
                    )
        if not self.parts and all(source.sidecar for source in self.sources):
            raise InputError(
                f"{self.sources[0].path}: no session has a test trial yet. Run a participant first."
            )
        if not self.parts and self._others and not self.passed_over + self.unread:
            raise self._others[0]
        if not self.parts and not self.passed_over:
            raise self.no_trials()
        self._reader.codes.check()
        self._reader.selector.check()
        self._left_out.check()

    def named(self) -> Iterator[Named]:
        empty = [source.name for source, _ in self._without_trials if source.sidecar is None]
        yield Named("Files not read, since they are not response tables", self._skipped)
        yield Named("Files not read, since they lie in a folder below other data", self._below)
        yield Named("Tables without a test trial", empty)
        yield Named("Places where data break off in a row; the whole rows were kept", self._cut_off)
        yield without_sidecar(self.sources)
        yield from self._online.named()

    def remarks(self) -> Iterator[str]:
        yield from self._of_exports
        yield from self._online.remarks()
        yield from self._reader.codes.remarks()
        if count := self._several_presses:
            yield f"Several keys were pressed in {apa.counted(count, 'trial')}. The first counts."

    def _add(self, source: Source, contents: Contents) -> None:
        from_lab, reader, reasons = source.sidecar is not None, self._reader, Counter[str]()
        for number in contents.cut_off:
            self.unread["rows that break off"] += 1
            self._cut_off.append(_whose(source, contents.rows, number))
        if source.cut_off:
            self.unread["half-written rows of unfinished sessions"] += 1
        rows = _test_trials(contents.rows, contents.paradigm, reader, reasons)
        self.passed_over.update(reasons)
        if not rows:
            self._add_without_trials(source, reasons)
            return
        unit = "ms" if in_milliseconds(rows) else self._rt_unit
        part = parse_trials(source.path, rows, contents.paradigm, reader, "s" if from_lab else unit)
        aside = self._left_out.reasons(source, part)
        part = part.assign(file=len(self.sources), finished=source.finished, set_aside=aside)
        self.parts[contents.paradigm].append(part)
        self.sources.append(source)
        self._beside_trials.update(reasons)

    def _add_without_trials(self, source: Source, reasons: Counter[str]) -> None:
        self.sources.append(source)
        self._without_trials.append((source, reasons))
        self._left_out.excludes(source)
        selected_out = any(reason.startswith(NOT_SELECTED) for reason in reasons)
        if source.sidecar is not None and not selected_out:
            self.passed_over["sessions that ended before their first test trial"] += 1
            self._stopped_early.add(source.participant)


def _whose(source: Source, rows: list[Row], cut_off: int) -> str:
    """Where a row breaks off, and who gave the one before."""
    names = [cells["participant"] for number, cells in rows if number < cut_off]
    name = next(filter(None, reversed(names)), "")[:LONGEST_NAME]
    place = f"{source.name}, row {cut_off}"
    return f"after participant {name}'s last whole row ({place})" if name else place


def _test_trials(
    rows: list[Row], paradigm: Paradigm, reader: TableReader, passed_over: Counter[str]
) -> list[Row]:
    """A row that is not selected stays if it is a trial that the exclusions may need."""
    trials, about = [], reader.item_columns(paradigm, rows[0].cells if rows else {})
    selector = reader.selector
    for row in rows:
        cells = row.cells
        reason = _why_no_trial(cells, about, paradigm, reader)
        if UNMET in cells and (
            reason or not selector.stays(cells) or not is_trial(cells, paradigm, reader)
        ):
            reason = selector.reason(cells[UNMET])
        if reason:
            passed_over[reason] += 1
        else:
            trials.append(row)
    return trials


def _why_no_trial(
    cells: dict[str, str], about: list[str], paradigm: Paradigm, reader: TableReader
) -> str:
    """Empty for a test trial. The columns `about` say which item it is."""
    if all(is_missing(cells[name]) for name in about):
        return f"rows without a {apa.listed(about)}"
    answers = (cells.get(name, "") for name in paradigm.answer_columns)
    if not cells["participant"] and all(map(is_missing, answers)):
        return "rows without a participant and response"  # As PsychoPy's last, after Escape.
    if not reader.selector.wants_practice and (
        table.is_practice(cells) or table.is_practice(reader.listed_row(paradigm, cells))
    ):
        return "practice rows"
    phase = cells.get("phase", "").lower()
    if phase not in ("", table.TEST_PHASE, table.PRACTICE_PHASE):
        return "" if "phase" in reader.selector.columns else f"{_OF_PHASE} {phase[:LONGEST_NAME]!r}"
    return ""


def _group_names(trials: pd.DataFrame) -> pd.Series:
    """A group's commonest spelling. Simulated participants get a group that says so."""
    folded = trials["group"].str.lower()
    spellings = trials["group"].value_counts().sort_index().sort_values(kind="stable").index
    names = folded.map({spelling.lower(): spelling for spelling in spellings})
    with_real = ~trials["simulated"].groupby(folded).transform("all")
    unmarked = trials["simulated"] & (with_real | ~folded.str.contains("simulated"))
    return names.mask(unmarked, names + " (simulated)")
