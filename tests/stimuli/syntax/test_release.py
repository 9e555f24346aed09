"""The project's rules, trees and sentences against the data of McCoy et al. (2020)."""

from collections import Counter
from functools import cache

import pytest

from stimuli.syntax import SPLITS, TASKS, generate
from stimuli.syntax.grammar import MCCOY
from stimuli.syntax.trees import without_brackets

FILES = [
    *(f"{task}.{split}" for task in ("question", "tense") for split in ("dev", "test", "gen")),
    *(f"question_{variant}.dev" for variant in ("main", "first", "bracket")),
    *(f"tense_{variant}.dev" for variant in ("subject", "recent", "aux", "aux_subject", "bracket")),
]
SHORTEST = "Det N Vi"
full_size = cache(generate)


@pytest.mark.parametrize("name", FILES)
def test_rules_and_trees_reproduce_the_released_lines(released, name):
    task = TASKS[name.split(".")[0]]
    for source, target, *_ in released(name):
        if name == "tense_recent.dev":  # The release has "reads" for the past tense "read".
            target = repaired(target) if source[-1] == "past" else target
            source = repaired(source)
        assert task.example(without_brackets(source))[:2] == (source, target)
        assert set(source + target) <= vocabulary(task)


def repaired(tokens):
    return tuple("read" if token == "reads" else token for token in tokens)


@cache
def vocabulary(task):
    return set(task.vocabulary)


def shape(example):
    return " ".join(MCCOY.category[word] for word in example.input[:-2]).replace("Aux ", "")


def shapes(examples):
    """The share of each sequence of categories, less the one that discarding repeats starves."""
    counts = Counter(map(shape, examples))
    del counts[SHORTEST]
    return {shape: count / counts.total() for shape, count in counts.items()}


@pytest.mark.slow
@pytest.mark.parametrize("task", ["question", "tense"])
@pytest.mark.parametrize(("ours", "theirs"), [("train", "test"), ("test", "test"), ("gen", "gen")])
def test_generated_sentences_have_the_released_shapes(released, task, ours, theirs):
    p, q = shapes(getattr(full_size(task), ours)), shapes(released(f"{task}.{theirs}"))
    distance = sum(abs(p[shape] - q.get(shape, 0)) for shape in p) / 2
    print(f"total variation, {task}.{ours} against the released {theirs} set: {distance:.3f}")
    assert p.keys() == q.keys()
    assert distance < 0.06


def shortest_by_quarter(examples):
    counts = Counter(4 * n // len(examples) for n, e in enumerate(examples) if shape(e) == SHORTEST)
    return [counts[quarter] for quarter in range(4)]


@pytest.mark.parametrize("task", ["question", "tense"])
@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_shortest_sentences_are_tested_as_often_as_in_the_release(released, task, split):
    ours = shortest_by_quarter(getattr(full_size(task), split))
    theirs = shortest_by_quarter(released(f"{task}.{split}"))
    print(
        f"shortest sentences, {task}.{split}: {sum(ours)} {ours}, released {sum(theirs)} {theirs}"
    )
    for one, other in [*zip(ours, theirs, strict=True), (sum(ours), sum(theirs))]:
        # The difference of two Poisson counts has their sum as its variance.
        assert abs(one - other) <= 4 * (one + other) ** 0.5


@pytest.mark.parametrize(("task", "recurs"), [("question", True), ("tense", False)])
def test_only_questions_have_a_sentence_under_both_tokens(released, task, recurs):
    theirs = [example.input for example in released(f"{task}.test")]
    ours = [tokens for split in SPLITS for tokens in getattr(full_size(task), split).inputs]
    for inputs in (theirs, ours):
        assert len(set(inputs)) == len(inputs)
        assert (len({tokens[:-1] for tokens in inputs}) < len(inputs)) == recurs
