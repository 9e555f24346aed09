"""Where a text starts and where a word starts and ends, in a causal model's tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cogmodel.pretrained.passes import UNMARKED, WORD_END, WORD_START, Tokens
from stimuli.spelling import is_in_word

_BETWEEN_DOCUMENTS = ("<|endoftext|>", "<|end_of_text|>")
"""Tuning for chat keeps these, but may make the tokenizer's BOS and EOS the markers of a turn."""
_WORD = "a"
_PUNCTUATION = [chr(code) for code in (*range(0xA0, 0xC0), *range(0x2000, 0x2070))]
"""The blocks of Unicode that have the dashes, quotes and spaces which ASCII lacks."""


def start_tokens(tokenizer: Any) -> Tokens:
    """What the tokenizer itself puts before plain text, or else the token between documents."""
    bare, wrapped = tokenizer.encode(_WORD, add_special_tokens=False), tokenizer.encode(_WORD)
    if own := wrapped[: wrapped.index(bare[0])]:
        return tuple(own)
    if ends := _text_ends(tokenizer):
        return (ends[0],)
    return () if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)


def token_sets(tokenizer: Any, size: int) -> dict[int, np.ndarray]:
    """For each set that a prediction can name, which of a model's `size` tokens are in it."""
    texts = _after_a_word(tokenizer, range(min(size, len(tokenizer))))
    every = np.arange(size)
    marked = np.isin(every, [token for token, text in enumerate(texts) if text[:1] == " "])
    return {
        WORD_END: ~np.isin(every, _word_continuations(tokenizer, texts)),
        WORD_START: marked | np.isin(every, _text_ends(tokenizer)),
        UNMARKED: ~marked,
    }


def marked_tokens(tokenizer: Any, tokens: Sequence[int]) -> set[int]:
    """Those of some tokens that have the mark of a word's start."""
    texts = _after_a_word(tokenizer, tokens)
    return {token for token, text in zip(tokens, texts, strict=True) if text[:1] == " "}


def _text_ends(tokenizer: Any) -> list[int]:
    added = tokenizer.get_added_vocab()
    tokens = (*map(added.get, _BETWEEN_DOCUMENTS), tokenizer.eos_token_id)
    return [token for token in tokens if token is not None]


def _after_a_word(tokenizer: Any, tokens: Sequence[int]) -> list[str]:
    """What each token adds to a word, since tokenizers differ in how they mark a space."""
    word = tokenizer.encode(_WORD, add_special_tokens=False)
    alone, *continued = tokenizer.batch_decode(
        [word, *([*word, token] for token in tokens)], clean_up_tokenization_spaces=False
    )
    return [text[len(alone) :] for text in continued]


def _word_continuations(tokenizer: Any, texts: Sequence[str]) -> list[int]:
    """The tokens that begin with a letter or digit, and so carry on the word before them.

    One that has only a character's first bytes counts as a letter, unless punctuation starts so.
    """
    word = tokenizer.encode(_WORD, add_special_tokens=False)
    punctuated = [_WORD + mark for mark in _PUNCTUATION if not is_in_word(mark)]
    starts_punctuation = {
        token
        for tokens in tokenizer(punctuated, add_special_tokens=False).input_ids
        for token in tokens[len(word) : len(word) + 1]
    }
    found = []
    for token, text in enumerate(texts):
        if text[:1] == "\N{REPLACEMENT CHARACTER}":
            if token not in starts_punctuation:
                found.append(token)
        elif text and is_in_word(text[0]):
            found.append(token)
    return found
