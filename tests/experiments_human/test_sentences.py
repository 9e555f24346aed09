"""Self-paced reading, Maze and rating, without a window."""

import shutil
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from cogmodel import build_report
from experiments_human import check_study
from experiments_human.__main__ import main
from experiments_human.screens.display import Escape, Press, Shape, Stop
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.io.errors import InputError
from tests.experiments_human.people import (
    Killed,
    ScriptedDisplay,
    lettered_sentences,
    stored,
    words_on,
    write_study,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODES = ("reading", "maze", "rating")
ONE = "sentence,distractors,question,answer\nCats chase mice.,x-x-x xa xb,Do cats hunt?,Yes\n"


@pytest.fixture
def study(tmp_path):
    def write(mode, items=ONE, settings=""):
        return write_study(tmp_path / "own", f'mode = "{mode}"\nblocks = 1\n{settings}', items)

    return write


def cells(out, *columns, phase="test"):
    return [tuple(row[column] for column in columns) for row in stored(out, phase)[0]]


def after(seconds, key="space"):
    return Press(seconds, key=key)


@pytest.mark.parametrize("presentation", ["moving-window", "in-place"])
def test_each_word_and_the_question_get_a_row(sit, study, out, presentation):
    script = {"word 1": after(0.5), "word 2": after(0.09), "word 3": after(0.3)}
    script["comprehension"] = after(2, "f")
    sit(study("reading", settings=f'presentation = "{presentation}"'), script)
    assert cells(
        out, "trial", "position", "word", "question", "answer", "response", "correct", "rt"
    ) == [
        ("1", "1", "Cats", "", "", "next", "", "0.5000"),
        ("1", "2", "chase", "", "", "next", "", "0.0900"),
        ("1", "3", "mice.", "", "", "next", "", "0.3000"),
        ("1", "", "", "Do cats hunt?", "yes", "no", "0", "2.0000"),
    ]


def windows(sentence, **settings):
    paradigm = paradigm_of(make_settings(mode="reading", **settings))
    return [step.screen for step in paradigm.steps({"sentence": sentence}, "test", "")[1:]]


@pytest.mark.parametrize("seed", range(3))
def test_the_window_shows_one_word_where_its_line_was(font, seed):
    rng = Random(seed)
    words = ["".join(rng.choices("aimW", k=rng.randint(1, 14))) for _ in range(45)]
    lines, *screens = windows(" ".join(words))
    assert [words_on(screen) for screen in screens] == [[word] for word in words]
    for screen, line in zip(screens, lines.parts, strict=True):
        assert screen.parts[0].position[0] == line.position[0]
        assert {part for part in screen.parts if isinstance(part, Shape)} == {*lines.parts} - {line}
    ends = [
        (x - line.corners[2][0], x + line.corners[2][0], y)
        for line in lines.parts
        for x, y in [line.position]
    ]
    assert all(-8 < left < right < 8 for left, right, _ in ends)
    assert all(b[2] < a[2] or (b[2] == a[2] and b[0] > a[1]) for a, b in pairwise(ends))


def test_a_script_that_runs_from_the_right_starts_there():
    xs = [line.position[0] for line in windows("הילד אכל תפוח", font="DejaVu Sans")[0].parts]
    assert xs == sorted(xs, reverse=True)
    assert xs[0] > 6


def test_a_line_break_in_the_analysed_words_is_pointed_out(study, font):
    rows = [f"{n},{'wonderful ' * 14}end{n},{n}" for n in range(3, 13)]
    settings = study("reading", "\n".join(["item,sentence,critical", *rows]))
    ys = [line.position[1] for line in windows("wonderful " * 14)[0].parts]
    first = ys.index(ys[-1]) + 1
    named = [
        finding.subject for finding in check_study(settings=settings) if "row" in finding.subject
    ]
    assert named == [f"row {critical - 1}" for critical in range(first - 2, first + 1)]


@pytest.mark.parametrize(("slip", "response"), [("xa", "xa"), (None, "")])
def test_a_wrong_word_ends_a_maze_sentence_and_its_question(sit, study, out, slip, response):
    outcome, display = sit(study("maze", settings="timeout_seconds = 5"), {"word 2": slip})
    assert cells(out, "word", "distractor", "response", "correct") == [
        ("Cats", "x-x-x", "Cats", "1"),
        ("chase", "xa", response, "0"),
    ]
    assert outcome.summary.complete
    assert not {"word 3", "comprehension"} & set(display.names)


@pytest.mark.slow
def test_maze_words_are_on_the_stored_side_and_on_each_about_as_often(sit, study, out):
    _, display = sit(study("maze", lettered_sentences(60)), trials_only=True)
    shown = [screen for screen in display.shown if screen.name.startswith("word")]
    rows = [row for row in stored(out)[0] if row["position"]]
    for screen, row in zip(shown, rows, strict=True):
        (choice,) = (choice for choice in screen.choices if choice.response == row["word"])
        assert (choice.key, choice.centre[0] < 0) == {"left": ("f", True), "right": ("j", False)}[
            row["target_side"]
        ]
    assert min(Counter((row["position"], row["target_side"]) for row in rows).values()) > 18
    sides = [row["target_side"] for row in rows]
    assert 60 < sum(first == second for first, second in pairwise(sides)) < 120


@pytest.mark.parametrize(("gap", "rt"), [(0.13, "1.1300"), (0.25, "0.2500")])
def test_in_a_maze_only_a_very_quick_press_is_a_double(font, sit, study, out, gap, rt):
    words = next(
        words
        for words in (f"a{n} b{n}" for n in range(99))
        if {step.row["target_side"] for step in maze_steps(words)} == {"left"}
    )
    folder = study("maze", f"sentence,distractors\n{words},x-x-x xa\n", 'left_key = "a"')

    sit(folder, trials_only=True)
    key = {"left": "a", "right": "j"}[stored(out)[0][0]["target_side"]]
    for path in out.glob("data/*"):
        path.unlink()
    sit(folder, {"word 2": [after(gap, key), after(1, key)]}, trials_only=True)
    assert cells(out, "correct", "rt")[1] == ("1", rt)


def maze_steps(words):
    item = {"sentence": words, "distractors": "x-x-x xa"}
    return paradigm_of(make_settings(mode="maze")).steps(item, "test", "")[1:]


def test_a_rating_is_given_by_key_or_click_and_never_judged(sit, study, out):
    items = "sentence,condition\nOne.,practice\nTwo.,\nThree.,\nFour.,\n"
    script = {"test 1": [after(1, "6"), after(1, "5")], "test 2": Press(0, point=(-5.2, -1.9))}
    folder = study("rating", items, "scale_points = 5\ntimeout_seconds = 9")
    _, display = sit(folder, script | {"test 3": None})
    assert cells(out, "rating", "device") == [("5", "keyboard"), ("1", "mouse"), ("", "")]
    assert cells(out, "rating", "correct", phase="practice") == [("2", "")]
    assert not {"right", "wrong"} & set(display.names)


@pytest.mark.parametrize(
    ("language", "typed", "options", "answer"),
    [
        ("nl", "Nee", "", "no"),
        ("en", "TRUE", "", "yes"),
        ("en", "the cat", "A dog | The cat", "The cat"),
    ],
)
def test_an_answer_is_read_as_typed(sit, study, out, language, typed, options, answer):
    items = f"Sentence,Question,Answer,Options\nCats purr.,Who?,{typed},{options}\n"
    sit(study("rating", items), {"comprehension": answer}, language=language)
    assert cells(out, "rating", "answer", "correct") == [("2", "", ""), ("", answer, "1")]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("stop", [Killed(), Stop(), Escape()])
def test_a_trial_that_is_cut_off_is_done_again_and_marked(sit, study, out, mode, stop):
    folder = study(mode, lettered_sentences(4))
    sit(folder, participant="A", trials_only=True)
    whole = sorted(cells(out, "sentence", "response", "correct", "rt"))
    try:
        outcome, _ = sit(folder, {"comprehension": ["yes", stop]}, "B", trials_only=True)
    except Killed:
        outcome = None
    if not (outcome and outcome.summary.complete):
        sit(None, participant="B", resume=True)
    assert sorted(cells(out, "sentence", "response", "correct", "rt")) == whole
    asked = [trial for trial, question in cells(out, "trial", "question") if question]
    assert {trial for trial, mark in cells(out, "trial", "interrupted") if mark == "1"} == {
        asked[1]
    }


@pytest.mark.parametrize(
    ("mode", "row", "message"),
    [
        ("maze", "Dogs bark.,,,,", "distractors"),
        ("maze", f"Dogs {'w' * 20},x-x-x a,,,", "too long"),
        ("reading", "Dogs bark.,,Who?,,", "answer is missing"),
        ("reading", "Dogs bark.,,Who?,dogs,", "'no' or 'yes'"),
        ("rating", "Dogs bark.,,Who?,dogs,cats | mice", "'cats' or 'mice'"),
        ("rating", "Dogs bark.,,Who?,dogs,dogs", "two different options"),
        ("reading", f"{'extraordinary ' * 150},,,,", "too long for the moving window"),
        ("reading", f"{'a ' * 201},,,,", "201 words"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_row_is_named(study, font, mode, row, message):
    items = f"sentence,distractors,question,answer,options\nCats purr.,x-x-x of,,,\n{row}\n"
    with pytest.raises(InputError, match=rf"items\.csv, row 3: .*{message}"):
        check_study(settings=study(mode, items))


def test_labels_must_fit_the_scale():
    with pytest.raises(InputError, match="3 labels"):
        make_settings(mode="rating", scale_labels=["a", "b", "c"])


@pytest.mark.parametrize(
    ("mode", "language"), [("reading", "nl"), ("maze", "es"), ("rating", "nl")]
)
def test_the_written_defaults_pass_the_check(tmp_path, font, mode, language):
    assert not main(["--write-defaults", str(tmp_path), "--mode", mode, "--language", language])
    assert {finding.verdict for finding in check_study(settings=tmp_path)} == {"ok"}


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["reading", "maze"])
def test_scripted_times_arrive_in_the_report(sit, study, out, mode):
    rows = (f"{n},{c},a{n} b{c} c{n},x-x-x xb xc,2" for n in range(4) for c in ("easy", "hard"))
    folder = study(mode, "\n".join(["item,condition,sentence,distractors,critical", *rows]))

    class Reader(ScriptedDisplay):
        def wait(self, until=None):
            name, onset, press = self.shown[-1].name, self.time, super().wait(until)
            if name.startswith("word 2"):
                self.time = onset + (0.75 if "hard" in name else 0.3)
                return press._replace(time=self.time)
            return press

    for participant in "AB":
        sit(folder, participant=participant, kind=Reader)
    means = build_report(out).tables["conditions"].query("word == 0").set_index("condition")["rt"]
    assert means.to_dict() == pytest.approx({"easy": 300, "hard": 750})


@pytest.mark.slow
def test_scripted_ratings_arrive_in_the_report(sit, study, out):
    folder = study("rating", lettered_sentences(4))
    for participant, ratings in (("A", "1357"), ("B", "7762")):
        sit(folder, {"test ": list(ratings)}, participant)
    agents = build_report(out).tables["agents"]
    assert list(agents["raw_rating"]) == [4, 5.5]


def test_a_stored_maze_can_be_resumed(sit, out):
    shutil.copytree(FIXTURES / "lab-format-3-maze", out)
    before = cells(out, "word", "correct")
    assert sit(None, participant="P1", resume=True)[0].summary.complete
    assert cells(out, "word", "correct")[: len(before)] == before
    assert {trial for (trial,) in cells(out, "trial")} == set("1234")
