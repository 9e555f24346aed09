"""The images and recordings that a study needs, checked, and a session's copy of them."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from experiments_human.paradigms.base import SessionParadigm
from experiments_human.screens.recordings import is_stand_in, sound_of
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row
from stimuli.io.writing import write_atomically

MOST_MEGABYTES, MOST_MINUTES = 500, 60
"""For all of a study's files, and all of its recordings."""


class Media:
    """Made before anyone sits down, so a file that is missing or unreadable is refused then."""

    def __init__(self, paradigm: SessionParadigm, rows: Iterable[Row], source: object):
        self.folder = Path(paradigm.settings.media)
        self.images: set[Path] = set()
        self.recordings: set[Path] = set()
        self._bytes, self._seconds = 0, 0.0
        for name, file in paradigm.screens.spoken_texts.items():
            if name in ("assent", "debriefing") and not getattr(paradigm.settings, name):
                raise InputError(f"{file} is never played. Give the setting {name} its text.")
            self._add(file, self.recordings)
        self.spoken_items = 0
        for number, item in rows:
            with located(source, number):
                for file in paradigm.images(item):
                    self._add(file, self.images)
                if sound := paradigm.recording(item):
                    self._add(sound.file, self.recordings)
                    self.spoken_items += 1

    @cached_property
    def digest(self) -> str:
        """It changes with any file's name or content. Empty if there is no file."""
        lines = (
            f"{name.as_posix()} {hashlib.sha256(file.read_bytes()).hexdigest()}"
            for name, file in self._files.items()
        )
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12] if self._files else ""

    @property
    def stand_ins(self) -> str:
        """A warning if any recording is still one of those that `--write-defaults` makes."""
        if not (files := sorted(filter(is_stand_in, self.recordings))):
            return ""
        return (
            f"{len(files)} of the recordings are synthetic stand-ins, such as {files[0].name}. "
            "Record them before anyone takes part."
        )

    def copy_into(self, materials: Path) -> None:
        """Under the digest, so that what one person saw is never replaced by a later version."""
        for name, file in self._files.items():
            if not (copy := materials / self.digest / name).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(copy, file.read_bytes())

    @property
    def _files(self) -> dict[Path, Path]:
        files = sorted(self.images | self.recordings)
        return {file.relative_to(self.folder): file for file in files}

    def _add(self, file: Path, kind: set[Path]) -> None:
        if file in kind:
            return
        kind.add(file)
        self._bytes += file.stat().st_size
        self._seconds += sound_of(file).seconds if kind is self.recordings else 0
        if self._bytes > MOST_MEGABYTES * 2**20 or self._seconds > 60 * MOST_MINUTES:
            raise InputError(
                f"with {file.name}, the study is past the limit of {MOST_MEGABYTES} MB of images "
                f"and recordings, or {MOST_MINUTES} minutes of sound. Use fewer or smaller files."
            )
