"""A whole training: which readings it leaves open, and whether it is what it claims to be."""

from collections.abc import Iterable, Sequence

from stimuli.choice import Item
from stimuli.io.cells import clean_optional
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row
from stimuli.phrase.trials import READINGS, Trial, answer_text, reading_name
from stimuli.responses import VERDICTS
from stimuli.teaching import Cells

AMBIGUOUS, UNAMBIGUOUS = "ambiguous", "unambiguous"
"""As the `condition` of training rows, each is a claim that is checked."""


def answers_by_reading(cells: Cells) -> dict[str, str]:
    """What each reading answers on a training row. A choice list must name the linear one."""
    if "picture" in cells:
        readings = Trial.parse(cells["phrase"], cells["picture"]).readings
        answers = {reading: answer_text(answer) for reading, answer in readings.items()}
        if cells["taught"] in VERDICTS:
            return {r: "no" if answer == "absent" else "yes" for r, answer in answers.items()}
        return answers
    item, linear = Item.parse(cells), clean_optional(cells.get("linear", ""))
    if not linear:
        return {"hierarchical": item.target}
    if not (option := item.option(linear)):
        raise InputError(
            f"{linear[:200]!r} in the column 'linear' is none of this row's options. Copy the one "
            "that the linear rule picks."
        )
    return {"hierarchical": item.target, "linear": option}


def _check_ambiguous(taught: str, answers: Cells) -> None:
    if "linear" not in answers:
        raise InputError(
            "this row is declared ambiguous, which cannot be checked. Add a column 'linear', with "
            "the option that the linear rule picks on each training row."
        )
    for reading in READINGS:
        if answers[reading] != taught:
            raise InputError(
                f"this row is declared ambiguous, but it teaches {taught!r} where the "
                f"{reading} reading gives {answers[reading]!r}. Correct the row, or its condition."
            )


def readings_left_open(training: Iterable[Cells]) -> list[str]:
    """The readings that give the taught answer on every one of some training rows."""
    return [reading for reading, against in evidence_against(training).items() if not against]


def evidence_against(training: Iterable[Cells]) -> dict[str, int]:
    """For each reading whose answers are known, on how many rows it is not the taught one."""
    rows = list(training)
    answers = list(map(answers_by_reading, rows))
    readings = [reading for reading in answers[0] if all(reading in row for row in answers)]
    if "picture" in rows[0]:  # Among objects with one noun, the other two readings are these two.
        trials = (Trial.parse(cells["phrase"], cells["picture"]) for cells in rows)
        readings = readings if any(trial.has_mixed_shapes for trial in trials) else list(READINGS)
    return {
        reading: sum(of[reading] != row["taught"] for of, row in zip(answers, rows, strict=True))
        for reading in readings
    }


def check_declaration(training: Sequence[Row], path: object) -> None:
    """Refuse one list's training if it is declared ambiguous or unambiguous, and is not."""
    for number, cells in training:
        with located(path, number):
            answers = answers_by_reading(cells)
            if cells.get("condition", "").casefold() == AMBIGUOUS:
                _check_ambiguous(cells["taught"], answers)
    declared = [row for row in training if row.cells.get("condition", "").casefold() == UNAMBIGUOUS]
    if declared and set(READINGS) <= set(readings_left_open(row.cells for row in training)):
        raise InputError(
            f"{path}, row {declared[0].number}: this training is declared unambiguous, but both "
            "readings give the taught answer on every row. Add rows on which they differ, or "
            "correct the condition."
        )


def in_words(training: Sequence[Row]) -> str:
    """Which readings one list's training leaves open, and on how many rows it rules out others."""
    evidence = evidence_against(row.cells for row in training)
    left = [reading_name(reading) for reading, against in evidence.items() if not against]
    sentences = [f"Readings that training leaves open: {', '.join(left) or 'none'}."]
    sentences += [
        f"The {reading_name(reading)} reading is ruled out by {against} of {len(training)} rows."
        for reading, against in evidence.items()
        if against
    ]
    if "linear" not in evidence:
        sentences.append("The linear one is not checked, since not every row has a cell 'linear'.")
    return " ".join(sentences)
