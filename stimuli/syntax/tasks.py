"""Each phenomenon's tasks. The 14 of McCoy et al. (2020) have the authors' names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

from stimuli.io.errors import check_choice, check_whole_number
from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.inputs import split_input
from stimuli.syntax.parsing import parse
from stimuli.syntax.phenomena import ASKED_BY, PHENOMENA
from stimuli.syntax.sampling import Sizes, Source
from stimuli.syntax.trees import BRACKETS, Tokens, bracketed

MAX_SIZE = 500_000
PAPER_SIZES = Sizes()


@dataclass(frozen=True)
class Task:
    """Inputs, and the rules that give their targets. A second source adds to train and dev."""

    source: Source
    second_source: Source | None = None

    @property
    def family(self) -> str:
        """The phenomenon whose metrics apply to the test and generalization sets."""
        return self.source.phenomenon.name

    @property
    def bracketed(self) -> bool:
        """Whether inputs and targets spell their trees out."""
        return self.source.variant.bracketed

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
        grammar = self.source.grammar
        tree = parse(sentence, grammar)
        target, target_tree = sentence, tree
        if phenomenon := ASKED_BY.get(task_token):
            linear = self.source.variant.linear and phenomenon.name == self.family
            target = (phenomenon.linear if linear else phenomenon.hierarchical)(sentence, grammar)
            target_tree = parse(target, grammar)
        input_tree = (tree, task_token)
        if self.bracketed:
            tokens, target = bracketed(input_tree), bracketed(target_tree)
        return Example(tokens, target, input_tree, target_tree)


_SOURCES = {
    name: Source(phenomenon, variant, phenomenon.grammar)
    for phenomenon in PHENOMENA.values()
    for name, variant in phenomenon.tasks.items()
}
_MULTITASK = {
    "question_tense_subject": ("question", "tense_subject"),
    "question_tense_aux_subject": ("question", "tense_aux_subject"),
    "question_main_tense": ("tense", "question_main"),
    "question_main_tense_aux": ("tense_aux", "question_main"),
}
TASKS: Mapping[str, Task] = {
    **{name: Task(source) for name, source in _SOURCES.items()},
    **{name: Task(_SOURCES[one], _SOURCES[other]) for name, (one, other) in _MULTITASK.items()},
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
    train, dev, test, gen = (_Examples(task, inputs[split]) for split in SPLITS)
    return Dataset(train, dev, test, gen, task.vocabulary)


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
