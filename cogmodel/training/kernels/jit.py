"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

# Kernels allocate nothing, so they can do without reference counts (_nrt), which would cost more
# than the small products themselves.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _once_per_type(compiled: Any) -> Any:
    """Keep numba from compiling another copy for each constant that a caller passes."""
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda types, named: resolve(
        tuple(map(numba.types.unliteral, types)), named
    )
    return compiled


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only other kernels call."""
    return _once_per_type(numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a short function into its callers."""
    return _once_per_type(
        numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    )


class _CheckedFiles:
    """Stands in for the files of numba's cache, which would run whatever it finds in them.

    Each entry is kept with a checksum and with its key, which names the processor. Numba's index
    alone can point to another processor's code, if two nodes of a cluster compiled at once.
    """

    def __init__(self, files: Any, folder: Path):
        self._files, self._folder = files, folder

    def load(self, key: Any) -> Any:
        """The entry, or None if it must be compiled."""
        with suppress(Exception):  # Unpickling a damaged file can raise anything.
            if (entry := self._files.load(key)) is None:
                return None
            checksum, content = entry
            if hashlib.sha256(content).digest() == checksum:
                made_for, code = pickle.loads(content)
                return code if made_for == key else None
        print(f"The kernels in {self._folder} are damaged, and are rebuilt.", file=sys.stderr)
        with suppress(OSError):  # `save` will report it.
            self.flush()
        return None

    def save(self, key: Any, code: Any) -> None:
        """The cache only saves time, so a full disk here does not end the command."""
        content = dumps((key, code))
        try:
            self._files.save(key, (hashlib.sha256(content).digest(), content))
        except Exception as error:
            print(
                f"The kernels cannot be kept in {self._folder} ({error}), so each command "
                "compiles them. Delete that folder, or set NUMBA_CACHE_DIR to another.",
                file=sys.stderr,
            )

    def flush(self) -> None:
        self._files.flush()


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    Numba notices changes only in the function's own file, and would write into the package. So
    the cache is a user's folder, named after the source of all kernels and of `hashing`.
    """
    folder = Path(__file__).parent
    files = [*sorted(folder.rglob("*.py")), folder.parent / "hashing.py"]
    source = b"".join(path.read_bytes() for path in files)
    previous = numba.config.CACHE_DIR
    root = Path(previous or _user_cache())
    cache = root / f"kernels-{hashlib.sha256(source).hexdigest()[:12]}"
    numba.config.CACHE_DIR = str(cache)
    try:
        compiled = numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = previous
    compiled._cache._cache_file = _CheckedFiles(compiled._cache._cache_file, cache)
    return compiled


def _user_cache() -> Path:
    from platformdirs import user_cache_path  # `make gpu` names a folder, and does without it.

    return user_cache_path("cogmodel")
