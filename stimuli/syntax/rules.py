"""The four rules. Each turns a declarative, with its full stop, into a target."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.examples import Example
from stimuli.syntax.grammar import CATEGORY, FORMS, NUMBER
from stimuli.syntax.parsing import analyse, parse, split_input
from stimuli.syntax.trees import Tokens, Tree, leaves, without_brackets

Rule: TypeAlias = Callable[[Tokens], Tokens]


def move_main(sentence: Tokens) -> Tokens:
    """The hierarchical question: front the main clause's auxiliary."""
    return front(sentence, analyse(sentence).main.finite)


def move_first(sentence: Tokens) -> Tokens:
    """The linear question: front the first auxiliary."""
    return front(sentence, analyse(sentence).verbs[0].finite)


def agree_subject(sentence: Tokens) -> Tokens:
    """The hierarchical present tense: each verb agrees with its own subject."""
    return _inflect(sentence, {verb.finite: verb.subject for verb in analyse(sentence).verbs})


def agree_recent(sentence: Tokens) -> Tokens:
    """The linear present tense: each verb agrees with the nearest noun before it."""
    return _inflect(sentence, {verb.finite: verb.recent for verb in analyse(sentence).verbs})


def move_first_tree(tokens: Sequence[str]) -> Tree:
    """The tree of the move-first question for an input such as `my yak does read . quest`."""
    sentence, _ = split_input(without_brackets(tokens))
    return parse(move_first(sentence))


def as_move_first(example: Example) -> Example:
    """A question's input, with the target and the tree that the linear rule gives it."""
    if example.input[-1] != "quest":
        raise InputError("only a question has a move-first tree. Use inputs that end in 'quest'.")
    tree = move_first_tree(example.input)
    return example._replace(target=leaves(tree), target_tree=tree)


def front(sentence: Tokens, position: int) -> Tokens:
    """The question that starts with the auxiliary at this position."""
    if CATEGORY[sentence[position]] != "Aux":
        raise InputError(
            f"{sentence[position]!r} has no auxiliary to front. "
            "Put one before each verb, as in 'my yak does read'."
        )
    return (sentence[position], *sentence[:position], *sentence[position + 1 : -1], "?")


def _inflect(sentence: Tokens, agrees_with: dict[int, int]) -> Tokens:
    words = list(sentence)
    for verb, noun in agrees_with.items():
        words[verb] = getattr(FORMS[words[verb]], NUMBER[words[noun]])
    return tuple(words)
