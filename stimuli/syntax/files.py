"""Data files: on each line an input, a tab and a target."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from pathlib import Path
from sys import intern

from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.tables import read_text
from stimuli.io.writing import write_atomically
from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.grammar import ENDS
from stimuli.syntax.inputs import input_tree, split_input
from stimuli.syntax.parsing import parse
from stimuli.syntax.tasks import MAX_SIZE, TASKS
from stimuli.syntax.trees import Tokens, Tree, from_brackets, without_brackets

MAX_TOKENS = 100
"""The longest input or target, brackets included. Decoding stops here too."""
MAX_LINES = 2 * MAX_SIZE
MAX_VOCABULARY = 10_000
_LONGEST_LINE = 1_000 * MAX_TOKENS


def read_examples(
    path: Path | str,
    *,
    vocabulary: Collection[str] | None = None,
    input_trees: bool = False,
    target_trees: bool = False,
    longest_input: int = MAX_TOKENS,
) -> list[Example]:
    """Read one file. With a vocabulary, any other word is refused.

    Where trees are asked for, a sentence is parsed, unless it has brackets: those then give the
    tree, and are no longer tokens.
    """
    known = None if vocabulary is None else frozenset(vocabulary)
    examples: list[Example] = []
    text = read_text(Path(path))
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_LINES:,} lines. Shorten it.")
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > _LONGEST_LINE:
            raise InputError(
                f"{path}, line {number}: it is far too long. Give each example a line."
            )
        if not line.strip() or line.lower().replace('"', "").split() == ["input", "target"]:
            continue
        with located(f"{path}, line {number}"):
            examples.append(_example(line, known, input_trees, target_trees))
            if len(examples[-1].input) > longest_input:
                raise InputError(
                    f"this model takes inputs of up to {longest_input} tokens. Shorten it."
                )
    if not examples:
        raise InputError(f"{path} has no examples. Give each a line: input, tab, target.")
    return examples


def read_dataset(
    prefix: Path | str, *, input_trees: bool = False, target_trees: bool = False
) -> Dataset:
    """Read PREFIX.train, .dev, .test and .gen. The vocabulary is that of the training file."""
    for split in SPLITS:
        if not Path(f"{prefix}.{split}").is_file():
            raise InputError(
                f"{prefix}.{split}: there is no such file. Give the path that four files share, "
                "without their endings .train, .dev, .test and .gen."
            )

    def read(split: str, vocabulary: Tokens | None) -> list[Example]:
        return read_examples(
            f"{prefix}.{split}",
            vocabulary=vocabulary,
            input_trees=input_trees,
            target_trees=target_trees,
        )

    train = read("train", None)
    words = tuple(sorted({token for example in train for token in example.input + example.target}))
    if len(words) > MAX_VOCABULARY:
        raise InputError(
            f"{prefix}.train has {len(words):,} different words, and the limit is "
            f"{MAX_VOCABULARY:,}. Replace the rare ones with a placeholder."
        )
    return Dataset(train, read("dev", words), read("test", words), read("gen", words), words)


def write_dataset(dataset: Dataset, prefix: Path | str) -> list[Path]:
    """Write PREFIX.train, .dev, .test and .gen, replacing any that exist, and give their paths."""
    paths = [Path(f"{prefix}.{split}") for split in SPLITS]
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for split, path in zip(SPLITS, paths, strict=True):
        lines = (f"{' '.join(e.input)}\t{' '.join(e.target)}\n" for e in getattr(dataset, split))
        write_atomically(path, "".join(lines).encode())
    return paths


def parse_input(
    text: str,
    *,
    task: str | None = None,
    vocabulary: Collection[str] | None = None,
    input_trees: bool = False,
    target_trees: bool = False,
) -> Example:
    """One typed input, such as `My yak does read. quest`.

    With the name of a task, the example is as that task has it, brackets and target included.
    Without one, or outside the grammar, the target is empty, and a target tree that is asked for
    is that of the hierarchical rule.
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
            return TASKS[task].example(words)
        except InputError:
            if TASKS[task].bracketed and words == tokens:
                raise
    tokens, tree = _with_tree(tokens, input_tree) if input_trees else (tokens, None)
    _check_words(tokens, "input", known)
    target_tree = TASKS["question"].example(words).target_tree if target_trees else None
    return Example(tokens, (), tree, target_tree)


def _example(
    line: str, known: frozenset[str] | None, input_trees: bool, target_trees: bool
) -> Example:
    if "\t" not in line:
        raise InputError(
            "there is no tab. Put one between the input and the target (in a spreadsheet, "
            "save as tab-separated text)."
        )
    cells = [_unquoted(cell.strip()) for cell in line.split("\t") if cell.strip()]
    if len(cells) != 2:
        raise InputError(
            f"the line needs 2 columns but has {len(cells)}. Give an input, a tab and a target."
        )
    source, target = _tokens(cells[0], "input"), _tokens(cells[1], "target")
    _check_ending(target)
    _check_words(without_brackets(source) if input_trees else source, "input", known)
    _check_words(without_brackets(target) if target_trees else target, "target", known)
    source, source_tree = _with_tree(source, input_tree) if input_trees else (source, None)
    target, target_tree = _with_tree(target, parse) if target_trees else (target, None)
    return Example(source, target, source_tree, target_tree)


def _unquoted(cell: str) -> str:
    """R and spreadsheets put quotes around a cell. A quote with a space after it is a token."""
    quoted = re.fullmatch(r'"(\S.*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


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


def _check_ending(target: Tokens) -> None:
    end = next((place for place, token in enumerate(target) if token in ENDS), None)
    if end is None:
        raise InputError(
            f"the target ends in {target[-1]!r}. End it with a space and '.' or '?', "
            "which is where decoding stops."
        )
    if any(token != "]" for token in target[end + 1 :]):
        raise InputError(
            f"the target goes on after {target[end]!r}, where decoding stops. "
            "Keep '.' and '?' for its end."
        )


def _with_tree(tokens: Tokens, parser: Callable[[Tokens], Tree]) -> tuple[Tokens, Tree]:
    words = without_brackets(tokens)
    return words, parser(words) if words == tokens else from_brackets(tokens)
