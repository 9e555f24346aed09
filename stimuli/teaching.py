"""Training rows in any task: which answer each teaches and how, and when someone has learned."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from itertools import chain, islice

from stimuli.io.cells import clean_optional, header_key
from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.tables import Row
from stimuli.responses import (
    EXPOSURE,
    FEEDBACK,
    PRACTICE_PHASE,
    TEST_PHASE,
    TRAINING_PHASE,
    is_training,
)

_COLUMNS = ("phase", "taught", "teaching", "linear")

Cells = Mapping[str, str]


def with_training(
    rows: Iterable[Row], path: object, taught_answer: Callable[[Cells], str]
) -> Iterable[Row]:
    """A list's rows. If any is for training, all get `taught` and `teaching` in one spelling."""
    rows = iter(rows)
    first = list(islice(rows, 1))
    if not first or "phase" not in map(header_key, first[0].cells):
        return chain(first, rows)
    listed = [*first, *rows]
    training = {is_training(row.cells) for row in listed}
    for number, row in listed:
        with located(path, number):
            check_phase({header_key(n): c for n, c in row.items()}, beside_training=any(training))
    if not any(training):
        return listed
    if all(training):
        raise InputError(f"{path} has only training rows. Add the items of the test.")
    checked = []
    for number, row in listed:
        cells = {header_key(n) if header_key(n) in _COLUMNS else n: c for n, c in row.items()}
        added = {"taught": "", "teaching": ""}
        if is_training(cells):
            with located(path, number):
                added = {"taught": taught_answer(cells), "teaching": teaching_of(cells)}
            cells["phase"] = TRAINING_PHASE
        checked.append(Row(number, cells | added))
    return checked


def check_phase(cells: Cells, *, beside_training: bool) -> None:
    """Refuse a row that seems meant for training, but has a slip in its phase."""
    phase = clean_optional(cells.get("phase", "")).lower()
    if phase in ("", TEST_PHASE, PRACTICE_PHASE) or is_training(cells):
        return
    teaches = cells.get("teaching", "").lower() in (EXPOSURE, FEEDBACK)
    if teaches or (beside_training and get_close_matches(phase, [TRAINING_PHASE], cutoff=0.8)):
        raise InputError(
            f"this row seems to be for training, but its phase is {phase[:50]!r}. Write "
            "'training', or else 'test' or 'practice'."
        )


def teaching_of(cells: Cells) -> str:
    """How a training row teaches: by `EXPOSURE`, or by default with `FEEDBACK`."""
    teaching = clean_optional(cells.get("teaching", "")).lower() or FEEDBACK
    check_choice("kind of teaching", teaching, (EXPOSURE, FEEDBACK))
    return teaching


def meets(right: int, asked: int, criterion: float) -> bool:
    """Whether a block reaches the criterion. Only feedback trials ask, and a timeout is wrong."""
    return not asked or right / asked >= criterion
