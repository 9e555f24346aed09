"""A study's recordings: those that its items name, and those of its texts."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from experiments_human.screens.display import Sound
from stimuli.io.errors import InputError

if TYPE_CHECKING:
    from numpy import ndarray

SPOKEN = "spoken"
"""The folder for recordings of texts. Each is named after its screen, as in `instructions.wav`."""
SPOKEN_TEXTS = (
    *("consent", "assent", "instructions", "practice", "right", "wrong", "too_slow"),
    *("start", "break", "resume", "paused", "debriefing"),
)
_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff", ".opus", ".m4a", ".aac", ".wma")
"""Those that cannot be read count too, so that they are refused and not overlooked."""
MOST_MEGABYTES, MOST_SECONDS = 50, 180
SYNTHETIC = "A synthetic stand-in"
"""The comment in a recording that is to be replaced by a person's voice."""
_QUIETEST = 0.001
"""Of full scale. A recording that never gets louder is taken for an empty one."""


def find_recording(folder: Path, name: str) -> Path:
    """The file that a cell names, whichever system's slashes and letter case it has."""
    wanted = PureWindowsPath(name.strip())
    if wanted.anchor or ".." in wanted.parts:
        raise InputError(
            f"the recording {name} is outside the study's folder. Copy it there, and name it from "
            "there, as in sounds/1.wav."
        )
    path = folder.joinpath(*wanted.parts)
    if path.is_file():
        return path
    found = [folder]
    for part in map(_folded, wanted.parts):
        found = [one for above in found for one in above.glob("*") if _folded(one.name) == part]
    if len(found) != 1 or not found[0].is_file():
        raise InputError(f"there is no recording {path}. Add the file, or correct its name.")
    return found[0]


def spoken_texts(folder: Path) -> dict[str, Path]:
    """The recordings in a study's `spoken/`, by name. `instructions-2` is for a second page."""
    files: dict[str, Path] = {}
    for file in sorted((folder / SPOKEN).glob("[!.]*")):
        if file.suffix.lower() not in _SUFFIXES:
            continue
        name = re.sub(r"[ _-]+(\d+)$", r"-\1", _folded(file.stem)).removesuffix("-1")
        if re.sub(r"-\d+$", "", name) not in SPOKEN_TEXTS:
            names = ", ".join(SPOKEN_TEXTS)
            raise InputError(f"{file} is named after no text. Move it, or call it one of: {names}.")
        if (other := files.setdefault(name, file)) != file:
            raise InputError(f"{other} and {file.name} are of the same text. Keep one of them.")
    return files


def sound_of(path: Path) -> Sound:
    """A recording that can be played, with its length."""
    return _sound_of(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2**12)
def _sound_of(path: Path, _changed: int) -> Sound:
    samples, rate = read_recording(path)
    return Sound(path, len(samples) / rate)


def read_recording(path: Path) -> tuple["ndarray", int]:
    """The samples, with a column for each channel, and how many there are to a second."""
    import soundfile

    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise InputError(f"{path} is larger than {MOST_MEGABYTES} MB. Save it as FLAC, or cut it.")
    try:
        with soundfile.SoundFile(path) as file:
            rate = file.samplerate
            if file.channels > 2 or not 8_000 <= rate <= 96_000:
                raise InputError(f"{path} must be mono or stereo, at 8 to 96 kHz. Save it again.")
            if file.frames > MOST_SECONDS * rate:
                raise InputError(f"{path} is longer than {MOST_SECONDS} seconds. Cut it.")
            samples = file.read(dtype="float32", always_2d=True).clip(-1, 1)
    except soundfile.SoundFileError:
        raise InputError(
            f"{path} cannot be read as a recording. Save it again, as WAV, FLAC, OGG or MP3."
        ) from None
    if not abs(samples).max(initial=0) > _QUIETEST:
        raise InputError(f"{path} is silent. Record it again.")
    return samples, rate


def is_stand_in(path: Path) -> bool:
    """Whether it is one of those that `--write-defaults` makes."""
    import soundfile

    with soundfile.SoundFile(path) as file:
        return file.comment == SYNTHETIC


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
