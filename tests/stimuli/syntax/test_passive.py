"""Passives, against the English files of Mueller et al. (2022)."""

from collections import Counter
from functools import cache

import pytest

from stimuli import InputError
from stimuli.syntax import TASKS, generate, read_examples
from stimuli.syntax.metrics import error_tables, proportions, score
from stimuli.syntax.phenomena.passive import move_object, move_second
from stimuli.syntax.trees import bracketed

SOURCE = "the yak near my newts amused her zebra . passiv"
TARGET = "her zebra was amused by the yak near my newts ."


@pytest.fixture(scope="module")
def theirs(reference):
    folder = reference / "transformations"
    return cache(
        lambda split: read_examples(
            folder / f"passive_en.{split}", input_trees=True, target_trees=True
        )
    )


def test_the_rules_and_the_tree():
    sentence = tuple(SOURCE.split()[:-1])
    assert " ".join(move_object(sentence)) == TARGET
    assert " ".join(move_second(sentence)) == "my newts were amused by the yak ."
    tree = TASKS["passive"].example(("my", "yak", "amused", "her", "newt", ".", "passiv"))[3]
    assert " ".join(bracketed(tree)) == "[ [ her newt ] [ was [ amused [ by [ my yak ] ] ] ] ] ."
    with pytest.raises(InputError, match="'amuses' has no passive"):
        move_object(("my", "yak", "amuses", "her", "newt", "."))


@pytest.mark.parametrize("split", ["dev", "test", "gen"])
def test_their_lines_parse_and_have_our_targets(theirs, split):
    examples = theirs(split)
    assert [TASKS["passive"].example(e.input) for e in examples] == examples
    assert {w for e in examples for w in e.input + e.target} <= {*TASKS["passive"].vocabulary}


def test_our_kinds_of_sentence_are_as_frequent_as_theirs(theirs):
    def kinds(examples):
        counts = Counter((e.input[-1], len(e.input), e.input[2].endswith("ed")) for e in examples)
        return {kind: count / counts.total() for kind, count in counts.items()}

    ours = generate("passive")
    for split, number in (("test", 6), ("gen", 2)):
        p, q = kinds(getattr(ours, split)), kinds(theirs(split))
        print(f"passive.{split}: largest difference {max(abs(p[k] - q[k]) for k in q):.3f}")
        assert len(p) == number
        assert p == pytest.approx(q, abs=0.03)


def test_a_linear_model_on_their_gen_set(theirs):
    """Their measures are an exact match and the second word.

    The nouns are alike 1 time in 26 (0.038), and in these 2,000 lines 89 times.
    """
    inputs, targets, *_ = zip(*theirs("gen"), strict=True)
    outputs = [move_second(tokens[:-1]) for tokens in inputs]
    scored = score(inputs, targets, outputs)
    assert list(scored["key"]) == [o[1] == t[1] for o, t in zip(outputs, targets, strict=True)]
    shares = proportions(scored)
    assert shares["key"] == 89 / 2000
    assert (shares["full"], shares["agent_shortened"]) == (0, 1)
    table = error_tables(scored)["moved by agent"]
    assert table.loc["second", "shortened"] == pytest.approx(1 - shares["key"])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (TARGET, [True, True, "object", "subject"]),
        ("my zebra were amused by the yak .", [False, True, "object", "shortened"]),
        ("my newts were amused by the yak .", [False, False, "second", "shortened"]),
        ("the yak near my newts amused her zebra .", [False, False, "subject", "missing"]),
        ("her quail was amused by her zebra .", [False, False, "other_noun", "other"]),
        ("", [False, False, "other_word", "missing"]),
    ],
)
def test_kinds_of_answer(output, expected):
    row = score([SOURCE], [TARGET], [output]).iloc[0]
    assert list(row[["full", "key", "moved", "agent"]]) == expected


def test_a_verb_that_only_their_grammar_has_is_a_verb_in_any_output():
    copied = "my yak amused the newt ."
    assert score([f"{copied} decl"], [copied], ["my yak annoyed the newt ."])["pos"].all()
