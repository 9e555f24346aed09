"""The results files of Ibex and PCIbex, which name their columns in numbered comments."""

import re
from collections.abc import Iterator
from pathlib import Path

from stimuli.io.errors import InputError

_LEGEND = re.compile(r"^# Columns below this comment", re.MULTILINE)


def is_ibex(text: str) -> bool:
    """Whether a text has such comments."""
    return text.startswith("#") and bool(_LEGEND.search(text))


def ibex_rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by its line. Later comments rename the columns as the file goes on."""
    names: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if entry := re.fullmatch(r"# (\d{1,3})\. (.*?)\.?,*", line.strip()):
            names[int(entry[1]) - 1 :] = [entry[2].lower()]
        elif line.startswith("# The lines below this comment are in groups"):
            raise InputError(
                f"{path}, row {number}: the columns change from line to line. "
                "Save the answers as a table with one header."
            )
        elif line.strip() and not line.startswith("#"):
            cells = [cell.replace("%2C", ",") for cell in line.split(",")]
            yield number, dict(zip(names, cells, strict=False))
