"""What one output shows: whether it is right, and which rule it follows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from sys import intern
from typing import TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import Grammar, grammar_of
from stimuli.syntax.inputs import split_input
from stimuli.syntax.parsing import analyse
from stimuli.syntax.phenomena import KINDS, TASK_TOKENS, with_token
from stimuli.syntax.phenomena.base import Examiner
from stimuli.syntax.trees import Tokens, without_brackets

Sentence: TypeAlias = str | Sequence[str]
"""Text with spaces between the tokens, or the tokens."""
Verdict: TypeAlias = tuple[int, ...]
"""`full`, `pos` and `key`, then one of each of the `KINDS`."""

MISSING = -1
_NO_KINDS = dict.fromkeys(KINDS, MISSING)


class Judge:
    """Judges outputs for one input and target, by a given grammar or else a built-in one."""

    def __init__(self, source: Sentence, target: Sentence, grammar: Grammar | None = None):
        tokens, self.target = (tuple(map(intern, _words(text))) for text in (source, target))
        self.task_token = tokens[-1] if tokens and tokens[-1] in TASK_TOKENS else None
        self._grammar = grammar or grammar_of((*tokens[:-1], *self.target))
        self.subject, self._examiner = _by_grammar(tokens, self.target, self._grammar)
        self._right = (" ".join(self.target), self.target)
        self._parts_of_speech = self._grammar.parts_of_speech(self.target)
        self._known_words = None not in self._parts_of_speech

    def verdict(self, output: Sentence) -> Verdict:
        return self._if_right if output in self._right else self._judge(_words(output))

    @cached_property
    def _if_right(self) -> Verdict:
        return self._judge(self.target)

    def _judge(self, words: Tokens) -> Verdict:
        full = words == self.target
        pos = full or (
            len(words) == len(self.target)
            and self._grammar.parts_of_speech(words) == self._parts_of_speech
        )
        key, kinds = (self._examiner or self._first_word)(words, pos)
        return (full, pos if self._known_words else MISSING, key, *{**_NO_KINDS, **kinds}.values())

    def _first_word(self, words: Tokens, pos: bool) -> tuple[bool, Mapping[str, int]]:
        return words[:1] == self.target[:1], {}


def _by_grammar(
    tokens: Tokens, target: Tokens, grammar: Grammar
) -> tuple[str | None, Examiner | None]:
    """The name of the subject's shape and the phenomenon's examiner, if the input parses."""
    try:
        sentence, token = split_input(tokens)
        subject = analyse(sentence, grammar).noun_phrases[0]
    except InputError:
        return None, None
    examiners = (p.examiner(sentence, token, target, grammar) for p in with_token(token))
    return grammar.name_of(subject.words(sentence)), next(filter(None, examiners), None)


def _words(sentence: Sentence) -> Tokens:
    text = sentence if isinstance(sentence, str) else " ".join(sentence)
    words = text.lower().split()
    return without_brackets(words) if "[" in text or "]" in text else tuple(words)
