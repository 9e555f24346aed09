"""How words are written and joined, and between written sentences and the grammar's tokens."""

import re
import unicodedata
from collections.abc import Collection

from stimuli.io.errors import InputError
from stimuli.syntax.trees import Tokens

CLOSING_MARKS = ".,;:?!\u3001\u3002\uff0c\uff1f\uff01"
"""No space comes before these. The last five are those of Chinese and Japanese."""
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "THAI")
_SENTENCE_END = re.compile(r"[.?!…\u3002\uff1f\uff01\u0964\u061f\u06d4]\W*$")
"""With the marks of Chinese, Japanese, Hindi, Arabic and Urdu. Quotes and brackets may follow."""


def joined(first: str, second: str) -> str:
    """A space joins two texts, except before punctuation and in scripts without spaces."""
    if not first or not second or second[0] in CLOSING_MARKS or is_unspaced(second[0]):
        return first + second
    return f"{first} {second}"


def segments(text: str, cell: str = "") -> list[str]:
    """A text's words, or else its pieces between the bars of a list's cell `segments`."""
    if not cell:
        return text.split()
    if cell.replace("|", "").replace(" ", "") != text.replace(" ", ""):
        raise InputError(
            "the segments do not spell the text. Copy the text, and put | where it is to be cut."
        )
    return [segment.strip() for segment in cell.split("|") if segment.strip()]


def is_in_word(character: str) -> bool:
    """Whether this is a letter, a digit, or a mark on a letter, such as a vowel sign in Hindi."""
    return unicodedata.category(character)[0] in "LNM"


def ends_in_open_word(text: str) -> bool:
    """Whether only what comes next can show that the last word is over, as *bark* in *barked*."""
    return is_in_word(text[-1]) and not is_unspaced(text[-1])


def ends_sentence(text: str) -> bool:
    """Whether a text ends in a full stop, a question mark or the like."""
    return bool(_SENTENCE_END.search(text[-4:]))


def is_unspaced(character: str) -> bool:
    """Whether this belongs to a script that puts no spaces between its words."""
    return unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)


def as_written(tokens: Tokens) -> str:
    """``My yak does high-five the newt.``"""
    return " ".join(tokens[:-1]).replace("_", "-").capitalize() + tokens[-1]


def as_tokens(text: str, vocabulary: Collection[str]) -> Tokens:
    """``my yak does high_five the newt .`` A word that the vocabulary has is left as it is."""
    tokens = []
    for word in text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split():
        parts = [word] if word in vocabulary else re.findall(r"[][.?!,;:]|[^][.?!,;:]+", word)
        for part in parts:
            joined = part.replace("-", "_")
            tokens.append(joined if part not in vocabulary and joined in vocabulary else part)
    return tuple(tokens)
