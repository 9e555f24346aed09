"""A study's images and recordings as files of the page. Only pixels and samples are copied."""

import base64
import hashlib
import io
from pathlib import Path

from experiments_human.screens.recordings import read_recording
from stimuli.phrase.objects import read_image


class MediaFiles(dict[str, bytes]):
    """By name, which comes from the content: a browser's cache then never has an outdated one."""

    def __init__(self) -> None:
        super().__init__()
        self._names: dict[Path, str] = {}

    def image(self, path: Path) -> str:
        """The name of an image's PNG file."""
        if path not in self._names:
            read_image(path).save(file := io.BytesIO(), "PNG")
            self._names[path] = name = f"image-{_digest(file)}.png"
            self[name] = file.getvalue()
        return self._names[path]

    def sound(self, path: Path) -> str:
        """The name of a script that holds a recording, since a page on disk can read no other file.

        It is FLAC, which unlike MP3 puts no silence before the start.
        """
        import soundfile

        if path not in self._names:
            soundfile.write(file := io.BytesIO(), *read_recording(path), format="FLAC")
            self._names[path] = name = f"sound-{_digest(file)}.js"
            self[name] = b'RECORDINGS.set("%s", "%s");\n' % (
                name.encode(),
                base64.b64encode(file.getvalue()),
            )
        return self._names[path]


def _digest(file: io.BytesIO) -> str:
    return hashlib.sha256(file.getvalue()).hexdigest()[:16]
