"""Training in a session, and choices among more than two options, without a window."""

from collections import Counter

import pytest

from experiments_human import check_study
from experiments_human.__main__ import main
from experiments_human.screens.display import Press, Stop
from stimuli.io.errors import InputError
from stimuli.phrase.items import BUILT_IN_LISTS, read_item_rows
from tests.cogmodel.analysis.learners import check_own_models
from tests.experiments_human.people import Killed, stored, words_on, write_study

TAUGHT = """phase,context,target,rival,taught,teaching
training,one,aa,bb,bb,exposure
training,two,aa,bb,,
training,three,aa,bb,,
training,four,aa,bb,,
test,five,aa,bb,,
"""
SEVERAL = "context,target,rival,rival_2,rival_3\n" + "".join(f"c{n},t,r,s,u\n" for n in range(8))


def learner(*blocks):
    """A script from a 1 for each right answer, a 0 for each wrong one and a dot for none."""
    return {"training ": [{"1": "aa", "0": "bb", ".": None}[sign] for sign in "".join(blocks)]}


@pytest.mark.parametrize(
    ("settings", "blocks"),
    [
        ("", ["111"]),
        ("", ["110", "1.1", "111"]),
        ("criterion = 0.6", ["100", "011"]),
        ("training_blocks = 2", ["000", "000"]),
        ("criterion = 0\ntraining_blocks = 3", ["111"] * 3),
    ],
)
def test_blocks_repeat_until_the_criterion_and_all_take_the_test(
    sit, choice_study, out, settings, blocks
):
    outcome, display = sit(choice_study(settings, TAUGHT), learner(*blocks))
    rows = stored(out, "training")[0]
    assert [(row["block"], row["as_taught"]) for row in rows] == [
        (str(number), mark)
        for number, block in enumerate(blocks, start=1)
        for mark in ("", *block.replace(".", "0"))
    ]
    assert [row["trial"] for row in rows] == [str(n) for n in range(1, len(rows) + 1)]
    assert len({row["criterion"] for row in rows}) == 1
    assert (outcome.summary.complete, display.script) == (True, {})
    assert not {"right", "wrong"} & set(display.names[display.names.index("start") :])


def test_exposure_marks_the_taught_answer_and_asks_nothing(sit, choice_study, out):
    script = learner("111") | {"exposure": [Press(0, key="f"), None]}
    _, display = sit(choice_study("exposure_seconds = 2", TAUGHT), script)
    screen, first = display.shown[display.names.index("exposure")], stored(out, "training")[0][0]
    (marked,) = (part for part in screen.parts[1:] if getattr(part, "words", "") == "bb")
    assert (screen.choices, marked.colour) == ((), "#f5f5f2")
    assert (first["context"], first["taught"], first["response"]) == ("one", "bb", "")
    assert "paused" not in display.names


@pytest.mark.parametrize("stop", [Killed(), Stop()])
@pytest.mark.parametrize("before", range(2, 7))
def test_a_resumed_session_takes_the_same_way(sit, choice_study, out, stop, before):
    answers = learner("101", "111")["training "]
    script = {"training ": [*answers[:before], stop], "start": stop}
    try:
        sit(choice_study("", TAUGHT), script)
    except Killed:
        assert isinstance(stop, Killed)
    left = {"training ": answers[before:]} if answers[before:] else {}
    assert sit(None, left, resume=True)[0].summary.complete
    rows = stored(out, "training")[0]
    assert [row["response"] for row in rows if row["teaching"] == "feedback"] == answers


@pytest.mark.slow
def test_the_built_in_study_teaches_only_its_list(sit, tmp_path, out):
    assert not main(["--write-defaults", str(tmp_path / "own"), "--items", "learning"])
    _, display = sit(tmp_path / "own", participant="A")
    quick = stored(out, "training")[0]
    with pytest.raises(Killed):
        sit(tmp_path / "own", {"training ": [*"1" * 25, Killed()]}, "B")
    assert sit(None, {"training ": [*"1" * 65]}, "B", resume=True)[0].summary.complete
    slow = stored(out, "training")[0]

    assert not {"practice", "example_present"} & set(display.names)
    assert words_on(display.shown[display.names.index("test 1")])[0].startswith("tafo")
    listed = [row.cells for _, row in read_item_rows(BUILT_IN_LISTS["learning"])]
    for rows, name, blocks in ((quick, "ambiguous", 1), (slow, "unambiguous", 5)):
        own = [cells["picture"] for cells in listed if cells["list"] == name]
        assert Counter(row["picture"] for row in rows) == Counter(own * blocks)
        assert {row["list"] for row in rows} == {row["condition"] for row in rows} == {name}
    assert [row["picture"] for row in slow[:24]] != [row["picture"] for row in slow[24:48]]
    check_own_models(out, [quick, slow], tmp_path / "models")


def test_a_taught_answer_must_suit_the_mode(tmp_path, font):
    rows = [
        "training,second blue ball,blue-ball blue-ball red-ball,2",
        "test,second red ball,red-ball red-ball blue-ball,",
    ]
    study = write_study(
        tmp_path, 'mode = "verification"', "\n".join(["phase,phrase,picture,taught", *rows])
    )
    with pytest.raises(InputError, match=r"row 2: .*no, yes"):
        check_study(settings=study)


def test_four_options_take_each_place_in_turn_and_the_chosen_text_is_stored(sit, choice_study, out):
    script = {f"test {n}": Press(0, key=str(n % 4 + 1)) for n in range(1, 9)}
    _, display = sit(choice_study("", SEVERAL), script)
    rows, notes = stored(out)
    assert Counter(row["target_side"] for row in rows) == dict.fromkeys("1234", 2)
    for number, row in enumerate(rows, start=1):
        screen = display.shown[display.names.index(f"test {number}")]
        downward = [
            choice.response for choice in sorted(screen.choices, key=lambda c: -c.centre[1])
        ]
        assert downward == [row[column] for column in row["option_order"].split()]
        assert (row["response"], "t") == (
            downward[number % 4],
            downward[int(row["target_side"]) - 1],
        )
    assert notes["key_check"]["passed"]
    assert [name[-1] for name in display.names if name.startswith("key_check")] == list("1234")
