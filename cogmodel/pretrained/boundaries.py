"""Where a text starts and where a word ends, in a causal model's tokens."""

from typing import Any

from cogmodel.pretrained.passes import Tokens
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
    added = tokenizer.get_added_vocab()
    for token in (*map(added.get, _BETWEEN_DOCUMENTS), tokenizer.eos_token_id):
        if token is not None:
            return (token,)
    return () if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)


def word_continuations(tokenizer: Any) -> list[int]:
    """The tokens that begin with a letter or digit, and so carry on the word before them.

    Each is decoded after a word, since tokenizers differ in how they mark a space. A token that has
    only a character's first bytes is taken for a letter, unless punctuation starts with it.
    """
    word = tokenizer.encode(_WORD, add_special_tokens=False)
    alone, *continued = tokenizer.batch_decode(
        [word, *([*word, token] for token in range(len(tokenizer)))],
        clean_up_tokenization_spaces=False,
    )
    punctuated = [_WORD + mark for mark in _PUNCTUATION if not is_in_word(mark)]
    starts_punctuation = {
        token
        for tokens in tokenizer(punctuated, add_special_tokens=False).input_ids
        for token in tokens[len(word) : len(word) + 1]
    }
    found = []
    for token, text in enumerate(continued):
        first = text[len(alone) : len(alone) + 1]
        if first == "\N{REPLACEMENT CHARACTER}":
            if token not in starts_punctuation:
                found.append(token)
        elif first and is_in_word(first):
            found.append(token)
    return found
