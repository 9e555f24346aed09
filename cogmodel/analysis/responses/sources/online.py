"""From what the web page stored to one session for each participant, like those of the lab.

A participant's entries may be spread over several files, and any of them may be there twice.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from cogmodel.analysis import apa
from cogmodel.analysis.responses.account import BROKEN_OFF, Account
from cogmodel.analysis.responses.sources.search import Search
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.errors import InputError, located
from stimuli.io.formats import Records
from stimuli.responses import (
    COMPLETE,
    PRACTICE_PHASE,
    TEST_PHASE,
    TRAINING_PHASE,
    WEB_FORMAT_VERSION,
)

Entry = Mapping[str, Any]

RECRUITMENT_ID = "PROLIFIC_PID"
_UNFILLED = re.compile(r"[{}%]")
"""As in {{%PROLIFIC_PID%}}, where the recruiter should have put an ID. The page has it too."""
_MAX_BLOCKS, _MAX_STEPS = 101, 2_000
"""No study has more, whatever a file that was sent in may say."""
_CUT_OFF = "Online participants whose data break off in a row; the whole rows were kept"
_NAMED_BY = {
    "start": ("time",),
    "checks": (),
    "trial": ("phase", "trial"),
    "answer": ("question",),
    "away": ("time",),
    "end": (),
}
"""For each event, what tells one entry of a participant from their others."""


class Run(NamedTuple):
    """One opening of the study's link, as JATOS's metadata has it. No report may show `link`."""

    link: Mapping[str, str]
    state: str
    number: int
    """JATOS counts the openings, so this orders them whatever the participants' clocks say."""

    def recruitment_id(self, parameter: str = RECRUITMENT_ID) -> str:
        """What the link says in this parameter. Empty if that is nothing, or a placeholder."""
        value = str(self.link.get(parameter) or "").strip()
        return "" if _UNFILLED.search(value) else value

    @property
    def declined(self) -> bool:
        """The page aborts a run for no other reason."""
        return self.state == "ABORTED"

    @property
    def finished(self) -> bool:
        """The page ends a run only once JATOS has every row."""
        return self.state == "FINISHED"


@dataclass
class WebSession:
    """One participant's entries, each once."""

    participant: str
    path: Path
    entries: dict[str, dict[tuple[str, ...], Entry]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def all(self, event: str) -> list[Entry]:
        return list(self.entries[event].values())

    @property
    def notes(self) -> Entry:
        """The first start, which describes the session. Empty if it is not among the files."""
        return next((start for start in self.all("start") if "planned" in start), {})

    @property
    def planned_trials(self) -> list[Entry]:
        """Those of the practice and the test. How much training there is depends on the answers."""
        return [trial for trial in self.all("trial") if trial["phase"] != TRAINING_PHASE]

    @property
    def finished(self) -> bool:
        """Whether every trial is there. The questions after them are optional."""
        return str(len(self.planned_trials)) == str(self.notes.get("planned"))

    @property
    def answered(self) -> int:
        """The trials that did not time out, with the practice."""
        return sum(_rows(trial)[-1].get("response", "") != "" for trial in self.planned_trials)

    @property
    def pilot(self) -> bool:
        """Whether the page was opened from disk, or with the Run button of JATOS."""
        return self.notes.get("host") == "disk" or bool(self.notes.get("pilot"))

    @property
    def runs(self) -> set[str]:
        return {str(start.get("study_result")) for start in self.all("start")}

    def as_source(self, recruitment_ids: Iterable[str] = (), *, again: bool = False) -> Source:
        """Its trials as a table, and the rest as a sidecar. `again` marks a second finish."""
        (checks,) = self.all("checks") or [{}]
        starts = self.all("start")
        if len(starts) == 1 and self.all("end"):  # When a page was closed is not known.
            starts = [{**starts[0], "ended": self.all("end")[0]}]
        sidecar = {
            **self.notes,
            **checks,
            "status": COMPLETE if self.finished else "unfinished",
            "participant": self.participant,
            "pilot": self.pilot,
            "second_finish": again,
            "starts": starts,
            "plan": list(_plan(self.notes.get("blocks", ()))),
        }
        rows = [row for trial in sorted(self.all("trial"), key=_place) for row in _rows(trial)]
        sidecar["columns"] = list(dict.fromkeys(name for row in rows for name in row))
        table = Records(self.path / self.participant, dict(enumerate(rows, start=1)))
        answers = {str(one["question"]): str(one.get("answer", "")) for one in self.all("answer")}
        return Source(table, self.participant, sidecar, answers, frozenset(recruitment_ids))


def _plan(sizes: Sequence[Any]) -> Iterator[Entry]:
    """A step for each trial, from the number in each block. The first is the practice."""
    for block, size in enumerate(sizes[:_MAX_BLOCKS]):
        step = {"phase": TEST_PHASE if block else PRACTICE_PHASE, "block": block}
        yield from repeat(step, min(int(size), _MAX_STEPS))


def _rows(trial: Entry) -> list[Entry]:
    """An entry says once what its trial's rows share."""
    shared = {name: cell for name, cell in trial.items() if name != "rows"}
    return [shared | row for row in trial["rows"]] if _has_rows(trial) else [trial]


def _has_rows(trial: Entry) -> bool:
    """In format 1, an item list could have a column of that name."""
    rows = trial.get("rows")
    return isinstance(rows, list) and bool(rows) and all(isinstance(row, dict) for row in rows)


def _place(trial: Entry) -> tuple[bool, bool, str]:
    phase = trial["phase"]
    return phase == TEST_PHASE, phase == TRAINING_PHASE, str(trial["trial"]).zfill(9)


class OnlineData:
    """Gathers the page's entries, and JATOS's metadata, from any number of tables."""

    def __init__(self, account: Account):
        self.sessions: dict[str, WebSession] = {}
        self.runs: dict[str, Run] = {}
        """By the UUID of the study result."""
        self.tables = 0
        self._account = account

    def sift(self, search: Search) -> Iterator[Source]:
        """Keep what is from the page, and pass on the other tables."""
        before, metadata = self.tables, []
        for source in search:
            if self._take_metadata(source):
                metadata.append(source)
            elif not self._take(source):
                yield source
            elif not any(source.path.parent.glob("study_result_*")):  # A saved file may lie there.
                search.found()
        if self.tables == before:  # It is about a study made with something else.
            yield from metadata

    def _take(self, source: Source) -> bool:
        """Whether this table is from the page. If so, it is now part of the sessions."""
        table = source.table
        if not isinstance(table, Records):
            return False
        if not any("web_format" in entry for entry in table.objects.values()):
            return False
        self.tables += 1
        who = ""
        for row in sorted([*table.objects, *table.cut_off]):
            if row in table.objects:
                with located(table.path, row):
                    who = self._add(table.objects[row], table.path)
                if table.objects[row]["web_event"] == "end":  # Anyone's data may follow.
                    who = ""
            else:
                self._account.unread[BROKEN_OFF] += 1
                whose = who or f"the one who starts at {source.name}, row {row}"
                if whose not in self._account.names[_CUT_OFF]:
                    self._account.names[_CUT_OFF].append(whose)
        return True

    def _take_metadata(self, source: Source) -> bool:
        """Whether this table is JATOS's metadata."""
        if not isinstance(source.table, Records):
            return False
        try:
            (metadata,) = source.table.objects.values()
            results = [result for study in metadata["data"] for result in study["studyResults"]]
            self.runs |= {
                result["uuid"]: Run(
                    dict(result.get("urlQueryParameters") or {}),
                    result["studyState"],
                    int(result.get("id", 0)),
                )
                for result in results
            }
        except (ValueError, TypeError, LookupError):
            return False
        return True

    def recruitment_ids(self, session: WebSession, parameter: str = RECRUITMENT_ID) -> set[str]:
        """What the links by which a participant came say in this parameter."""
        return {run.recruitment_id(parameter) for run in self._runs_of(session)} - {""}

    def by_recruit(self, parameter: str = RECRUITMENT_ID) -> dict[str, list[WebSession]]:
        """The sessions under each recruitment ID, in the order in which they were begun."""

        def begun(session: WebSession) -> int:
            return min((run.number for run in self._runs_of(session)), default=0)

        sessions = defaultdict(list)
        for session in sorted(self.sessions.values(), key=begun):
            for recruit in sorted(self.recruitment_ids(session, parameter)):
                sessions[recruit].append(session)
        return dict(sessions)

    def sources(self) -> Iterator[Source]:
        """Each session, like one of the lab. The account gets what a reader should know of them."""
        recruits, names = self.by_recruit().values(), self._account.names
        again = {s.participant for own in recruits for s in [s for s in own if s.finished][1:]}
        sharing = {s.participant for own in recruits if len(own) > 1 for s in own}
        for code, session in self.sessions.items():
            at_random = session.notes.get("assigned") == "at random"
            for heading, applies in {
                "with a random list, since JATOS did not say which was least used": (
                    at_random and session.notes.get("host") == "jatos"
                ),
                "that reached the end, but are unfinished since rows are missing": (
                    session.all("end") and not session.finished
                ),
                "that share a recruitment ID, so somebody began more than once": code in sharing,
            }.items():
                if applies:
                    names[f"Online sessions {heading}"].append(code)
            yield session.as_source(self.recruitment_ids(session), again=code in again)
        self._account.sentences += self._notes()

    def _runs_of(self, session: WebSession) -> list[Run]:
        return [self.runs[run] for run in session.runs if run in self.runs]

    def _notes(self) -> Iterator[str]:
        sessions = list(self.sessions.values())
        if sessions and (count := sum(run.declined for run in self.runs.values())):
            yield f"Online, consent was declined {apa.counted(count, 'time')}."
        if absent := [session for session in sessions if session.all("away")]:
            trials = (trial for session in sessions for trial in session.all("trial"))
            count = sum(t["phase"] == TEST_PHASE and str(t.get("left_tab")) == "1" for t in trials)
            yield (
                f"{apa.counted(len(absent), 'online participant')} left the tab at some point, "
                f"in {apa.counted(count, 'test trial')} in all. That is no ground for exclusion."
            )

    def _add(self, entry: Entry, path: Path) -> str:
        """Returns whose entry it is. Of two answers to one trial, the first one read counts."""
        version, event = entry.get("web_format"), str(entry.get("web_event"))
        if isinstance(version, int) and version > WEB_FORMAT_VERSION:
            raise InputError(f"this row has format {version}, which is newer. Upgrade cogmodel.")
        needed = ("participant", *_NAMED_BY.get(event, ()))
        if event not in _NAMED_BY or not all(entry.get(name) for name in needed):
            raise InputError(
                "this row is not as the web page writes it. Export this study's results again, "
                "without those of other studies."
            )
        who, *name = (str(entry[name]) for name in needed)
        known = self.sessions.setdefault(who, WebSession(who, path)).entries[event]
        if (earlier := known.setdefault(tuple(name), entry)) is not entry:
            kind = "repeated rows" if earlier == entry else "second answers to the same screen"
            self._account.unread[f"{kind}, of which the first counts"] += 1
        return who
