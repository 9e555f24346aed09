"""The report's tables on the questionnaire."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import Cell, Part, Table, number_in
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.responses.questionnaire import ANSWERED, Asked, read_questionnaire
from cogmodel.analysis.responses.table import Responses
from stimuli.questionnaire import NUMBER

_SKIPPED, _MISSING = "(skipped)", "(not asked, or not stored)"


class Summary(NamedTuple):
    """How often each answer was given, and the mean and spread of those that are numbers."""

    counts: pd.DataFrame
    numbers: pd.DataFrame


def summarise_questionnaire(responses: Responses, people: People) -> Summary:
    """The answers of the participants who are analysed, by group."""
    asked = read_questionnaire(responses._replace(trials=people.trials)).values()
    kept = people.participants[people.participants["reason"] == ""]
    groups = {
        group: list(rows.itertuples(index=False, name=None))
        for group, rows in kept[AGENT].groupby("group", sort=False)
    }
    counts, numbers = [], []
    for one in asked:
        for group, members in groups.items():
            answers = [one.answers.get(member) for member in members]
            about = {"question": one.question.name, "text": one.question.text, "group": group}
            counts += [about | row for row in _counts(one, answers)]
            if one.question.type == NUMBER and any(answers):
                values = pd.Series([float(answer) for answer in answers if answer])
                summary = values.agg(["mean", "std", "min", "max"]).rename({"std": "sd"})
                numbers.append(about | {"n": len(values), **summary})
    return Summary(pd.DataFrame(counts), pd.DataFrame(numbers))


def _counts(asked: Asked, answers: Sequence[str | None]) -> Iterator[dict[str, Any]]:
    def outcome(answer: str | None) -> str:
        if not answer:
            return _MISSING if answer is None else _SKIPPED
        return answer if asked.options else ANSWERED

    counts = Counter(map(outcome, answers))
    gaps = [name for name in (_SKIPPED, _MISSING) if counts[name]]
    for name in [*(asked.options or [ANSWERED]), *gaps]:
        yield {"answer": name, "count": counts[name], "percent": 100 * counts[name] / len(answers)}


def questionnaire_part(summary: Summary) -> Part:
    """A table for each of the two that has rows."""
    about: dict[str, Cell] = {"Question": "text", "Group": "group"}
    counts = Table(
        "questionnaire",
        "The questionnaire, for the participants who were analysed. Free text is only counted.",
        summary.counts,
        about
        | {"Answer": "answer", "Count": lambda r: f"{r.count:,}", "Percent": number_in("percent")},
        folded=len(summary.counts) > 40,
    )
    numbers = Table(
        "questionnaire-numbers",
        "The numbers that those participants gave.",
        summary.numbers,
        about
        | {"n": "n", "Mean": number_in("mean", 2), "SD": number_in("sd", 2)}
        | {"Range": lambda r: f"{r.min:.12g} to {r.max:.12g}"},
    )
    return Part([], [table for table in (counts, numbers) if len(table.data)])
