"""What a model must read to score some texts: rows of tokens, and the predictions that count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Tokens = tuple[int, ...]

WORD_END = -1
"""As a text's last token, it stands for all the tokens that do not carry on the word before it."""

READS_TREES = frozenset(
    {
        *("gpt2", "gpt_neox", "gptj", "opt", "llama", "mistral", "mixtral", "olmo", "olmo2"),
        *("qwen2", "qwen3", "gemma", "gemma2", "gemma3_text", "phi", "phi3", "smollm3"),
    }
)
"""The architectures that know a token's past only through the attention mask and position that
they are given. Each is tested. Recurrent models and those with ALiBi or local layers do not."""
_LEAST_TREE = 128
_TEXTS_PER_TREE = 4  # Each tree reads the texts' common start again, so it should be the longer.


class Prediction(NamedTuple):
    """The log probability of `token`, as predicted at `place` in a row, adds to that of `text`."""

    place: int
    token: int
    text: int


@dataclass
class Row:
    """One sequence of a batch."""

    tokens: list[int] = field(default_factory=list)
    predictions: list[Prediction] = field(default_factory=list)
    source: Tokens = ()
    """What an encoder reads first."""
    positions: list[int] = field(default_factory=list)
    """In a tree of texts: each token's position in its own text."""
    ends: list[int] = field(default_factory=list)
    """In a tree of texts: the place after the last token that continues each token."""


def causal_rows(texts: Sequence[Tokens], starts: Sequence[int], *, trees: bool) -> list[Row]:
    """Rows that score each text's tokens from its start on.

    With `trees`, a row holds many texts as a prefix tree, in depth-first order, so that a shared
    beginning is read once. Otherwise texts share a row only if one begins with the other.
    """
    longest = max(map(len, texts))
    capacity = max(_LEAST_TREE, min(_TEXTS_PER_TREE * longest, longest + 1024))
    rows, path, before = [Row()], list[int](), Tokens()
    for number in sorted(range(len(texts)), key=lambda n: texts[n][:-1]):
        text, row = texts[number], rows[-1]
        read = text[:-1]
        shared = shared_length([before, read])
        fits = len(row.tokens) + len(read) - shared <= capacity if trees else shared == len(before)
        if not fits:
            rows.append(row := Row())
            shared = 0
        path[shared:] = range(len(row.tokens), len(row.tokens) + len(read) - shared)
        row.tokens += read[shared:]
        row.predictions += [
            Prediction(path[n - 1], text[n], number) for n in range(starts[number], len(text))
        ]
        if trees:
            row.positions += range(shared, len(read))
            row.ends += [0] * (len(read) - shared)
            for place in path:
                row.ends[place] = len(row.tokens)
        before = read
    return rows


def masked_rows(
    texts: Sequence[Tokens], scored: Sequence[range], words: Sequence[Sequence[object]], mask: int
) -> list[Row]:
    """Rows for the pseudo-log-likelihood of Kauf and Ivanova (2023), PLL-word-l2r.

    Each scored token is masked along with the rest of its word. `words` has each token's word.
    """
    rows: dict[Tokens, Row] = {}
    for number, (text, places, word) in enumerate(zip(texts, scored, words, strict=True)):
        for place in places:
            end = place + 1
            while end < places.stop and word[end] == word[place]:
                end += 1
            masked = (*text[:place], *[mask] * (end - place), *text[end:])
            row = rows.setdefault(masked, Row(list(masked)))
            row.predictions.append(Prediction(place, text[place], number))
    return list(rows.values())


def decoder_rows(sources: Iterable[Tokens], outputs: Iterable[Tokens]) -> list[Row]:
    """Rows that score each whole output, given its source."""
    return [
        Row(list(output), [Prediction(n, token, number) for n, token in enumerate(output)], source)
        for number, (source, output) in enumerate(zip(sources, outputs, strict=True))
    ]


def shared_length(texts: Iterable[Sequence[int]]) -> int:
    """How many tokens all texts start with."""
    length = 0
    for column in zip(*texts, strict=False):
        if column.count(column[0]) < len(column):
            break
        length += 1
    return length
