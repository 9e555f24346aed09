"""Which response tables some paths name, and what the lab program noted about them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cogmodel.analysis import apa
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError
from stimuli.responses import COMPLETE, DESCRIPTION, read_notes

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SESSION_NAME = "participant-*_session-*_data.csv"
_NAMES_SHOWN = 5


class Source(NamedTuple):
    """A response table, with its JSON sidecar if the lab program wrote it."""

    path: Path
    sidecar: dict[str, Any] | None = None

    @property
    def finished(self) -> bool:
        return self.sidecar is None or self.sidecar.get("status") == COMPLETE


def find_sources(paths: Sequence[Path]) -> tuple[list[Source], list[str]]:
    """The tables in some files and folders, and sentences on what a reader should know of them."""
    files, skipped = [], []
    for path in paths:
        entries = _entries(path)
        tables = [e for e in entries if e == path or e.suffix.lower() in _SUFFIXES]
        if not tables:
            raise InputError(
                f"{path} holds no results and no response tables. "
                "Name a results folder, a lab folder, or a CSV, TSV or xlsx file."
            )
        files += tables
        used = {*tables, *(table.with_suffix(".json") for table in tables)}
        skipped += [entry for entry in entries if entry not in used]
    sources = [Source(file, _sidecar(file)) for file in files]
    return sources, list(_remarks(sources, skipped))


def _entries(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = path / "data" if (path / DESCRIPTION).exists() else path
    entries = sorted(inside.glob("[!.~]*"))  # Excel's lock files start with a tilde.
    for entry in entries:
        if (entry / MANIFEST).exists() or (entry / DESCRIPTION).exists():
            raise InputError(
                f"{path} holds other folders of results, such as {entry}. "
                "Name each folder and file that belongs in the report."
            )
    return entries


def _sidecar(file: Path) -> dict[str, Any] | None:
    path = file.with_suffix(".json")
    if not (file.name.endswith("_data.csv") and path.is_file()):
        return None
    notes = read_notes(file, "Restore it, or remove it to count the session as finished.")
    return notes if "format_version" in notes else None  # Other programs write such files too.


def _remarks(sources: Sequence[Source], skipped: Sequence[Path]) -> Iterator[str]:
    sessions = [(path, sidecar) for path, sidecar in sources if sidecar]
    lists = {
        "Not read, since they are not response tables": skipped,
        "Pilot sessions, without instructions or practice": [
            path for path, sidecar in sessions if sidecar.get("trials_only")
        ],
        "Sessions with a failed colour check, which is no ground for exclusion": [
            path for path, s in sessions if (s.get("colour_check") or {}).get("passed") is False
        ],
        "Sessions without their JSON file, which were taken to be finished": [
            path for path, sidecar in sources if not sidecar and path.match(_SESSION_NAME)
        ],
    }
    for heading, files in lists.items():
        if files:
            names = [file.name for file in files[:_NAMES_SHOWN]]
            if len(files) > _NAMES_SHOWN:
                names.append(f"{len(files) - _NAMES_SHOWN} more")
            yield f"{heading}: {apa.listed(names)}."
