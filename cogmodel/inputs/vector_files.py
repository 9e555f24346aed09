"""Reading a few words from a file of word vectors, through gensim."""

import pickle
import re
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from cogmodel.inputs.word_vectors import WordVectors
from stimuli.errors import InputError, located

MAX_DIMENSIONS = 10_000
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = b"\x80"
_ALWAYS_READ = 20_000
"""So many entries are read even if the words come sooner: a small file is checked to its end."""
_DAMAGE = (EOFError, ValueError, AssertionError, struct.error, zlib.error, pickle.UnpicklingError)
_REMEDY = "Download or export it again, in word2vec, GloVe, fastText or gensim format."


def read_vectors(source: Path | str, words: Sequence[str]) -> WordVectors:
    """The vectors of some words, from a file or a gensim-data name."""
    path = _locate(source)
    with located(source):
        try:
            found = _read(path, words)
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(f"the file is truncated or holds no vectors. {_REMEDY}") from None
        if missing := [word for word in words if word not in found]:
            raise InputError(
                f"there is no vector for {', '.join(map(repr, missing))}. "
                "Use English vectors that have these words in lower case."
            )
        vectors = {word: np.array(found[word], dtype=np.float32) for word in words}
        for word, vector in vectors.items():
            if not np.isfinite(vector).all():
                raise InputError(f"the vector of {word!r} is not all numbers. {_REMEDY}")
            _check_dimensions(len(vector))
    return vectors


def _locate(source: Path | str) -> Path:
    if Path(source).is_file():
        return Path(source)
    problem = f"{source}: there is no such file"
    if re.fullmatch(r"(word2vec|glove|fasttext|conceptnet)(-[a-z0-9]+)+", str(source)):
        from gensim import downloader

        try:
            return Path(downloader.load(str(source), return_path=True))
        except (OSError, ValueError):
            problem += ", and gensim-data has no such name or cannot be reached"
    raise InputError(f"{problem}. Give the path of a vector file.")


def _check_dimensions(dimensions: int) -> None:
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"the vectors have {dimensions:,} dimensions, and 1 to {MAX_DIMENSIONS:,} are possible."
            " Check that each row is a word and its numbers, separated by spaces."
        )


def _read(path: Path, words: Sequence[str]) -> Any:
    with utils.open(str(path.absolute()), "rb") as file:
        start = file.read(4096)
    if not start.strip():
        raise EOFError
    if start.startswith(_FASTTEXT_MAGIC):
        return load_facebook_vectors(str(path.absolute()))
    if start.startswith(_PICKLE_MAGIC):
        saved = utils.SaveLoad.load(str(path.absolute()), mmap="r")
        return getattr(saved, "wv", saved)
    header = re.match(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n", start)
    binary = bool(header and re.search(rb"[\x00-\x08\x0e-\x1f]", start))
    if header and binary and path.suffix not in (".gz", ".bz2"):
        entries, dimensions = map(int, header.groups())
        if path.stat().st_size < entries * (4 * dimensions + 2):
            raise EOFError
    return _stream(path, words, binary=binary, has_header=bool(header))


class _Enough(Exception):
    """Every wanted word has been read."""


def _stream(path: Path, words: Sequence[str], *, binary: bool, has_header: bool) -> WordVectors:
    found: dict[str, np.ndarray] = {}
    entries = 0

    class Sieve(KeyedVectors):
        """Receives each entry from gensim's reader, and keeps only the wanted ones."""

        def __init__(self, vector_size: int, *_: Any, **__: Any):
            _check_dimensions(vector_size)
            super().__init__(vector_size)

        def add_vector(self, key: str, vector: np.ndarray) -> None:
            nonlocal entries
            if len(vector) != self.vector_size:
                raise ValueError(key)
            entries += 1
            if key in words:
                found.setdefault(key, vector)
            if len(found) == len(words) and entries >= _ALWAYS_READ:
                raise _Enough

        def set_vecattr(self, *_: Any) -> None:
            """Word counts are not needed."""

    try:
        with suppress(_Enough):
            Sieve.load_word2vec_format(
                str(path.absolute()),
                binary=binary,
                no_header=not has_header,
                encoding="utf-8-sig",
                unicode_errors="replace",
            )
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"the file is truncated or damaged at row {entries + has_header + 1}, which should be "
            f"a word and all its numbers, separated by single spaces. {_REMEDY}"
        ) from None
    return found
