"""What one output shows: whether it is right, and which rule it follows."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from sys import intern
from typing import NamedTuple, TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.beyond_grammar import front_first, with_known_nouns
from stimuli.syntax.grammar import Grammar, grammar_of
from stimuli.syntax.inputs import split_input
from stimuli.syntax.parsing import analyse
from stimuli.syntax.phenomena import ASKED_BY, KINDS, TASK_TOKENS, with_token
from stimuli.syntax.phenomena.base import Examiner
from stimuli.syntax.phenomena.question import Question
from stimuli.syntax.phenomena.tense import Tense
from stimuli.syntax.trees import Tokens, without_brackets

Sentence: TypeAlias = str | Sequence[str]
"""Text with spaces between the tokens, or the tokens."""
Verdict: TypeAlias = tuple[int, ...]
"""`full`, `pos`, `key`, `linear_full` and `rule`, then one of each of the `KINDS`."""

Rule = IntEnum("Rule", "hierarchical linear other", start=0)
MISSING = -1
_NO_KINDS = dict.fromkeys(KINDS, MISSING)


class KeyWord(NamedTuple):
    """Which word of an output is its key word, and how that is known."""

    description: str
    measure: str = "key-word accuracy"
    position: int | None = None
    """From 0; or None, where a phenomenon finds the word by its grammar."""


FIRST_WORD = KeyWord(Question.key_word, Question.key_measure, 0)
MAIN_VERB = KeyWord(Tense.key_word, Tense.key_measure)
_AMONG_NEW_NOUNS = KeyWord("the main verb, with unknown words taken as nouns", Tense.key_measure)
_FIRST_DIFFERENCE = "the first word at which the target and the linear rule's output differ"


class Rules(NamedTuple):
    """The outputs of two rules, the first word at which they differ, and where they come from."""

    hierarchical: Tokens
    linear: Tokens
    position: int
    source: str


class Judge:
    """Judges outputs for one input and target, by a given grammar or else a built-in one.

    `linear` is the linear rule's output and `key_word` a position from 1, if a researcher gave
    them. `auxiliaries` are the words that the questions of the same set start with.
    """

    def __init__(
        self,
        source: Tokens,
        target: Tokens,
        grammar: Grammar | None = None,
        *,
        linear: Tokens = (),
        key_word: int | None = None,
        auxiliaries: Collection[str] = (),
    ):
        self._source, self.target = (tuple(map(intern, words)) for words in (source, target))
        self.task_token = source[-1] if source and source[-1] in TASK_TOKENS else None
        self._grammar = grammar or grammar_of((*source[:-1], *target))
        self.subject, self._examiner, by_grammar = _by_grammar(source, target, self._grammar)
        self._right = (" ".join(target), self.target)
        self._parts_of_speech = self._grammar.parts_of_speech(target)
        self._known_words = None not in self._parts_of_speech
        self._main_verb = None if self._examiner else self._main_verb_among_new_nouns()
        self.rules = self._rules(linear, auxiliaries)
        self.key = self._key(key_word, linear, by_grammar)

    @property
    def has_kinds(self) -> bool:
        """Whether the error tables count this sentence."""
        return bool(self._examiner and self._examiner(self.target, True)[1])

    def verdict(self, output: Sentence) -> Verdict:
        return self._if_right if output in self._right else self._judge(words_of(output))

    @cached_property
    def _if_right(self) -> Verdict:
        return self._judge(self.target)

    def _judge(self, words: Tokens) -> Verdict:
        full = words == self.target
        pos = full or (
            len(words) == len(self.target)
            and self._grammar.parts_of_speech(words) == self._parts_of_speech
        )
        key: int = MISSING
        kinds: Mapping[str, int] = {}
        if self._examiner:
            key, kinds = self._examiner(words, pos)
        if self.key is None:
            key = MISSING
        elif self.key.position is not None:
            key = _same_word(words, self.target, self.key.position)
        elif self._main_verb:
            key = self._main_verb(words, pos)[0]
        known_pos = pos if self._known_words else MISSING
        return (full, known_pos, key, *self._followed(words), *{**_NO_KINDS, **kinds}.values())

    def _followed(self, words: Tokens) -> tuple[int, int]:
        """`linear_full` and `rule`."""
        if self.rules is None:
            return MISSING, MISSING
        if _same_word(words, self.rules.hierarchical, self.rules.position):
            return False, Rule.hierarchical
        if _same_word(words, self.rules.linear, self.rules.position):
            return words == self.rules.linear, Rule.linear
        return False, Rule.other

    def _key(
        self, number: int | None, linear: Tokens, by_grammar: KeyWord | None
    ) -> KeyWord | None:
        """What a researcher states comes first. Where that does not apply, nothing replaces it."""
        if number is not None:
            is_there = number <= len(self.target)
            return (
                KeyWord(f"word {number} of the output", position=number - 1) if is_there else None
            )
        if linear:
            return KeyWord(_FIRST_DIFFERENCE, position=self.rules.position) if self.rules else None
        if self.task_token == Question.task_token:
            return FIRST_WORD
        return _AMONG_NEW_NOUNS if self._main_verb else by_grammar

    def _rules(self, linear: Tokens, auxiliaries: Collection[str]) -> Rules | None:
        """None unless both rules' outputs are known, and differ."""
        sentence, phenomenon = self._source[:-1], ASKED_BY.get(self.task_token or "")
        hierarchical = self.target
        if linear:
            source = "that of the gen file's last column"
        elif phenomenon and self._examiner:
            hierarchical = phenomenon.hierarchical(sentence, self._grammar)
            linear, source = phenomenon.linear(sentence, self._grammar), "that of our grammar"
        else:
            linear = front_first(self._source, self.target, auxiliaries)
            source = "to front the first of the words that the gen set's questions start with"
        if not linear or self.target not in (hierarchical, linear):
            return None
        pairs = enumerate(zip(hierarchical, linear, strict=False))
        position = next((place for place, (one, other) in pairs if one != other), None)
        return None if position is None else Rules(hierarchical, linear, position, source)

    def _main_verb_among_new_nouns(self) -> Examiner | None:
        """Renamed nouns hide their number, but not which verb is the main one."""
        if self.task_token not in (Tense.copy_token, Tense.task_token):
            return None
        grammar = self._grammar
        source, target = (with_known_nouns(side, grammar) for side in (self._source, self.target))
        _, examiner, _ = _by_grammar(source, target, grammar)
        if examiner is None:
            return None
        wanted = grammar.parts_of_speech(target)

        def examine(output: Tokens, _: bool) -> tuple[bool, Mapping[str, int]]:
            words = with_known_nouns(output, grammar)
            return examiner(words, grammar.parts_of_speech(words) == wanted)[0], {}

        return examine


def words_of(sentence: Sentence) -> Tokens:
    """Lower-case tokens, without brackets."""
    text = sentence if isinstance(sentence, str) else " ".join(sentence)
    words = text.lower().split()
    return without_brackets(words) if "[" in text or "]" in text else tuple(words)


def _by_grammar(
    tokens: Tokens, target: Tokens, grammar: Grammar
) -> tuple[str | None, Examiner | None, KeyWord | None]:
    """If the input parses: its subject's shape, and its phenomenon's examiner and key word."""
    try:
        sentence, token = split_input(tokens)
        subject = grammar.name_of(analyse(sentence, grammar).noun_phrases[0].words(sentence))
    except InputError:
        return None, None, None
    for phenomenon in with_token(token):
        if examiner := phenomenon.examiner(sentence, token, target, grammar):
            return subject, examiner, KeyWord(phenomenon.key_word, phenomenon.key_measure)
    # McCoy et al. (2020) count the first word of the question task's declaratives too.
    is_copy = token == Question.copy_token and target == sentence
    if is_copy and ASKED_BY[Question.task_token].could_take(sentence, grammar):
        return subject, None, FIRST_WORD
    return subject, None, None


def _same_word(one: Tokens, other: Tokens, position: int) -> bool:
    return one[position : position + 1] == other[position : position + 1]
