"""The results files of Ibex and PCIbex, which name their columns in numbered comments."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from stimuli.io.errors import InputError

_LEGEND = re.compile('^"?# Columns below this comment', re.MULTILINE)
_FIRST_CELL = re.compile(r'^("?)\d+"?([,;\t])', re.MULTILINE)


def is_ibex(text: str) -> bool:
    """Whether a text has such comments."""
    return text.startswith(("#", '"#')) and bool(_LEGEND.search(text))


def ibex_rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by its line. Later comments rename the columns as the file goes on."""
    names: list[str] = []
    first = _FIRST_CELL.search(text)
    quote, separator = first.groups() if first else ("", ",")
    # Ibex quotes nothing, so a quote is text unless a spreadsheet has saved the file again.
    quotechar = '"' if quote or separator != "," else None
    for number, line in enumerate(text.split("\n"), start=1):
        comment = line.strip(' ",;\t')
        if entry := re.fullmatch(r"# (\d{1,3})\. (.*?)\.?", comment):
            names[int(entry[1]) - 1 :] = [entry[2].lower()]
        elif comment.startswith("# The lines below this comment are in groups"):
            raise InputError(
                f"{path}, row {number}: the columns change from line to line. "
                "Save the answers as a table with one header."
            )
        elif comment and not comment.startswith("#"):
            try:
                (row,) = csv.reader([line], delimiter=separator, quotechar=quotechar)
            except csv.Error:
                raise InputError(f"{path}, row {number}: a cell is too long. Remove it.") from None
            cells = [cell.replace("%2C", ",") for cell in row]
            yield number, dict(zip(names, cells, strict=False))
