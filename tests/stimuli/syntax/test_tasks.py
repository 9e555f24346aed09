import os
import subprocess
import sys
from functools import cache

import pytest

from stimuli import InputError
from stimuli.syntax import SPLITS, TASKS, Sizes, generate
from stimuli.syntax.phenomena.passive import move_object, move_second
from stimuli.syntax.phenomena.question import move_first, move_main
from stimuli.syntax.phenomena.tense import agree_recent, agree_subject
from stimuli.syntax.trees import bracketed, leaves, without_brackets

SIZES = Sizes(train=3000, dev=100, test=500, gen=300)
RULES = {
    "quest": (move_main, move_first),
    "present": (agree_subject, agree_recent),
    "passiv": (move_object, move_second),
}
AUXILIARIES = {"do", "does", "don't", "doesn't"}
WITHHELD = {
    "passiv": {"passive"},
    "quest": {
        "question",
        "question_bracket",
        "question_tense_subject",
        "question_tense_aux_subject",
    },
    "present": {
        "tense",
        "tense_aux",
        "tense_bracket",
        "question_main_tense",
        "question_main_tense_aux",
    },
}
UNAMBIGUOUS = sorted(TASKS.keys() - set().union(*WITHHELD.values()))


@cache
def small(name):
    return generate(name, sizes=SIZES)


def disambiguates(example):
    tokens = without_brackets(example.input)
    return len({rule(tokens[:-1]) for rule in RULES.get(tokens[-1], ())}) == 2


@pytest.mark.parametrize(
    ("rule", "sentence", "target"),
    [
        (move_main, "my yaks that do read don't giggle .", "don't my yaks that do read giggle ?"),
        (move_first, "my yaks that do read don't giggle .", "do my yaks that read don't giggle ?"),
        (agree_subject, "my zebra by the yaks swam .", "my zebra by the yaks swims ."),
        (agree_recent, "my zebra by the yaks swam .", "my zebra by the yaks swim ."),
        (agree_subject, "my yak who our newts amused ate .", "my yak who our newts amuse eats ."),
        (agree_recent, "my yak by our newts didn't eat .", "my yak by our newts don't eat ."),
    ],
)
def test_the_rules(rule, sentence, target):
    assert " ".join(rule(tuple(sentence.split()))) == target


@pytest.mark.parametrize("name", TASKS)
def test_only_withheld_kinds_are_missing_from_training(name):
    data = small(name)
    seen = {e.input[-1] for e in (*data.train, *data.dev, *data.test) if disambiguates(e)}
    asked = {e.input[-1] for e in data.train} & RULES.keys()
    assert seen == {token for token in asked if name not in WITHHELD[token]}
    assert data.gen
    assert all(map(disambiguates, data.gen))


@pytest.mark.parametrize("name", TASKS)
def test_no_input_repeats(name):
    splits = SPLITS[:3] if name in UNAMBIGUOUS else SPLITS
    inputs = [tokens for split in splits for tokens in getattr(small(name), split).inputs]
    assert len(set(inputs)) == len(inputs)
    under_both_tokens = len({tokens[:-1] for tokens in inputs}) < len(inputs)
    assert under_both_tokens == (TASKS[name].family == "question" and name not in UNAMBIGUOUS)


@pytest.mark.parametrize("name", TASKS)
def test_the_vocabulary_is_what_a_large_training_set_holds(name):
    data = small(name)
    assert data.vocabulary == tuple(sorted({t for e in data.train for t in e.input + e.target}))
    assert data.vocabulary == generate(name, 5, Sizes(1, 1, 1, 1)).vocabulary


@pytest.mark.parametrize("name", TASKS)
def test_trees_go_with_their_tokens(name):
    tokens = bracketed if TASKS[name].bracketed else leaves
    for example in (*small(name).dev, *small(name).gen[:50]):
        assert (tokens(example.input_tree), tokens(example.target_tree)) == example[:2]


def test_generalization_questions_differ_in_polarity_alone():
    for example in small("question").gen:
        auxiliaries = sorted(word for word in example.input if word in AUXILIARIES)
        assert auxiliaries in (["do", "don't"], ["does", "doesn't"])


@pytest.mark.parametrize("name", UNAMBIGUOUS)
def test_unambiguous_tasks_generalize_on_part_of_their_test_set(name):
    assert set(small(name).gen) < set(small(name).test)


def test_the_first_word_tells_the_unambiguous_question_tasks_apart():
    for main, first in zip(small("question_main").gen, small("question_first").gen, strict=True):
        assert main.input == first.input
        assert main.target[0] != first.target[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "ambiguous", "other"),
    [
        ("question_tense_subject", "question", "tense_subject"),
        ("question_tense_aux_subject", "question", "tense_aux_subject"),
        ("question_main_tense", "tense", "question_main"),
        ("question_main_tense_aux", "tense_aux", "question_main"),
    ],
)
def test_multitask_sets_unite_two_tasks(name, ambiguous, other):
    both, first, second = small(name), small(ambiguous), small(other)
    assert list(both.train) == [*first.train, *second.train]
    assert list(both.dev) == [*first.dev, *second.dev]
    assert (list(both.test), list(both.gen)) == (list(first.test), list(first.gen))
    assert TASKS[name].family == TASKS[ambiguous].family


def test_the_seed_decides_the_data_in_any_process():
    code = (
        "import sys; from stimuli.syntax.tasks import Sizes, generate;"
        f"print(generate('question', 0, {SIZES!r}).gen[-1], 'pandas' in sys.modules)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == f"{small('question').gen[-1]} False"
    assert generate("question", 1, SIZES).train[:5] != small("question").train[:5]


def test_sizes_are_kept_and_checked():
    assert [len(getattr(small("tense"), split)) for split in SPLITS] == [3000, 100, 500, 300]
    with pytest.raises(InputError, match="size of the dev set"):
        generate("tense", sizes=Sizes(dev=0))
    with pytest.raises(InputError, match="Use one of: question, "):
        generate("questions")
