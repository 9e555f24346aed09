"""Question formation (McCoy et al. 2020): `my yak that does read doesn't wait .` as a question."""

from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import MCCOY, Grammar
from stimuli.syntax.parsing import analyse
from stimuli.syntax.phenomena.base import (
    Control,
    ErrorTable,
    Examiner,
    Phenomenon,
    Variant,
    counts,
    joint_shares,
    present_forms,
)
from stimuli.syntax.phenomena.tense import agree_subject
from stimuli.syntax.trees import Tokens

if TYPE_CHECKING:
    import pandas as pd

Fronted = IntEnum("Fronted", "main first other_auxiliary other_word", start=0)
Deleted = IntEnum("Deleted", "main first neither other", start=0)

_AMBIGUOUS = Variant(
    auxiliaries=True,
    ambiguous=True,
    weights="question",
    gen_weights="question_gen",
    under_both_tokens=True,
)
_UNAMBIGUOUS = Variant(auxiliaries=True, ambiguous=False, test_first=True)


def move_main(sentence: Tokens, grammar: Grammar = MCCOY) -> Tokens:
    """The hierarchical question: front the main clause's auxiliary."""
    return _front(sentence, analyse(sentence, grammar).main.finite, grammar)


def move_first(sentence: Tokens, grammar: Grammar = MCCOY) -> Tokens:
    """The linear question: front the first auxiliary."""
    return _front(sentence, analyse(sentence, grammar).verbs[0].finite, grammar)


def _front(sentence: Tokens, position: int, grammar: Grammar) -> Tokens:
    if grammar.category[sentence[position]] != "Aux":
        raise InputError(
            f"{sentence[position]!r} has no auxiliary to front. "
            "Put one before each verb, as in 'my yak does read'."
        )
    return (sentence[position], *sentence[:position], *sentence[position + 1 : -1], "?")


def first_word_by_clause(scored: "pd.DataFrame") -> "pd.DataFrame":
    """Which word starts a question, by the relative clause on its subject.

    Args:
        scored: What `score` gave.

    Returns:
        A row for each kind of clause, `RCi`, `RCt` and `RCo`. Each column is a kind of first word,
        such as the `main` or the `first` auxiliary, and holds its share of the row's questions.

    Example:
        >>> from stimuli.syntax import Sizes, generate
        >>> from stimuli.syntax.metrics import score
        >>> inputs, targets, *_ = zip(*generate("question", sizes=Sizes(20, 2, 2, 20)).gen)
        >>> first_word_by_clause(score(inputs, targets, outputs=targets))["main"].tolist()
        [1.0, 1.0, 1.0]
    """
    table = counts(scored, "subject", "fronted").drop(["bare", "PP"], errors="ignore")
    return table.div(table.sum(axis="columns"), axis="index")


def fronted_by_deleted(scored: "pd.DataFrame") -> "pd.DataFrame":
    """Which auxiliary a question fronts, and which one it deletes.

    Args:
        scored: What `score` gave.

    Returns:
        A row for each kind of word that is fronted, and a column for each that is deleted, such as
        the `main` or the `first` auxiliary. A cell holds its share of all questions.

    Example:
        >>> from stimuli.syntax import Sizes, generate
        >>> from stimuli.syntax.metrics import score
        >>> inputs, targets, *_ = zip(*generate("question", sizes=Sizes(20, 2, 2, 20)).gen)
        >>> table = fronted_by_deleted(score(inputs, targets, outputs=targets))
        >>> float(table.loc["main", "main"])
        1.0
    """
    return joint_shares(scored, "fronted", "deleted")


class Question(Phenomenon):
    name = "question"
    source = "McCoy et al. (2020)"
    grammar = MCCOY
    copy_token, task_token = "decl", "quest"
    tasks: ClassVar = {
        "question": _AMBIGUOUS,
        "question_main": _UNAMBIGUOUS,
        "question_first": _UNAMBIGUOUS._replace(linear=True),
        "question_bracket": _AMBIGUOUS._replace(bracketed=True),
    }
    key_word = "the first word of a question"
    key_measure = "first-word accuracy"
    control = Control(
        "move-first", "Both trees of a question start alike, so its first word cannot change."
    )
    kinds: ClassVar = {"fronted": Fronted, "deleted": Deleted}
    error_tables: ClassVar = {
        "fronted by deleted": ErrorTable(
            "fronted",
            fronted_by_deleted,
            "Fronted",
            "Gen questions by the fronted (rows) and the deleted auxiliary (columns). Move-main is "
            "main and main, and move-first is first and first. “Other” has further errors.",
        ),
        "first word by clause": ErrorTable(
            "fronted",
            first_word_by_clause,
            "Clause",
            "The first word of gen questions, by the subject's relative clause: intransitive "
            "(RCi), transitive (RCt) or with an object gap (RCo).",
        ),
    }

    hierarchical = staticmethod(move_main)
    linear = staticmethod(move_first)

    def is_withheld(self, sentence: Tokens, grammar: Grammar) -> bool:
        """The subject has a relative clause."""
        structure = analyse(sentence, grammar)
        return structure.main != structure.verbs[0]

    def key_word_differs(self, sentence: Tokens, grammar: Grammar) -> bool:
        first, main = _auxiliaries(sentence, grammar)
        return first != main

    def tests_generalization(self, sentence: Tokens, grammar: Grammar) -> bool:
        """The auxiliaries must differ in polarity alone, so that number is no cue."""
        first, main = _auxiliaries(sentence, grammar)
        return first != main and grammar.number[first] == grammar.number[main]

    def fault_in(self, grammar: Grammar) -> str | None:
        if len(grammar.verbs.get("Aux", ())) == 1:
            return (
                "[verbs] Aux has one auxiliary, and telling the rules apart takes two of the same "
                "number. Add a row, as in the built-in grammar."
            )
        return None

    def as_input(self, past: Tokens, grammar: Grammar) -> Tokens:
        return agree_subject(past, grammar)

    def vocabulary(self, drawn: set[str], finite: set[str], grammar: Grammar) -> set[str]:
        return drawn - finite | present_forms(finite, grammar) | {"?"}

    def examiner(
        self, sentence: Tokens, token: str, target: Tokens, grammar: Grammar
    ) -> Examiner | None:
        """Where the main and the first auxiliary are alike, the answer counts as the main one."""
        if token == self.copy_token:
            return None
        structure, category = analyse(sentence, grammar), grammar.category
        if not structure.has_auxiliaries:
            return None
        rest, first, main = (*sentence[:-1], "?"), structure.verbs[0].finite, structure.main.finite
        deleted = {
            rest: Deleted.neither,
            rest[:first] + rest[first + 1 :]: Deleted.first,
            rest[:main] + rest[main + 1 :]: Deleted.main,
        }
        fronted = {rest[first]: Fronted.first, rest[main]: Fronted.main}

        def examine(output: Tokens, pos: bool) -> tuple[bool, tuple[int, ...]]:
            word = output[0] if output else ""
            other = Fronted.other_auxiliary if category.get(word) == "Aux" else Fronted.other_word
            kinds = fronted.get(word, other), deleted.get(output[1:], Deleted.other)
            return output[:1] == target[:1], kinds

        return examine

    def wrong_by_both_rules(self, sentence: Tokens, grammar: Grammar) -> Tokens | None:
        """The auxiliary of the object's clause is fronted, if only its polarity is wrong."""
        structure = analyse(sentence, grammar)
        main, last = sentence[structure.main.finite], sentence[structure.verbs[-1].finite]
        if last == main or grammar.number[last] != grammar.number[main]:
            return None
        return _front(sentence, structure.verbs[-1].finite, grammar)

    def could_take(self, sentence: Tokens, grammar: Grammar) -> bool:
        """It has an auxiliary in the present."""
        return not grammar.present_auxiliaries.isdisjoint(sentence)

    def could_give(self, output: Tokens, grammar: Grammar) -> bool:
        return "?" in output


def _auxiliaries(sentence: Tokens, grammar: Grammar) -> tuple[str, str]:
    structure = analyse(sentence, grammar)
    return sentence[structure.verbs[0].finite], sentence[structure.main.finite]
