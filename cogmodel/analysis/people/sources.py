"""Which tables some paths name, and what the lab program noted about them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cogmodel.analysis import apa
from cogmodel.analysis.report.files import report_files
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError
from stimuli.io.files import File, files_in
from stimuli.io.formats import TABLE_SUFFIXES, Table, tables_in
from stimuli.io.frames import Frame
from stimuli.io.json_objects import is_json
from stimuli.responses import COMPLETE, DESCRIPTION, read_notes, status_of, stored_responses

_SESSION_NAME = "participant-*_session-*_data.csv"


class Source(NamedTuple):
    """A table, with its JSON sidecar if the lab program wrote it."""

    table: Table
    name: str
    """What the report calls it: its path inside the folder, archive or workbook."""
    sidecar: dict[str, Any] | None = None
    cut_off: bool = False
    """Whether a half-written last row was taken off the table."""
    answers: dict[str, str] | None = None
    """To the questionnaire, if they are not in the lab's file beside the table."""

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def finished(self) -> bool:
        return self.sidecar is None or self.sidecar.get("status") == COMPLETE


class Search:
    """Goes through a DataFrame, file, folder or archive, from the top down.

    Once `found` has been told of a table, the folders below that table's are left alone, since
    they tend to hold pilots and copies. `below` names their tables, and `skipped` all other files.
    """

    def __init__(self, place: Path | Frame):
        self._frame = place if isinstance(place, Frame) else None
        self.path = path = Path(str(place))
        self.skipped: list[str] = []
        self.below: list[str] = []
        self._root = path / "data" if (path / DESCRIPTION).exists() else path
        self._with_data: set[Path] = set()
        self._folder = path

    def __iter__(self) -> Iterator[Source]:
        if self._frame:
            yield Source(self._frame, self._frame.name)
            return
        files = files_in(self._root) if self._root.exists() or self._root == self.path else []
        written = set().union(*map(report_files, {file.path.parent for file in files}))
        files = [file for file in files if file.path not in written]
        self._check_for_results(files)
        stems = {f.path.with_suffix("") for f in files if f.path.suffix.lower() == ".csv"}
        for file in sorted(files, key=lambda file: len(file.path.parts)):
            self._folder, suffix = file.path.parent, file.path.suffix.lower()
            if file.path == self.path:
                yield from _sources(file, self.path)
            elif suffix == ".json" and file.path.with_suffix("") in stems:
                continue  # A sidecar, or the same trials again.
            elif not _may_hold_tables(file):
                self.skipped.append(file.path.relative_to(self._root).as_posix())
            elif not self._with_data.isdisjoint(self._folder.parents):
                self.below.append(file.path.relative_to(self._root).as_posix())
            else:
                yield from _sources(file, self._root)

    def found(self) -> None:
        """Note that the latest table is one of those sought."""
        self._with_data.add(self._folder)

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


def session_remarks(sources: Sequence[Source]) -> Iterator[str]:
    """Sentences on what a reader should know of some lab sessions."""
    sessions = [(source.name, source.sidecar) for source in sources if source.sidecar]
    yield from apa.first_few(
        "Pilot sessions, without instructions or practice",
        [name for name, sidecar in sessions if sidecar.get("trials_only")],
    )
    yield from apa.first_few(
        "Sessions with a failed colour check, which is no ground for exclusion",
        [name for name, s in sessions if (s.get("colour_check") or {}).get("passed") is False],
    )
    yield from apa.first_few(
        "Sessions without their JSON file, which were taken to be finished",
        [s.name for s in sources if not s.sidecar and s.path.match(_SESSION_NAME)],
    )
