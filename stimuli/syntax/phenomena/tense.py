"""Tense reinflection (McCoy et al. 2020): `my zebra by the yaks swam .` in the present."""

from enum import IntEnum
from typing import ClassVar

from stimuli.syntax.grammar import MCCOY, Grammar
from stimuli.syntax.parsing import Verb, analyse
from stimuli.syntax.phenomena.base import Examiner, Phenomenon, Variant, present_forms, shares_table
from stimuli.syntax.trees import Tokens

MainVerb = IntEnum("MainVerb", "agree_subject agree_recent other_verb wrong_pos", start=0)
Number = IntEnum("Number", "right wrong neither", start=0)


def agree_subject(sentence: Tokens, grammar: Grammar = MCCOY) -> Tokens:
    """The hierarchical present tense: each verb agrees with its own subject."""
    words = list(sentence)
    for verb, subject, _ in analyse(sentence, grammar).verbs:
        words[verb] = _agreeing(words[verb], words[subject], grammar)
    return tuple(words)


def agree_recent(sentence: Tokens, grammar: Grammar = MCCOY) -> Tokens:
    """The linear present tense: each verb agrees with the nearest noun before it."""
    words = list(sentence)
    for verb, _, recent in analyse(sentence, grammar).verbs:
        words[verb] = _agreeing(words[verb], words[recent], grammar)
    return tuple(words)


def _agreeing(verb: str, noun: str, grammar: Grammar) -> str:
    forms = grammar.forms[verb]
    return forms.singular if grammar.number[noun] == "singular" else forms.plural


def _is_misled(sentence: Tokens, verb: Verb, grammar: Grammar) -> bool:
    return grammar.number[sentence[verb.subject]] != grammar.number[sentence[verb.recent]]


_AMBIGUOUS = Variant(
    auxiliaries=False, ambiguous=True, weights="tense", gen_weights="tense", test_first=True
)
_UNAMBIGUOUS = Variant(auxiliaries=False, ambiguous=False, test_first=True)


class Tense(Phenomenon):
    name = "tense"
    source = "McCoy et al. (2020)"
    grammar = MCCOY
    copy_token, task_token = "past", "present"
    tasks: ClassVar = {
        "tense": _AMBIGUOUS,
        "tense_subject": _UNAMBIGUOUS,
        "tense_recent": _UNAMBIGUOUS._replace(linear=True),
        "tense_aux": Variant(auxiliaries=True, ambiguous=True, test_first=True),
        "tense_aux_subject": _UNAMBIGUOUS._replace(auxiliaries=True),
        "tense_bracket": _AMBIGUOUS._replace(bracketed=True),
    }
    key_word = "the main verb in tense reinflection"
    key_measure = "main-verb accuracy"
    kinds: ClassVar = {"main_verb": MainVerb, "number": Number}
    error_tables: ClassVar = {
        "main verb": shares_table("main_verb", "The main verb of gen sentences."),
        "number": shares_table("number", "The number of the main verb in gen sentences."),
    }

    hierarchical = staticmethod(agree_subject)
    linear = staticmethod(agree_recent)

    def is_withheld(self, sentence: Tokens, grammar: Grammar) -> bool:
        """A verb's subject and the noun nearest before it differ in number.

        In the built-in grammar, that can only be the main verb.
        """
        return any(_is_misled(sentence, v, grammar) for v in analyse(sentence, grammar).verbs)

    def key_word_differs(self, sentence: Tokens, grammar: Grammar) -> bool:
        return _is_misled(sentence, analyse(sentence, grammar).main, grammar)

    tests_generalization = key_word_differs

    def vocabulary(self, drawn: set[str], finite: set[str], grammar: Grammar) -> set[str]:
        return drawn | present_forms(finite, grammar)

    def examiner(
        self, sentence: Tokens, token: str, target: Tokens, grammar: Grammar
    ) -> Examiner | None:
        """An output with the wrong parts of speech has no main verb to judge."""
        if grammar.parts_of_speech(sentence) != grammar.parts_of_speech(target):
            return None
        structure, numbers = analyse(sentence, grammar), grammar.number
        if grammar.passive and any(
            sentence[v.finite] not in grammar.forms for v in structure.verbs
        ):
            return None  # A passive's *was* has no present in the grammar.
        main, subject, recent = structure.main
        wanted = target[main]
        forms = {
            _agreeing(sentence[main], sentence[recent], grammar): MainVerb.agree_recent,
            _agreeing(sentence[main], sentence[subject], grammar): MainVerb.agree_subject,
        }

        def examine(output: Tokens, pos: bool) -> tuple[bool, tuple[int, ...]]:
            verb = output[main] if pos else ""
            if token == self.copy_token:
                return verb == wanted, ()
            form = forms.get(verb, MainVerb.other_verb) if pos else MainVerb.wrong_pos
            if verb not in numbers:
                number = Number.neither
            else:
                number = Number.right if numbers[verb] == numbers.get(wanted) else Number.wrong
            return verb == wanted, (form, number)

        return examine

    def wrong_by_both_rules(self, sentence: Tokens, grammar: Grammar) -> Tokens:
        """The main verb has the wrong number."""
        main, target = analyse(sentence, grammar).main.finite, agree_subject(sentence, grammar)
        forms = grammar.forms[target[main]]
        wrong = forms.plural if target[main] == forms.singular else forms.singular
        return (*target[:main], wrong, *target[main + 1 :])
