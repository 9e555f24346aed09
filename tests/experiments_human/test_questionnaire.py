import pytest

from experiments_human.screens.display import BACKSPACE, Escape, Press, Stop
from experiments_human.study.settings_file import make_settings, read_settings, settings_text
from stimuli.io.errors import InputError
from stimuli.questionnaire import number_in, read_answers
from tests.experiments_human.people import QUESTIONS, Killed, typed, words_on, write_study


def test_answers_are_stored_apart_from_the_trials(sit, choice_study, out):
    script = {
        "question age": ["go_on", *typed("7"), "go_on", *typed(f"{BACKSPACE}21,5"), "go_on"],
        "question native": ["0", Press(0, key="down"), "go_on"],
        "question guess": [*typed(" =verbs,"), Escape(), *typed(' "I"  guess '), "go_on"],
    }
    outcome, _ = sit(choice_study(QUESTIONS), script)
    answers = {"age": "21.5", "native": "No", "guess": '=verbs, "I"  guess'}
    assert read_answers(outcome.summary.table) == answers
    (path,) = (out / "questionnaire").iterdir()
    assert "'=verbs" in path.read_text()
    assert not any("verbs" in path.read_text() for path in (out / "data").iterdir())


def test_every_question_may_be_skipped_even_after_typing(sit, choice_study):
    outcome, _ = sit(choice_study(QUESTIONS), {"question guess": [*typed("private"), "skip"]})
    assert read_answers(outcome.summary.table) == {"age": "", "native": "", "guess": ""}
    assert outcome.summary.complete


def test_a_text_longer_than_its_box_is_stored_whole(sit, choice_study):
    text = " ".join(f"word{n}" for n in range(90))
    outcome, display = sit(choice_study(QUESTIONS), {"question guess": [*typed(text), "go_on"]})
    assert read_answers(outcome.summary.table)["guess"] == text
    box = words_on(display.shown[display.names.index("question guess")])[0]
    assert (box.endswith("word89|"), "word0" in box) == (True, False)


@pytest.mark.parametrize("screen", ["question age", "instructions", "question guess", "debriefing"])
def test_a_killed_session_goes_on_at_the_same_screen(sit, choice_study, screen):
    questions = QUESTIONS.replace("max = 110", 'max = 110\nwhen = "before"')
    study = choice_study(f'debriefing = "It was about verbs."\n{questions}')
    script = {"question age": [*typed("30"), "go_on"], "question native": ["0", "go_on"]}
    with pytest.raises(Killed):
        sit(study, script | {screen: Killed()})
    outcome, display = sit(None, script, resume=True)
    order = ["question age", "instructions", "question native", "question guess", "debriefing"]
    assert [name for name in display.names if name in order] == order[order.index(screen) :]
    assert read_answers(outcome.summary.table) == {"age": "30", "native": "Yes", "guess": ""}
    assert (outcome.summary.complete, outcome.summary.answered) == (True, 6)


def test_leaving_at_the_debriefing_loses_no_participant(sit, choice_study):
    outcome, display = sit(choice_study('debriefing = "Verbs."'), {"debriefing": Stop()})
    assert words_on(display.shown[-1])[:2] == ["About this study", "Verbs."]
    assert outcome.summary.complete


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("007", "007"),
        (" -1,5", "-1.5"),
        ("٢١", "21"),
        ("0.125", "0.125"),
        ("1,000", None),
        ("nan", None),
    ],
)
def test_numbers_as_people_type_them(text, number):
    assert number_in(text) == number


def test_written_questions_read_back_the_same(tmp_path):
    settings = make_settings(**read_settings(write_study(tmp_path, QUESTIONS)))
    assert (
        make_settings(**read_settings(write_study(tmp_path, settings_text(settings)))) == settings
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"choice"', '"slider"', "row 12: question 2: unknown type 'slider'.*text, number, choice"),
        ('["Yes", "No"]', '["Yes", "Yes"]', "row 13: .*different options"),
        ('"guess"', '"Age"', "row 16: .*another is called"),
        ("max = 110", "max = 1", "row 7: .*below min"),
        ('text = "How old are you?"', "", "row 2: .*wording"),
        ('type = "text"', 'type = "text"\nblocks = 2', "row 19: .*above the first question"),
    ],
)
def test_a_faulty_question_is_named_by_its_row(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"settings.toml, {message}"):
        read_settings(write_study(tmp_path, QUESTIONS.replace(old, new)))
