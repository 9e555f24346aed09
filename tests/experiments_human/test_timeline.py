"""Steps that end a trial, keep a clock or wait for the researcher, and blocks that repeat."""

import pytest

from experiments_human.paradigms.choice import SentenceChoice
from experiments_human.screens.display import Choice, Screen, Stop
from experiments_human.screens.steps import Consequence, Criterion, Step
from experiments_human.session.plan import PlannedTrial
from experiments_human.session.timeline import Block, trials_due
from tests.experiments_human.people import Killed, stored

ITEMS = "context,target,rival\nOne,is,are\nTwo,is,are\n"


def asking(name):
    return Screen(name, (), (Choice("wrong", "f"), Choice("right", "j")))


@pytest.fixture
def take(sit, choice_study, monkeypatch):
    """Run two trials that have these steps."""

    def take(steps, script=()):
        monkeypatch.setattr(SentenceChoice, "steps", lambda *_: steps)
        return sit(choice_study("", ITEMS), script, trials_only=True)

    return take


def three_answers():
    consequences = {"wrong": Consequence({"late_words": "ended"}, ends_trial=True)}
    return [
        Step(asking(f"step {n}"), row={"word_times": n}, consequences=consequences) for n in "123"
    ]


def test_an_answer_can_end_a_trial_and_a_resume_replays_that(take, sit, out):
    with pytest.raises(Killed):
        take(three_answers(), {"step 2": ["wrong", "right"], "step 3": Killed()})
    assert sit(None, resume=True)[0].summary.complete
    columns = ("trial", "word_times", "late_words", "interrupted")
    assert [" ".join(map(row.get, columns)) for row in stored(out)[0]] == [
        *("1 1  0", "1 2 ended 0"),
        *("2 1  1", "2 2  1", "2 3  1"),
    ]


@pytest.mark.parametrize("cut", [10, 150])
def test_a_trial_that_a_power_cut_has_split_is_done_again(take, sit, out, cut):
    outcome, _ = take(three_answers(), {"step 1": ["right", Stop()]})
    table = outcome.summary.table
    table.write_bytes(table.read_bytes()[:-cut])
    sit(None, resume=True)
    assert [row["trial"] + row["word_times"] for row in stored(out)[0]] == [
        *("11", "12", "13", "21", "22", "23")
    ]


def test_a_clock_can_start_before_the_answer_and_a_wait_shows_nothing(take, sit, out):
    steps = [
        Step(asking("ready"), neutral=True),
        Step(Screen("gap", ()), 2.5),
        Step(asking("answer"), row={}, same_clock=True),
    ]
    take(steps, {"ready": ["right", Stop()]})
    sit(None, resume=True)
    assert [(row["rt"], row["interrupted"]) for row in stored(out)[0]] == [("3.5000", "0")] * 2


@pytest.mark.parametrize(
    ("answers", "shown"), [("11111", 5), ("11110", 5), ("0111011110", 10), ("0" * 15, 15)]
)
@pytest.mark.parametrize("restarts", [False, True])
def test_a_block_repeats_up_to_its_criterion(answers, shown, restarts):
    rounds = [[PlannedTrial("training", b + 1, 5 * b + n, {}) for n in range(5)] for b in range(3)]
    blocks = [Block("training", None, trials, Criterion("right", 4)) for trials in rounds]
    blocks.append(Block("test", None, [PlannedTrial("test", 1, 1, {})]))
    rows, given = {}, iter(answers)
    due = trials_due(blocks, rows)
    while step := next(trials_due(blocks, rows) if restarts else due, None):
        rows[step[1].key] = [{"right": next(given, "")}]
    assert list(rows) == [*(("training", n) for n in range(shown)), ("test", 1)]
