"""Which tables some paths name, and what the lab program noted about them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cogmodel.analysis.report.files import report_files
from cogmodel.analysis.responses.remarks import Named
from cogmodel.analysis.responses.sources import exports as exported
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

_SESSION_NAME = "participant-*_session-*_data.csv"


class Search:
    """Goes through a DataFrame, file, folder or archive, from the top down.

    Once `found` has been told of a table, the folders below that table's are left alone, since
    they tend to hold pilots and copies. `below` names their tables, and `skipped` all other files.
    So is an export, unless it is what was named. Then `unread` and `remarks` are its source's.
    `removed` counts, by reason, the people of whom no data are left.
    """

    def __init__(self, place: Path | Frame):
        self._frame = place if isinstance(place, Frame) else None
        self.path = path = Path(str(place))
        self.skipped: list[str] = []
        self.below: list[str] = []
        self.unread: Counter[str] = Counter()
        self.remarks: list[str] = []
        self.removed: Counter[str] = Counter()
        self._root = path / "data" if (path / DESCRIPTION).exists() else path
        self._with_data: set[Path] = set()
        self._folder = path

    def __iter__(self) -> Iterator[Source]:
        if self._frame:
            yield Source(self._frame, self._frame.name)
            return
        if withdrawn := count_withdrawals(self.path):
            self.removed["withdrew, and had their data deleted"] = withdrawn
        files = files_in(self._root) if self._root.exists() or self._root == self.path else []
        written = set().union(*map(report_files, {file.path.parent for file in files}))
        files = [file for file in files if file.path not in written]
        if export := self._named_export(files):
            yield from self._exported(export, files)
            return
        files = self._without_exports(files)
        self._check_for_results(files)
        stems = {f.path.with_suffix("") for f in files if f.path.suffix.lower() == ".csv"}
        for file in sorted(files, key=lambda file: len(file.path.parts)):
            self._folder, suffix = file.path.parent, file.path.suffix.lower()
            if file.path == self.path:
                yield from _sources(file, self.path)
            elif suffix == ".json" and file.path.with_suffix("") in stems:
                continue  # A sidecar, or the same trials again.
            elif not _may_hold_tables(file):
                self.skipped.append(self._name(file))
            elif not self._with_data.isdisjoint(self._folder.parents):
                self.below.append(self._name(file))
            else:
                yield from _sources(file, self._root)

    def found(self) -> None:
        """Note that the latest table is one of those sought."""
        self._with_data.add(self._folder)

    def _named_export(self, files: Sequence[File]) -> Path | None:
        """The export's folder, if the path is that, an archive of it, or its table of trials."""
        if self.path.name == exported.TRIALS and self.path.with_name(exported.NOTES).is_file():
            files = [File(self.path.with_name(exported.NOTES))]
        for file in filter(exported.is_export_notes, files):
            if all(other.path.is_relative_to(file.path.parent) for other in files):
                return file.path.parent
        return None

    def _exported(self, folder: Path, files: Sequence[File]) -> Iterator[Source]:
        own = {folder / name for name in exported.FILES}
        self.skipped += [self._name(file) for file in files if file.path not in own]
        if self.path in own:
            files = [File(path) for path in own if path.is_file()]
        export = exported.read_export(folder, {file.path: file for file in files})
        self.unread, self.remarks, self.removed = export.unread, export.remarks, export.removed
        for table, notes, answers in export.sessions:
            yield Source(table, str(notes.get("participant")), notes, answers=answers)

    def _without_exports(self, files: Sequence[File]) -> list[File]:
        """An export among other files tends to be a copy of them."""
        folders = [file.path.parent for file in filter(exported.is_export_notes, files)]
        own = {folder / name for folder in folders for name in exported.FILES}
        self.below += [
            self._name(file)
            for file in files
            if file.path.name == exported.TRIALS and file.path in own
        ]
        return [file for file in files if file.path not in own]

    def _name(self, file: File) -> str:
        return file.path.relative_to(self._root).as_posix()

    def _check_for_results(self, files: Sequence[File]) -> None:
        for file in files:
            marks_folder = file.path.name in (MANIFEST, DESCRIPTION)
            is_sidecar = file.path.match(_SESSION_NAME.replace(".csv", ".json"))
            if file.content is not None and (marks_folder or is_sidecar):
                raise InputError(
                    f"{self.path} holds a lab or results folder. Unpack it, and name that folder."
                )
            if marks_folder and file.path.parent.parent == self._root:
                raise InputError(
                    f"{self.path} holds other folders of results, such as {file.path.parent}. "
                    "Name each folder and file that belongs in the report."
                )


def _may_hold_tables(file: File) -> bool:
    """Text and JSON serve many ends, so what cannot be a table is no error in a folder."""
    suffix = file.path.suffix.lower()
    if suffix not in (".txt", ".json"):
        return suffix in TABLE_SUFFIXES
    try:
        text = file.read_text()
    except InputError:
        return False
    return suffix == ".txt" or is_json(text) or not text.strip()


def _sources(file: File, root: Path) -> Iterator[Source]:
    sidecar, cut_off = _sidecar(file.path), False
    if sidecar and sidecar.get("status") != COMPLETE:  # A power cut may have torn the last row.
        whole, newline, rest = file.read_bytes().rpartition(b"\n")
        file, cut_off = File(file.path, whole + newline), bool(whole and rest)
    for table in tables_in(file):
        name = root.name if table.path == root else table.path.relative_to(root).as_posix()
        if sidecar:
            with suppress(InputError, LookupError, TypeError):  # No plan or rows to go by.
                sidecar = sidecar | {"status": status_of(sidecar, stored_responses(table))}
        yield Source(table, name, sidecar, cut_off)


def _sidecar(file: Path) -> dict[str, Any] | None:
    if not (file.name.endswith("_data.csv") and file.with_suffix(".json").is_file()):
        return None
    notes = read_notes(file, "Restore it, or remove it to count the session as finished.")
    return notes if "format_version" in notes else None  # Other programs write such files too.


def without_sidecar(sources: Sequence[Source]) -> Named:
    """The lab's tables of which nothing else is known."""
    return Named(
        "Sessions without their JSON file, which were taken to be finished",
        [s.name for s in sources if not s.sidecar and s.path.match(_SESSION_NAME)],
    )
