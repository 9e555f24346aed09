import math
import pickle

import pandas as pd
import pytest

from stimuli.syntax import Sizes, generate
from stimuli.syntax.metrics import (
    Scorer,
    first_word_by_clause,
    fronted_by_deleted,
    proportions,
    score,
)
from stimuli.syntax.phenomena.question import move_first
from stimuli.syntax.phenomena.tense import agree_recent

SIZES = Sizes(10, 10, 200, 200)
QUESTION = ("my yak that does read doesn't wait . quest", "doesn't my yak that does read wait ?")
TENSE = ("my zebra by the yaks swam . PRESENT", "my zebra by the yaks swims .")
TENSE_AUX = ("my yak by the newts didn't eat . present", "my yak by the newts doesn't eat .")


def row(item, output):
    return score([item[0]], [item[1]], [output]).iloc[0]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("doesn't my yak that does read wait ?", [True, True, True, "main", "main"]),
        ("[ Doesn't [ my yak ] that does read wait ] ?", [True, True, True, "main", "main"]),
        ("does my yak that read doesn't wait ?", [False, False, False, "first", "first"]),
        ("does my yak that does read wait ?", [False, True, False, "first", "main"]),
        ("doesn't my yak that read doesn't wait ?", [False, False, True, "main", "first"]),
        (
            "do my yak that does read doesn't wait ?",
            [False, False, False, "other_auxiliary", "neither"],
        ),
        ("doesn't my newts that does read wait ?", [False, True, True, "main", "other"]),
        ("my yak ?", [False, False, False, "other_word", "other"]),
        ("", [False, False, False, "other_word", "other"]),
    ],
)
def test_questions(output, expected):
    assert list(row(QUESTION, output)[["full", "pos", "key", "fronted", "deleted"]]) == expected


@pytest.mark.parametrize(
    ("item", "output", "expected"),
    [
        (TENSE, "my zebra by the yaks swims .", [True, True, "agree_subject", "right"]),
        (TENSE, "our newt by the yak swims .", [False, True, "agree_subject", "right"]),
        (TENSE, "my zebra by the yaks swim .", [False, False, "agree_recent", "wrong"]),
        (TENSE, "my zebra by the yaks amuses .", [False, False, "other_verb", "right"]),
        (TENSE, "my zebra by the yaks swam .", [False, False, "other_verb", "neither"]),
        (TENSE, "my zebra by the yaks swims the newt .", [False, False, "wrong_pos", "neither"]),
        (TENSE_AUX, "my yak by the newts doesn't read .", [False, True, "agree_subject", "right"]),
        (TENSE_AUX, "my yak by the newts don't eat .", [False, False, "agree_recent", "wrong"]),
        (TENSE_AUX, "my yak by the newts does eat .", [False, False, "other_verb", "right"]),
    ],
)
def test_tense(item, output, expected):
    assert list(row(item, output)[["full", "key", "main_verb", "number"]]) == expected


def test_a_scorer_can_be_sent_to_another_process():
    scorer, outputs = Scorer(*zip(QUESTION, TENSE, strict=True)), [QUESTION[1], "my yak ."]
    copy = pickle.loads(pickle.dumps(scorer))
    pd.testing.assert_frame_equal(copy.score(outputs), scorer.score(outputs))


def test_a_linear_and_a_hierarchical_learner_share_a_scorer():
    gen = generate("question", sizes=SIZES).gen
    scorer = Scorer([e.input for e in gen], [e.target for e in gen])
    linear = scorer.score([move_first(e.input[:-1]) for e in gen])
    assert proportions(linear)["key"] == 0
    assert fronted_by_deleted(linear).loc["first", "first"] == 1

    mixed = scorer.score(
        e.target if subject == "RCo" else move_first(e.input[:-1])
        for e, subject in zip(gen, linear["subject"], strict=True)
    )
    assert first_word_by_clause(mixed)["main"].to_dict() == {"RCi": 0, "RCt": 0, "RCo": 1}
    assert proportions(mixed)["full"] == sum(not e.input[3].startswith("do") for e in gen) / 200


@pytest.mark.parametrize(("task", "key"), [("tense", 0), ("tense_aux", 0), ("tense_recent", 1)])
def test_an_agree_recent_learner(task, key):
    inputs, targets, *_ = zip(*generate(task, sizes=SIZES).gen, strict=True)
    shares = proportions(score(inputs, targets, [agree_recent(tokens[:-1]) for tokens in inputs]))
    assert shares["pos"] == shares["main_verb_agree_recent"] == 1
    assert shares["key"] == shares["number_right"] == 1 - shares["number_wrong"] == key


@pytest.mark.parametrize("task", ["question", "tense"])
def test_brackets_change_no_score(task):
    def scored(name):
        inputs, targets, *_ = zip(*generate(name, sizes=SIZES).test, strict=True)
        return score(inputs, targets, targets[:100] + targets[:100])

    pd.testing.assert_frame_equal(scored(task), scored(f"{task}_bracket"))
    assert proportions(scored(task))["full"] == 0.5


def test_sentences_outside_the_grammar_keep_full_and_key():
    outputs = ["bellt er ?", "bellt sie ?", "er bellt ?", "er"]
    scored = score(["er bellt . quest"] * 4, ["bellt er ?"] * 4, outputs)
    assert scored[["pos", "subject", "fronted", "deleted", "main_verb"]].isna().all(axis=None)
    assert proportions(scored) == pytest.approx(
        {"full": 0.25, "pos": math.nan, "key": 0.5}, nan_ok=True
    )


def test_the_released_models_score_near_their_released_results(reference):
    """The outputs cover 100 sentences a split, so each score is held to its sampling error."""
    results = pd.read_csv(reference / "seq2seq" / "released_results.csv")
    results = results.set_index(["task", "encoder", "decoder", "attention", "run"]).sort_index()
    paths = sorted((reference / "seq2seq" / "expected").glob("*.tsv"))
    assert len(paths) == 8
    for path in paths:
        result = results.loc[(*path.stem.split("_")[:4], 0)]
        lines = pd.read_csv(path, sep="\t")
        scored = score(lines["input"], lines["target"], lines["output"])
        assert list(scored["full"]) == list(lines["target"] == lines["output"])
        test, gen = (proportions(scored[lines["split"] == split]) for split in ("test", "gen"))
        for ours, theirs in [
            (test["full"], result["test_full"]),
            (gen["key"], result["gen_metric_value"]),
            (gen["full"], result["gen_full"]),
            (gen["pos"], result["gen_pos"]),
        ]:
            assert abs(ours - theirs) <= 0.01 + 3 * math.sqrt(theirs * (1 - theirs) / 100)
