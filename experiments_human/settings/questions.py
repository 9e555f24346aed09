"""Reading the questionnaire in a settings file."""

import re
from collections.abc import Mapping
from dataclasses import asdict, fields
from math import inf, isfinite
from typing import Any

from experiments_human.settings.declaration import word
from stimuli.io.errors import InputError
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
    def need(holds: object, entry: str, message: str) -> None:
        if not holds:
            raise QuestionError(message, place, entry)

    known = [entry.name for entry in fields(Question)]
    remedy = f"Use {', '.join(known)}, and put all other settings above the first question."
    for entry in block:
        need(entry in known, entry, f"unknown entry {entry!r}. {remedy}")
    words = {entry: value.strip() for entry, value in block.items() if isinstance(value, str)}
    name, text = words.get("name", ""), words.get("text", "")
    is_name = re.fullmatch(r"\w[\w -]{0,39}", name)
    need(is_name, "name", 'it needs a short name for the data, as in name = "age".')
    need(text, "text", 'it needs its wording, as in text = "How old are you?".')
    kind, when = word("type", block.get("type", "")), word("when", block.get("when") or AFTER)
    need(kind in TYPES, "type", f"unknown type {kind!r}. Use one of: {', '.join(TYPES)}.")
    need(when in (BEFORE, AFTER), "when", f"unknown when {when!r}. Use {BEFORE} or {AFTER}.")

    listed = block.get("options") or ()
    remedy = 'Remove them, or set type = "choice".'
    need(kind == CHOICE or not listed, "options", f"only a choice has options. {remedy}")
    listed = listed if isinstance(listed, list | tuple) else ()
    options = tuple(" ".join(str(option).split()) for option in listed)
    enough = 2 <= len(set(options) - {""}) == len(options) <= MAX_OPTIONS
    wanted = f'2 to {MAX_OPTIONS} different options, as in options = ["Yes", "No"]'
    need(kind != CHOICE or enough, "options", f"a choice needs {wanted}.")

    limits = {entry: block[entry] for entry in ("min", "max") if block.get(entry) is not None}
    for entry, limit in limits.items():
        need(
            kind == NUMBER,
            entry,
            f'only a number has a {entry}. Remove it, or set type = "number".',
        )
        is_number = type(limit) in (int, float) and isfinite(limit)
        need(is_number, entry, f"{entry} must be a number, without quotes, not {limit!r}.")
    need(limits.get("min", -inf) <= limits.get("max", inf), "max", "max is below min. Swap them.")
    return Question(name, text, kind, options, when=when, **limits)
