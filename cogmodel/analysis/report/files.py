"""Which files of a folder are a report's or an export's, and replacing them all at once."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from cogmodel.analysis import apa
from stimuli.io.errors import InputError
from stimuli.io.writing import temporary_files, write_together

_LISTING = ".files"
_LISTING_FORMAT = 2
_COPYING = 2.0
"""Seconds by which a file may be younger than its listing without having been edited."""


def report_files(folder: Path) -> set[Path]:
    """The files that an earlier report wrote in a folder, whether edited since or not."""
    return {folder / name for name in _written(folder / _LISTING) if (folder / name).is_file()}


def replace_files(
    out: Path, files: Mapping[str, bytes], inputs: Sequence[Path], listing: str = _LISTING
) -> None:
    """Write all files or none, and remove those that only the earlier `listing` there had.

    A file that it does not list, or that was edited since, is never replaced or removed.
    """
    read = {path.resolve() for path in inputs}
    for name in files:
        if (out / name).resolve() in read:
            raise InputError(f"this would overwrite {out / name}, which it reads. Change --out.")
    written = _written(out / listing)
    digests = {name: _digest(content) for name, content in files.items()}
    present = {
        n: _digest((out / n).read_bytes()) for n in [*files, *written] if (out / n).is_file()
    }
    theirs = [
        name
        for name, digest in present.items()
        if digest != digests.get(name) and digest not in written.get(name, ())
    ]
    if in_the_way := [name for name in theirs if name in files]:
        (names,) = apa.first_few("these files are your own, or were edited", in_the_way)
        raise InputError(
            f"{out}: {names} Nothing was written. Rename, move or delete them, or change --out."
        )
    outdated = [out / name for name in present if name not in files and name not in theirs]
    edited = {name: min(written[name], default="") for name in theirs}
    entries = {"format_version": _LISTING_FORMAT, "sha256": digests | edited}
    new = {listing: json.dumps(entries, indent=1).encode(), **files}
    left_behind = [file for name in {*new, *written} for file in temporary_files(out / name)]
    write_together(
        {out / name: content for name, content in new.items()},
        remove=[file for file in outdated if file.resolve() not in read],
    )
    for file in left_behind:
        file.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _written(listing: Path) -> dict[str, set[str]]:
    """The digests that each file was written with. A killed report's listing counts too."""
    folder = listing.parent
    written: dict[str, set[str]] = {}
    for file in filter(Path.is_file, [listing, *temporary_files(listing)]):
        for name, digest in _entries(file).items():
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                written.setdefault(name, set()).add(digest)
    return written


def _entries(listing: Path) -> dict[str, str]:
    text = listing.read_text("utf-8", errors="replace")
    if text.startswith("{"):
        try:
            return dict(json.loads(text)["sha256"])
        except (ValueError, LookupError):  # It was cut short, before any file was replaced.
            return {}
    # Format 1 has only names. It was written last, so a younger file has been edited.
    entries, made = {}, listing.stat().st_mtime
    for name in text.splitlines():
        file = listing.parent / name
        unchanged = file.is_file() and file.stat().st_mtime <= made + _COPYING
        entries[name] = _digest(file.read_bytes()) if unchanged else ""
    return entries
