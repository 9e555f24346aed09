"""Passives (Mueller et al. 2022): `the yak near my newts amused her zebra .` in the passive."""

from enum import IntEnum
from functools import partial
from typing import ClassVar

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import BUILT_IN, Grammar
from stimuli.syntax.parsing import NounPhrase, Structure, analyse
from stimuli.syntax.phenomena.base import (
    Control,
    ErrorTable,
    Examiner,
    Phenomenon,
    Variant,
    joint_shares,
)
from stimuli.syntax.trees import Tokens

MUELLER = BUILT_IN["mueller"]

Moved = IntEnum("Moved", "object second subject other_noun other_word", start=0)
Agent = IntEnum("Agent", "subject shortened other missing", start=0)


def move_object(sentence: Tokens, grammar: Grammar = MUELLER) -> Tokens:
    """The hierarchical passive: the object moves, and the subject follows *by*."""
    structure = analyse(sentence, grammar)
    moved = _object(sentence, structure, grammar)
    return _passive(sentence, moved, structure.noun_phrases[0], grammar)


def move_second(sentence: Tokens, grammar: Grammar = MUELLER) -> Tokens:
    """The linear passive: the second noun phrase moves, and the first follows *by*.

    If the second is inside the subject, the first ends with its noun, and the object is lost.
    """
    structure = analyse(sentence, grammar)
    if _object(sentence, structure, grammar) == structure.noun_phrases[1]:
        return move_object(sentence, grammar)
    first, second = structure.noun_phrases[:2]
    return _passive(sentence, second, _shortened(first), grammar)


def _object(sentence: Tokens, structure: Structure, grammar: Grammar) -> NounPhrase:
    verb = structure.main.finite
    forms = grammar.forms.get(sentence[verb])
    if grammar.category[sentence[verb]] != "Vt" or not forms or sentence[verb] != forms.past:
        raise InputError(
            f"{sentence[verb]!r} has no passive. Use a transitive verb in the past, "
            "as in 'my yak amused the newt'."
        )
    return next(phrase for phrase in structure.noun_phrases if phrase.start > verb)


def _shortened(phrase: NounPhrase) -> NounPhrase:
    return phrase._replace(stop=phrase.head + 1)


def _passive(sentence: Tokens, moved: NounPhrase, agent: NounPhrase, grammar: Grammar) -> Tokens:
    if not (passive := grammar.passive):
        raise InputError("the grammar has no [passive]. Start from that of the task 'passive'.")
    verb = sentence[analyse(sentence, grammar).main.finite]
    auxiliary = getattr(passive, grammar.number[sentence[moved.head]])
    participle = passive.participles.get(verb, verb)
    return (
        *moved.words(sentence),
        auxiliary,
        participle,
        passive.agent,
        *agent.words(sentence),
        ".",
    )


class Passive(Phenomenon):
    name = "passive"
    source = "Mueller et al. (2022)"
    grammar = MUELLER
    copy_token, task_token = "decl", "passiv"
    tasks: ClassVar = {
        "passive": Variant(auxiliaries=False, ambiguous=True),
        "passive_object": Variant(auxiliaries=False, ambiguous=False),
        "passive_second": Variant(auxiliaries=False, ambiguous=False, linear=True),
    }
    key_word = "the first noun of a passive"
    key_measure = "object-noun accuracy"
    control = Control(
        "move-second",
        "A move-second tree is shorter than the target, so it allows no fully right answer.",
    )
    kinds: ClassVar = {"moved": Moved, "agent": Agent}
    error_tables: ClassVar = {
        "moved by agent": ErrorTable(
            "moved",
            partial(joint_shares, rows="moved", columns="agent"),
            "Moved",
            "Gen passives by whose noun was moved to the front (rows) and by what follows “by” "
            "(columns): the whole subject, or the subject shortened to end at its noun. "
            "Move-object is object and subject, and move-second is second and shortened.",
        )
    }

    hierarchical = staticmethod(move_object)
    linear = staticmethod(move_second)

    def is_withheld(self, sentence: Tokens, grammar: Grammar) -> bool:
        """The subject holds another noun phrase, which is then the second."""
        structure = analyse(sentence, grammar)
        return structure.noun_phrases[1].start < structure.main.finite

    def key_word_differs(self, sentence: Tokens, grammar: Grammar) -> bool:
        structure = analyse(sentence, grammar)
        moved, second = _object(sentence, structure, grammar), structure.noun_phrases[1]
        return sentence[moved.head] != sentence[second.head]

    def vocabulary(self, drawn: set[str], finite: set[str], grammar: Grammar) -> set[str]:
        return drawn | (grammar.passive.words if grammar.passive else set())

    def examiner(
        self, sentence: Tokens, token: str, target: Tokens, grammar: Grammar
    ) -> Examiner | None:
        """Where the object's noun is like another, the answer counts as the object's."""
        passive, category = grammar.passive, grammar.category
        if token == self.copy_token or not passive:
            return None
        structure, categories = analyse(sentence, grammar), grammar.parts_of_speech(target)
        if "N" not in categories:
            return None
        try:
            moved = _object(sentence, structure, grammar)
        except InputError:
            return None
        (subject, second), key = structure.noun_phrases[:2], categories.index("N")
        nouns = {
            sentence[subject.head]: Moved.subject,
            sentence[second.head]: Moved.second,
            sentence[moved.head]: Moved.object,
        }
        agents = {
            (*_shortened(subject).words(sentence), "."): Agent.shortened,
            (*subject.words(sentence), "."): Agent.subject,
        }

        def examine(output: Tokens, pos: bool) -> tuple[bool, tuple[int, ...]]:
            # The noun follows the determiner, and any adjectives.
            noun = next((word for word in output[1:] if category.get(word) != "Adj"), "")
            other = Moved.other_noun if category.get(noun) == "N" else Moved.other_word
            be = next((n for n, word in enumerate(output) if category.get(word) == "Be"), None)
            agent = Agent.missing
            if be is not None and output[be + 2 : be + 3] == (passive.agent,):
                agent = agents.get(output[be + 3 :], Agent.other)
            return noun == target[key], (nouns.get(noun, other), agent)

        return examine

    def linear_rival(self, sentence: Tokens, grammar: Grammar) -> Tokens | None:
        """The second noun is fronted, and the object's takes its place. Move-second loses it."""
        if not self.key_word_differs(sentence, grammar):
            return None
        structure = analyse(sentence, grammar)
        second = _shortened(structure.noun_phrases[1])
        moved = _shortened(_object(sentence, structure, grammar))
        exchanged = (
            *sentence[: second.start],
            *moved.words(sentence),
            *sentence[second.stop : moved.start],
            *second.words(sentence),
            *sentence[moved.stop :],
        )
        return move_object(exchanged, grammar)

    def wrong_by_both_rules(self, sentence: Tokens, grammar: Grammar) -> Tokens | None:
        """The subject and the object have swapped roles."""
        subject, moved = analyse(sentence, grammar).noun_phrases[:2]
        if sentence[subject.head] == sentence[moved.head]:
            return None
        return _passive(sentence, subject, moved, grammar)

    def could_give(self, output: Tokens, grammar: Grammar) -> bool:
        return "Be" in grammar.parts_of_speech(output)
