"""How each kind of pretrained model scores a text: which tokens it reads, and which count."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

import numpy as np

from cogmodel.pretrained import passes
from cogmodel.pretrained.boundaries import start_tokens
from cogmodel.pretrained.files import CAUSAL, ENCODER_DECODER, MASKED, ModelFiles
from cogmodel.pretrained.passes import WORD_END, Row, Tokens, shared_length
from cogmodel.runs import choices
from cogmodel.runs.folder import RunRecord
from stimuli.choice import Item, ItemList
from stimuli.io.errors import InputError, located
from stimuli.spelling import ends_in_open_word, ends_sentence, joined

_ONE_MORE_WORD = "a."
"""By default, what follows a choice for a masked model, once its word is masked. A text that ended
at the choice would have the model expect a full stop in the choice's place."""


class Scoring(NamedTuple):
    """Rows whose texts are the options of each item in turn, and the method in words."""

    items: Sequence[Item]
    rows: list[Row]
    method: str
    erased: list[bool]
    """For each item, whether two options have the same tokens, so that the model cannot choose."""
    remarks: str = ""
    """What this list adds to the method."""

    def record(self, sums: np.ndarray) -> RunRecord:
        """What is stored of the log probabilities of `rows`."""
        table = choices.by_option(sums, self.items)
        table[self.erased] = np.nan
        return choices.record(table)


def choice_rows(files: ModelFiles, items: ItemList) -> Scoring:
    """What the model must read for a list. An item that it cannot read is an error."""
    return _BY_KIND[files.kind](files, items)


def prompt_rows(files: ModelFiles, items: Sequence[Sequence[str]]) -> list[Row]:
    """What a causal model must read to compare each item's texts, from where they differ."""
    if files.kind != CAUSAL:
        raise InputError(
            f"{files.source} is not a trained causal language model, which prompts need. "
            "Name one that is, or use --task choice."
        )
    encoded, starts = list[Tokens](), list[int]()
    for item in items:
        of_item = _from_the_start(files, list(item))
        encoded += of_item
        starts += [max(1, shared_length(text[:-1] for text in of_item))] * len(of_item)
    if max(map(len, encoded)) > files.token_limit:
        raise InputError(
            f"{files.source} reads only {files.token_limit} tokens at once. Name another model."
        )
    return _causal_rows(files, [text for item in items for text in item], encoded, starts)


def _causal(files: ModelFiles, items: ItemList) -> Scoring:
    texts = _wholes(items)
    contexts, wholes = _from_the_start(files, _contexts(items)), _from_the_start(files, texts)
    starts = []
    for item, context, options in zip(items, contexts, _by_item(wholes, items), strict=True):
        with located(items.path, item.row):
            starts += _starts(files, item, context, options)
    rows = _causal_rows(files, texts, wholes, starts)
    return Scoring(items.items, rows, causal_method(files), _erased(wholes, items))


def rows_after(files: ModelFiles, lines: Sequence[str], items: Sequence[Item]) -> Scoring:
    """What a causal model must read for each item as the line after some others.

    An item is encoded after the last of them alone, which is as far back as a token reaches.
    """
    texts, last = _wholes(items), f"{lines[-1]}\n"
    (before,) = _from_the_start(files, ["".join(f"{line}\n" for line in lines)])
    line, *encoded = _from_the_start(files, [last + t for t in ("", *_contexts(items), *texts)])
    cut = shared_length([line, *encoded]) - 1  # One token stays, to predict an item's first.
    source = before[: len(before) - len(line) + cut]
    contexts = [tokens[cut:] for tokens in encoded[: len(items)]]
    wholes = [tokens[cut:] for tokens in encoded[len(items) :]]
    if (length := len(source) + max(map(len, wholes))) > files.token_limit:
        raise InputError(
            f"the {len(lines):,} training rows and a test item have {length:,} tokens, and "
            f"{files.source} reads only {files.token_limit:,}. Name a model that reads more."
        )
    starts = []
    for item, context, options in zip(items, contexts, _by_item(wholes, items), strict=True):
        starts += _starts(files, item, context, options)
    rows = _causal_rows(files, texts, wholes, starts, source)
    return Scoring(items, rows, causal_method(files), _erased(wholes, items))


def _starts(files: ModelFiles, item: Item, context: Tokens, options: list[Tokens]) -> list[int]:
    """The place from which each of an item's texts is scored."""
    start = shared_length([context, *options])
    if start == 0 and (shared_length(options) == 0 or min(map(len, options)) == 1):
        raise InputError(
            f"{files.source} has no start token, and so gives no probability to a first "
            "word. Give the item a context, or name another model."
        )
    _check(files, item, options, [text[max(1, start) :] for text in options])
    return [max(1, start)] * len(options)


def causal_method(files: ModelFiles) -> str:
    """How a causal model's probabilities come about, in words."""
    method = "A choice's probability is the product over its tokens, each given "
    if opening := files.tokenizer.convert_ids_to_tokens(list(start_tokens(files.tokenizer))):
        method += f"the start token {''.join(opening)}, the context and the earlier tokens."
    else:
        method += "all earlier ones. The model has no start token, so a text's first is not scored."
    method += (
        " Unless the choice ends in punctuation or its script has no spaces, that is multiplied by "
        "the probability that its last word ends there (Oh and Schuler, 2024; Pimentel and "
        "Meister, 2024)."
    )
    return method


class _MaskedText(NamedTuple):
    """A text with all that follows its choice, and with the tokenizer's own tokens around it."""

    tokens: Tokens
    words: list[int | None]
    """For each token up to the end of the choice, the number of its word."""
    own: range
    """The places of the context and the choice."""


def _masked(files: ModelFiles, items: ItemList) -> Scoring:
    files.check_marks_words()
    _check_one_continuation(items)
    contexts = files.encode(_contexts(items), add_special_tokens=False).input_ids
    texts = [
        _masked_text(files, item.continued(choice), item.after)
        for item in items
        for choice in item.options
    ]
    bare = [text.tokens[text.own.start : text.own.stop] for text in texts]
    scored = []
    by_item = zip(items, contexts, _by_item(texts, items), _by_item(bare, items), strict=True)
    for item, context, options, own in by_item:
        start = shared_length([context, *own])
        with located(items.path, item.row):
            _check(files, item, [text.tokens for text in options], [text[start:] for text in own])
        scored += [text.own[start:] for text in options]
    tokens, words = [text.tokens for text in texts], [text.words for text in texts]
    rows = passes.masked_rows(tokens, scored, words, files.tokenizer.mask_token_id)
    remarks = _what_follows(files, items)
    if unequal := sum(len(set(map(len, options))) > 1 for options in _by_item(scored, items)):
        remarks += (
            f" In {unequal:,} of the {len(items):,} texts, the choices differ in their number of "
            "tokens, which favours the one with fewer."
        )
    return Scoring(
        items.items,
        rows,
        "A choice of one token is predicted at one mask. A longer one has its "
        "pseudo-log-likelihood, with the rest of each word masked too (Kauf and Ivanova, 2023).",
        _erased(bare, items),
        remarks,
    )


def _check_one_continuation(items: ItemList) -> None:
    first = {item: item for item in items}
    for row in items.rows:
        if row.after != first[row].after:
            with located(items.path, row.row):
                raise InputError(
                    f"this item is also in row {first[row].row}, with another text in 'after'. "
                    "An item has one score, so make the two alike or remove one."
                )


def _masked_text(files: ModelFiles, text: str, after: str) -> _MaskedText:
    goes_on = not after and not ends_sentence(text)
    whole = joined(text, _ONE_MORE_WORD if goes_on else after)
    encoded = files.encode(whole, return_offsets_mapping=True)
    tokens, words = list(encoded.input_ids), encoded.word_ids()
    # The tokens that the tokenizer adds around a text belong to no word.
    inner = [place for place, word in enumerate(words) if word is not None]
    own = [place for place in inner if encoded.offset_mapping[place][0] < len(text)]
    places = range(own[0], own[-1] + 1) if own else range(0)
    if goes_on:
        tokens[places.stop : inner[-1]] = [files.tokenizer.mask_token_id]
    return _MaskedText(tuple(tokens), words[: places.stop], places)


def _what_follows(files: ModelFiles, items: ItemList) -> str:
    default = (
        "choice that does not end its sentence is followed by one more mask and a full stop, "
        f"“{files.tokenizer.mask_token} .”, so that the sentence can go on."
    )
    stated = [item.after for item in items if item.after]
    if not stated:
        return f"A {default}"
    listed = (
        f"A choice is followed by its text in the list's column “after” (such as “{stated[0]}”)."
    )
    return listed if len(stated) == len(items) else f"{listed} Where that is empty, a {default}"


def _encoder_decoder(files: ModelFiles, items: ItemList) -> Scoring:
    sources = list(map(tuple, files.encode(_contexts(items)).input_ids))
    texts = [choice for item in items for choice in item.options]
    outputs = list(map(tuple, files.encode(None, text_target=texts).input_ids))
    for item, source, options in zip(items, sources, _by_item(outputs, items), strict=True):
        with located(items.path, item.row):
            if not source:
                raise InputError(f"{files.source} needs a source. Give the item a context.")
            _check(files, item, [source, *options], options)
    of_options = (source for item, source in zip(items, sources, strict=True) for _ in item.options)
    return Scoring(
        items.items,
        passes.decoder_rows(of_options, outputs),
        "The context is the source. A choice's probability is that of the whole output, "
        "with its end token.",
        _erased(outputs, items),
    )


_BY_KIND: dict[str, Callable[[ModelFiles, ItemList], Scoring]] = {
    CAUSAL: _causal,
    MASKED: _masked,
    ENCODER_DECODER: _encoder_decoder,
}


def _from_the_start(files: ModelFiles, texts: list[str]) -> list[Tokens]:
    """Each text as a causal model reads it."""
    opening = start_tokens(files.tokenizer)
    return [(*opening, *text) for text in files.encode(texts, add_special_tokens=False).input_ids]


def _causal_rows(
    files: ModelFiles,
    texts: Sequence[str],
    encoded: Sequence[Tokens],
    starts: Sequence[int],
    source: Tokens = (),
) -> list[Row]:
    """Without the end of its last word, *bark* would have the probability of *barked* too."""
    ended = [
        (*tokens, WORD_END) if ends_in_open_word(text) else tokens
        for text, tokens in zip(texts, encoded, strict=True)
    ]
    rows = [passes.causal_row(text, starts[number], number) for number, text in enumerate(ended)]
    longest = max(map(len, encoded))
    trees = longest <= longest_in_a_tree(files) and len(source) + longest <= _window(files)
    rows = [replace(row, source=source) for row in passes.merged(rows, trees=trees)]
    if source and files.config.model_type not in passes.KEEPS_CONTEXT:
        return list(map(passes.with_source_inside, rows))
    return rows


def longest_in_a_tree(files: ModelFiles) -> int:
    """In tokens. A tree's mask replaces the model's own, so a sliding window limits a text."""
    if files.config.model_type not in passes.READS_TREES:
        return 0
    return int(min(_window(files), passes.LONG_ROW))


def _window(files: ModelFiles) -> float:
    return getattr(files.config, "sliding_window", None) or inf


def _check(
    files: ModelFiles, item: Item, read: Sequence[Tokens], scored: Sequence[Sequence[int]]
) -> None:
    if (length := max(map(len, read))) > files.token_limit:
        raise InputError(
            f"this item has {length:,} tokens, and {files.source} reads only "
            f"{files.token_limit:,}. Shorten it, or name another model."
        )
    for choice, tokens in zip(item.options, scored, strict=True):
        # Where two choices have the same tokens, known or not, the item is missing and counted.
        if not tokens or (files.unknown_token in tokens and scored.count(tokens) == 1):
            raise InputError(
                f"{files.source} has no tokens for {choice!r}, or for a part of it. "
                "Reword the item, or name a model of its language."
            )


def _erased(texts: Sequence[Tokens], items: Iterable[Item]) -> list[bool]:
    return [len(set(options)) < len(options) for options in _by_item(texts, items)]


def _contexts(items: Iterable[Item]) -> list[str]:
    return [item.context for item in items]


def _wholes(items: Iterable[Item]) -> list[str]:
    return [item.continued(choice) for item in items for choice in item.options]


def _by_item(values: Sequence[Any], items: Iterable[Item]) -> Iterator[list[Any]]:
    """From a value for each option in turn, those of each item."""
    remaining = iter(values)
    return ([next(remaining) for _ in item.options] for item in items)
