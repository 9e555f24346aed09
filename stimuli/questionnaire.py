"""A lab's own questions, and the answers that the lab program writes and the report reads."""

import csv
import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stimuli.io.cells import guarded, unguarded
from stimuli.io.tables import read_table
from stimuli.io.writing import write_atomically

TEXT, NUMBER, CHOICE = TYPES = ("text", "number", "choice")
BEFORE, AFTER = "before", "after"
COLUMNS = ("participant", "session", "question", "type", "answer")


@dataclass(frozen=True)
class Question:
    """`name` is what the data calls it, and `when` says on which side of the trials it comes."""

    name: str
    text: str
    type: str
    options: tuple[str, ...] = ()
    min: float | None = None
    max: float | None = None
    when: str = AFTER


def number_in(typed: str) -> str | None:
    """A typed number with plain digits and a decimal point. None if it is none, or unclear."""
    plain = "".join(str(unicodedata.decimal(sign, sign)) for sign in typed.strip())
    plain = plain.replace(",", ".").replace("\N{ARABIC DECIMAL SEPARATOR}", ".")
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", plain):  # 1,000 may be one or a thousand.
        return None
    return plain if re.fullmatch(r"-?\d+(\.\d+)?", plain) else None


def answers_path(table: Path) -> Path:
    """Where the answers go that belong to a session's trials: outside the folder of trials."""
    name = table.name.replace("_data.csv", "_answers.csv")
    return table.absolute().parent.parent / "questionnaire" / name


def read_answers(table: Path) -> dict[str, str]:
    """A session's answers so far, by the question's name. A skipped question's is empty."""
    path = answers_path(table)
    if not path.exists():
        return {}
    rows = read_table(path, ("question", "answer"))
    return {cells["question"]: unguarded(cells["answer"]) for _, cells in rows}


def write_answers(
    table: Path, participant: str, session: int, answers: Sequence[tuple[Question, str]]
) -> None:
    """Replace a session's answers in one step."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for question, answer in answers:
        writer.writerow([participant, session, question.name, question.type, guarded(answer)])
    answers_path(table).parent.mkdir(exist_ok=True)
    write_atomically(answers_path(table), text.getvalue().encode())


def questions_of(sidecar: Mapping) -> list[Question]:
    """The questions that a stored session asks."""
    entries = sidecar.get("settings", {}).get("questions", [])
    return [Question(**entry | {"options": tuple(entry["options"])}) for entry in entries]
