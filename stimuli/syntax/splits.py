"""Finding the files of a data set, under the names that people give them."""

import glob
from collections.abc import Sequence
from pathlib import Path

from stimuli.io.errors import InputError
from stimuli.syntax.examples import SPLITS, Example

_NAMES = {split: (split,) for split in SPLITS} | {"dev": ("dev", "val", "valid")}
_ENDINGS = ("", ".json", ".jsonl", ".tsv", ".txt", ".csv", ".pt")
"""Petty and Frank's `.pt` files are text."""


def find_splits(prefix: Path) -> tuple[dict[str, Path], list[Path]]:
    """The file of each split that has one, and the files of the same prefix that are left over.

    They are PREFIX.train and so on, or else `train` and so on in the folder PREFIX.
    """
    files = _files_in(prefix.parent, f"{prefix.name}.")
    if not _first(files, "train") and prefix.is_dir():
        files = _files_in(prefix, "")
    found = {split: path for split in SPLITS if (path := _first(files, split))}
    if "train" not in found and prefix.is_file():
        raise InputError(
            f"{prefix} is one file, and training needs two. Put most of its lines in "
            f"{prefix.stem}.train and some in {prefix.stem}.dev, unless those exist, "
            f"and give the path that they share: {prefix.with_suffix('')}"
        )
    if "train" not in found:
        raise InputError(
            f"{prefix}.train: there is no such file. Give the path that the files share, "
            "without their endings .train, .dev (or .val), .test and .gen."
        )
    if "dev" not in found:
        dev = prefix / "dev" if found["train"].parent == prefix else f"{prefix}.dev"
        raise InputError(
            f"{dev}: there is no such file. Move some lines of {found['train'].name} into it, "
            "such as 1 in 100. They decide when a run stops."
        )
    copies = {f"{split}{ending}" for split in found for ending in _ENDINGS}
    unused = [p for name, p in files.items() if name not in copies and p not in found.values()]
    return found, unused


def is_withheld(test: Sequence[Example], train: Sequence[Example]) -> bool:
    """Whether a test file is really a gen set, as in Murty et al. (2023).

    A gen set asks for one transformation, where training has several. A sample of the training
    sentences would do so by a chance of less than one in a thousand.
    """
    asked = {_task_token(example) for example in test}
    if len(asked) > 1 or None in asked:
        return False
    share = sum(_task_token(example) in asked for example in train) / len(train)
    return share ** len(test) < 0.001


def _task_token(example: Example) -> str | None:
    words = [token for token in example.input if token not in ("[", "]")]
    return words[-1] if words[-2:-1] == ["."] else None


def _files_in(folder: Path, start: str) -> dict[str, Path]:
    """The files whose names start so, by the rest of the name."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    own = [path for path in paths if path.is_file() and path.match(f"{glob.escape(start)}*")]
    return {path.name[len(start) :].lower(): path for path in own}


def _first(files: dict[str, Path], split: str) -> Path | None:
    names = (name + ending for name in _NAMES[split] for ending in _ENDINGS)
    return next((files[name] for name in names if name in files), None)
