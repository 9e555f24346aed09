"""What a model must read to score some texts: rows of tokens, and the predictions that count."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Tokens = tuple[int, ...]

WORD_END, WORD_START, UNMARKED = -1, -2, -3
"""In a prediction, each stands for a set of tokens: those that do not carry on the word before
them, those that start a word or end the text, and those without the mark of a word's start."""

READS_TREES = frozenset(
    {
        *("gpt2", "gpt_neox", "gptj", "opt", "llama", "mistral", "mixtral", "olmo", "olmo2"),
        *("qwen2", "qwen3", "gemma", "gemma2", "gemma3_text", "phi", "phi3", "smollm3"),
    }
)
"""The architectures that know a token's past only through the attention mask and position that
they are given. Each is tested. Recurrent models and those with ALiBi or local layers do not."""
KEEPS_CONTEXT = READS_TREES | {"bloom", "gpt_neo", "xglm"}
"""Those that can go on from the keys and values of a context, in several ways. Each is tested."""
_LEAST_TREE = 128
_TEXTS_PER_TREE = 4  # Each tree reads the texts' common start again, so it should be the longer.
LONG_ROW = 2_048
"""A longer row is in no tree, and no window has more predicted places: their logits fill memory."""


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
    """What is read first, and once for all rows that have it: by an encoder, or as a context."""
    positions: list[int] = field(default_factory=list)
    """In a tree of texts: each token's position in its own text."""
    ends: list[int] = field(default_factory=list)
    """In a tree of texts: the place after the last token that continues each token."""


def causal_row(text: Tokens, start: int, number: int) -> Row:
    """A row that scores a text's tokens from `start` on."""
    scored = range(start, len(text))
    return Row(list(text[:-1]), [Prediction(n - 1, text[n], number) for n in scored])


def merged(texts: Sequence[Row], *, trees: bool) -> list[Row]:
    """Fewer rows with the same predictions, for a causal model.

    With `trees`, a row holds many texts as a prefix tree, in depth-first order, so that a shared
    beginning is read once. Otherwise texts share a row only if one begins with the other.
    """
    longest = max((len(text.tokens) for text in texts), default=0) + 1
    capacity = max(_LEAST_TREE, min(_TEXTS_PER_TREE * longest, longest + 1024))
    rows, path, before = [Row()], list[int](), list[int]()
    for text in sorted(texts, key=lambda text: text.tokens):
        read, row = text.tokens, rows[-1]
        shared = shared_length([before, read])
        fits = len(row.tokens) + len(read) - shared <= capacity if trees else shared == len(before)
        if not fits:
            rows.append(row := Row())
            shared = 0
        path[shared:] = range(len(row.tokens), len(row.tokens) + len(read) - shared)
        row.tokens += read[shared:]
        row.predictions += [Prediction(path[place], *rest) for place, *rest in text.predictions]
        if trees:
            row.positions += range(shared, len(read))
            row.ends += [0] * (len(read) - shared)
            for place in path:
                row.ends[place] = len(row.tokens)
        before = read
    return rows if texts else []


def with_source_inside(row: Row) -> Row:
    """The same predictions for a causal model that must read the context again with each text."""
    moved = [p._replace(place=p.place + len(row.source)) for p in row.predictions]
    return Row([*row.source, *row.tokens], moved)


def windows(text: Row, opening: int, limit: float) -> Iterator[Row]:
    """A text in overlapping rows of at most `limit` tokens, each after the same `opening` ones.

    A window moves on by at most half its length. Where it lies does not depend on what follows.
    """
    done, stop = 0, int(min(limit, LONG_ROW))
    while done < len(text.tokens):
        dropped = int(max(0, stop - limit))
        yield Row(
            text.tokens[:opening] + text.tokens[opening + dropped : stop],
            [
                p._replace(place=p.place - dropped)
                for p in text.predictions
                if done <= p.place < stop
            ],
        )
        done, stop = stop, stop + int(min(limit / 2, LONG_ROW))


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
