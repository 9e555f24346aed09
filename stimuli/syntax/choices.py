"""Forced choices between two outputs, for a model that was not trained on the tasks."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from stimuli.syntax.examples import Example
from stimuli.syntax.phenomena.base import Phenomenon
from stimuli.syntax.tasks import TASKS, Sizes, generate
from stimuli.syntax.trees import Tokens


class ForcedChoice(NamedTuple):
    """An input, the hierarchical rule's output, and another."""

    input: Tokens
    target: Tokens
    rival: Tokens


def choices(task: str, count: int, seed: int) -> dict[str, list[ForcedChoice]]:
    """`count` choices for `gen` and for `control`, and some to serve as `examples`.

    On gen, the rival follows the linear rule. Elsewhere the rules agree, and reject the rival.
    """
    data = generate(task, seed, Sizes(train=500, dev=1, test=500 + 40 * count, gen=20 + 2 * count))
    phenomenon = TASKS[task].source.phenomenon
    return {
        "gen": list(islice(_critical(data.gen, phenomenon), count)),
        "control": list(islice(_controls(data.test, phenomenon), count)),
        "examples": list(_controls(data.train, phenomenon)),
    }


def _critical(examples: Iterable[Example], phenomenon: Phenomenon) -> Iterator[ForcedChoice]:
    for tokens, target, *_ in examples:
        if rival := phenomenon.linear_rival(tokens[:-1], phenomenon.grammar):
            yield ForcedChoice(tokens, target, rival)


def _controls(examples: Iterable[Example], phenomenon: Phenomenon) -> Iterator[ForcedChoice]:
    grammar = phenomenon.grammar
    for tokens, target, *_ in examples:
        sentence = tokens[:-1]
        if tokens[-1] != phenomenon.task_token or phenomenon.linear(sentence, grammar) != target:
            continue
        if rival := phenomenon.wrong_by_both_rules(sentence, grammar):
            yield ForcedChoice(tokens, target, rival)
