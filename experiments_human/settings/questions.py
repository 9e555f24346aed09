"""Reading the questionnaire in a settings file."""

import re
from collections.abc import Mapping
from dataclasses import asdict, fields
from math import isfinite
from typing import Any

from stimuli.io.errors import InputError, check_choice
from stimuli.questionnaire import AFTER, BEFORE, CHOICE, NUMBER, TYPES, Question

MAX_QUESTIONS, MAX_OPTIONS = 100, 12

EXAMPLES = """\
# A questionnaire: a [[questions]] block for each question, at the end of this file. Remove the #
# from the lines that you want. The type is text, number or choice, and each may be skipped.
# A question comes after the trials, unless it has when = "before".

# [[questions]]
# name = "age"
# text = "How old are you?"
# type = "number"
# min = 16
# max = 110

# [[questions]]
# name = "native"
# text = "Is this your first language?"
# type = "choice"
# options = ["Yes", "No"]

# [[questions]]
# name = "guess"
# text = "What do you think this study was about?"
# type = "text"
"""


class QuestionError(InputError):
    """A fault in the question at this `place`, counted from 0, and perhaps in one `entry` of it."""

    def __init__(self, message: str, place: int, entry: str):
        super().__init__(f"question {place + 1}: {message}")
        self.place, self.entry = place, entry


def read_questions(name: str, value: Any) -> tuple[Question, ...]:
    """The checked questions of the `[[questions]]` blocks."""
    listed = isinstance(value, list | tuple) and len(value) <= MAX_QUESTIONS
    if not listed or not all(isinstance(block, dict | Question) for block in value):
        raise InputError(
            f"{name} must be up to {MAX_QUESTIONS} blocks that each start with [[questions]]. "
            "--write-defaults gives examples."
        )
    questions: dict[str, Question] = {}
    for place, block in enumerate(value):
        question = _question(asdict(block) if isinstance(block, Question) else block, place)
        if questions.setdefault(question.name.lower(), question) is not question:
            raise QuestionError(f"another is called {question.name}. Rename one.", place, "name")
    return tuple(questions.values())


def row_of(source: str, place: int, entry: str | None = None) -> int | None:
    """The row of a settings file that has this entry of a question, or else starts the question."""
    lines = source.split("\n")
    starts = [n for n, line in enumerate(lines) if re.match(r"\s*\[\[\s*questions\s*\]\]", line)]
    if place >= len(starts):
        return None
    block = range(starts[place], [*starts, len(lines)][place + 1])
    found = (n for n in block if lines[n].partition("=")[0].strip() == entry)
    return next(found, starts[place]) + 1


def _question(block: Mapping[str, Any], place: int) -> Question:
    known = [entry.name for entry in fields(Question)]
    for entry in block:
        if entry not in known:
            raise QuestionError(
                f"unknown entry {entry!r}. Use {', '.join(known)}, and put all other settings "
                "above the first question.",
                place,
                entry,
            )
    values: dict[str, Any] = {}
    for entry in known:
        try:
            values[entry] = _entry(entry, block.get(entry), values)
        except InputError as error:
            raise QuestionError(str(error), place, entry) from None
    return Question(**values)


def _entry(entry: str, value: Any, earlier: Mapping[str, Any]) -> Any:
    match entry:
        case "name":
            if not isinstance(value, str) or not re.fullmatch(r"\w[\w -]{0,39}", value.strip()):
                raise InputError('it needs a short name for the data, as in name = "age".')
            return value.strip()
        case "text":
            if not isinstance(value, str) or not value.strip():
                raise InputError('it needs its wording, as in text = "How old are you?".')
            return value.strip()
        case "type":
            check_choice("type", word := str(value or "").strip().lower(), TYPES)
            return word
        case "when":
            check_choice("when", word := str(value or AFTER).strip().lower(), (BEFORE, AFTER))
            return word
        case "options":
            return _options(value, earlier["type"])
        case _:
            return _limit(entry, value, earlier)


def _options(value: Any, kind: str) -> tuple[str, ...]:
    if kind != CHOICE:
        if value:
            raise InputError('only a choice has options. Remove them, or set type = "choice".')
        return ()
    listed = value if isinstance(value, list | tuple) else []
    options = tuple(" ".join(str(option).split()) for option in listed)
    if not 2 <= len(options) <= MAX_OPTIONS or len(set(options) - {""}) < len(options):
        raise InputError(
            f'a choice needs 2 to {MAX_OPTIONS} different options, as in options = ["Yes", "No"].'
        )
    return options


def _limit(entry: str, value: Any, earlier: Mapping[str, Any]) -> float | None:
    if value is None:
        return None
    if earlier["type"] != NUMBER:
        raise InputError(f'only a number has a {entry}. Remove it, or set type = "number".')
    if type(value) not in (int, float) or not isfinite(value):
        raise InputError(f"{entry} must be a number, without quotes, not {value!r}.")
    if earlier.get("min") is not None and value < earlier["min"]:
        raise InputError("max is below min. Swap them.")
    return value
