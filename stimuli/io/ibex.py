"""The results files of Ibex and PCIbex, which name their columns in numbered comments."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from stimuli.io.errors import InputError

_LEGEND = re.compile(r'^"?# (Columns below this|The lines below this|\.\.\.First 7)', re.MULTILINE)
_LEGEND_WITHIN = 2**16
_FIRST_SEVEN = [
    *("time results were received", "md5 hash of the participant", "controller name"),
    *("item number", "element number", "type", "group"),
]
_FIRST_CELL = re.compile(r'^("?)\d+"?([,;\t])', re.MULTILINE)


def is_ibex(text: str) -> bool:
    """Whether a text has such comments."""
    return bool(_LEGEND.search(text[:_LEGEND_WITHIN]))


def ibex_rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by its line. Later comments rename the columns as the file goes on.

    Where lines come in groups, each of a group's lines has its own columns.
    """
    forms: list[list[str]] = [[]]
    first = _FIRST_CELL.search(text)
    quote, separator = first.groups() if first else ("", ",")
    # Ibex quotes nothing, so a quote is text unless a spreadsheet has saved the file again.
    quotechar = '"' if quote or separator != "," else None
    for number, line in enumerate(text.split("\n"), start=1):
        comment = line.strip(' ",;\t')
        if entry := re.fullmatch(r"#\s+(\d{1,3})\. (.*?)\.?", comment):
            forms = forms[:1]
            forms[0][int(entry[1]) - 1 :] = [entry[2].lower()]
        elif heading := re.fullmatch(r"# Line (\d{1,3}):", comment):
            forms[int(heading[1]) - 1 :] = [[]]
        elif entry := re.fullmatch(r"#\s+Col\. \d{1,3}: (.*?)\.?", comment):
            forms[-1].append(entry[1].lower())
        elif comment.startswith("# ...First 7..."):
            names = re.split(r"(?: --)? \[\d+\] ", comment.lower())[1:]
            forms = [_FIRST_SEVEN + [name.removesuffix(".") for name in names]]
        elif comment and not comment.startswith("#") and forms[0]:
            try:
                (row,) = csv.reader([line], delimiter=separator, quotechar=quotechar)
            except csv.Error:
                raise InputError(f"{path}, row {number}: a cell is too long. Remove it.") from None
            cells = [cell.replace("%2C", ",") for cell in row]
            yield number, dict(zip(forms[0], cells, strict=False))
            forms.append(forms.pop(0))
