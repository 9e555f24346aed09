"""A lab's folder among sync clients, crashes, other booths and people who withdraw."""

import errno
import io
import json
import os
import shutil
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

import pytest

from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.sources.search import Search
from experiments_human import list_sessions
from experiments_human.__main__ import main
from experiments_human.screens.display import Stop
from experiments_human.screens.lettering import load_font
from experiments_human.session.folder import check_writable, list_of
from experiments_human.session.reservation import Reservation
from experiments_human.settings.common import DEFAULT_FONT
from experiments_human.study.settings_file import make_settings, read_settings
from experiments_human.study.study import load_study
from stimuli.io.errors import InputError
from stimuli.questionnaire import read_answers
from stimuli.responses import count_withdrawals
from tests.experiments_human.people import QUESTIONS, Killed, agreement_items, stored, typed

FIXTURES = Path(__file__).parents[1] / "fixtures"


def table_of(out):
    return max(out.glob("data/*.csv"))


def replace(path, content):
    path.with_suffix(".new").write_bytes(content)
    path.with_suffix(".new").replace(path)


def finished_in_a_report(out):
    return [source.finished for source in Search(out, Account())]


@pytest.mark.parametrize("screen", ["test 3", "test 6", "question guess", "end"])
@pytest.mark.parametrize(
    "meddle",
    [
        lambda table: replace(table, table.read_bytes()),
        lambda table: replace(table, table.read_bytes()[:-120]),
        lambda table: table.write_bytes(table.read_bytes().replace(b",", b";")),
        lambda table: shutil.rmtree(table.parent),
    ],
    ids=["a copy", "an older state", "saved by a spreadsheet", "removed"],
)
def test_every_row_is_stored_whatever_happens_to_the_file(sit, choice_study, out, screen, meddle):
    outcome, _ = sit(choice_study(QUESTIONS), {screen: lambda: meddle(table_of(out))})
    assert [row["trial"] for row in stored(out)[0]] == list("123456")
    assert (outcome.summary.complete, finished_in_a_report(out)) == (True, [True])


def test_what_another_program_wrote_is_set_aside(sit, choice_study, out):
    sit(choice_study(), {"test 3": lambda: replace(table_of(out), b"another booth's rows\n")})
    assert [path.read_bytes() for path in out.glob("replaced/*")] == [b"another booth's rows\n"]


@pytest.mark.parametrize("name", ["lab-format-1", "lab-format-2", "lab-format-3"])
def test_the_rows_decide_whether_a_session_is_complete(out, name):
    shutil.copytree(FIXTURES / name, out)
    table, notes = table_of(out), stored(out)[1]
    replace(table.with_suffix(".json"), json.dumps(notes | {"status": "unfinished"}).encode())
    assert (list_sessions(out)[0].complete, finished_in_a_report(out)) == (True, [True])

    replace(table.with_suffix(".json"), json.dumps(notes).encode())
    *rows, _, last = table.read_bytes().splitlines(keepends=True)
    replace(table, b"".join([*rows, last]))
    assert (list_sessions(out)[0].complete, finished_in_a_report(out)) == (False, [False])


@pytest.mark.parametrize("screen", ["question age", "debriefing"])
def test_a_session_counts_once_its_trials_are_done_and_can_go_on(sit, choice_study, out, screen):
    with pytest.raises(Killed):
        sit(choice_study(f'debriefing = "Verbs."\n{QUESTIONS}'), {screen: Killed()})
    assert (stored(out)[1]["status"], finished_in_a_report(out)) == ("complete", [True])
    outcome, display = sit(None, resume=True)
    assert display.names[:2] == ["resume", screen]
    assert not outcome.summary.resumable


def test_a_timeout_is_not_counted_as_answered(sit, choice_study):
    summary = sit(choice_study(), {"test 2": None, "test 5": None})[0].summary
    assert (summary.complete, summary.answered, summary.planned) == (True, 4, 6)


@pytest.mark.parametrize("ending", [Killed(), Stop()])
@pytest.mark.parametrize(
    ("screen", "marked"), [("instructions", []), ("break", []), ("test 7", ["7"])]
)
def test_only_a_trial_that_was_seen_is_marked_as_interrupted(run, out, screen, marked, ending):
    with ExitStack() as stack:
        if isinstance(ending, Killed):
            stack.enter_context(pytest.raises(Killed))
        run({screen: ending}, settings="blocks = 2\npractice_trials = 0")
    run(resume=True)
    assert [row["trial"] for row in stored(out)[0] if row["interrupted"] == "1"] == marked


@pytest.mark.parametrize("writes", range(3))
def test_a_disk_that_fills_at_consent_uses_up_no_id(run, out, monkeypatch, writes):
    left = iter(range(writes))

    def fill_up(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="same command again"):
        run({"consent": lambda: patch.setattr(os, "fsync", fill_up)})
    assert list(out.glob("data/*")) == []
    assert run()[0].summary[:3] == ("007", 1, "complete")


def test_an_empty_table_that_was_left_behind_uses_up_no_id(run, out):
    (out / "data").mkdir(parents=True)
    (out / "data" / "participant-007_session-1_data.csv").touch()
    assert run()[0].summary[:3] == ("007", 1, "complete")


def test_a_sidecar_holds_no_path_and_its_session_resumes_elsewhere(
    sit, choice_study, out, tmp_path
):
    study = choice_study('font = "own.ttf"\nconsent = "consent.txt"', consent_txt="May we?")
    shutil.copy(load_font(DEFAULT_FONT).file, study / "own.ttf")
    sit(study, {"test 3": Stop()})
    shutil.rmtree(study)
    assert sit(None, resume=True)[0].summary.complete
    assert stored(out)[1]["settings"]["font"] == "own.ttf"
    assert not any(tmp_path.name in path.read_text() for path in out.rglob("*.json"))


@pytest.mark.parametrize("other", ["P01", "p01", "P-01"])
def test_an_id_is_taken_from_before_consent(sit, choice_study, out, other):
    def second_booth():
        with pytest.raises(InputError, match="in use"):
            sit(study, participant=other)
        sit(study, participant="P02")

    sit(study := choice_study(), {"consent": second_booth}, "P01")
    assert [(s.participant, list_of(s.table)) for s in list_sessions(out)] == [
        ("P01", "1"),
        ("P02", "2"),
    ]


def test_stored_ids_that_differ_only_in_case_can_both_be_resumed(sit, choice_study, out):
    sit(choice_study(), {"test 3": Stop()}, "P01")
    for path in list(out.glob("data/*")):
        twin = path.with_name(path.name.replace("P01", "p01"))
        twin.write_text(path.read_text().replace("P01", "p01"))
    for participant in ("p01", "P01"):
        summary = sit(None, participant=participant, resume=True)[0].summary
        assert summary[:3] == (participant, 1, "complete")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_lists_are_balanced_over_those_who_finish(choice_study, out, font, monkeypatch, seed):
    """Up to four booths work at once. Of 40 recruits, 10 drop out and are replaced."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    folder = choice_study(items=agreement_items(4, "abcd", fillers=0))
    study = load_study(make_settings(**read_settings(folder)), folder)
    check_writable(out)
    rng = Random(seed)
    dropouts, recruits, at_work, finishers = rng.sample(range(39), 10), 0, [], 0
    while finishers < 30:
        room = len(at_work) < 4 and finishers + len(at_work) < 30
        if room and (not at_work or rng.random() < 0.6):
            booth = ExitStack()
            reservation = booth.enter_context(Reservation(out, f"P{recruits}"))
            session = reservation.new_session(1, study, None, trials_only=False)
            booth.callback(session.close)
            if rng.random() < 0.5:  # The others are still reading the consent.
                session.begin({})
            at_work.append((recruits in dropouts, session, booth))
            recruits += 1
            continue
        drops_out, session, booth = at_work.pop(rng.randrange(len(at_work)))
        with booth:
            session.begin({})
            for trial in session.plan[: 2 if drops_out else 4]:
                session.record(trial, [{"response": "is"}])
        finishers += not drops_out
    counts = Counter(list_of(one.table) for one in list_sessions(out) if one.complete)
    assert (recruits, sorted(counts.values())) == (40, [7, 7, 8, 8])


@pytest.mark.parametrize(
    ("script", "options"), [({"colour_check": "red"}, {}), ({}, {"trials_only": True})]
)
def test_a_session_that_a_report_leaves_out_is_replaced(run, out, tmp_path, script, options):
    items = tmp_path / "lists.csv"
    rows = (f"{n},second blue ball,{'blue-ball ' * (8 - n)}{'green-ball ' * n}" for n in (1, 2))
    items.write_text("\n".join(["list,phrase,picture", *rows]))
    run(participant="A", items=items)
    run(script, participant="B", items=items, **options)
    run(participant="C", items=items)
    assert [list_of(session.table) for session in list_sessions(out)] == ["1", "2", "2"]


@pytest.fixture
def withdraw(monkeypatch, capsys, out):
    def withdraw(participant, reply):
        monkeypatch.setattr("sys.stdin", io.StringIO(reply))
        status = main(["--out", str(out), "--withdraw", participant])
        return status, "".join(capsys.readouterr())

    return withdraw


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_withdrawal_deletes_what_it_names_and_nothing_else(sit, choice_study, out, withdraw):
    study = choice_study(QUESTIONS)
    for other in ("Z-71", "XZ-7"):
        sit(study, participant=other)
    others = contents(out)
    table = sit(study, {"question guess": [*typed("verbs"), "go_on"]}, "Z-7")[0].summary.table
    sit(study, {"test 2": Stop()}, "Z-7", new_session=True)
    shutil.copy(table, table.with_stem(f"{table.stem} (conflicted copy)"))
    shutil.copy(table, table.with_name(f".{table.name}.1234.tmp"))
    everything = contents(out)

    for participant, reply, expected in [("Z-7", "", 1), ("Z-7", "y\n", 1), ("z7", "z7\n", 2)]:
        assert withdraw(participant, reply)[0] == expected
    assert (contents(out), read_answers(table)["guess"]) == (everything, "verbs")

    status, output = withdraw("Z-7", "Z-7\n")
    named = {Path(line.strip()) for line in output.splitlines() if line.startswith("  ")}
    assert (status, named, len(named)) == (0, everything.keys() - others.keys(), 7)
    left = contents(out)
    assert b"Z" not in left.pop(out / "withdrawals.json")
    assert (left, count_withdrawals(out)) == (others, 1)
    assert withdraw("Z-7", "Z-7\n")[0] == 2


def test_nobody_is_withdrawn_while_at_work(sit, choice_study, withdraw):
    statuses = []
    script = {"test 2": lambda: statuses.append(withdraw("007", "007\n")[0])}
    assert sit(choice_study(), script)[0].summary.complete
    assert statuses == [2]
