"""From a sentence to its tree, and to which verb has which subject.

    sentence     clause .  |  Aux clause ?
    clause       noun-phrase verb-phrase
    verb-phrase  (Aux) Vi  |  (Aux) Vt noun-phrase  |  Be Vt Prep noun-phrase
    noun-phrase  Det Adj* N modifier*
    modifier     Prep noun-phrase  |  Rel verb-phrase  |  Rel noun-phrase (Aux) Vt

Auxiliaries are optional and agreement is not checked, so the targets of all rules parse.
A generated sentence has just one parse. Phrases may also nest deeper than generated ones do;
a modifier then attaches to the nearest noun phrase that can take it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import Grammar, grammar_of
from stimuli.syntax.trees import Tokens, Tree

_Outline: TypeAlias = int | tuple["_Outline", "_Outline"]
"""A tree with positions in place of words."""

_NAMES = {
    "Det": "a determiner",
    "N": "a noun",
    "Prep": "a preposition",
    "Vi": "an intransitive verb",
    "Vt": "a transitive verb",
}


class Verb(NamedTuple):
    """Three positions in a sentence."""

    finite: int
    """The word that carries tense: the verb's auxiliary, or else the verb."""
    subject: int
    recent: int
    """The nearest noun before the verb."""


class NounPhrase(NamedTuple):
    """Positions in a sentence: the first word, the noun, and the word after the last."""

    start: int
    head: int
    stop: int

    def words(self, sentence: Tokens) -> Tokens:
        return sentence[self.start : self.stop]


class Structure(NamedTuple):
    """What all sentences with the same sequence of categories share."""

    outline: _Outline
    verbs: tuple[Verb, ...]
    main: Verb
    noun_phrases: tuple[NounPhrase, ...]
    """In the order of their first words, so the subject is the first."""
    subject_categories: tuple[str | None, ...]
    """Without auxiliaries, which some tasks leave out."""
    has_auxiliaries: bool
    """Whether every verb has one."""

    def constituents(self) -> set[tuple[int, int]]:
        """For each node of the tree, the position of its first word and the one after its last."""
        found = set()

        def visit(node: _Outline) -> tuple[int, int]:
            span = (
                (node, node + 1)
                if isinstance(node, int)
                else (visit(node[0])[0], visit(node[1])[1])
            )
            found.add(span)
            return span

        visit(self.outline)
        return found


def parse(sentence: Sequence[str], grammar: Grammar | None = None) -> Tree:
    """The tree of any rule's input or target, by a given grammar or else a built-in one."""
    return _fill(analyse(tuple(sentence), grammar or grammar_of(sentence)).outline, sentence)


@lru_cache(maxsize=4)  # Rules and scoring ask about the same sentence several times in a row.
def analyse(sentence: Tokens, grammar: Grammar) -> Structure:
    """The structure of a sentence that ends in `.` or `?`."""
    try:
        return structure_of(tuple(map(grammar.category.get, sentence)))
    except Stuck as stuck:
        position, expected = stuck.args
        if position == len(sentence):
            cause = f"it ends where {expected} should follow"
        elif sentence[position] in grammar.category:
            cause = f"word {position + 1} is {sentence[position]!r}, where {expected} should be"
        else:
            cause = f"{sentence[position]!r} is not a word of the grammar"
        raise InputError(
            f"cannot parse {' '.join(sentence)!r}: {cause}. "
            "Reword the sentence, or give its tree with [ and ]."
        ) from None


@lru_cache(maxsize=4096)
def structure_of(categories: tuple[str | None, ...]) -> Structure:
    """Parse a sequence of categories. A whole task has only about a hundred different ones."""
    return _Parser(categories).sentence()


def _fill(outline: _Outline, words: Sequence[str]) -> Tree:
    if isinstance(outline, int):
        return words[outline]
    return _fill(outline[0], words), _fill(outline[1], words)


class Stuck(Exception):
    """The position at which parsing failed, and what was expected there."""


class _Parser:
    """Recursive descent. The next category always decides, so nothing is tried twice."""

    def __init__(self, categories: tuple[str | None, ...]):
        self.categories = categories
        self.position = 0
        self.recent_noun = 0
        self.verbs: list[Verb] = []
        self.noun_phrases: list[NounPhrase] = []

    def sentence(self) -> Structure:
        fronted = self.optional("Aux")
        subject, head = self.noun_phrase()
        main = len(self.verbs)
        clause: _Outline = (subject, self.verb_phrase(head))
        if fronted is None:
            outline = (clause, self.take("."))
        else:
            outline = ((fronted, clause), self.take("?"))
        if self.position < len(self.categories):
            raise Stuck(self.position, "the end")
        noun_phrases = tuple(sorted(self.noun_phrases))
        of_subject = self.categories[noun_phrases[0].start : noun_phrases[0].stop]
        return Structure(
            outline,
            tuple(self.verbs),
            self.verbs[main],
            noun_phrases,
            subject_categories=tuple(category for category in of_subject if category != "Aux"),
            has_auxiliaries=all(self.categories[verb.finite] == "Aux" for verb in self.verbs),
        )

    def noun_phrase(self) -> tuple[_Outline, int]:
        """The phrase and its head."""
        determiner = self.take("Det")
        phrase: _Outline = (determiner, self.noun())
        head = self.recent_noun
        while self.sees("Prep", "Rel"):
            phrase = (phrase, self.modifier(head))
        self.noun_phrases.append(NounPhrase(determiner, head, self.position))
        return phrase, head

    def noun(self) -> _Outline:
        if self.sees("Adj"):
            return self.take("Adj"), self.noun()
        self.recent_noun = self.take("N")
        return self.recent_noun

    def modifier(self, head: int) -> _Outline:
        if self.sees("Prep"):
            return self.take("Prep"), self.noun_phrase()[0]
        relativizer = self.take("Rel")
        if not self.sees("Det"):
            return relativizer, self.verb_phrase(head)
        subject, own_head = self.noun_phrase()
        return relativizer, (subject, self.verb_phrase(own_head, object_gap=True))

    def verb_phrase(self, subject: int, *, object_gap: bool = False) -> _Outline:
        self.verbs.append(Verb(self.position, subject, self.recent_noun))
        if self.sees("Be") and not object_gap:
            return self.take("Be"), (self.take("Vt"), (self.take("Prep"), self.noun_phrase()[0]))
        auxiliary = self.optional("Aux")
        phrase: _Outline
        if object_gap:
            phrase = self.take("Vt")
        elif self.sees("Vt"):
            phrase = (self.take("Vt"), self.noun_phrase()[0])
        else:
            phrase = self.take("Vi", "Vt")
        return phrase if auxiliary is None else (auxiliary, phrase)

    def sees(self, *wanted: str) -> bool:
        return self.position < len(self.categories) and self.categories[self.position] in wanted

    def take(self, *wanted: str) -> int:
        if not self.sees(*wanted):
            raise Stuck(self.position, " or ".join(_NAMES.get(c, repr(c)) for c in wanted))
        self.position += 1
        return self.position - 1

    def optional(self, wanted: str) -> int | None:
        return self.take(wanted) if self.sees(wanted) else None
