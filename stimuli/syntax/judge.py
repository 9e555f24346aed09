"""What one output shows: whether it is right, and which rule it follows."""

from array import array
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple, TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.beyond_grammar import front_first, with_known_nouns
from stimuli.syntax.grammar import BUILT_IN_PARTS_OF_SPEECH, Grammar, grammar_of
from stimuli.syntax.parsing import analyse
from stimuli.syntax.phenomena import KINDS, PHENOMENA, WITH_TOKEN
from stimuli.syntax.phenomena.base import Examiner, Phenomenon
from stimuli.syntax.phenomena.question import Question
from stimuli.syntax.phenomena.tense import Tense
from stimuli.syntax.trees import Tokens, without_brackets

Sentence: TypeAlias = str | Sequence[str]
"""Text with spaces between the tokens, or the tokens."""
Verdict: TypeAlias = bytes
"""A signed byte for `full`, `pos`, `key`, `linear_full` and `rule`, then for each of `KINDS`."""

Rule = IntEnum("Rule", "hierarchical linear other", start=0)
MISSING = -1
_QUESTION = PHENOMENA[Question.name]


class KeyWord(NamedTuple):
    """Which word of an output is its key word, and how that is known."""

    description: str
    measure: str = "key-word accuracy"
    position: int | None = None
    """From 0; or None, where a phenomenon finds the word by its grammar."""


_KEY_WORDS = {name: KeyWord(p.key_word, p.key_measure) for name, p in PHENOMENA.items()}
FIRST_WORD = _KEY_WORDS[Question.name]._replace(position=0)
MAIN_VERB = _KEY_WORDS[Tense.name]
_AMONG_NEW_NOUNS = KeyWord("the main verb, with unknown words taken as nouns", Tense.key_measure)
_FIRST_DIFFERENCE = "the first word at which the target and the linear rule's output differ"


class Rules(NamedTuple):
    """The first place at which two rules' outputs differ, and where the linear one comes from."""

    position: int
    hierarchical_word: str
    linear: Tokens
    source: str


class Judge:
    """Judges outputs for one input and target, by a given grammar or else a built-in one.

    `linear` is the linear rule's output and `key_word` a position from 1, if a researcher gave
    them. `auxiliaries` gives the words that the questions of the same set start with.
    """

    def __init__(
        self,
        source: Tokens,
        target: Tokens,
        grammar: Grammar | None,
        *,
        linear: Tokens,
        key_word: int | None,
        auxiliaries: Callable[[], Collection[str]],
    ):
        self._target, self._target_text = target, " ".join(target)
        self._if_right: Verdict | None = None
        self._part_of_speech = grammar.part_of_speech if grammar else BUILT_IN_PARTS_OF_SPEECH
        self.task_token = source[-1] if source and source[-1] in WITH_TOKEN else None
        grammar = grammar or grammar_of(source[:-1] + target)
        self._known_words = grammar.vocabulary.issuperset(target)
        self.subject, self._phenomenon, self._examiner = _by_grammar(source, target, grammar)
        self._main_verb = None if self._examiner else _among_new_nouns(source, target, grammar)
        self.rules = self._rules(source, grammar, linear, auxiliaries)
        self.key = self._key(key_word, linear)

    @property
    def has_kinds(self) -> bool:
        """Whether the error tables count this sentence."""
        return bool(self._examiner and self._examiner(self._target, True)[1])

    def verdict(self, output: Sentence) -> Verdict:
        if output not in (self._target_text, self._target):
            return self._judge(words_of(output))
        if self._if_right is None:
            self._if_right = self._judge(self._target)
        return self._if_right

    def _judge(self, words: Tokens) -> Verdict:
        target, part_of_speech = self._target, self._part_of_speech.get
        full = words == target
        pos = full or (len(words) == len(target) and _same_parts(words, target, part_of_speech))
        key, kinds = self._examiner(words, pos) if self._examiner else (MISSING, ())
        if self.key is None:
            key = MISSING
        elif (place := self.key.position) is not None:
            key = words[place : place + 1] == target[place : place + 1]
        elif self._main_verb:
            key = self._main_verb(words, pos)[0]
        known_pos = pos if self._known_words else MISSING
        return _verdict(full, known_pos, key, self._followed(words), self._phenomenon, kinds)

    def _followed(self, words: Tokens) -> tuple[int, int]:
        """`linear_full` and `rule`."""
        if self.rules is None:
            return MISSING, MISSING
        position, hierarchical_word, linear, _ = self.rules
        word = words[position] if position < len(words) else None
        if word == hierarchical_word:
            return False, Rule.hierarchical
        if word == linear[position]:
            return words == linear, Rule.linear
        return False, Rule.other

    def _key(self, number: int | None, linear: Tokens) -> KeyWord | None:
        """What a researcher states comes first. Where that does not apply, nothing replaces it."""
        if number is not None:
            if number > len(self._target):
                return None
            return KeyWord(f"word {number} of the output", position=number - 1)
        if linear:
            return KeyWord(_FIRST_DIFFERENCE, position=self.rules.position) if self.rules else None
        if self.task_token == Question.task_token or self._phenomenon is _QUESTION:
            return FIRST_WORD
        if self._main_verb:
            return _AMONG_NEW_NOUNS
        return _KEY_WORDS[self._phenomenon.name] if self._phenomenon else None

    def _rules(
        self,
        source: Tokens,
        grammar: Grammar,
        linear: Tokens,
        auxiliaries: Callable[[], Collection[str]],
    ) -> Rules | None:
        """None unless both rules' outputs are known, and differ."""
        hierarchical, phenomenon = self._target, self._phenomenon
        if linear:
            origin = "that of the gen file's last column"
        elif phenomenon and self.task_token == phenomenon.task_token:
            sentence = source[:-1]
            if not phenomenon.is_withheld(sentence, grammar):
                return None
            hierarchical = phenomenon.hierarchical(sentence, grammar)
            linear, origin = phenomenon.linear(sentence, grammar), "that of our grammar"
        elif self.task_token == Question.task_token:
            linear = front_first(source, self._target, auxiliaries())
            origin = "to front the first of the words that the gen set's questions start with"
        if not linear or self._target not in (hierarchical, linear):
            return None
        for position, (word, other) in enumerate(zip(hierarchical, linear, strict=False)):
            if word != other:
                return Rules(position, word, linear, origin)
        return None


def words_of(sentence: Sentence) -> Tokens:
    """Lower-case tokens, without brackets."""
    text = sentence if isinstance(sentence, str) else " ".join(sentence)
    words = text.lower().split()
    return without_brackets(words) if "[" in text or "]" in text else tuple(words)


def _by_grammar(
    source: Tokens, target: Tokens, grammar: Grammar
) -> tuple[str | None, Phenomenon | None, Examiner | None]:
    """If the input parses: its subject's shape, and any phenomenon that scores it, and how."""
    if source[-2:-1] != (".",) or source[-1] not in WITH_TOKEN:
        return None, None, None
    sentence, token = source[:-1], source[-1]
    try:
        subject = grammar.phrase_names.get(analyse(sentence, grammar).subject_categories)
    except InputError:
        return None, None, None
    for phenomenon in WITH_TOKEN[token]:
        if examiner := phenomenon.examiner(sentence, token, target, grammar):
            return subject, phenomenon, examiner
    # McCoy et al. (2020) count the first word of the question task's declaratives too.
    is_copy = token == Question.copy_token and target == sentence
    if is_copy and _QUESTION.could_take(sentence, grammar):
        return subject, _QUESTION, None
    return subject, None, None


def _among_new_nouns(source: Tokens, target: Tokens, grammar: Grammar) -> Examiner | None:
    """For tense. Renamed nouns hide their number, but not which verb is the main one."""
    if not source or source[-1] not in (Tense.copy_token, Tense.task_token):
        return None
    source, target = (with_known_nouns(side, grammar) for side in (source, target))
    *_, examiner = _by_grammar(source, target, grammar)
    if examiner is None:
        return None
    wanted = grammar.parts_of_speech(target)

    def examine(output: Tokens, _: bool) -> tuple[bool, tuple[int, ...]]:
        words = with_known_nouns(output, grammar)
        return examiner(words, grammar.parts_of_speech(words) == wanted)[0], ()

    return examine


def _same_parts(one: Tokens, other: Tokens, part_of_speech: Callable[[str], str | None]) -> bool:
    for word, wanted in zip(one, other, strict=True):
        if word != wanted and part_of_speech(word) != part_of_speech(wanted):
            return False
    return True


@cache
def _verdict(
    full: bool,
    pos: int,
    key: int,
    followed: tuple[int, int],
    phenomenon: Phenomenon | None,
    kinds: tuple[int, ...],
) -> Verdict:
    """There are only a few hundred different ones, so each is put together once."""
    columns = dict.fromkeys(KINDS, MISSING)
    if phenomenon and kinds:
        columns.update(zip(phenomenon.kinds, kinds, strict=True))
    return array("b", [full, pos, key, *followed, *columns.values()]).tobytes()
