"""How frequent words are, by the package wordfreq (Speer, 2022)."""

import re
from collections.abc import Iterable
from importlib import metadata
from types import ModuleType
from typing import NamedTuple

import numpy as np

from stimuli.io.errors import InputError

__all__ = ["Frequencies", "word_frequencies"]

_RAREST = 1e-9
"""What a word gets that wordfreq lacks. This is its own floor, a Zipf frequency of 0."""
_FILED_UNDER = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}


class Frequencies(NamedTuple):
    """Arrays with a value for each word."""

    zipf: np.ndarray
    """The logarithm to base 10 of its occurrences in a billion words."""
    log_probability: np.ndarray
    """The natural logarithm of its probability under a unigram model."""
    known: np.ndarray
    """False where wordfreq lacks the word, which then counts as occurring once in a billion."""


def word_frequencies(words: Iterable[str], language: str = "en") -> Frequencies:
    """The frequencies of words, whatever their letter case and the punctuation around them.

    Args:
        words: For a segment of several words, the probability is the product of theirs, and the
            Zipf frequency is a little below that of the rarest.
        language: A code such as `nl` or `pt-BR`.

    Returns:
        Three arrays with a value for each word: `zipf`, `log_probability` as a natural log, and
        whether the word is `known`.

    Example:
        >>> word_frequencies(["The", "blicketish"]).known.tolist()
        [True, False]
    """
    wordfreq = _package()
    code = _language_code(wordfreq, language)

    def of_word(word: str) -> tuple[float, float, bool]:
        parts = [part for part in word.split() if wordfreq.tokenize(part, code)] or [word]
        shares = np.array([wordfreq.word_frequency(part, code) for part in parts])
        log_probability = np.log(shares.clip(min=_RAREST)).sum()
        return wordfreq.zipf_frequency(word, code), log_probability, bool(shares.all())

    words = list(words)
    try:
        found = {word: of_word(word) for word in set(words)}
    except ImportError:
        raise InputError(
            f"word frequencies in the language {language!r} need a word segmenter. "
            'Run: pip install "wordfreq[cjk]"'
        ) from None
    zipf, log_probability, known = np.array([found[word] for word in words]).reshape(-1, 3).T
    return Frequencies(zipf, log_probability, known.astype(bool))


def source() -> str:
    """Where the frequencies are from, for a report's Methods."""
    return f"wordfreq {metadata.version('wordfreq')} (Speer, 2022)"


def _package() -> ModuleType:
    try:
        import wordfreq
    except ImportError:
        raise InputError(
            'word frequencies need the lm extra. Run: pip install "wordfreq>=3.1,<4"'
        ) from None
    return wordfreq


def _language_code(wordfreq: ModuleType, language: str) -> str:
    """Left to itself, wordfreq would give the frequencies of the nearest language that it has."""
    codes = sorted({*wordfreq.available_languages(), *_FILED_UNDER})
    code = re.split("[-_]", language.lower())[0]
    if code not in codes:
        raise InputError(
            f"wordfreq has no word frequencies for the language {language!r}. "
            f"It has these: {', '.join(codes)}."
        )
    return _FILED_UNDER.get(code, code)
