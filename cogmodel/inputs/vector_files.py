"""Reading a few words from a file of word vectors, through gensim."""

import pickle
import re
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from cogmodel.inputs.word_vectors import WordVectors
from stimuli.io.errors import InputError, located

MAX_DIMENSIONS = 10_000
_LONGEST_ROW = 40 * MAX_DIMENSIONS
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = b"\x80"
_ALWAYS_READ = 20_000
"""So many entries are read even if the words come sooner: a small file is checked to its end."""
_DAMAGE = (EOFError, ValueError, AssertionError, struct.error, zlib.error, pickle.UnpicklingError)
_REMEDY = "Download or export it again, in word2vec, GloVe, fastText or gensim format."
_ENGLISH_CONCEPT = "/c/en/"
"""What English words begin with in ConceptNet Numberbatch, which has many languages."""
_NOT_ENGLISH = {"word2vec-ruscorpora-300": "Russian"}
"""The gensim-data names that would be downloaded in vain."""


def read_vectors(source: Path | str, words: Sequence[str], *, trusted: bool = False) -> WordVectors:
    """The vectors of some words, from a file or a gensim-data name. A pickle must be `trusted`."""
    if find_spec("gensim") is None:
        raise InputError(
            "--vectors needs gensim, which is not installed and has no wheel for Python 3.14 or "
            "later. Install cogmodel under Python 3.11 to 3.13, or drop --vectors to use the "
            "built-in ones."
        )
    path = _locate(source)
    with located(source):
        try:
            found = _read(path.absolute(), words, trusted)
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(f"the file is truncated or holds no vectors. {_REMEDY}") from None
        if missing := [word for word in words if word not in found]:
            raise InputError(
                f"there is no vector for {', '.join(map(repr, missing))}. "
                "Use vectors of the words' language that have them in this spelling and case."
            )
        vectors = {word: np.array(found[word], dtype=np.float32) for word in words}
        for word, vector in vectors.items():
            if not vector.any():
                raise InputError(f"the vector of {word!r} is all zeros. {_REMEDY}")
            if not np.isfinite(vector).all():
                raise InputError(f"the vector of {word!r} is not all numbers. {_REMEDY}")
            _check_dimensions(len(vector))
    return vectors


def _locate(source: Path | str) -> Path:
    if Path(source).is_file():
        return Path(source)
    if language := _NOT_ENGLISH.get(str(source)):
        raise InputError(
            f"{source} has {language} words. Use English vectors, such as glove-wiki-gigaword-300."
        )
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


def _read(path: Path, words: Sequence[str], trusted: bool) -> Any:
    from gensim import utils
    from gensim.models.fasttext import load_facebook_vectors

    with utils.open(path, "rb") as file:
        start = file.read(4096)
    if not start.strip():
        raise EOFError
    if start.startswith(_FASTTEXT_MAGIC):
        return load_facebook_vectors(str(path))
    if start.startswith(_PICKLE_MAGIC):
        if not trusted:
            raise InputError(
                "gensim's own format is a pickle, which runs any code that is in it. If you trust "
                "whoever made this file, add --trust-vectors (trust_vectors=True). Otherwise get "
                "the vectors in word2vec, GloVe or fastText format."
            )
        saved = utils.SaveLoad.load(str(path), mmap="r")
        return getattr(saved, "wv", saved)
    header = re.match(rb"(\d+) (\d+)\s*\n", start)
    if not (header and re.search(rb"[\x00-\x08\x0e-\x1f]", start)):
        return _read_text(path, words)
    entries, dimensions = map(int, header.groups())
    _check_dimensions(dimensions)
    if path.suffix not in (".gz", ".bz2") and path.stat().st_size < entries * (4 * dimensions + 2):
        raise EOFError
    return _read_binary(path, words)


def _read_text(path: Path, words: Sequence[str]) -> WordVectors:
    """Gensim's own reader would convert every row, and count a GloVe file's rows first."""
    from gensim import utils

    found: dict[str, np.ndarray] = {}
    entries = promised = dimensions = 0
    with utils.open(path, encoding="utf-8-sig", errors="replace") as file:
        for row, line in enumerate(iter(partial(file.readline, _LONGEST_ROW), ""), start=1):
            if len(line) == _LONGEST_ROW:
                raise InputError(f"row {row} is too long for {MAX_DIMENSIONS:,} numbers. {_REMEDY}")
            word, *numbers = re.findall(r"[^ \t\r\n]+", line) or [""]
            if not word:
                continue
            word = word.removeprefix(_ENGLISH_CONCEPT)
            if not dimensions and len(numbers) == 1 and (word + numbers[0]).isdecimal():
                promised, dimensions = int(word), int(numbers[0])
                continue
            dimensions = dimensions or len(numbers)
            if dimensions:
                _check_dimensions(dimensions)
            try:
                if len(numbers) < max(dimensions, 1):
                    raise ValueError(word)
                if not entries or (word in words and len(numbers) == dimensions):
                    found.setdefault(word, np.array(numbers, np.float32).reshape(dimensions))
            except ValueError:
                raise InputError(
                    f"row {row} is truncated or damaged: it should be a word and all its numbers, "
                    f"with decimal points, separated by spaces. {_REMEDY}"
                ) from None
            entries += 1
            if entries >= _ALWAYS_READ and all(word in found for word in words):
                return found
    if entries < promised:
        raise EOFError
    return found


class _Enough(Exception):
    """Every wanted word has been read."""


def _read_binary(path: Path, words: Sequence[str]) -> WordVectors:
    from gensim.models import KeyedVectors

    found: dict[str, np.ndarray] = {}
    entries = count(1)

    class Sieve(KeyedVectors):
        """Receives each entry from gensim's reader, and keeps only the wanted ones."""

        def __init__(self, vector_size: int, *_: Any, **__: Any):
            super().__init__(vector_size)

        def add_vector(self, key: str, vector: np.ndarray) -> int:
            if key in words:
                found.setdefault(key, vector)
            if (entry := next(entries)) >= _ALWAYS_READ and len(found) == len(words):
                raise _Enough
            return entry

        def set_vecattr(self, *_: Any) -> None:
            """Word counts are not needed."""

    with suppress(_Enough):
        Sieve.load_word2vec_format(path, binary=True, unicode_errors="replace")
    return found
