"""A pretrained model's probability of whole sentences, and of each word given those before it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cogmodel.pretrained import passes
from cogmodel.pretrained.boundaries import marked_tokens, start_tokens
from cogmodel.pretrained.files import CAUSAL, ENCODER_DECODER, ModelFiles
from cogmodel.pretrained.passes import UNMARKED, WORD_START, Prediction, Row, Tokens
from cogmodel.pretrained.scoring import longest_in_a_tree
from cogmodel.runs import surprisals
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.surprisals import Score, SentenceScores
from stimuli.io.errors import InputError
from stimuli.reading import Sentence, SentenceList
from stimuli.spelling import is_unspaced

_UNKNOWN = "its tokenizer cannot spell a word"
_ACROSS_WORDS = "one token spans two words"
_NO_START = "it has no start token, and so gives no probability to a first word"
_SEES_AHEAD = "a masked model sees the words that follow"
_TOO_LONG = "the text is longer than the model can read at once"


class CausalScoring:
    """Each word's probability, corrected for word boundaries (Pimentel and Meister, 2024):

        P(its tokens | context) * P(a boundary | context, word) / P(a boundary | context)

    A sentence of n words has 2n + 1 sums of predictions: its boundaries, and between each two of
    them a word's tokens. A boundary that the tokenizer does not mark has none, and so counts as 1.
    """

    def __init__(self, files: ModelFiles, sentences: SentenceList):
        self._files, self._opening = files, start_tokens(files.tokenizer)
        encoded = files.encode(
            [sentence.text for sentence in sentences],
            add_special_tokens=False,
            return_offsets_mapping=True,
        )
        self._texts = [
            _Text.of(sentence, tuple(tokens), offsets, files.unknown_token)
            for sentence, tokens, offsets in zip(
                sentences, encoded.input_ids, encoded.offset_mapping, strict=True
            )
        ]
        self._firsts = np.cumsum([0, *(2 * len(text.cuts) - 1 for text in self._texts)]).tolist()
        used = sorted({token for text in self._texts for token in text.tokens})
        marked = marked_tokens(files.tokenizer, used)
        rows = [self._row(t, n, marked) for t, n in zip(self._texts, self._firsts, strict=False)]
        self._longest = max(len(row.tokens) for row in rows)
        self.rows = self._packed([row for row in rows if row.predictions])

    @property
    def method(self) -> str:
        """How the probabilities come about, in words."""
        opening = "".join(self._files.tokenizer.convert_ids_to_tokens(list(self._opening)))
        given = f"the start token {opening} and " if opening else ""
        return (
            f"A word's surprisal is the sum over its tokens, each given {given}the earlier tokens, "
            "corrected for word boundaries (Pimentel and Meister, 2024). A sentence's log "
            "probability is the sum over its words."
        )

    @property
    def remarks(self) -> str:
        """What this list adds to the method."""
        if self._longest <= self._files.token_limit:
            return ""
        return (
            f"Texts of over {self._files.token_limit:,} tokens were read in windows of that "
            "length, which overlap by at least half."
        )

    def record(self, sums: np.ndarray) -> RunRecord:
        """What is stored of the log probabilities of `rows`."""
        scores = []
        sums = np.pad(sums, (0, self._firsts[-1] - len(sums)))
        for text, own in zip(self._texts, np.split(sums, self._firsts[1:-1]), strict=True):
            boundaries, tokens = own[::2], own[1::2]
            logs = (tokens + np.diff(boundaries)).tolist()
            missing = text.missing if self._opening else {0: _NO_START} | text.missing
            # Where a token spans two words, one of them has it, so their sum is right.
            reasons = [reason for reason in missing.values() if reason != _ACROSS_WORDS]
            words: list[Score] = [missing.get(word, log) for word, log in enumerate(logs)]
            scores.append(SentenceScores(reasons[0] if reasons else sum(logs), words))
        return surprisals.record(scores)

    def _row(self, text: "_Text", first: int, marked: Collection[int]) -> Row:
        """`first` is the number of the sentence's first sum."""
        wanted = []
        for word, cut in enumerate(text.cuts):
            if boundary := text.boundary(cut, marked):
                wanted.append((cut, boundary, first + 2 * word))
        for word, (start, stop) in enumerate(pairwise(text.cuts)):
            wanted += [(n, text.tokens[n], first + 2 * word + 1) for n in range(start, stop)]
        before = len(self._opening) - 1
        return Row(
            [*self._opening, *text.tokens],
            [
                Prediction(before + n, token, number)
                for n, token, number in wanted
                if before + n >= 0
            ],
        )

    def _packed(self, rows: Sequence[Row]) -> list[Row]:
        limit, in_a_tree = self._files.token_limit, longest_in_a_tree(self._files)
        longest = min(limit, in_a_tree or passes.LONG_ROW)
        packed = passes.merged([r for r in rows if len(r.tokens) <= longest], trees=in_a_tree > 0)
        for row in rows:
            if len(row.tokens) > longest:
                packed += passes.windows(row, len(self._opening), limit)
        return [row for row in packed if row.predictions]


class _Text(NamedTuple):
    """A sentence as a causal model's tokens."""

    tokens: Tokens
    cuts: list[int]
    """How many tokens come before each word, and last how many there are."""
    missing: dict[int, str]
    """Why a word, counted from 0, has no probability of its own."""
    has_spaces: bool

    @classmethod
    def of(
        cls,
        sentence: Sentence,
        tokens: Tokens,
        offsets: Sequence[tuple[int, int]],
        unknown: int | None,
    ) -> "_Text":
        """A token that is only a space belongs to the word after it."""
        starts, ends = zip(*sentence.spans, strict=True)
        words = [min(bisect_right(ends, start), len(ends) - 1) for start, _ in offsets]
        cuts = [bisect_left(words, word) for word in range(len(ends) + 1)]
        missing = dict.fromkeys(set(range(len(ends))) - set(words), _UNKNOWN)
        touched = [
            range(w, bisect_left(starts, end)) for w, (_, end) in zip(words, offsets, strict=True)
        ]
        for spanned in touched:
            if len(spanned) > 1:
                missing |= dict.fromkeys(spanned, _ACROSS_WORDS)
        for token, word in zip(tokens, words, strict=True):
            if token == unknown:
                missing[word] = _UNKNOWN
        last_letter = next(filter(str.isalpha, reversed(sentence.text)), "a")
        return cls(tokens, cuts, missing, not is_unspaced(last_letter))

    def boundary(self, cut: int, marked: Collection[int]) -> int | None:
        """The set of tokens that shows a boundary after so many tokens, if any does."""
        if cut == len(self.tokens):
            return WORD_START if self.has_spaces else None
        if self.tokens[cut] in marked:
            return WORD_START
        return UNMARKED if cut == 0 else None


class MaskedScoring:
    """Each sentence's pseudo-log-likelihood. No word gets a surprisal."""

    method = (
        "A sentence's log probability is its pseudo-log-likelihood: each token is masked in turn, "
        "with the rest of its word (Kauf and Ivanova, 2023)."
    )
    remarks = ""

    def __init__(self, files: ModelFiles, sentences: SentenceList):
        self._sentences = sentences
        encoded = files.encode([sentence.text for sentence in sentences])
        texts = list(map(tuple, encoded.input_ids))
        words = [encoded.word_ids(number) for number in range(len(texts))]
        self._missing: dict[int, str] = {}
        scored = []
        for number, tokens in enumerate(texts):
            # The tokens that the tokenizer adds around a text belong to no word.
            own = [place for place, word in enumerate(words[number]) if word is not None]
            if len(tokens) > files.token_limit:
                self._missing[number] = _TOO_LONG
            elif not own or files.unknown_token in tokens[own[0] : own[-1] + 1]:
                self._missing[number] = _UNKNOWN
            scored.append(range(0) if number in self._missing else range(own[0], own[-1] + 1))
        self.rows = passes.masked_rows(texts, scored, words, files.tokenizer.mask_token_id)

    def record(self, sums: np.ndarray) -> RunRecord:
        """What is stored of the log probabilities of `rows`."""
        scores = []
        for number, sentence in enumerate(self._sentences):
            whole: Score = self._missing.get(number) or float(sums[number])
            scores.append(SentenceScores(whole, [_SEES_AHEAD] * len(sentence.words)))
        return surprisals.record(scores)


def sentence_scoring(files: ModelFiles, sentences: SentenceList) -> CausalScoring | MaskedScoring:
    """What a model must read for a list of sentences, and how that gives their scores."""
    if files.kind == ENCODER_DECODER:
        raise InputError(
            f"{files.source} is an encoder-decoder, which gives no probability to a sentence by "
            "itself. Name a causal model or, for ratings, a masked one."
        )
    files.check_marks_words()
    return (CausalScoring if files.kind == CAUSAL else MaskedScoring)(files, sentences)
