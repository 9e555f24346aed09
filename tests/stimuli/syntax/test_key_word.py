"""The key word is scored where it is known, and nowhere else."""

import math

import pytest

from stimuli.syntax import Sizes, generate, read_examples
from stimuli.syntax.metrics import Scorer, proportions, score
from stimuli.syntax.phenomena.passive import move_second
from stimuli.syntax.phenomena.tense import agree_recent

GERMAN_AUXILIARIES = ("hat", "haben", "kann", "können")


def renamed(sentences, names):
    return [[names.get(word, word) for word in sentence] for sentence in sentences]


@pytest.fixture(scope="module")
def tense():
    """Inputs, targets, and outputs of which 27% have the right main verb."""
    inputs, targets, *_ = zip(*generate("tense", sizes=Sizes(1, 1, 1, 300)).gen, strict=True)
    return inputs, targets, [*targets[:81], *(agree_recent(i[:-1]) for i in inputs[81:])]


def test_renamed_nouns_leave_main_verb_accuracy_as_it_is(tense):
    nouns = {"newt": "dog", "yak": "cat", "zebra": "cow", "raven": "hen"}
    names = nouns | {f"{old}s": f"{new}s" for old, new in nouns.items()}
    scored = score(*(renamed(side, names) for side in tense))
    assert scored["pos"].isna().sum() > 150
    assert list(scored["key"]) == list(score(*tense)["key"])
    assert proportions(scored)["key"] == 0.27


def test_the_wrong_verb_is_wrong_after_any_noun():
    inputs = [f"my {noun} by the yaks giggled . present" for noun in ("dog", "newt")]
    targets, outputs = (
        [text.replace("giggled . present", f"{verb} .") for text in inputs]
        for verb in ("giggles", "giggle")
    )
    assert list(score(inputs, targets, outputs)["key"]) == [False, False]


def test_unknown_verbs_leave_a_counted_part_and_bounds_that_hold(tense):
    names = {"amused": "bored", "amuses": "bores", "amuse": "bore"}
    inputs, targets, outputs = (renamed(side, names) for side in tense)
    scorer = Scorer(inputs, targets)
    known = ["bored" not in tokens for tokens in inputs]
    assert list(scorer.score(outputs)["key"].notna()) == known
    assert f"for {sum(known)} of 300" in scorer.coverage.key_sentence()
    right = sum(known[:81])
    share = proportions(scorer.score(outputs))["key"]
    bounds = f"from {right / 300:.2f} to {(right + 300 - sum(known)) / 300:.2f}"
    assert bounds in scorer.coverage.bounds_sentence(share, share)


def test_passives_are_never_scored_on_their_determiner(reference):
    gen = read_examples(reference / "transformations" / "passive_en.gen")[:600]
    outputs = [move_second(e.input[:-1]) for e in gen]
    targets = [e.target for e in gen]
    truth = sum(o[1] == t[1] for o, t in zip(outputs, targets, strict=True)) / 600
    assert truth < 0.06
    shares = proportions(score([e.input for e in gen], targets, outputs))
    assert (shares["key"], shares["rule_linear"], shares["linear_full"]) == (truth, 1, 1)

    inputs = renamed([e.input for e in gen], {"passiv": "flip"})
    assert math.isnan(proportions(score(inputs, targets, outputs))["key"])
    assert proportions(score(inputs, targets, outputs, key_word=2))["key"] == truth
    shares = proportions(score(inputs, targets, outputs, linear=outputs))
    assert (shares["key"], shares["rule_linear"]) == (0, 1)


@pytest.mark.parametrize("with_column", [False, True])
def test_german_move_first_is_linear_and_an_echo_is_neither(reference, with_column):
    gen = read_examples(reference / "transformations" / "question_de.gen")[:500]
    linear = []
    for example in gen:
        words = list(example.input[:-2])
        first = next(word for word in words if word in GERMAN_AUXILIARIES)
        words.remove(first)
        linear.append([first, *words, "?"])
    inputs, targets = [e.input for e in gen], [e.target for e in gen]
    scorer = Scorer(inputs, targets, linear=linear if with_column else ())
    assert scorer.coverage.with_key == scorer.coverage.with_rules == 500
    for outputs, rule in ((targets, "hierarchical"), (linear, "linear"), (inputs, "other")):
        shares = proportions(scorer.score(outputs))
        assert shares[f"rule_{rule}"] == 1
        assert shares["key"] == (rule == "hierarchical")
        assert shares["linear_full"] == (rule == "linear")


def test_a_stated_key_word_has_no_stand_in():
    inputs, targets = ["a b . quest"] * 2, ["b a ?", "b ?"]
    assert list(score(inputs, targets, targets, key_word=3)["key"].isna()) == [False, True]
    scored = score(inputs, targets, targets, linear=["b b ?", "b ?"])
    assert list(scored["key"].isna()) == list(scored["rule"].isna()) == [False, True]


def test_a_task_that_teaches_the_linear_rule_has_linear_targets():
    gen = generate("question_first", sizes=Sizes(1, 1, 200, 20)).gen
    inputs, targets, *_ = zip(*gen, strict=True)
    shares = proportions(score(inputs, targets, targets))
    assert shares["key"] == shares["rule_linear"] == 1
