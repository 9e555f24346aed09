"""Data files: from their lines to checked examples, and back."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import partial
from itertools import zip_longest
from pathlib import Path
from sys import intern
from typing import NamedTuple

from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.frames import EXAMPLES, Frame, TableLike, as_source
from stimuli.io.tables import read_text
from stimuli.io.writing import write_atomically
from stimuli.syntax.columns import NO_TAB, Fields, FileShape, data_lines, layout_of
from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.grammar import ENDS, Grammar
from stimuli.syntax.inputs import input_tree, split_input
from stimuli.syntax.parsing import parse
from stimuli.syntax.phenomena import ASKED_BY
from stimuli.syntax.splits import find_splits, is_withheld
from stimuli.syntax.tasks import MAX_SIZE, TASKS
from stimuli.syntax.trees import MAX_TOKENS, Tokens, Tree, from_brackets, without_brackets

MAX_LINES = 2 * MAX_SIZE
MAX_VOCABULARY = 10_000
_LONGEST_LINE = 1_000 * MAX_TOKENS
_MOST_TASK_TOKENS = 20
_MOST_NAMED = 10
_FINAL_MARKS = (*ENDS, "!")
_CLOSERS = ' ]"'


class DataFile(NamedTuple):
    """What one file holds, and how it was read."""

    examples: list[Example]
    linear: list[Tokens]
    """The linear rule's output for each example, or an empty one; no list without that column."""
    shape: str | None
    """In words, unless the lines are simply inputs and targets."""


def read_examples(
    path: TableLike,
    *,
    vocabulary: Collection[str] | None = None,
    input_trees: bool = False,
    target_trees: bool = False,
    longest_input: int = MAX_TOKENS,
) -> list[Example]:
    """Read a table of inputs and targets.

    Args:
        path: A data file, or a DataFrame with the columns `input` and `target`.
        vocabulary: If it is given, any other word is refused.
        input_trees: Whether to give each input its tree: that of its brackets, which are then no
            longer tokens, or else its parse.
        target_trees: The same for each target.
        longest_input: In tokens. A longer one is refused.

    Returns:
        For each row, the tokens of its `input` and `target`, an `input_tree` and a `target_tree`.

    Example:
        >>> import pandas as pd
        >>> pair = {"input": ["my yak does read . quest"], "target": ["does my yak read ?"]}
        >>> read_examples(pd.DataFrame(pair))[0].target
        ('does', 'my', 'yak', 'read', '?')
    """
    return read_file(
        path,
        vocabulary=vocabulary,
        input_trees=input_trees,
        target_trees=target_trees,
        longest_input=longest_input,
    ).examples


def read_file(
    path: TableLike,
    *,
    vocabulary: Collection[str] | None = None,
    input_trees: bool = False,
    target_trees: bool = False,
    longest_input: int = MAX_TOKENS,
    plain: bool | None = False,
    grammar: Grammar | None = None,
) -> DataFile:
    """As `read_examples`. `plain` says whether the lines are plain sentences; None allows both.

    Trees are parsed by the `grammar`, or else by a built-in one.
    """
    known = None if vocabulary is None else frozenset(vocabulary)
    path = as_source(path, EXAMPLES)
    lines = _lines(path)
    layout = layout_of(Path(str(path)), lines)
    examples: list[Example] = []
    linear: list[Tokens] = []
    task_tokens: set[str] = set()
    completed = 0
    for number, line in data_lines(lines, layout):
        with located(f"{path}, line {number}"):
            _check_kind(layout, plain)
            row = layout.row(line)
            if layout.plain or row.task:
                completed += not row.target.rstrip(_CLOSERS).endswith(_FINAL_MARKS)
            if layout.plain:
                examples.append(plain_example(row.target, known))
                continue
            if "task" in layout.columns:
                row = _with_task_token(row, task_tokens)
            examples.append(_example(row, known, input_trees, target_trees, grammar))
            linear.append(_linear_output(row.linear, known))
            if len(examples[-1].input) > longest_input:
                raise InputError(
                    f"this model takes inputs of up to {longest_input} tokens. Shorten it."
                )
    if not examples:
        raise InputError(f"{path} has no examples. Give each a line: input, tab, target.")
    if any(linear) and "linear" not in layout.columns:
        layout = layout._replace(columns=(*layout.columns, "linear"))
    shape = layout.describe()
    if completed:
        shape += ", with end marks added"
    return DataFile(
        examples, linear if any(linear) else [], None if shape == "input, target" else shape
    )


def read_dataset(
    prefix: Path | str,
    *,
    input_trees: bool = False,
    target_trees: bool = False,
    allow_plain: bool = False,
) -> Dataset:
    """Read PREFIX.train and .dev, and .test and .gen where they exist.

    Args:
        prefix: The path that the files share.
        input_trees: Whether to give each input its tree: that of its brackets, which are then no
            longer tokens, or else its parse.
        target_trees: The same for each target.
        allow_plain: Whether the files may hold plain sentences.

    Returns:
        The examples of `train`, `dev`, `test` and `gen`, the `vocabulary` of the training file, and
        `notes` on what was decided about names and columns.

    Example:
        >>> from stimuli.syntax import Sizes, generate, write_dataset
        >>> _ = write_dataset(generate("question", sizes=Sizes(500, 2, 3, 4)), "question")
        >>> len(read_dataset("question").gen)
        4
    """
    paths, unused = find_splits(Path(prefix))
    read = partial(read_file, input_trees=input_trees, target_trees=target_trees)
    files = {"train": read(paths["train"], plain=None if allow_plain else False)}
    train = files["train"].examples
    words = tuple(sorted({token for example in train for token in example.input + example.target}))
    if len(words) > MAX_VOCABULARY:
        raise InputError(
            f"{paths['train']} has {len(words):,} different words, and the limit is "
            f"{MAX_VOCABULARY:,}. Replace the rare ones with a placeholder."
        )
    plain = not train[0].input
    for split in list(paths)[1:]:
        files[split] = read(paths[split], vocabulary=words, plain=plain)

    notes = []
    for shape in dict.fromkeys(file.shape for file in files.values() if file.shape):
        names = ", ".join(paths[split].name for split in files if files[split].shape == shape)
        notes.append(f"The lines of {names} were read as {shape}.")
    if "test" in files and "gen" not in files and not plain:
        if is_withheld(files["test"].examples, train):
            files["gen"] = files.pop("test")
            notes.append(
                f"{paths['test'].name} was taken as the gen set, since there is no other and it "
                "asks for only one of the transformations in training."
            )
        else:
            notes.append(
                f"{paths['test'].name} was taken as the test set, and there is no gen set. If it "
                "holds withheld kinds of sentence, put 'gen' for 'test' in its name."
            )
    if unused and len(paths) < len(SPLITS):
        notes.append(f"Not read: {', '.join(path.name for path in unused[:_MOST_NAMED])}.")
    splits = {split: files[split].examples if split in files else [] for split in SPLITS}
    linear = files["gen"].linear if "gen" in files else ()
    return Dataset(**splits, vocabulary=words, linear=linear, notes=tuple(notes))


def write_dataset(dataset: Dataset, prefix: Path | str) -> list[Path]:
    """Write PREFIX.train, .dev, .test and .gen, replacing any that exist.

    Args:
        dataset: What `generate` or `read_dataset` gave.
        prefix: The path that the files are to share.

    Returns:
        The files' paths.

    Example:
        >>> from stimuli.syntax import Sizes, generate
        >>> data = generate("question", sizes=Sizes(20, 2, 2, 2))
        >>> [path.name for path in write_dataset(data, "question")]
        ['question.train', 'question.dev', 'question.test', 'question.gen']
    """
    paths = {split: Path(f"{prefix}.{split}") for split in SPLITS if getattr(dataset, split)}
    Path(f"{prefix}.train").parent.mkdir(parents=True, exist_ok=True)
    for split, path in paths.items():
        linear = dataset.linear if split == "gen" else ()
        rows = zip_longest(getattr(dataset, split), linear)
        cells = (filter(None, (example.input, example.target, other)) for example, other in rows)
        lines = ("\t".join(map(" ".join, own)) + "\n" for own in cells)
        write_atomically(path, "".join(lines).encode())
    return list(paths.values())


def parse_input(
    text: str,
    *,
    task: str | None = None,
    vocabulary: Collection[str] | None = None,
    input_trees: bool = False,
    target_trees: bool = False,
    grammar: Grammar | None = None,
) -> Example:
    """Read one typed input.

    Args:
        text: A sentence and its task token.
        task: With a task's name, the example is as that task has it, brackets and target included.
            Without one, or outside the grammar, the target is empty.
        vocabulary: If it is given, any other word is refused.
        input_trees: Whether the input needs a tree.
        target_trees: Whether the target needs one. Without a target, it is the hierarchical rule's.
        grammar: From `read_grammar`, in place of the task's own.

    Returns:
        The tokens of the `input` and `target`, an `input_tree` and a `target_tree`.

    Example:
        >>> parse_input("My yak does read. quest", task="question").target
        ('does', 'my', 'yak', 'read', '?')
    """
    known = None if vocabulary is None else frozenset(vocabulary)
    spaced = (w if known and w in known else re.sub(r"([][.?])", r" \1 ", w) for w in text.split())
    tokens = _tokens(" ".join(spaced), "input")
    words = without_brackets(tokens)
    _check_words(words, "input", known)
    if task is not None and not (input_trees and words != tokens):
        check_choice("task", task, TASKS)
        split_input(words)
        try:
            return TASKS[task].with_grammar(grammar).example(words)
        except InputError:
            if TASKS[task].bracketed and words == tokens:
                raise
    tokens, tree = _with_tree(tokens, input_tree, grammar) if input_trees else (tokens, None)
    _check_words(tokens, "input", known)
    if not target_trees:
        return Example(tokens, (), tree, None)
    sentence, token = split_input(words)
    if phenomenon := ASKED_BY.get(token):
        sentence = phenomenon.hierarchical(sentence, grammar or phenomenon.grammar)
    return Example(tokens, (), tree, parse(sentence, grammar))


def _lines(path: Path | Frame) -> list[str]:
    text = path.tab_separated() if isinstance(path, Frame) else read_text(path)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_LINES:,} lines. Shorten it.")
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        if len(line) > _LONGEST_LINE:
            raise InputError(
                f"{path}, line {number}: it is far too long. Give each example a line."
            )
    return lines


def _check_kind(layout: FileShape, plain: bool | None) -> None:
    if layout.plain and plain is False:
        raise InputError(
            f"{NO_TAB} Plain sentences are for a language model (--objective lm) that has no "
            "other kind of line."
        )
    if plain and not layout.plain:
        raise InputError(
            "there are several columns, but the training file has plain sentences. Give one "
            "sentence a line, and test the model on minimal pairs with `choose`."
        )


def _with_task_token(row: Fields, seen: set[str]) -> Fields:
    """The row as two columns have it: the task token last, and end marks as tokens."""
    token = row.task.lower().strip().removesuffix(":")
    seen.add(token)
    if len(token.split()) != 1 or len(seen) > _MOST_TASK_TOKENS:
        raise InputError(
            f"{row.task!r} stands where the task token should, which is one of a few single "
            "words. If the columns are others, name them in a header: input, target, linear."
        )
    if not row.input.strip() or not row.target.strip():
        raise InputError("the input or the target is empty. Give a sentence.")
    mark = "?" if token == "quest" else "."
    linear = _ended(row.linear, mark) if row.linear.strip() else ""
    return Fields(f"{_ended(row.input, '.')} {token}", "", _ended(row.target, mark), linear)


def _ended(text: str, mark: str) -> str:
    """The text with its end mark as a token, or else with this one."""
    words = text.rstrip(" ]")
    if words.endswith(ENDS):
        return f"{words[:-1]} {text[len(words) - 1 :]}"
    return f"{text} {mark}"


def plain_example(text: str, known: frozenset[str] | None) -> Example:
    """Punctuation is split off as it is in a choice list, and a sentence always gets an end."""
    if re.search(r"\s[.?][\s,;]+\w", text):
        raise InputError(
            "the line goes on after its end mark. Give each sentence a line, or put a tab "
            "between an input and its target."
        )
    ending = "" if text.rstrip(_CLOSERS).endswith(_FINAL_MARKS) else " ."
    tokens = _tokens(re.sub(r"([][.?!,;:])", r" \1 ", text) + ending, "sentence")
    _check_words(tokens, "sentence", known)
    return Example((), tokens)


def _linear_output(text: str, known: frozenset[str] | None) -> Tokens:
    if not text.strip():
        return ()
    tokens = _tokens(text, "linear output")
    _check_ending(tokens, "linear output")
    _check_words(without_brackets(tokens), "linear output", known)
    return tokens


def _example(
    row: Fields,
    known: frozenset[str] | None,
    input_trees: bool,
    target_trees: bool,
    grammar: Grammar | None,
) -> Example:
    source, target = _tokens(row.input, "input"), _tokens(row.target, "target")
    _check_ending(target, "target")
    _check_words(without_brackets(source) if input_trees else source, "input", known)
    _check_words(without_brackets(target) if target_trees else target, "target", known)
    source, source_tree = _with_tree(source, input_tree, grammar) if input_trees else (source, None)
    target, target_tree = _with_tree(target, parse, grammar) if target_trees else (target, None)
    return Example(source, target, source_tree, target_tree)


def _tokens(text: str, side: str) -> Tokens:
    """Lower-case tokens. Each word is stored once, however often it occurs."""
    tokens = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()
    if not tokens:
        raise InputError(f"the {side} is empty. Give a sentence.")
    if len(tokens) > MAX_TOKENS:
        raise InputError(
            f"the {side} has {len(tokens):,} tokens, and the limit is {MAX_TOKENS}. Shorten it."
        )
    return tuple(map(intern, tokens))


def _check_words(tokens: Tokens, side: str, known: frozenset[str] | None) -> None:
    if known is not None and not known.issuperset(tokens):
        word = next(token for token in tokens if token not in known)
        similar = "".join(f", such as {w!r}" for w in get_close_matches(word, known, n=1))
        raise InputError(
            f"unknown word {word!r} in the {side}. Use only words of the training set{similar}, "
            "with spaces around punctuation."
        )


def _check_ending(target: Tokens, side: str) -> None:
    end = next((place for place, token in enumerate(target) if token in ENDS), None)
    if end is None:
        raise InputError(
            f"the {side} ends in {target[-1]!r}. End it with a space and '.' or '?', "
            "which is where decoding stops."
        )
    if any(token != "]" for token in target[end + 1 :]):
        raise InputError(
            f"the {side} goes on after {target[end]!r}, where decoding stops. "
            "Keep '.' and '?' for its end."
        )


def _with_tree(
    tokens: Tokens, parser: Callable[[Tokens, Grammar | None], Tree], grammar: Grammar | None
) -> tuple[Tokens, Tree]:
    words = without_brackets(tokens)
    return words, parser(words, grammar) if words == tokens else from_brackets(tokens)
