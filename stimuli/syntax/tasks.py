"""Each phenomenon's tasks. The 14 of McCoy et al. (2020) have the authors' names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import overload

from stimuli.io.errors import InputError, check_choice, check_share, check_whole_number, located
from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.grammar_file import read_grammar
from stimuli.syntax.inputs import split_input
from stimuli.syntax.parsing import parse
from stimuli.syntax.phenomena import ASKED_BY, PHENOMENA
from stimuli.syntax.sampling import DATA_VERSION, Sampler, Sizes
from stimuli.syntax.trees import BRACKETS, MAX_TOKENS, Tokens, bracketed

MAX_SIZE = 500_000
PAPER_SIZES = Sizes()
_FROM = "_from_"


@dataclass(frozen=True)
class Task:
    """Inputs, and the rules that give their targets. A second source adds to train and dev."""

    source: Sampler
    second_source: Sampler | None = None

    @property
    def sources(self) -> list[Sampler]:
        return [self.source, self.second_source] if self.second_source else [self.source]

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
        tokens = set().union(*(source.vocabulary() for source in self.sources))
        return tuple(sorted(tokens.union(BRACKETS) if self.bracketed else tokens))

    def with_grammar(self, grammar: Grammar | None) -> "Task":
        """The same task on another grammar's sentences, if one is given."""
        if grammar is None:
            return self
        return Task(*(replace(source, grammar=grammar) for source in self.sources))

    def check(self) -> None:
        """Refuse a grammar that gives sentences which this task cannot use."""
        if fault := self.source.phenomenon.fault_in(self.source.grammar):
            raise InputError(fault)
        for source in self.sources:
            for entry, sentence in source.samples():
                with located(entry):
                    example = self.example((*sentence, source.phenomenon.task_token))
                    if (length := max(len(example.input), len(example.target))) > MAX_TOKENS:
                        raise InputError(
                            f"this has {length} tokens, and the limit is {MAX_TOKENS}. Shorten it."
                        )

    def grammar_text(self) -> str:
        """The grammar file, less the tables of weights that only other tasks draw from."""
        used = {name for source in self.sources for name in source.variant.weight_tables}
        blocks = self.source.grammar.text.split("\n\n")
        return "\n\n".join(b for b in blocks if {*re.findall(r"\[weights\.(\w+)]", b)} <= used)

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
    name: Sampler(phenomenon, variant, phenomenon.grammar)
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


def name_with_grammar(task: str, file: Path | str) -> str:
    """``question_from_centre``, which keeps it apart from the paper's task and its values."""
    return task + _FROM + re.sub(r"\W+", "_", Path(file).stem)[:40]


def built_in_name(name: str) -> str | None:
    """The task of `TASKS` that has this name, with or without a grammar's. None for own data."""
    task = name.partition(_FROM)[0]
    return task if task in TASKS else None


def has_versions(name: str) -> bool:
    """Whether the data version decides the sentences of the task with this name."""
    task = built_in_name(name)
    return task is not None and any(source.has_versions for source in TASKS[task].sources)


def check_unambiguous_share(name: str, share: float) -> None:
    """Refuse a share that the task with this name cannot have."""
    check_share("the unambiguous share", share)
    task = built_in_name(name)
    if share and not (task and TASKS[task].source.ambiguous):
        raise InputError(
            f"{name} has no withheld sentences to draw. Drop --unambiguous-share, or use a task "
            f"such as {' or '.join(PHENOMENA)}."
        )


def generate(
    name: str,
    seed: int = 0,
    sizes: Sizes = PAPER_SIZES,
    *,
    grammar: Path | str | Grammar | None = None,
    unambiguous_share: float = 0,
    data_version: int = DATA_VERSION,
) -> Dataset:
    """A task's data, with trees. The same arguments always give the same data.

    Args:
        name: One of `TASKS`.
        seed: Decides which sentences are drawn.
        sizes: The number of sentences in each split.
        grammar: A grammar file to draw from, in place of the task's own.
        unambiguous_share: The share of the training sentences that are replaced by ones of the
            withheld kind. No other set changes, or has any of them.
        data_version: 2 discards repeated sentences as McCoy et al. (2020) did. 1 is the data of
            results folders whose manifest names no version.

    Returns:
        The examples of `train`, `dev`, `test` and `gen`, and their `vocabulary`.

    Example:
        >>> from stimuli.syntax import Sizes
        >>> data = generate("question", sizes=Sizes(20, 2, 2, 2))
        >>> len(data.train), data.gen[0].input[-1]
        (20, 'quest')
    """
    check_choice("task", name, TASKS)
    for split in SPLITS:
        check_whole_number(f"the size of the {split} set", getattr(sizes, split), 1, MAX_SIZE)
    check_whole_number("the data version", data_version, 1, DATA_VERSION)
    check_unambiguous_share(name, unambiguous_share)
    if unambiguous_share and not round(unambiguous_share * sizes.train):
        raise InputError(
            f"a share of {unambiguous_share:g} is not one sentence of {sizes.train:,}. "
            "Raise it, or the size of the training set."
        )
    task = TASKS[name].with_grammar(None if grammar is None else read_grammar(grammar))
    with located(task.source.grammar.path):
        if grammar is not None:
            task.check()
        inputs = task.source.in_version(data_version).draw(seed, sizes, unambiguous_share)
        if task.second_source:
            more = task.second_source.in_version(data_version).draw(seed, sizes)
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
