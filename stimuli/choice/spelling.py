"""Between sentences as people read them and the tokens of the grammar."""

import re
from collections.abc import Collection

from stimuli.syntax.trees import Tokens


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
