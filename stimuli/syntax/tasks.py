"""The 14 tasks of McCoy et al. (2020), under the authors' names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

from stimuli.io.errors import check_choice, check_whole_number
from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.parsing import parse, split_input
from stimuli.syntax.rules import Rule, agree_recent, agree_subject, move_first, move_main
from stimuli.syntax.sampling import Sizes, Source
from stimuli.syntax.trees import BRACKETS, Tokens, bracketed

MAX_SIZE = 500_000
PAPER_SIZES = Sizes()


@dataclass(frozen=True)
class Task:
    """Inputs, and the rules that give their targets. A second source adds to train and dev."""

    source: Source
    second_source: Source | None = None
    question_rule: Rule = move_main
    tense_rule: Rule = agree_subject
    bracketed: bool = False

    @property
    def family(self) -> str:
        """`question` or `tense`: which metrics apply to the test and generalization sets."""
        return self.source.family

    @property
    def vocabulary(self) -> Tokens:
        """Every token that the grammar allows in this task, sorted."""
        tokens = self.source.vocabulary()
        if self.second_source:
            tokens |= self.second_source.vocabulary()
        return tuple(sorted(tokens.union(BRACKETS) if self.bracketed else tokens))

    def example(self, tokens: Tokens) -> Example:
        """The example for an input, which is given without brackets."""
        sentence, task_token = split_input(tokens)
        tree = parse(sentence)
        target, target_tree = sentence, tree
        if task_token in ("quest", "present"):
            target = (self.question_rule if task_token == "quest" else self.tense_rule)(sentence)
            target_tree = parse(target)
        input_tree = (tree, task_token)
        if self.bracketed:
            tokens, target = bracketed(input_tree), bracketed(target_tree)
        return Example(tokens, target, input_tree, target_tree)


_QUESTION = Source(
    "question", auxiliaries=True, ambiguous=True, weights="question", gen_weights="question_gen"
)
_TENSE = Source("tense", auxiliaries=False, ambiguous=True, weights="tense", gen_weights="tense")
_TENSE_AUX = Source("tense", auxiliaries=True, ambiguous=True)
_ANY_QUESTION = Source("question", auxiliaries=True, ambiguous=False)
_ANY_TENSE = Source("tense", auxiliaries=False, ambiguous=False)
_ANY_TENSE_AUX = Source("tense", auxiliaries=True, ambiguous=False)

TASKS: Mapping[str, Task] = {
    "question": Task(_QUESTION),
    "question_main": Task(_ANY_QUESTION),
    "question_first": Task(_ANY_QUESTION, question_rule=move_first),
    "question_bracket": Task(_QUESTION, bracketed=True),
    "tense": Task(_TENSE),
    "tense_subject": Task(_ANY_TENSE),
    "tense_recent": Task(_ANY_TENSE, tense_rule=agree_recent),
    "tense_aux": Task(_TENSE_AUX),
    "tense_aux_subject": Task(_ANY_TENSE_AUX),
    "tense_bracket": Task(_TENSE, bracketed=True),
    "question_tense_subject": Task(_QUESTION, _ANY_TENSE),
    "question_tense_aux_subject": Task(_QUESTION, _ANY_TENSE_AUX),
    "question_main_tense": Task(_TENSE, _ANY_QUESTION),
    "question_main_tense_aux": Task(_TENSE_AUX, _ANY_QUESTION),
}


def generate(name: str, seed: int = 0, sizes: Sizes = PAPER_SIZES) -> Dataset:
    """A task's data, with trees. The same arguments always give the same data."""
    check_choice("task", name, TASKS)
    for split in SPLITS:
        check_whole_number(f"the size of the {split} set", getattr(sizes, split), 1, MAX_SIZE)
    task = TASKS[name]
    inputs = task.source.draw(seed, sizes)
    if task.second_source:
        more = task.second_source.draw(seed, sizes)
        inputs["train"] += more["train"]
        inputs["dev"] += more["dev"]
    splits = {split: _Examples(task, inputs[split]) for split in SPLITS}
    return Dataset(**splits, vocabulary=task.vocabulary)


@dataclass(frozen=True, repr=False)
class _Examples(Sequence[Example]):
    """Holds only inputs, and builds an example when asked: trees take several times the memory."""

    task: Task
    inputs: list[Tokens]

    def __len__(self) -> int:
        return len(self.inputs)

    def __iter__(self) -> Iterator[Example]:
        return map(self.task.example, self.inputs)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | list[Example]:
        if isinstance(index, slice):
            return [self.task.example(tokens) for tokens in self.inputs[index]]
        return self.task.example(self.inputs[index])
