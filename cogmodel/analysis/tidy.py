"""Reading a column of scores and a column of groups from any table."""

import re
from pathlib import Path

import pandas as pd

from cogmodel.analysis.numbers import decimal_mark, parse_number
from stimuli.io.errors import InputError, located
from stimuli.io.tables import read_table

MAX_GROUPS = 50


def read_scores(path: Path, value: str, group: str, mark: str | None = None) -> pd.DataFrame:
    """The columns `value` and `group`. Groups that differ only in letter case are one."""
    rows = list(read_table(path, ("value", "group"), headers={"value": value, "group": group}))
    if not rows:
        raise InputError(f"{path} has no rows below its header.")
    cells = [row.cells["value"] for row in rows]
    mark = mark or decimal_mark(cells)
    # Beside 987, the point in 1.234 may well separate thousands.
    doubtful = "[.,]" if any(re.fullmatch(r"\d{3}", cell) for cell in cells) else ","
    names: dict[str, str] = {}
    scores = []
    for number, row in rows:
        with located(path, number):
            if mark is None and re.search(doubtful, row["value"]):
                raise InputError(
                    f"the mark in {row['value']!r} may separate decimals or thousands. "
                    "Give the decimal mark with --decimal."
                )
            if not row["group"]:
                raise InputError(f"the cell in {group!r} is empty. Fill it in on every row.")
            name = names.setdefault(" ".join(row["group"].lower().split()), row["group"])
            if len(names) > MAX_GROUPS:
                raise InputError(f"there are over {MAX_GROUPS} groups. Check --group.")
            scores.append((name, parse_number(row["value"], mark or ".")))
    return pd.DataFrame(scores, columns=["group", "value"])
