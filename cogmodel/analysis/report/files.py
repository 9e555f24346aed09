"""Which files of a folder are a report's, and replacing them all at once."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stimuli.io.errors import InputError
from stimuli.io.writing import write_together

_LISTING = ".files"


def report_files(folder: Path) -> set[Path]:
    """The files that an earlier report wrote in a folder."""
    if not (folder / _LISTING).is_file():
        return set()
    names = set((folder / _LISTING).read_text("utf-8").splitlines())
    inside = [*folder.glob("*"), *folder.glob("*/*")]
    return {file for file in inside if file.relative_to(folder).as_posix() in names}


def replace_report(out: Path, files: Mapping[str, bytes], inputs: Sequence[Path]) -> None:
    """Write all files or none, and remove those that only an earlier report there had."""
    new = {out / name: content for name, content in files.items()}
    read = {path.resolve() for path in inputs}
    for path in new:
        if path.resolve() in read:
            raise InputError(f"the report would overwrite {path}, which it reads. Change --out.")
    earlier = [file for file in report_files(out) if file.is_file() and file.resolve() not in read]
    new[out / _LISTING] = "\n".join(files).encode()
    write_together(new, remove=[file for file in earlier if file not in new])
