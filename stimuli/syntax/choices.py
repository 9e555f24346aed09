"""Forced choices between two outputs, for a model that was not trained on the tasks."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from stimuli.syntax.examples import Example
from stimuli.syntax.grammar import FORMS, NUMBER
from stimuli.syntax.parsing import analyse
from stimuli.syntax.rules import agree_recent, front, move_first
from stimuli.syntax.tasks import Sizes, generate
from stimuli.syntax.trees import Tokens

_LINEAR = {"quest": move_first, "present": agree_recent}


class Choice(NamedTuple):
    """An input, the hierarchical rule's output, and another."""

    input: Tokens
    target: Tokens
    rival: Tokens


def choices(task: str, count: int, seed: int) -> dict[str, list[Choice]]:
    """`count` choices for `gen` and for `control`, and some to serve as `examples`.

    On gen, the rival is the linear rule's output. Elsewhere the rules agree, and reject the rival.
    """
    data = generate(task, seed, Sizes(train=500, dev=1, test=500 + 40 * count, gen=count))
    return {
        "gen": [Choice(e.input, e.target, _LINEAR[e.input[-1]](e.input[:-1])) for e in data.gen],
        "control": list(islice(_controls(data.test), count)),
        "examples": list(_controls(data.train)),
    }


def _controls(examples: Iterable[Example]) -> Iterator[Choice]:
    """Rivals front the auxiliary of the object's clause, or give the main verb the wrong number."""
    for tokens, target, *_ in examples:
        sentence, task_token = tokens[:-1], tokens[-1]
        if task_token not in _LINEAR or _LINEAR[task_token](sentence) != target:
            continue
        structure = analyse(sentence)
        main, last = structure.main.finite, structure.verbs[-1].finite
        if task_token == "present":
            forms = FORMS[target[main]]
            wrong = forms.plural if NUMBER[target[main]] == "singular" else forms.singular
            yield Choice(tokens, target, (*target[:main], wrong, *target[main + 1 :]))
        elif sentence[last] != sentence[main] and NUMBER[sentence[last]] == NUMBER[sentence[main]]:
            yield Choice(tokens, target, front(sentence, last))
