"""What lab participants said about themselves. Free text is counted, and goes no further."""

from pathlib import Path
from typing import NamedTuple

from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.responses.table import Responses
from stimuli.io.errors import InputError
from stimuli.io.tables import header_key
from stimuli.questionnaire import NUMBER, TEXT, Question, number_in, questions_of

ANSWERED = "(answered)"
"""What stands for any answer in free text."""


class Asked(NamedTuple):
    """A question, and each answer by group and participant. A skipped one is empty."""

    question: Question
    options: list[str]
    """Those of all sessions, which may have been in several languages."""
    answers: dict[tuple[str, str], str]


def read_questionnaire(responses: Responses) -> dict[str, Asked]:
    """The questions by name. Of a participant's sessions, the first with an answer counts."""
    asked: dict[str, Asked] = {}
    sessions = responses.trials[responses.trials["set_aside"] == ""].drop_duplicates("file")
    in_order = sessions.sort_values("session", key=lambda n: n.str.zfill(9), kind="stable")
    for file, group, participant in in_order[["file", *AGENT]].itertuples(index=False):
        source = responses.sources[file]
        table, questions = source.path, questions_of(source.sidecar)
        stored, kept_in = source.questionnaire()
        for question in questions:
            known = asked.setdefault(header_key(question.name), Asked(question, [], {}))
            if known.question.type != question.type:
                raise InputError(
                    f"{table}: the question {question.name!r} is a {question.type} here, and a "
                    f"{known.question.type} in another session. Report the two studies apart."
                )
            known.options.extend([one for one in question.options if one not in known.options])
            if question.name in stored and not known.answers.get((group, participant)):
                answer = without_typing(stored[question.name], question, kept_in)
                known.answers[group, participant] = answer
    return asked


def without_typing(answer: str, question: Question | None, path: Path) -> str:
    """An option or a number as it is, and `ANSWERED` for free text or an unknown question."""
    if not answer or (question and answer in question.options):
        return answer
    if question is None or question.type == TEXT:
        return ANSWERED
    if question.type == NUMBER and (number := number_in(answer)):
        return number
    raise InputError(
        f"{path}: the answer to {question.name!r} is not one that could be given. "
        "Restore it, or leave its cell empty."
    )
