"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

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


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    Numba notices changes only in the function's own file, and would write into the package. So
    the cache is a user's folder, named after the source of all kernels and of the hash in `draws`.
    """
    folder = Path(__file__).parent
    files = [*sorted(folder.rglob("*.py")), folder.parent / "seq2seq" / "draws.py"]
    source = b"".join(path.read_bytes() for path in files)
    previous = numba.config.CACHE_DIR
    root = Path(previous or user_cache_path("cogmodel"))
    numba.config.CACHE_DIR = str(root / f"kernels-{hashlib.sha256(source).hexdigest()[:12]}")
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = previous
