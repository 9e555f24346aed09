"""Users' files, on disk or in a zip archive, and their text."""

import gzip
import io
import os
import re
import tomllib
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from stimuli.io.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_FILES = 100_000
ARCHIVES = (".zip", ".jrzip")
WORKBOOKS = (".xlsx", ".xlsm")
# Excel's lock files start with a tilde, and macOS adds a folder to its archives.
_HIDDEN = (".", "~", "__MACOSX")
_GZIP = b"\x1f\x8b"
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WINDOWS = [*(f"cp{n}" for n in range(1250, 1259)), "cp874", "cp932", "gb18030", "cp949", "cp950"]
# A string or comment of TOML, or else a space that only looks like the plain one.
_TEXT_OR_ODD_SPACE = re.compile(
    r'("""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*)"
    r"|[^\S\t\n]|[\u200b\u2060]",
    re.DOTALL,
)


@dataclass(frozen=True)
class File:
    """A file on disk, or with `content` one in memory. In an archive, `path` goes through it."""

    path: Path
    content: bytes | None = field(default=None, repr=False)

    def read_bytes(self, max_bytes: int = MAX_BYTES) -> bytes:
        if self.content is not None:
            return self.content
        _check_file(self.path, max_bytes)
        return self.path.read_bytes()

    @property
    def suffix(self) -> str:
        """In lower case, and without the ``.gz`` that may follow it."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def unpacked(self, max_bytes: int = MAX_BYTES) -> bytes:
        """Its bytes, or if gzip made it, those of the file inside."""
        data = self.read_bytes(max_bytes)
        if not data.startswith(_GZIP):
            return data
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise InputError(f"{self.path} is not a whole gzip file. Download it again.") from None
        _check_size(self.path, len(data), max_bytes)
        return data

    def read_text(self, max_bytes: int = MAX_BYTES) -> str:
        """The text with plain line ends, and without the byte order marks of joined files."""
        import chardet

        data = self.unpacked(max_bytes)
        encoding = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=_UNICODE + _WINDOWS,
            no_match_encoding=None,
        )["encoding"]
        if encoding is None:
            raise InputError(
                f"{self.path} is not text in Unicode or a Windows code page. "
                "Save it as UTF-8 (in Excel: 'CSV UTF-8')."
            )
        text = data.decode(encoding, "replace")  # A file that breaks off may split a character.
        return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a user's file."""
    return File(path).read_text(max_bytes)


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, with its accents composed as fonts have them."""
    try:
        return parse_toml(unicodedata.normalize("NFC", read_text(path, 2**20)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: {error}. Write each line as name = value, with text in straight quotes, "
            "true and false in lower case, and a point in numbers such as 0.5."
        ) from None


def parse_toml(text: str) -> dict[str, Any]:
    """Outside quotes, a no-break space from a web page or a word processor is a space."""
    return tomllib.loads(_TEXT_OR_ODD_SPACE.sub(lambda match: match[1] or " ", text))


def files_in(path: Path) -> list[File]:
    """The files at any depth of a folder or archive, but for hidden ones; or else the file."""
    if path.is_dir():
        files = []
        for folder, below, names in os.walk(path):
            below[:] = [name for name in below if not name.startswith(_HIDDEN)]
            files += [File(Path(folder, name)) for name in names if not name.startswith(_HIDDEN)]
            _check_count(path, len(files))
    elif path.suffix.lower() in ARCHIVES:
        files = _unpacked(path)
    else:
        _check_file(path, MAX_BYTES)
        files = [File(path)]
    return sorted(files, key=lambda file: file.path)


def check_archive(path: Path, archive: zipfile.ZipFile, max_bytes: int) -> None:
    """Refuse an archive that would be too large when unpacked."""
    _check_count(path, len(archive.infolist()))
    _check_size(path, sum(entry.file_size for entry in archive.infolist()), max_bytes)


def _unpacked(path: Path) -> list[File]:
    """Nothing is written to disk, and no file is read beyond the size that it declares."""
    _check_file(path, MAX_BYTES)
    files = []
    try:
        with zipfile.ZipFile(path) as archive:
            check_archive(path, archive, MAX_BYTES)
            for entry in archive.infolist():
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError  # The others are unpacked without a bound.
                name = Path(entry.filename.replace("\\", "/").lstrip("/"))
                if not entry.is_dir() and not any(part.startswith(_HIDDEN) for part in name.parts):
                    with archive.open(entry) as stream:
                        files.append(File(path / name, stream.read(entry.file_size)))
        for size in accumulate(map(_unpacked_size, files)):
            _check_size(path, size, MAX_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{path} is not a whole zip archive. Download or pack it again.") from None
    except RuntimeError:
        raise InputError(
            f"{path} has a password or an unusual compression. Unpack it, and name the folder."
        ) from None
    return files


def _unpacked_size(file: File) -> int:
    """A workbook or a gzip file is an archive itself."""
    content = file.unpacked()
    if file.path.suffix.lower() not in WORKBOOKS or not zipfile.is_zipfile(io.BytesIO(content)):
        return len(content)
    with zipfile.ZipFile(io.BytesIO(content)) as workbook:
        return sum(entry.file_size for entry in workbook.infolist())


def _check_file(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    _check_size(path, path.stat().st_size, max_bytes)


def _check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(
            f"{path} holds more than the limit of {max_bytes / 2**20:g} MB. "
            "Check that it is the right file, or split it."
        )


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{path} holds over {MAX_FILES:,} files. Name the part that has the data.")
