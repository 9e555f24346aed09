"""Writing files so that each appears whole, or not at all."""

import errno
import glob
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

LOCKED = "it is open in another program, or may not be changed. Close it there"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 1.0, 2.0)
"""Seconds between tries. On Windows, a virus scanner or OneDrive locks a file for a moment."""


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a crash or a full disk leaves the old one, or none."""
    with ExitStack() as cleanup, _blamed_on(path):
        _replace(_staged(path, content, cleanup), path)


def write_together(files: Mapping[Path, bytes], *, remove: Sequence[Path] = ()) -> None:
    """Write some files and remove others. If that fails for one, all stay as they were."""
    with ExitStack() as cleanup, ExitStack() as undo:
        staged = {}
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with _blamed_on(path):
                if path.is_dir():
                    raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
                staged[path] = _staged(path, content, cleanup)
        earlier = {path: _beside(path) for path in [*files, *remove] if path.exists()}
        for path, aside in earlier.items():
            with _blamed_on(path):
                _replace(path, aside)
            undo.callback(aside.replace, path)
        for path, temporary in staged.items():
            with _blamed_on(path):
                _replace(temporary, path)
            undo.callback(_discard, path)
        undo.pop_all()
        for aside in earlier.values():
            _discard(aside)


def temporary_files(path: Path) -> list[Path]:
    """What a program that was killed while writing a file has left beside it."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"))


def _staged(path: Path, content: bytes, cleanup: ExitStack) -> Path:
    temporary = _beside(path)
    cleanup.callback(_discard, temporary)
    with temporary.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return temporary


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """An error names the file that was meant, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(new: Path, old: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(pause)
    try:
        new.replace(old)
    except PermissionError as error:
        raise PermissionError(error.errno, LOCKED) from None
