"""What one output shows: whether it is right, and which rule it follows."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from sys import intern
from typing import TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import CATEGORY, FAMILY, FORMS, NUMBER
from stimuli.syntax.parsing import Structure, analyse, split_input
from stimuli.syntax.rules import agree_recent, agree_subject
from stimuli.syntax.trees import Tokens, without_brackets

Sentence: TypeAlias = str | Sequence[str]
"""Text with spaces between the tokens, or the tokens."""
Verdict: TypeAlias = tuple[int, ...]
"""`full`, `pos` and `key`, then one of each of the `KINDS`."""

Fronted = IntEnum("Fronted", "main first other_auxiliary other_word", start=0)
Deleted = IntEnum("Deleted", "main first neither other", start=0)
MainVerb = IntEnum("MainVerb", "agree_subject agree_recent other_verb wrong_pos", start=0)
Number = IntEnum("Number", "right wrong neither", start=0)
KINDS: dict[str, type[IntEnum]] = {
    "fronted": Fronted,
    "deleted": Deleted,
    "main_verb": MainVerb,
    "number": Number,
}
MISSING = -1

_PART_OF_SPEECH = CATEGORY | {word: "V" for word in FORMS if CATEGORY[word] != "Aux"}


class Judge:
    """Judges outputs for one input and target. This one needs no grammar."""

    def __init__(self, source: Tokens, target: Tokens, structure: Structure | None):
        self.task_token = source[-1] if source and source[-1] in FAMILY else None
        self.subject = structure.subject_shape if structure else None
        self.target = target
        self._right = (" ".join(target), target)
        self.parts_of_speech = _parts_of_speech(target)
        self.known_words = None not in self.parts_of_speech

    def verdict(self, output: Sentence) -> Verdict:
        return self._if_right if output in self._right else self._judge(_words(output))

    @cached_property
    def _if_right(self) -> Verdict:
        return self._judge(self.target)

    def _judge(self, words: Tokens) -> Verdict:
        full = words == self.target
        pos = full or (
            len(words) == len(self.target) and _parts_of_speech(words) == self.parts_of_speech
        )
        return (full, pos if self.known_words else MISSING, *self.details(words, pos))

    def details(self, words: Tokens, pos: bool) -> Verdict:
        """`key` and the `KINDS`."""
        return words[:1] == self.target[:1], MISSING, MISSING, MISSING, MISSING


class _QuestionJudge(Judge):
    """Where the main and the first auxiliary are alike, the answer counts as the main one."""

    def __init__(self, source: Tokens, target: Tokens, structure: Structure):
        super().__init__(source, target, structure)
        clause, first, main = source[:-2], structure.verbs[0].finite, structure.main.finite
        self.fronted = {clause[first]: Fronted.first, clause[main]: Fronted.main}
        self.deleted = {
            (*clause, "?"): Deleted.neither,
            (*clause[:first], *clause[first + 1 :], "?"): Deleted.first,
            (*clause[:main], *clause[main + 1 :], "?"): Deleted.main,
        }

    def details(self, words: Tokens, pos: bool) -> Verdict:
        word = words[0] if words else ""
        other = Fronted.other_auxiliary if CATEGORY.get(word) == "Aux" else Fronted.other_word
        fronted, deleted = self.fronted.get(word, other), self.deleted.get(words[1:], Deleted.other)
        return words[:1] == self.target[:1], fronted, deleted, MISSING, MISSING


class _TenseJudge(Judge):
    """An output with the wrong parts of speech has no main verb to judge."""

    def __init__(self, source: Tokens, target: Tokens, structure: Structure):
        super().__init__(source, target, structure)
        self.main = structure.main.finite
        self.forms = {
            agree_recent(source[:-1])[self.main]: MainVerb.agree_recent,
            agree_subject(source[:-1])[self.main]: MainVerb.agree_subject,
        }

    def details(self, words: Tokens, pos: bool) -> Verdict:
        wanted = self.target[self.main]
        verb = words[self.main] if pos else ""
        if self.task_token == "past":
            return verb == wanted, MISSING, MISSING, MISSING, MISSING
        form = self.forms.get(verb, MainVerb.other_verb) if pos else MainVerb.wrong_pos
        if verb not in NUMBER:
            number = Number.neither
        else:
            number = Number.right if NUMBER[verb] == NUMBER.get(wanted) else Number.wrong
        return verb == wanted, MISSING, MISSING, form, number


def judge_for(source: Sentence, target: Sentence) -> Judge:
    """The most telling judge that an input and its target allow."""
    tokens, answer = (tuple(map(intern, _words(sentence))) for sentence in (source, target))
    try:
        sentence, task_token = split_input(tokens)
        structure = analyse(sentence)
    except InputError:
        return Judge(tokens, answer, None)
    has_auxiliaries = all(CATEGORY[sentence[verb.finite]] == "Aux" for verb in structure.verbs)
    if task_token == "quest" and has_auxiliaries:
        return _QuestionJudge(tokens, answer, structure)
    if FAMILY[task_token] == "tense" and _parts_of_speech(sentence) == _parts_of_speech(answer):
        return _TenseJudge(tokens, answer, structure)
    return Judge(tokens, answer, structure)


def _words(sentence: Sentence) -> Tokens:
    text = sentence if isinstance(sentence, str) else " ".join(sentence)
    words = text.lower().split()
    return without_brackets(words) if "[" in text or "]" in text else tuple(words)


def _parts_of_speech(words: Tokens) -> list[str | None]:
    return list(map(_PART_OF_SPEECH.get, words))
