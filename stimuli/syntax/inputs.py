"""An input is a declarative and a task token. Without a grammar, a built-in one is used."""

from collections.abc import Collection, Sequence

from stimuli.io.errors import InputError
from stimuli.syntax.examples import Example
from stimuli.syntax.grammar import Grammar, grammar_of
from stimuli.syntax.parsing import parse
from stimuli.syntax.phenomena import ASKED_BY, PHENOMENA, TASK_TOKENS, TREE_CONTROLS
from stimuli.syntax.trees import Tokens, Tree, without_brackets


def split_input(tokens: Sequence[str]) -> tuple[Tokens, str]:
    """An input's sentence, with its full stop, and its task token."""
    if len(tokens) < 2 or tokens[-2] != "." or tokens[-1] not in TASK_TOKENS:
        raise InputError(
            f"the input must end in '.' and a task token ({', '.join(TASK_TOKENS)}), "
            "as in 'my yak does read . quest'."
        )
    return tuple(tokens[:-1]), tokens[-1]


def input_tree(tokens: Sequence[str], grammar: Grammar | None = None) -> Tree:
    """The tree of an input."""
    sentence, task_token = split_input(tokens)
    return parse(sentence, grammar), task_token


def implied_token(
    sentence: Tokens, target: Tokens, known: Collection[str], grammar: Grammar | None = None
) -> str:
    """The task token that a sentence and its target stand for, if possible a `known` one."""
    grammar, phenomena = grammar or grammar_of(target), PHENOMENA.values()
    if target == sentence:
        best = max(
            phenomena, key=lambda p: (p.copy_token in known, p.could_take(sentence, grammar))
        )
        return best.copy_token
    tokens = [p.task_token for p in phenomena if p.could_give(target, grammar)]
    return max(tokens, key=lambda token: token in known)


def as_control(example: Example, grammar: Grammar | None = None) -> Example:
    """The same input, with the target and the tree that the linear rule gives it."""
    words = without_brackets(example.input)
    if words[-1] not in TREE_CONTROLS:
        raise InputError(
            f"the linear rule has no tree of its own for {' '.join(words)!r}. "
            f"Use only inputs that end in {' or '.join(map(repr, TREE_CONTROLS))}."
        )
    sentence, token = split_input(words)
    phenomenon = ASKED_BY[token]
    grammar = grammar or phenomenon.grammar
    target = phenomenon.linear(sentence, grammar)
    return example._replace(target=target, target_tree=parse(target, grammar))
