"""From the cells of a response table to trials: who answered, what, and how fast."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.paradigm import KEY, Paradigm
from cogmodel.analysis.responses.rows.columns import Contents, TableReader
from cogmodel.analysis.responses.rows.long import FINISHED
from cogmodel.analysis.responses.rows.other_tools import SEVERAL_PRESSES
from cogmodel.analysis.responses.rows.selection import UNMET
from stimuli.io import numbers
from stimuli.io.cells import clean, unguarded
from stimuli.io.errors import InputError, located
from stimuli.responses import DEFAULT_GROUP, PRACTICE_PHASE, TEST_PHASE, is_practice, is_training

LONGEST_NAME = 100
OF_PHASE = "rows of the phase"
"""How the reason starts for which the rows of an unknown phase are passed over."""
_IMPLAUSIBLE_SECONDS = 100


def trait_column(name: str) -> str:
    """Where trials keep a column that describes people, such as their age."""
    return f"trait {name}"


def parse_trials(
    table: Contents, reader: TableReader, rt_unit: str, passed_over: Counter[str]
) -> pd.DataFrame:
    """A table's test trials. A factor that neither it nor the item list has gets no column.

    A row that is not selected stays if it is a trial that the exclusions may need.
    """
    paradigm, file, rows = table.paradigm, table.source.path, []
    if not (paradigm and table.rows):
        return pd.DataFrame()
    about = reader.item_columns(paradigm, table.rows[0].cells)
    for number, cells in table.rows:
        reason, unmet = _why_no_trial(cells, about, paradigm, reader), cells.get(UNMET)
        if not reason and reader.selector.stays(cells):
            try:
                rows.append(trial_of(cells, number, paradigm, reader))
                continue
            except InputError as error:
                if not unmet:
                    raise InputError(f"{file}, row {number}: {error}") from None
        passed_over[reader.selector.reason(unmet) if unmet else reason] += 1
    trials = pd.DataFrame(rows)
    if not rows:
        return trials
    if (grouped := trials["group"] != "").any() and not grouped.all():
        with located(file, trials["row"][grouped.idxmin()]):
            raise InputError("the group is missing. Fill it in on every row, or on none.")
    times = _seconds(file, [(row["rt"], row["row"]) for row in rows], table.rt_unit or rt_unit)
    return trials.assign(group=trials["group"].where(grouped, DEFAULT_GROUP), rt=times)


def _why_no_trial(
    cells: Mapping[str, str], about: list[str], paradigm: Paradigm, reader: TableReader
) -> str:
    """Empty for a test trial. The columns `about` say which item it is."""
    if all(numbers.is_missing(cells[name]) for name in about):
        return f"rows without a {apa.listed(about)}"
    if paradigm.by_word and all(numbers.is_missing(cells.get(n, "")) for n in ("position", "word")):
        return "rows without a word"
    answers = (cells.get(name, "") for name in paradigm.answer_columns)
    if not cells["participant"] and all(map(numbers.is_missing, answers)):
        return "rows without a participant and response"  # As PsychoPy's last, after Escape.
    if not reader.selector.wants_practice and (
        is_practice(cells) or is_practice(reader.listed.row(paradigm, cells))
    ):
        return "practice rows"
    if is_training_row(cells, paradigm, reader):
        return "training rows"
    phase = cells.get("phase", "").lower()
    if phase not in ("", TEST_PHASE, PRACTICE_PHASE) and "phase" not in reader.selector.columns:
        return f"{OF_PHASE} {phase[:LONGEST_NAME]!r}"
    return ""


def is_training_row(cells: Mapping[str, str], paradigm: Paradigm, reader: TableReader) -> bool:
    """By its own phase or else by the list's, unless the user selects a phase as the trials."""
    if not paradigm.has_training or "phase" in reader.selector.columns:
        return False
    phase = cells.get("phase") or reader.listed.row(paradigm, cells).get("phase", "")
    return is_training({"phase": phase}) and not all(
        numbers.is_missing(cells[name]) for name in reader.item_columns(paradigm, cells)
    )


def trial_of(
    cells: dict[str, str], row: int, paradigm: Paradigm, reader: TableReader
) -> dict[str, Any]:
    """Its time is still text, since only the whole column shows the decimal mark."""
    if not cells["participant"]:
        raise InputError("the participant is missing. Fill it in on every row.")
    time = cells.get("rt", "")
    if UNMET in cells:  # It need not be an answer at all.
        numbers.parse_number(time, numbers.decimal_mark([time]) or ".")
    listed = reader.listed.completed(paradigm, cells, reader.factors)
    return {
        "group": _name(cells.get("group", "")),
        "participant": _name(cells["participant"]),
        "session": _name(cells.get("session") or "1"),
        "has_session": bool(cells.get("session")),
        "list": label(cells.get("list", ""))[:LONGEST_NAME],
        "rt": time,
        "simulated": _is_simulated(cells.get("simulated", "")),
        "interrupted": not _is_false(cells.get("interrupted", "")),
        "several_presses": SEVERAL_PRESSES in cells,
        "score_only": "response" not in cells and KEY not in cells,  # Right or wrong, but not what.
        "finished": not numbers.is_false(cells.get(FINISHED, "")),
        "row": row,
        **paradigm.parse(listed),
        "item_set": label(listed.get("item", "")),
        "condition": label(listed.get("condition", "")),
        **{factor_column(name): label(listed[name]) for name in reader.factors if name in listed},
        **{trait_column(name): label(cells[name]) for name in reader.traits if name in cells},
        UNMET: cells.get(UNMET, ""),
    }


def _seconds(file: Path, cells: list[tuple[str, int]], unit: str) -> pd.Series:
    """Each cell comes with its row."""
    mark, times = numbers.decimal_mark(cell for cell, _ in cells), []
    if mark is None and unit == "s":
        _check_thousands(file, dict(reversed(cells)))
    for cell, row in cells:
        # Without other evidence, 1,234 and 1.234 are about a second in either unit.
        likely = "," if ("," in cell) == (unit == "s") else "."
        try:
            times.append(numbers.parse_number(cell, mark or likely))
        except InputError as error:
            raise InputError(f"{file}, row {row}: {error}") from None
    seconds = pd.Series(times) / (1000 if unit == "ms" else 1)
    if (slow := seconds > _IMPLAUSIBLE_SECONDS).sum() > seconds.count() / 2:
        raise InputError(
            f"{file}, row {cells[slow.argmax()][1]}: most response times are over "
            f"{_IMPLAUSIBLE_SECONDS} seconds. If they are milliseconds, add --rt-unit ms."
        )
    return seconds


def _check_thousands(file: Path, rows: Mapping[str, int]) -> None:
    """Beside 987, a time of 1,502 is hardly in seconds."""
    cells = sorted(rows, key=rows.__getitem__)
    marked = next(filter(numbers.could_be_thousands, cells), None)
    whole = next((cell for cell in cells if re.fullmatch(r"[1-9]\d\d", cell)), None)
    if marked and whole:
        raise InputError(
            f"{file}, row {rows[whole]}: response times such as {whole} and {marked} look like "
            f"milliseconds. Add --rt-unit ms, or if they are seconds, write {marked}0 in row "
            f"{rows[marked]}."
        )


@lru_cache(maxsize=2**6)
def _is_false(cell: str) -> bool:
    return numbers.is_missing(cell) or numbers.is_false(cell)


def _is_simulated(cell: str) -> bool:
    if not (_is_false(cell) or numbers.is_true(cell)):
        raise InputError(
            f"{cell[:LONGEST_NAME]!r} does not say whether the participant is simulated. "
            "Write 1 or 0, or say what it means with --recode simulated:VALUE=0."
        )
    return not _is_false(cell)


@lru_cache(maxsize=2**14)
def _name(cell: str) -> str:
    if len(cell) > LONGEST_NAME:
        raise InputError(f"a name has over {LONGEST_NAME} characters. Look for a stray quote.")
    return clean(unguarded(cell))


@lru_cache(maxsize=2**14)
def label(cell: str) -> str:
    """Only R's NA is missing here, since "none" may well be a level of a factor."""
    text = clean(unguarded(cell))
    return "" if text == "NA" else re.sub(r"^(\d+)[.,]0$", r"\1", text)  # pandas writes 7 as 7.0
