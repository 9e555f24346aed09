"""The italics and subscripts that the APA manual gives statistics, for any format."""

import re
from collections.abc import Iterator
from typing import Literal

Style = Literal["plain", "italic", "subscript"]

_SYMBOL = re.compile(
    r"(?<![\w“-])(?:(F)([12])?(?=\(|\N{PRIME}|(?<=[12])\b)"
    r"|(t(?=\(\d| tests?\b)|[pMgnrzb](?= [=<>] )|S[DE]\b|M(?= \(SD)|p(?= by | of )|[pMgnrz]$))"
)
_KEPT_TOGETHER = re.compile(
    r"(?<=[\w²)]) (?=[=<>] )|(?<=[=<>]) (?=[-.\d])|(?<=\d,) (?=[-.\d]+%?[])])"
)


def styled(text: str) -> Iterator[tuple[str, Style]]:
    """A text in pieces, with what is `kept_together`."""
    spaced, end = kept_together(text), 0
    for match in _SYMBOL.finditer(text):
        yield spaced[end : match.start()], "plain"
        yield match[1] or match[3], "italic"
        if match[2]:
            yield match[2], "subscript"
        end = match.end()
    yield spaced[end:], "plain"


def kept_together(text: str) -> str:
    """With no line break within ``p = .05``, ``(1, 30)`` or ``[1.2, 3.4]``."""
    return _KEPT_TOGETHER.sub("\N{NO-BREAK SPACE}", text)


def with_minus_signs(text: str) -> str:
    """A hyphen that starts a number becomes a minus sign."""
    return re.sub(r"(?<![^\s(\[])-(?=\.?\d)", "\N{MINUS SIGN}", text)
