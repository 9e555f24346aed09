"""Which tables a path names, and what the lab program noted about them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cogmodel.analysis.report.files import report_files
from cogmodel.analysis.responses.account import BELOW, NOT_TABLES, Account
from cogmodel.analysis.responses.sources import exports
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError
from stimuli.io.files import File, files_in
from stimuli.io.formats import TABLE_SUFFIXES, tables_in
from stimuli.io.frames import Frame
from stimuli.io.json_objects import is_json
from stimuli.responses import (
    COMPLETE,
    DESCRIPTION,
    count_withdrawals,
    read_notes,
    status_of,
    stored_responses,
)

SESSION_NAME = "participant-*_session-*_data.csv"


class Search:
    """Goes through a DataFrame, file, folder or archive, from the top down.

    Once `found` has been told of a table, the folders below that table's are left alone, since
    they tend to hold pilots and copies. So is an export, unless it is what was named.
    """

    def __init__(self, place: Path | Frame, account: Account):
        self._place, self._account = place, account
        self._path = self._folder = path = Path(str(place))
        self._root = path / "data" if (path / DESCRIPTION).exists() else path
        self._with_data: set[Path] = set()

    def __iter__(self) -> Iterator[Source]:
        if isinstance(self._place, Frame):
            yield Source(self._place, self._place.name)
            return
        if withdrawn := count_withdrawals(self._path):
            self._account.removed["withdrew, and had their data deleted"] += withdrawn
        files = files_in(self._root) if self._root.exists() or self._root == self._path else []
        written = set().union(*map(report_files, {file.path.parent for file in files}))
        files = [file for file in files if file.path not in written or file.path == self._path]
        if self._path.name == exports.TRIALS and exports.folders_in(beside := self._beside()):
            files = beside
        folders = exports.folders_in(files)
        exported = {folder / name for folder in folders for name in exports.FILES}
        others = [file for file in files if file.path not in exported]
        for folder in folders:
            if all(file.path.is_relative_to(folder) for file in files):
                self._pass_over(NOT_TABLES, *others)
                yield from exports.read_export(folder, files, self._account)
                return
        self._pass_over(BELOW, *(File(folder / exports.TRIALS) for folder in folders))
        self._check_for_results(others)
        yield from self._tables(others)

    def found(self) -> None:
        """Note that the latest table is one of those sought."""
        self._with_data.add(self._folder)

    def _beside(self) -> list[File]:
        """The files of the export, if the path is its table of trials."""
        return [
            File(path) for name in exports.FILES if (path := self._path.parent / name).is_file()
        ]

    def _tables(self, files: Sequence[File]) -> Iterator[Source]:
        stems = {f.path.with_suffix("") for f in files if f.path.suffix.lower() == ".csv"}
        for file in sorted(files, key=lambda file: len(file.path.parts)):
            self._folder, suffix = file.path.parent, file.path.suffix.lower()
            if suffix == ".json" and file.path.with_suffix("") in stems:
                continue  # A sidecar, or the same trials again.
            if file.path != self._path and not _may_hold_tables(file):
                self._pass_over(NOT_TABLES, file)
            elif not self._with_data.isdisjoint(self._folder.parents):
                self._pass_over(BELOW, file)
            else:
                yield from self._sources(file)

    def _sources(self, file: File) -> Iterator[Source]:
        sidecar = _sidecar(file.path)
        if sidecar and sidecar.get("status") != COMPLETE:  # A power cut may have torn the last row.
            whole, newline, rest = file.read_bytes().rpartition(b"\n")
            file = File(file.path, whole + newline)
            if whole and rest:
                self._account.unread["half-written rows of unfinished sessions"] += 1
        for table in tables_in(file):
            if sidecar:
                with suppress(InputError, LookupError, TypeError):  # No plan or rows to go by.
                    sidecar = sidecar | {"status": status_of(sidecar, stored_responses(table))}
            yield Source(table, self._name(table.path), sidecar)

    def _name(self, path: Path) -> str:
        return path.name if path == self._root else path.relative_to(self._root).as_posix()

    def _pass_over(self, heading: str, *files: File) -> None:
        self._account.names[heading] += [self._name(file.path) for file in files]

    def _check_for_results(self, files: Sequence[File]) -> None:
        for file in files:
            marks_folder = file.path.name in (MANIFEST, DESCRIPTION)
            is_sidecar = file.path.match(SESSION_NAME.replace(".csv", ".json"))
            if file.content is not None and (marks_folder or is_sidecar):
                raise InputError(
                    f"{self._path} holds a lab or results folder. Unpack it, and name that folder."
                )
            if marks_folder and file.path.parent.parent == self._root:
                raise InputError(
                    f"{self._path} holds other folders of results, such as {file.path.parent}. "
                    "Name each folder and file that belongs in the report."
                )


def _may_hold_tables(file: File) -> bool:
    """Text and JSON serve many ends, so what cannot be a table is no error in a folder."""
    suffix = file.suffix
    if suffix not in (".txt", ".json"):
        return suffix in TABLE_SUFFIXES
    try:
        text = file.read_text()
    except InputError:
        return False
    return suffix == ".txt" or is_json(text) or not text.strip()


def _sidecar(file: Path) -> dict[str, Any]:
    if not (file.name.endswith("_data.csv") and file.with_suffix(".json").is_file()):
        return {}
    notes = read_notes(file, "Restore it, or remove it to count the session as finished.")
    return notes if "format_version" in notes else {}  # Other programs write such files too.
