import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimuli import InputError
from stimuli.syntax import parse_input
from stimuli.syntax.inputs import as_control, input_tree
from stimuli.syntax.parsing import parse
from stimuli.syntax.trees import bracketed, from_brackets, leaves, right_branching

trees = st.recursive(st.sampled_from("abc"), lambda child: st.tuples(child, child))


def shown(tree):
    return tree if isinstance(tree, str) else f"[{shown(tree[0])} {shown(tree[1])}]"


@pytest.mark.parametrize(
    "tree",
    [
        "[[[[my yak] [by [the newt]]] [does read]] .]",
        "[[[[my yak] [that [does [amuse [the newt]]]]] [does read]] .]",
        "[[[[my yak] [that [[the newt] [does amuse]]]] [does read]] .]",
        "[[[[my yak] [that [[the newt] amuses]]] smiles] .]",
        "[[does [[my yak] [amuse [the newt]]]] ?]",
        "[[doesn't [[[my yak] [that [does read]]] wait]] ?]",
        "[[does [[[my yak] [that read]] [doesn't wait]]] ?]",
        "[[[[my yak] [by [[the newt] [that reads]]]] smiles] .]",
        "[[[[[my yak] [that reads]] [by [the newt]]] smiles] .]",
    ],
)
def test_a_sentence_gets_its_tree(tree):
    assert shown(parse(re.sub(r"[][]", "", tree).split())) == tree


def test_the_forms_of_an_input():
    text = "my yak that does read doesn't wait . quest"
    tokens = text.split()
    assert shown(input_tree(tokens)) == "[[[[[my yak] [that [does read]]] [doesn't wait]] .] quest]"
    control = as_control(parse_input(text, task="question"))
    assert shown(control.target_tree) == "[[does [[[my yak] [that read]] [doesn't wait]]] ?]"
    assert shown(right_branching(tokens[:4])) == "[my [yak [that does]]]"


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("yak my does read .", "word 1 is 'yak', where a determiner should be"),
        ("my yak does amuse .", "word 5 is '.', where a determiner should be"),
        ("my yak that the newt reads waits .", "'reads', where a transitive verb should be"),
        ("does my yak read .", "where '?' should be"),
        ("my yak reads . my", "where the end should be"),
        ("my yak reads", "it ends where '.' should follow"),
        ("my dog reads .", "'dog' is not a word of the grammar"),
    ],
)
def test_a_failed_parse_says_where(sentence, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse(sentence.split())


@given(trees)
def test_brackets_spell_out_the_tree(tree):
    tokens = bracketed(tree)
    assert from_brackets(tokens) == from_brackets(("[", *tokens, "]")) == tree
    assert leaves(tree) == tuple(token for token in tokens if token not in "[]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[ a b c", "never closed"), ("a ] b", "closes nothing"), ("[ a b c ] d", "3 children")],
)
def test_broken_brackets_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        from_brackets(text.split())
