"""Whole sessions and PsychoPy's pitfalls, in a real window."""

import resource
import shutil
import signal
import time
from datetime import datetime
from itertools import cycle, pairwise

import pytest

from experiments_human import list_sessions
from experiments_human.paradigms.phrase import item_of
from experiments_human.screens.display import DOUBLE_PRESS_SECONDS, Stop
from experiments_human.screens.lettering import load_font
from experiments_human.session.folder import list_of
from experiments_human.settings.common import DEFAULT_FONT
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.languages import load_language
from stimuli.phrase.items import ITEM_LISTS, read_items
from stimuli.questionnaire import read_answers
from tests.experiments_human.desktop import (
    PATIENCE,
    open_desktop,
    run_whole_session,
    sit_through,
    study_flags,
)
from tests.experiments_human.people import QUESTIONS, stored, trials_of

pytestmark = pytest.mark.slow

ITEMS = read_items()
POOR_COMPUTER = """
sys.modules["psychtoolbox"] = None
import psychopy.visual
psychopy.visual.Window.getActualFrameRate = lambda *arguments, **options: None

# What a Mac sends for é, ö, § and dead keys, here along with every key.
from experiments_human.frontend.inputs import Inputs
release = Inputs.on_key_release
def with_a_nameless_key(self, symbol, modifiers):
    self.on_key_press(None, 0)
    release(self, None, 0)
    release(self, symbol, modifiers)
Inputs.on_key_release = with_a_nameless_key
"""


def start_trials(desktop, out, count, *flags, before="", **settings):
    study = study_flags(
        desktop, ITEMS[:count], **{"blocks": 1, "position_keys": list("12345678")} | settings
    )
    flags = ("--participant", "007", "--out", out, "--trials-only", *study, *flags)
    return desktop.start(*flags, before=before)


def responses(out):
    return [row["response"] for row in stored(out)[0]]


@pytest.mark.parametrize(
    ("mode", "language", "size"),
    [
        ("pointing", "en", (800, 600)),
        ("pointing", "nl", (1260, 540)),
        ("verification", "en", (960, 540)),
        ("verification", "nl", (800, 600)),
    ],
)
def test_a_whole_session_stores_exactly_what_was_sent(out, mode, language, size):
    answers = cycle([*"12345678", "absent"] if mode == "pointing" else ["yes", "yes", "no"])
    sent = run_whole_session(
        out,
        "007",
        answer=lambda trial, mode: next(answers),
        delays=(0.1, 0.5, 0.3),
        size=size,
        mode=mode,
        language=language,
    )
    rows, notes = stored(out)

    assert trials_of(rows) == [one.trial for one in sent]
    assert sorted(trials_of(rows)) == sorted(read_items(ITEM_LISTS[mode])[::8])
    assert [(r["response"], r["device"]) for r in rows] == [(s.response, s.device) for s in sent]
    assert rows[0]["phrase"] == load_language(language).wording.say(sent[0].trial.phrase)
    assert {row["participant"] for row in rows} == {"007"}
    assert notes["status"] == "complete"
    assert (notes["key_check"]["passed"], notes["colour_check"]["passed"]) == (True, True)
    screen = notes["starts"][0]["screen"]
    assert (screen["width"], screen["height"]) == size

    # Load can only lengthen a response, so each is bounded by its delay and by the next onset.
    extra = [float(row["rt"]) - one.delay for row, one in zip(rows, sent, strict=True)]
    assert 0 <= min(extra) < 0.2
    for row, following in pairwise(rows):
        first, second = (datetime.fromisoformat(r["onset"]) for r in (row, following))
        assert float(row["rt"]) < (second - first).total_seconds()


def test_no_way_of_stopping_loses_or_repeats_a_trial(desktop, out):
    def escape():
        desktop.key("Escape")
        program.expect("quit")
        desktop.key("Escape")

    def close():
        desktop.close_window()
        program.expect("quit")
        desktop.close_window()

    stops = [
        lambda: program.process.send_signal(signal.SIGKILL),
        lambda: program.process.send_signal(signal.SIGTERM),
        escape,
        close,
        lambda: desktop.xdotool("windowclose", desktop.window()),
    ]
    program, sent, keys = start_trials(desktop, out, 12, "--windowed"), [], cycle("12345678")
    waiting = program.trial()
    for stop in stops:
        for _ in range(2):
            desktop.key(key := next(keys))
            sent.append((waiting, key))
            waiting = program.trial()
        stop()
        assert program.finish()[0] != 0
        rows, notes = stored(out)
        assert list(zip(trials_of(rows), responses(out), strict=True)) == sent
        assert notes["status"] == "unfinished"
        program = desktop.start("--participant", "007", "--out", out, "--resume")
        assert program.trial() == waiting

    desktop.key("0")
    sit_through(program, make_settings(position_keys=tuple("12345678")))
    assert program.finish()[0] == 0
    rows, notes = stored(out)
    assert sorted(trials_of(rows)) == sorted(ITEMS[:12])
    assert trials_of(rows) == trials_of(notes["plan"])
    assert notes["status"] == "complete"
    assert [start["ended"] and start["ended"]["reason"] for start in notes["starts"]] == [
        None,
        "stopped by SIGTERM",
        "stopped with Escape",
        "stopped with Escape",
        "stopped with its window",
        "finished",
    ]


def test_every_kind_of_key_counts_once_even_without_psychtoolbox_or_a_frame_rate(desktop, out):
    program = start_trials(desktop, out, 20, before=POOR_COMPUTER)
    program.trial()
    expected = []

    def answer(response, *words):
        desktop.xdotool(*words)
        program.trial()
        expected.append(response)

    answer("3", "keydown", "3")
    time.sleep(1.2)  # Long enough for auto-repeat, which must answer nothing.
    answer("4", "keyup", "3", "key", "4")
    answer("5", "key", "x", "minus", "space", "click", "3", "key", "5")
    for response, symbol in (("1", "KP_End"), ("3", "KP_Next"), ("5", "KP_Begin"), ("7", "KP_7")):
        answer(response, "key", "--delay", "0", symbol)

    desktop.run("setxkbmap", "fr")
    for place, response in zip([*range(10, 18), 19], [*"12345678", "absent"], strict=True):
        answer(response, "key", "--delay", "0", place)
    for _ in range(2):
        time.sleep(DOUBLE_PRESS_SECONDS)
        answer("2", "keydown", "Shift_L", "keydown", 11, "keyup", "Shift_L", "keyup", 11)
    assert responses(out) == expected
    assert stored(out)[1]["starts"][0]["screen"]["frame_rate"] is None


def test_presses_before_onset_are_forgotten_and_a_full_disk_stops(desktop, out):
    program = start_trials(desktop, out, 4, fixation_seconds=2)
    program.expect("fixation")
    desktop.key("1")
    desktop.click(paradigm_of(make_settings()).trial(item_of(ITEMS[0]), "").choices[0].centre)
    program.trial()
    desktop.key("2")
    program.trial()

    (table,) = out.glob("data/*.csv")
    before = table.read_bytes()
    resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (len(before) + 20,) * 2)
    desktop.key("3")
    program.expect("problem")
    desktop.key("space")
    status, output = program.finish()
    assert status == 2
    assert "could not be saved" in output
    assert "--resume" in output
    assert table.read_bytes() == before
    ((row,), notes) = stored(out)
    assert (row["response"], notes["status"]) == ("2", "unfinished")
    assert float(row["rt"]) > 0


def test_the_dialog_asks_again_and_offers_to_resume(desktop, out, run):
    run({"test 3": Stop()})
    program, seen = desktop.start("--out", out), set()
    for typed in (["1", "slash", "3"], "007", ""):
        while (dialog := desktop.window("participant")) in seen:
            time.sleep(0.1)
        seen.add(dialog)
        desktop.xdotool("windowfocus", "--sync", dialog, "sleep", 0.3)
        desktop.key("ctrl+a", *typed, "Return")
    program.expect("resume")
    assert len(stored(out)[1]["starts"]) == 2


def test_self_paced_words_and_a_typed_answer_survive_a_kill(desktop, out, choice_study):
    settings = 'presentation = "self-paced"\nuse_keys = false\ntimeout_seconds = 0\n'
    study = choice_study(settings + QUESTIONS, "context,target,rival\nThe keys,are,is\n")
    program = desktop.start("--participant", "007", "--out", out, "--settings", study)
    for screen in ("consent", "instructions", "start", "word 1"):
        program.expect(screen)
        time.sleep(0.3 if screen == "word 1" else 0)
        desktop.key("space")
    program.expect("word 2")
    desktop.click((0, 0))
    right = program.expect("test 1").split(" | ")[1]
    desktop.click((2.5, 2))
    program.expect("question age")
    desktop.key("2", "9", "BackSpace", "1", "KP_Enter")
    program.expect("question native")
    desktop.key("Down")
    program.process.kill()
    program.finish()

    program = desktop.start("--participant", "007", "--out", out, "--resume")
    program.expect("resume")
    desktop.key("space")
    program.expect("question native")
    desktop.key("Tab")
    program.expect("question guess")
    desktop.run("setxkbmap", "fr")
    desktop.key(38, 11, 65, 34, 26, "Tab")  # By place on AZERTY: q, é, space, dead ^, e.
    program.expect("end")
    desktop.key("space")
    assert program.finish()[0] == 0
    (row,), _ = stored(out)
    assert (row["response"], row["device"]) == (right, "mouse")
    first, second = map(float, row["word_times"].split())
    assert (first >= 0.3, second > 0) == (True, True)
    assert read_answers(max(out.glob("data/*.csv"))) == {"age": "21", "native": "", "guess": "qé ê"}


def test_a_second_click_on_the_next_page_does_nothing_and_a_mouse_needs_no_keys(
    desktop, out, choice_study
):
    desktop.double_seconds = 10 * PATIENCE
    study = choice_study(
        'consent = "One\\n---\\nTwo"\ntimeout_seconds = 0.01\nfeedback_seconds = 0'
    )
    program = desktop.start("--participant", "007", "--out", out, "--settings", study)
    assert program.upcoming() == "consent"
    desktop.click((-1, -4))
    assert program.upcoming() == "consent"
    desktop.xdotool("click", 1)  # It lands on "I do not agree".
    desktop.click((3, -4))
    assert program.upcoming() == "instructions"
    desktop.click((0, -4))
    assert program.upcoming() == "start"
    desktop.click((-6, -4))
    assert program.upcoming() == "instructions"
    desktop.click((1, -4))
    assert program.upcoming() == "start"
    desktop.click((-1, -4))
    names = [program.upcoming().split(":")[0] for _ in range(4)]
    assert names == ["test 1", "test 2", "test 3", "paused"]
    (summary,) = list_sessions(out)
    assert (responses(out), summary.answered, summary.complete) == (["", "", ""], 0, False)


def test_the_marker_is_drawn_under_the_object_that_it_chooses(desktop, out):
    def marked():
        picture = desktop.screenshot().convert("L")
        return [n for n in range(1, 9) if picture.getpixel((90 * n - 5, 350)) < 100]

    program = start_trials(desktop, out, 2, position_keys=[])
    program.trial()
    assert marked() == []
    desktop.key("2", "Left", "Left")
    deadline = time.monotonic() + PATIENCE
    while marked() != [3]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    desktop.key("space")
    program.trial()
    assert responses(out) == ["3"]


def test_no_answer_is_lost_to_a_sync_client_a_held_key_or_a_crash_at_the_end(
    desktop, out, choice_study, tmp_path
):
    question = '[[questions]]\nname = "guess"\ntext = "Why?"\ntype = "text"'
    settings = f'font = "own.ttf"\ndebriefing = "Verbs."\ntimeout_seconds = 0\n{question}'
    study = choice_study(settings, "context,target,rival\nA,is,are\nB,is,are\n")
    shutil.copy(load_font(DEFAULT_FONT).file, study / "own.ttf")
    program = desktop.start("--participant", "007", "--out", out, "--settings", study)
    program.expect("consent")
    desktop.click((2, -4))
    for screen in ("instructions", "start"):
        program.expect(screen)
        desktop.key("space")
    first = program.expect("test 1").split(" | ")[1]
    (table,) = out.glob("data/*.csv")
    shutil.copy(table, tmp_path / "copy")
    desktop.key("j")
    second = program.expect("test 2").split(" | ")[1]
    (tmp_path / "copy").replace(table)
    desktop.hold("j")
    program.expect("question guess")
    time.sleep(1.2)  # Long enough for auto-repeat.
    desktop.xdotool("keyup", "j")
    desktop.key("j", "a", "Return", "b", "Shift+Return", "c", "Tab", "Return")
    program.expect("debriefing")
    program.process.kill()
    program.finish()

    assert (responses(out), list_sessions(out)[0].complete) == ([first, second], True)
    assert read_answers(table) == {"guess": "ja\nb\nc"}
    assert tmp_path.name not in table.with_suffix(".json").read_text()


def test_booths_that_start_together_share_no_id_and_no_list(desktop, out, choice_study):
    flags = ("--out", out, "--settings", choice_study())
    with open_desktop() as other:
        booths = [(desktop, "P01"), (other, "P02")]
        programs = [booth.start("--participant", name, *flags) for booth, name in booths]
        for program in programs:
            program.expect("consent")
        status, output = desktop.start("--participant", "p01", *flags).finish()
        assert (status, "in use" in output) == (2, True)
        for program in programs:
            program.desktop.key("space")
            program.expect("key_check")
    assert sorted(list_of(session.table) for session in list_sessions(out)) == ["1", "2"]


def test_the_same_command_works_again_after_a_full_disk_at_consent(desktop, out, choice_study):
    flags = ("--participant", "007", "--out", out, "--settings", choice_study())
    program = desktop.start(*flags)
    program.expect("consent")
    resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (0, 0))
    desktop.key("space")
    program.expect("problem")
    desktop.key("space")
    assert program.finish()[0] == 2
    program = desktop.start(*flags)
    program.expect("consent")
    desktop.key("space")
    program.expect("key_check")
    assert [session[:3] for session in list_sessions(out)] == [("007", 1, "unfinished")]


def test_check_passes_on_a_working_computer(desktop, out):
    program = desktop.start("--check", "--out", out, "--mode", "verification")
    for key in "fj":
        program.expect(f"key_check {key}")
        desktop.key(key)
    program.expect("mouse_check")
    desktop.click(paradigm_of(make_settings()).screens.message("mouse_check").choices[0].centre)
    status, output = program.finish()
    assert status == 0
    assert "every answer key works" in output
    assert "frame rate" in output


def test_an_unusable_display_or_monitor_is_reported(desktop, out):
    status, output = start_trials(desktop, out, 1, screen=2).finish()
    assert (status, "but this computer has 1" in output) == (2, True)
    desktop.environment["DISPLAY"] = "nonsense"
    status, output = start_trials(desktop, out, 1).finish()
    assert (status, "cannot open a window" in output) == (2, True)
    assert list(out.glob("data/*")) == []


def test_objects_are_drawn_smooth_and_where_they_are_clicked(desktop, out):
    trial = start_trials(desktop, out, 1).trial()
    picture, settings = desktop.screenshot(), make_settings()
    places = paradigm_of(settings).trial(item_of(trial), "").choices
    pixels = [picture.getpixel((round(400 + 50 * place.centre[0]), 300)) for place in places[:8]]
    assert [f"#{bytes(rgb).hex()}" for rgb in pixels] == [
        settings.ink[shown.properties[0]] for shown in trial.picture
    ]
    assert len(picture.crop((40, 255, 130, 345)).getcolors()) > 10
