"""The project's rules, trees and sentences against the data of McCoy et al. (2020)."""

from collections import Counter
from functools import cache

import pytest

from stimuli.syntax import TASKS, generate
from stimuli.syntax.grammar import MCCOY
from stimuli.syntax.trees import without_brackets

FILES = [
    *(f"{task}.{split}" for task in ("question", "tense") for split in ("dev", "test", "gen")),
    *(f"question_{variant}.dev" for variant in ("main", "first", "bracket")),
    *(f"tense_{variant}.dev" for variant in ("subject", "recent", "aux", "aux_subject", "bracket")),
]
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


def shapes(examples):
    """The share of each sequence of categories, less the one that discarding repeats starves."""
    counts = Counter(
        " ".join(MCCOY.category[word] for word in example.input[:-2]).replace("Aux ", "")
        for example in examples
    )
    del counts["Det N Vi"]
    return {shape: count / counts.total() for shape, count in counts.items()}


@pytest.mark.parametrize("task", ["question", "tense"])
@pytest.mark.parametrize(("ours", "theirs"), [("train", "test"), ("test", "test"), ("gen", "gen")])
def test_generated_sentences_have_the_released_shapes(released, task, ours, theirs):
    p, q = shapes(getattr(full_size(task), ours)), shapes(released(f"{task}.{theirs}"))
    distance = sum(abs(p[shape] - q.get(shape, 0)) for shape in p) / 2
    print(f"total variation, {task}.{ours} against the released {theirs} set: {distance:.3f}")
    assert p.keys() == q.keys()
    assert distance < 0.06
