"""What every phenomenon supplies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias

from stimuli.syntax.grammar import Grammar
from stimuli.syntax.trees import Tokens

if TYPE_CHECKING:
    import pandas as pd

Examiner: TypeAlias = Callable[[Tokens, bool], tuple[bool, tuple[int, ...]]]
"""From an output, and whether its parts of speech are the target's, to whether its key word is
right, and which of each of the phenomenon's `kinds` it is. A copy is of no kind."""


class Variant(NamedTuple):
    """One of a phenomenon's tasks. `weights` and `gen_weights` name tables of the grammar file.

    An ambiguous task withholds the inputs on which the two rules differ. Any other follows the
    hierarchical rule, or the `linear` one. No sentence is drawn twice, unless it may recur
    `under_both_tokens`. Training may use up the shortest sentences, unless it is `test_first`.
    """

    auxiliaries: bool
    ambiguous: bool
    weights: str = "grammar"
    gen_weights: str = "grammar"
    linear: bool = False
    bracketed: bool = False
    under_both_tokens: bool = False
    test_first: bool = False

    @property
    def weight_tables(self) -> list[str]:
        """The tables that it draws from."""
        return sorted({self.weights, self.gen_weights})


class ErrorTable(NamedTuple):
    """Shares of the kinds of answer, made from scored outputs in which `column` has values."""

    column: str
    make: Callable[["pd.DataFrame"], "pd.DataFrame"]
    row_heading: str
    caption: str


class Control(NamedTuple):
    """A tree decoder's second test, with the trees of a linear rule where those differ."""

    rule: str
    caveat: str
    """What the trees alone decide, whatever the model."""

    @property
    def measure(self) -> str:
        """The column with the share of outputs that are the linear rule's in every word."""
        return f"control_{self.rule.replace('-', '_')}"


class Phenomenon(ABC):
    """Two rules that agree in training and part on the gen set, and a word that tells them apart.

    A `sentence` is a declarative with its full stop, and without a task token.
    """

    name: ClassVar[str]
    source: ClassVar[str]
    """The paper that the task is from."""
    grammar: ClassVar[Grammar]
    copy_token: ClassVar[str]
    task_token: ClassVar[str]
    tasks: ClassVar[Mapping[str, Variant]]
    key_word: ClassVar[str]
    """As in "the key word is ..."."""
    key_measure: ClassVar[str]
    control: ClassVar[Control | None] = None
    kinds: ClassVar[Mapping[str, type[IntEnum]]]
    """The columns that scoring adds, and the kinds of answer that each tells apart."""
    error_tables: ClassVar[Mapping[str, ErrorTable]]

    @abstractmethod
    def hierarchical(self, sentence: Tokens, grammar: Grammar) -> Tokens:
        """The output of the rule that people follow."""

    @abstractmethod
    def linear(self, sentence: Tokens, grammar: Grammar) -> Tokens:
        """The output of the rule that goes by the order of the words."""

    @abstractmethod
    def is_withheld(self, sentence: Tokens, grammar: Grammar) -> bool:
        """Whether an ambiguous task never shows this sentence transformed."""

    def key_word_differs(self, sentence: Tokens, grammar: Grammar) -> bool:
        """Whether the key word tells the rules apart, as in an unambiguous task's gen set."""
        return self.is_withheld(sentence, grammar)

    def tests_generalization(self, sentence: Tokens, grammar: Grammar) -> bool:
        """Whether a sentence may be in an ambiguous task's gen set."""
        return self.is_withheld(sentence, grammar)

    def fault_in(self, grammar: Grammar) -> str | None:
        """Why no sentence of a researcher's grammar can tell the rules apart, with the remedy."""
        return None

    def as_input(self, past: Tokens, grammar: Grammar) -> Tokens:
        """A sentence that was drawn in the past tense, as inputs have it."""
        return past

    @abstractmethod
    def vocabulary(self, drawn: set[str], finite: set[str], grammar: Grammar) -> set[str]:
        """The words of inputs and targets, given those `drawn`, of which some are `finite`."""

    @abstractmethod
    def examiner(
        self, sentence: Tokens, token: str, target: Tokens, grammar: Grammar
    ) -> Examiner | None:
        """What examines outputs for a sentence that parses, with either of the two tokens."""

    def linear_rival(self, sentence: Tokens, grammar: Grammar) -> Tokens | None:
        """The rival in a critical item, if this sentence has one. It is as long as the target."""
        return self.linear(sentence, grammar)

    @abstractmethod
    def wrong_by_both_rules(self, sentence: Tokens, grammar: Grammar) -> Tokens | None:
        """The rival in a control item, if this sentence has one. The rules agree on it."""

    def could_take(self, sentence: Tokens, grammar: Grammar) -> bool:
        """Whether this may be an input, where no token says which task it belongs to."""
        return True

    def could_give(self, output: Tokens, grammar: Grammar) -> bool:
        """Whether this may be an output, where no token says which task it belongs to."""
        return "?" not in output


def present_forms(finite: set[str], grammar: Grammar) -> set[str]:
    """The singular and the plural of each of these verbs."""
    forms = [grammar.forms[word] for word in finite]
    return {own.singular for own in forms} | {own.plural for own in forms}


def counts(scored: "pd.DataFrame", rows: str, columns: str) -> "pd.DataFrame":
    """The number of outputs with each pair of values in two columns."""
    return scored.groupby([rows, columns], observed=False).size().unstack()


def joint_shares(scored: "pd.DataFrame", rows: str, columns: str) -> "pd.DataFrame":
    """The same as shares, which sum to 1 over the whole table."""
    table = counts(scored, rows, columns)
    return table / table.to_numpy().sum()


def shares_table(column: str, caption: str) -> ErrorTable:
    """A table of one row, with the share of each kind in a column."""

    def make(scored: "pd.DataFrame") -> "pd.DataFrame":
        return scored[column].value_counts(normalize=True, sort=False).to_frame("all").T

    return ErrorTable(column, make, "", caption)
