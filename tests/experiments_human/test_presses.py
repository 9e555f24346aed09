"""What each key and click does, on a clock that the test sets."""

import re

import pytest

from experiments_human import check_study
from experiments_human.paradigms import PARADIGMS
from experiments_human.paradigms.phrase import item_of
from experiments_human.screens.display import BACKSPACE, Press
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.languages import FOLDER
from stimuli.phrase.items import read_items
from stimuli.questionnaire import read_answers
from tests.experiments_human.people import QUESTIONS, stored, typed, words_on

AGREE = (2.2, -4)
NO_WAITS = "fixation_seconds = 0\necho_seconds = 0\n"


def keys(*names, after=0):
    return [Press(after, key=name) for name in names]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Press(0, key="space"), Press(0.13, key="space")),
        (Press(0, point=(0.9, -4)), Press(0.13, point=(1.0, -4.1))),
        (Press(0, point=(-0.9, -4)), Press(0.13, point=(-0.9, -4))),
    ],
)
def test_a_double_press_neither_agrees_nor_declines(sit, choice_study, first, second):
    study = choice_study('consent = "One\\n---\\nTwo"')
    _, display = sit(study, {"consent": [first, second, "back", "go_on", "decline"]})
    assert [words_on(screen)[1] for screen in display.shown[:-1]] == ["One", "Two", "One", "Two"]


def test_another_key_or_place_counts_from_the_first_millisecond(sit, choice_study, out):
    script = {
        "test 1": keys("f"),
        "test 2": keys("j", after=0.001),
        "test 3": [*keys("j", after=0.13), Press(0.1, point=(2.6, -1.9))],
        "test 4": Press(0.001, point=(-2.6, -1.9)),
    }
    sit(choice_study(NO_WAITS), script)
    assert [row["rt"] for row in stored(out)[0][:4]] == ["1.0000", "0.0010", "0.2300", "0.0010"]


def test_the_same_key_counts_at_once_after_the_cross(sit, choice_study, out):
    sit(choice_study(), {"test 1": keys("f"), "test 2": keys("f", after=0.001)})
    assert stored(out)[0][1]["rt"] == "0.0010"


def test_words_are_read_at_any_pace_but_the_last_click_answers_nothing(sit, choice_study, out):
    click = Press(0.13, point=(2.6, 1.9))
    script = {"word 1": click, "word 2": click, "word 3": click, "test 1": [click, *keys("f")]}
    sit(choice_study('presentation = "self-paced"'), script)
    row = stored(out)[0][0]
    assert (row["word_times"], row["device"]) == ("0.1300 0.1300 0.1300", "keyboard")


def test_instructions_and_examples_can_be_paged_back(run):
    _, display = run({"example_present": "back", "practice": "back"})
    start = display.names.index("instructions")
    assert display.names[start : start + 8] == [
        *("instructions", "example_present", "instructions", "example_present"),
        *("example_absent", "practice", "example_absent", "practice"),
    ]


@pytest.mark.parametrize(
    ("pressed", "response"),
    [
        ("2 space left space", "4"),
        ("right enter", "5"),
        ("left " * 6 + "space", "1"),
        ("right " * 6 + "left space", "7"),
        ("right down space", "absent"),
        ("down up left space", "3"),
    ],
)
def test_the_keyboard_moves_a_marker(run, out, pressed, response):
    run({"test 1:": keys(*pressed.split())})
    row = stored(out)[0][0]
    assert (row["response"], row["device"]) == (response, "keyboard")
    assert float(row["rt"]) == len(pressed.split())


def test_settings_that_name_position_keys_keep_them(run, out):
    settings = 'position_keys = ["1", "2", "3", "4", "5", "6", "7", "8"]'
    run({"test 1:": keys("left", "space", "2"), "test 2:": keys("0")}, settings=settings)
    assert [row["response"] for row in stored(out)[0][:2]] == ["2", "absent"]


def test_a_mouse_user_gets_no_key_check_and_one_click_ends_it(run, out):
    _, display = run({"consent": Press(0, point=AGREE)})
    assert not any(name.startswith("key_check") for name in display.names)
    assert stored(out)[1]["key_check"] is None
    _, display = run({"key_check": "skip"}, "008")
    assert sum(name.startswith("key_check") for name in display.names) == 1


@pytest.mark.parametrize("mode", PARADIGMS)
@pytest.mark.parametrize(("seconds", "numbers"), [(1.5, ["1.5"]), (15, ["15"]), (0, [])])
def test_the_instructions_name_the_deadline_and_no_other_number(mode, seconds, numbers):
    paradigm = paradigm_of(make_settings(mode=mode, timeout_seconds=seconds))
    item = {**item_of(read_items()[0]), "context": "The key", "target": "is", "rival": "are"}
    scale = ["1", "7"] if mode == "rating" else []
    assert re.findall(r"\d[\d.]*", paradigm.task([item])) == [*scale, *numbers]


def test_three_timeouts_in_a_row_pause_the_study(run):
    missed = dict.fromkeys(f"test {number}:" for number in (1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12))
    _, display = run(missed, settings="blocks = 1")
    names = [name for name in display.names if name.startswith(("test", "paused"))]
    assert [names[n - 1] for n, name in enumerate(names) if name == "paused"] == [
        "test 6",
        "test 9",
    ]


def test_no_key_drops_or_cuts_what_was_entered(sit, choice_study):
    script = {
        "question age": [*typed("31"), *keys("tab")],
        "question native": [*keys("enter", "down", "tab")],
        "question guess": [*typed("One,"), *keys("enter", "enter"), *typed('"2"'), *keys("tab")],
    }
    answers = read_answers(sit(choice_study(QUESTIONS), script)[0].summary.table)
    assert answers == {"age": "31", "native": "Yes", "guess": 'One,\n\n"2"'}


def test_a_picked_option_can_be_taken_back_and_skipped(sit, choice_study):
    script = {"question native": [*keys("down"), *typed(BACKSPACE), *keys("tab")]}
    assert read_answers(sit(choice_study(QUESTIONS), script)[0].summary.table)["native"] == ""


def test_a_doubled_answer_key_types_nothing(sit, choice_study):
    question = '[[questions]]\nname = "guess"\ntext = "Why?"\ntype = "text"'
    double = [Press(0.13, key="f"), Press(0.001, text="f")]
    script = {"test 6": keys("f"), "question": [*double, *keys("a"), *typed("a"), "go_on"]}
    outcome, _ = sit(choice_study(NO_WAITS + question), script)
    assert read_answers(outcome.summary.table) == {"guess": "a"}


@pytest.mark.slow
def test_a_language_file_without_the_later_texts_still_runs(sit, tmp_path, out):
    later = "back|paused_title|paused|deadline|pointing_marker"
    dutch = (FOLDER / "nl.toml").read_text(encoding="utf-8")
    study = tmp_path / "own"
    study.mkdir()
    (study / "settings.toml").write_text('language = "vl"')
    (study / "vl.toml").write_text(re.sub(rf'(?ms)^({later}) = (""".*?"""|".*?")$', "", dutch))
    outcome, display = sit(study)
    assert outcome.summary.complete
    instructions = display.shown[display.names.index("instructions")]
    assert "You" not in " ".join(words_on(instructions))
    (warning,) = (finding for finding in check_study(settings=study) if finding.verdict != "ok")
    assert all(name in warning.detail for name in later.split("|"))
