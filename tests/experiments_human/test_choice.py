"""Sentence choice, without a window."""

import pytest

from experiments_human.screens.display import Escape, Press, Stop
from tests.experiments_human.people import agreement_items, stored, words_on

ONE = "context,target,rival\nThe old key,is,are\n"
PACED = 'presentation = "word by word"\n'


def test_the_response_is_the_text_on_the_chosen_side(sit, choice_study, out):
    script = {"test 1": Press(0, key="j"), "test 2": Press(0, point=(2.5, -2)), "test 3": None}
    _, display = sit(choice_study(), script)
    rows, _ = stored(out)
    left = [row["target" if row["target_side"] == "left" else "rival"] for row in rows]
    right = [row["rival" if row["target_side"] == "left" else "target"] for row in rows]
    assert [row["response"] for row in rows] == [*right[:2], "", *left[3:]]
    assert [row["device"] for row in rows[:3]] == ["keyboard", "mouse", ""]
    screen = display.shown[display.names.index("test 1")]
    assert words_on(screen) == [rows[0]["context"], left[0], "key: F", right[0], "key: J"]


def test_words_last_whole_refreshes_and_leave_before_the_choices(sit, choice_study, out):
    _, display = sit(choice_study(PACED + "word_seconds = 0.254", ONE), trials_only=True)
    assert display.names[:8] == [
        "fixation",
        "word 1",
        "gap",
        "word 2",
        "gap",
        "word 3",
        "gap",
        "test 1",
    ]
    assert [words_on(screen) for screen in display.shown[1:6:2]] == [["The"], ["old"], ["key"]]
    assert "The old key" not in words_on(display.shown[7])
    (row,), _ = stored(out)
    assert (row["word_times"], row["late_words"], row["rt"]) == (
        "0.2500 0.2500 0.2500",
        "",
        "1.0000",
    )


def test_late_words_are_recorded(sit, choice_study, out):
    sit(choice_study(PACED + "gap_seconds = 0", ONE), lateness=0.02)
    (row,), _ = stored(out)
    assert (row["word_times"], row["late_words"]) == ("0.2700 0.2700 0.2700", "1 2 3")
    assert row["dropped_frames"] == "2"


def test_self_paced_segments_each_get_a_time(sit, choice_study, out):
    items = "context,target,rival,Segments\nThe old key,is,are,The old | key\n"
    script = {"word 2": [Press(0, key="f"), Press(0, key="space")]}
    _, display = sit(choice_study('presentation = "self-paced"', items), script, trials_only=True)
    assert [words_on(screen) for screen in display.shown[1:3]] == [["The old"], ["key"]]
    assert stored(out)[0][0]["word_times"] == "1.0000 2.0000"


@pytest.mark.parametrize("stop", [Escape(), Stop()])
def test_a_trial_that_is_left_in_mid_sentence_starts_again(sit, choice_study, out, stop):
    study = choice_study('presentation = "self-paced"', ONE)
    outcome, _ = sit(study, {"word 2": stop}, trials_only=True)
    if not outcome.summary.complete:
        sit(study, resume=True)
    (row,), _ = stored(out)
    assert (row["interrupted"], len(row["word_times"].split())) == ("1", 3)


def test_the_lists_own_practice_comes_first_with_feedback(sit, choice_study, out):
    study = choice_study("", agreement_items() + "9,Practice,My dog,barks,bark\n")
    _, display = sit(study, {"practice 1": "bark"})
    assert [row["context"] for row in stored(out, "practice")[0]] == ["My dog"]
    assert "My dog" not in [row["context"] for row in stored(out)[0]]
    assert display.names.count("wrong") == 1


@pytest.mark.parametrize(("name", "count"), [("question", 52), ("tense", 48)])
def test_the_built_in_lists_run(sit, name, count):
    assert sit(None, mode="choice", items=name)[0].summary.answered == count


def test_pairs_of_whole_sentences_have_no_lead_in(sit, choice_study):
    _, display = sit(choice_study(PACED, "sentence_good,sentence_bad\nCats sleep.,Cats sleeps.\n"))
    assert "word 1" not in display.names
    assert "two sentences" in words_on(display.shown[display.names.index("instructions")])[1]
