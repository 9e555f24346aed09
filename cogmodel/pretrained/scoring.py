"""How each kind of pretrained model scores a text: which tokens it reads, and which count."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from cogmodel.pretrained import passes
from cogmodel.pretrained.files import CAUSAL, ENCODER_DECODER, MASKED, ModelFiles
from cogmodel.pretrained.passes import Row, Tokens, shared_length
from stimuli.choice import Item, ItemList
from stimuli.io.errors import InputError, located

_LONGEST_IN_A_TREE = 2_048


class Scoring(NamedTuple):
    """Rows in which texts 2n and 2n + 1 are item n's target and rival, and the method in words."""

    rows: list[Row]
    method: str


def choice_rows(files: ModelFiles, items: ItemList) -> Scoring:
    """What the model must read for a list. An item that it cannot score is an error."""
    return _BY_KIND[files.kind](files, items)


def prompt_rows(files: ModelFiles, items: Sequence[Sequence[str]]) -> list[Row]:
    """What a causal model must read to compare each item's texts, from where they differ."""
    if files.kind != CAUSAL:
        raise InputError(
            f"{files.source} is not a trained causal language model, which prompts need. "
            "Name one that is, or use --task choice."
        )
    texts, starts = list[Tokens](), list[int]()
    for item in items:
        encoded = list(map(tuple, files.tokenizer(list(item))["input_ids"]))
        texts += encoded
        starts += [max(1, shared_length(text[:-1] for text in encoded))] * len(encoded)
    if max(map(len, texts)) > files.token_limit:
        raise InputError(
            f"{files.source} reads only {files.token_limit} tokens at once. Name another model."
        )
    return _causal_rows(files, texts, starts)


def _causal(files: ModelFiles, items: ItemList) -> Scoring:
    bos = files.tokenizer.bos_token_id
    opening = () if bos is None else (bos,)
    contexts, wholes = (
        [(*opening, *text) for text in _encode(files, texts, add_special_tokens=False).input_ids]
        for texts in (_contexts(items), _wholes(items))
    )
    starts = []
    for item, context, pair in zip(items, contexts, _pairs(wholes), strict=True):
        with located(items.path, item.row):
            start = shared_length([context, *pair])
            if start == 0 and (shared_length(pair) == 0 or min(map(len, pair)) == 1):
                raise InputError(
                    f"{files.source} has no start token, and so gives no probability to a first "
                    "word. Give the item a context, or name another model."
                )
            _check(files, item, pair, [text[max(1, start) :] for text in pair])
        starts += [max(1, start)] * 2
    method = "A choice's probability is the product over its tokens, each given "
    if opening:
        method += "the start token, the context and the choice's earlier tokens."
    else:
        method += "all earlier ones. The model has no start token, so a text's first is not scored."
    return Scoring(_causal_rows(files, wholes, starts), method)


def _masked(files: ModelFiles, items: ItemList) -> Scoring:
    if files.tokenizer.mask_token_id is None or not files.tokenizer.is_fast:
        raise InputError(
            f"the tokenizer of {files.source} marks no words or has no mask. Name another model."
        )
    contexts = _encode(files, _contexts(items), add_special_tokens=False).input_ids
    encoded = _encode(files, _wholes(items))
    wholes = list(map(tuple, encoded.input_ids))
    words = [encoded.word_ids(n) for n in range(len(wholes))]
    scored = []
    for item, context, pair, own_words in zip(
        items, contexts, _pairs(wholes), _pairs(words), strict=True
    ):
        # The tokens that the tokenizer adds around a text belong to no word.
        inner = [[n for n, word in enumerate(of_text) if word is not None] for of_text in own_words]
        bare = [[text[n] for n in places] for text, places in zip(pair, inner, strict=True)]
        start = shared_length([context, *bare])
        with located(items.path, item.row):
            _check(files, item, pair, [text[start:] for text in bare])
        scored += [range(places[start], places[-1] + 1) for places in inner]
    return Scoring(
        passes.masked_rows(wholes, scored, words, files.tokenizer.mask_token_id),
        "A choice of one token is predicted at one mask after the context. A longer one has its "
        "pseudo-log-likelihood, with the rest of each word masked too (Kauf and Ivanova, 2023).",
    )


def _encoder_decoder(files: ModelFiles, items: ItemList) -> Scoring:
    sources = list(map(tuple, _encode(files, _contexts(items)).input_ids))
    choices = [choice for item in items for choice in (item.target, item.rival)]
    outputs = list(map(tuple, _encode(files, None, text_target=choices).input_ids))
    for item, source, pair in zip(items, sources, _pairs(outputs), strict=True):
        with located(items.path, item.row):
            if not source:
                raise InputError(f"{files.source} needs a source. Give the item a context.")
            _check(files, item, [source, *pair], pair)
    return Scoring(
        passes.decoder_rows((source for source in sources for _ in range(2)), outputs),
        "The context is the source. A choice's probability is that of the whole output, "
        "with its end token.",
    )


_BY_KIND: dict[str, Callable[[ModelFiles, ItemList], Scoring]] = {
    CAUSAL: _causal,
    MASKED: _masked,
    ENCODER_DECODER: _encoder_decoder,
}


def _causal_rows(files: ModelFiles, texts: Sequence[Tokens], starts: Sequence[int]) -> list[Row]:
    """A tree's mask replaces the model's own, so no text may be longer than a sliding window."""
    window = getattr(files.config, "sliding_window", None) or _LONGEST_IN_A_TREE
    fits = max(map(len, texts)) <= min(window, _LONGEST_IN_A_TREE)
    return passes.causal_rows(
        texts, starts, trees=fits and files.config.model_type in passes.READS_TREES
    )


def _check(
    files: ModelFiles, item: Item, read: Sequence[Tokens], scored: Sequence[Sequence[int]]
) -> None:
    if (length := max(map(len, read))) > files.token_limit:
        raise InputError(
            f"this item has {length:,} tokens, and {files.source} reads only "
            f"{files.token_limit:,}. Shorten it, or name another model."
        )
    for choice, tokens in zip((item.target, item.rival), scored, strict=True):
        if not tokens or files.unknown_token in tokens:
            raise InputError(
                f"{files.source} has no tokens for {choice!r}, or for a part of it. "
                "Reword the item, or name a model of its language."
            )


def _encode(files: ModelFiles, texts: list[str] | None, **options: Any) -> Any:
    """A list's text is only text, even where it spells a token such as [MASK]."""
    return files.tokenizer(texts, split_special_tokens=True, return_attention_mask=False, **options)


def _contexts(items: ItemList) -> list[str]:
    return [item.context for item in items]


def _wholes(items: ItemList) -> list[str]:
    return [item.continued(choice) for item in items for choice in (item.target, item.rival)]


def _pairs(values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(values[::2], values[1::2], strict=True)
