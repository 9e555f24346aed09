"""The course of a session and what it stores, without a window."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from experiments_human import list_sessions
from experiments_human.paradigms import PARADIGMS
from experiments_human.screens.display import Escape, Press, Stop
from experiments_human.study.columns import columns_of
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.io import writing
from stimuli.io.errors import InputError
from stimuli.phrase.items import DEFAULT_ITEMS
from tests.experiments_human.people import stored, trials_of

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "lab-format-1"


def table_of(out):
    return max(out.glob("data/*.csv"))


def test_screens_come_in_the_order_of_the_protocol(run):
    outcome, display = run(settings="blocks = 2\npractice_trials = 2")
    kinds = [name.split()[0] for name in display.names if name not in ("fixation", "echo")]
    assert kinds == [
        "consent",
        *["key_check"] * 2,
        *["colour_check"] * 4,
        *["instructions", "example_present", "example_absent"],
        *["practice", "practice", "right", "practice", "right", "start"],
        *["test"] * 6,
        "break",
        *["test"] * 6,
        "end",
    ]
    assert "12 of 12 trials" in str(outcome)


def test_trials_only_starts_with_a_trial(run, out):
    assert run(trials_only=True)[1].names[:2] == ["fixation", "test 1"]
    assert stored(out, "practice")[0] == []


def test_the_folder_follows_psych_ds(run, out):
    run(participant=" P-01 ", settings='group = "kinderen één"')
    assert sorted(path.name for path in out.rglob("*") if path.is_file()) == [
        "dataset_description.json",
        "folder.lock",
        "participant-P01_session-1_data.csv",
        "participant-P01_session-1_data.json",
    ]
    row = stored(out)[0][0]
    assert (row["participant"], row["group"], row["rt"]) == ("P-01", "kinderen één", "1.0000")
    described = json.loads((out / "dataset_description.json").read_text())["variableMeasured"]
    assert [variable["name"] for variable in described] == list(row)
    assert {"participant", "phrase", "picture", "response"} <= set(row)


@pytest.mark.parametrize("mode", PARADIGMS)
def test_the_manual_explains_every_column(mode):
    page = (Path(__file__).parents[2] / "docs/reference/session-files.md").read_text("utf-8")
    assert [
        column
        for column in columns_of(paradigm_of(make_settings(mode=mode)))
        if f"`{column}`" not in page
    ] == []


@pytest.mark.parametrize("script", [{"consent": "decline"}, {"consent": Stop("stopped")}])
def test_nothing_is_stored_without_consent(run, out, script):
    assert "Nothing was stored" in str(run(script)[0])
    assert list(out.glob("data/*")) == []


def test_failed_checks_are_noted_and_stop_nothing(run, out):
    script = {"key_check left": Press(0, key="x"), "key_check right": "skip"}
    outcome, _ = run(script | {"colour_check green": "red"})
    notes = stored(out)[1]
    assert notes["key_check"] == {"passed": False, "failed": ["right"]}
    assert {"shown": "green", "named": "red"} in notes["colour_check"]["answers"]
    assert outcome.failed_checks == ("key check", "colour check")
    assert outcome.summary.complete


def test_a_timeout_is_an_empty_response(run, out):
    _, display = run({"test 2": None})
    row = stored(out)[0][1]
    assert (row["response"], row["rt"], row["device"]) == ("", "", "")
    assert display.names.count("too_slow") == 1


def test_only_practice_gives_feedback(run):
    _, display = run({"practice 1": "1", "test 1": "1"})
    assert display.names.count("wrong") == 1
    assert not {"right", "wrong"} & set(display.names[display.names.index("start") :])


def test_a_late_onset_is_counted_in_frames(run, out):
    run(lateness=0.031)
    assert {row["dropped_frames"] for row in stored(out)[0]} == {"3"}


def test_without_keys_only_the_mouse_answers(run, out):
    _, display = run({"test 1": Press(0, key="1")}, settings="use_keys = false")
    assert {row["device"] for row in stored(out)[0]} == {"mouse"}
    assert not any(name.startswith("key_check") for name in display.names)


def test_going_on_after_escape_repeats_and_marks_the_trial(run, out):
    _, display = run({"instructions": Escape(), "test 2": Escape(), "echo": Escape()})
    assert display.names.count("quit") == 3
    assert display.names.count("test 2") == 2
    assert [row["interrupted"] for row in stored(out)[0]] == ["0", "1", *["0"] * 10]


@pytest.mark.parametrize("screen", ["key_check", "practice 3", "start", "break", "test 12"])
def test_resume_finishes_in_the_same_order_from_anywhere(run, out, screen):
    outcome, first = run({screen: Escape(), "quit": "stop"}, language="nl")
    assert "--resume" in str(outcome)
    before = table_of(out).read_bytes()
    _, second = run(resume=True)
    (practice, _), (rows, notes) = stored(out, "practice"), stored(out)
    assert table_of(out).read_bytes().startswith(before)
    assert trials_of(practice + rows) == trials_of(notes["plan"])
    assert {row["language"] for row in rows} == {"nl"}
    assert notes["status"] == "complete"
    assert "consent" not in second.names
    assert "start" in first.names + second.names


def test_a_stop_after_the_last_answer_leaves_a_complete_session(run, out):
    run({"test 12": Stop()})
    outcome, _ = run({"echo": Stop("stopped")}, resume=True)
    assert outcome.summary.complete


@pytest.mark.parametrize(("cut", "kept"), [(1, 4), (3, 3), (60, 3)])
def test_a_half_written_row_is_asked_again(run, out, cut, kept):
    run({"test 5": Stop()})
    table_of(out).write_bytes(table_of(out).read_bytes()[:-cut])
    _, display = run(resume=True)
    assert next(name for name in display.names if name.startswith("test")) == f"test {kept + 1}"
    assert [row["trial"] for row in stored(out)[0]] == [str(n) for n in range(1, 13)]


@pytest.mark.parametrize(("old", "new", "row"), [(b",", b";", 1), (b"\n007,", b"\n7,", 2)])
def test_a_table_that_a_spreadsheet_changed_is_left_alone(run, out, old, new, row):
    run({"test 5": Stop()})
    changed = table_of(out).read_bytes().replace(old, new)
    table_of(out).write_bytes(changed)
    with pytest.raises(InputError, match=f"row {row}: .*--new-session"):
        run(resume=True)
    assert table_of(out).read_bytes() == changed


def test_a_failed_write_stops_with_a_message_and_can_be_resumed(run, out, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"No space.*--resume"):
        run({"test 4": lambda: patch.setattr(os, "fsync", fail)})
    assert len(stored(out)[0]) == 3
    assert run(resume=True)[0].summary.answered == 12


def test_a_locked_file_is_not_blamed_on_the_disk(run, out, monkeypatch):
    def refuse(self, target):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(writing, "_PAUSES", ())
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"json.*another program"):
        run({"test 12": lambda: patch.setattr(Path, "replace", refuse)})
    assert run(resume=True)[0].summary.complete


def test_a_used_id_never_overwrites(run, out):
    run({"test 5": Stop()})
    first = table_of(out)
    before = first.read_bytes()
    with pytest.raises(InputError, match=r"4 of 12 trials.*--resume.*--new-session"):
        run()
    run(new_session=True)
    assert first.read_bytes() == before
    assert {row["session"] for row in stored(out)[0]} == {"2"}
    assert [(s.session, s.status, s.answered) for s in list_sessions(out)] == [
        (1, "unfinished", 4),
        (2, "complete", 12),
    ]
    with pytest.raises(InputError, match="nothing to resume"):
        run(resume=True)


@pytest.mark.parametrize("other", ["p-01", "P01", "P_01"])
def test_an_id_that_would_share_a_file_is_refused(run, other):
    run(participant="P-01")
    with pytest.raises(InputError, match="too much like P-01"):
        run(participant=other, new_session=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "nl"}, "began with language = 'en', not 'nl'"),
        ({"items": DEFAULT_ITEMS}, "other items"),
        ({"participant": "7"}, "no session of 7"),
    ],
)
def test_resume_refuses_another_study(run, options, message):
    run({"test 5": Stop()})
    with pytest.raises(InputError, match=message):
        run(resume=True, **options)
    assert run(resume=True, windowed=True)[0].summary.complete


def test_a_session_runs_in_one_program_at_a_time(run, out):
    def second_program():
        with pytest.raises(InputError, match="in use"):
            run(resume=True)

    outcome, display = run({"test 2": second_program})
    assert (display.script, outcome.summary.answered) == ({}, 12)


@pytest.mark.parametrize(
    ("content", "message"), [("{", "damaged"), ('{"format_version": 4}', "Upgrade cogmodel")]
)
def test_an_unreadable_sidecar_is_named(run, out, content, message):
    run({"test 5": Stop()})
    table_of(out).with_suffix(".json").write_text(content)
    assert list_sessions(out)[0].status == "damaged"
    with pytest.raises(InputError, match=message):
        run(resume=True)
    assert run(new_session=True)[0].summary.session == 2


def test_format_1_can_still_be_listed_and_resumed(run, out):
    shutil.copytree(FORMAT_1, out)
    (summary,) = list_sessions(out)
    assert (summary.status, summary.answered) == ("complete", 12)

    rows, notes = stored(out)
    summary.table.write_text("".join(summary.table.read_text().splitlines(keepends=True)[:-3]))
    summary.table.with_suffix(".json").write_text(json.dumps(notes | {"status": "unfinished"}))
    run(participant=summary.participant, resume=True)
    resumed, notes = stored(out)
    assert trials_of(resumed) == trials_of(rows)
    assert (list(resumed[-1]), notes["format_version"]) == (list(rows[0]), 1)


def test_format_2_can_still_be_resumed(sit, out):
    shutil.copytree(FORMAT_1.with_name("lab-format-2"), out)
    (rows, notes), table = stored(out), table_of(out)
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-2]))
    table.with_suffix(".json").write_text(json.dumps(notes | {"status": "unfinished"}))
    outcome, display = sit(None, participant="P1", resume=True)
    assert [row["context"] for row in stored(out)[0]] == [row["context"] for row in rows]
    assert (outcome.summary.complete, "question age" in display.names) == (True, False)
