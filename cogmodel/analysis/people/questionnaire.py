"""What lab participants said about themselves. Free text is counted, and goes no further."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.exclusions import People
from cogmodel.analysis.people.paradigm import AGENT, Paradigm
from cogmodel.analysis.people.responses import Responses
from cogmodel.analysis.people.study import MAX_GROUPS_OF_PEOPLE
from cogmodel.analysis.report.document import Block, Table
from stimuli.io.errors import InputError
from stimuli.io.tables import header_key
from stimuli.questionnaire import (
    CHOICE,
    NUMBER,
    TEXT,
    Question,
    answers_path,
    number_in,
    questions_of,
    read_answers,
)

_ANSWERED, _SKIPPED, _MISSING = "(answered)", "(skipped)", "(not asked, or not stored)"


class Asked(NamedTuple):
    """A question, and each answer by group and participant. A skipped one is empty."""

    question: Question
    options: list[str]
    """Those of all sessions, which may have been in several languages."""
    answers: dict[tuple[str, str], str]


def read_questionnaire(responses: Responses) -> dict[str, Asked]:
    """The questions by name. Of a participant's sessions, the first with an answer counts."""
    asked: dict[str, Asked] = {}
    sessions = responses.trials.drop_duplicates("file")
    in_order = sessions.sort_values("session", key=lambda n: n.str.zfill(9), kind="stable")
    for file, group, participant in in_order[["file", *AGENT]].itertuples(index=False):
        source = responses.sources[file]
        table, questions = source.path, questions_of(source.sidecar or {})
        stored, kept_in = source.answers or {}, table
        if questions and source.answers is None:
            stored, kept_in = read_answers(table), answers_path(table)
        for question in questions:
            known = asked.setdefault(header_key(question.name), Asked(question, [], {}))
            if known.question.type != question.type:
                raise InputError(
                    f"{table}: the question {question.name!r} is a {question.type} here, and a "
                    f"{known.question.type} in another session. Report the two studies apart."
                )
            known.options.extend([one for one in question.options if one not in known.options])
            if question.name in stored and not known.answers.get((group, participant)):
                answer = _checked(stored[question.name], question, kept_in)
                known.answers[group, participant] = answer
    return asked


def _checked(answer: str, question: Question, path: object) -> str:
    if not answer or answer in question.options:
        return answer
    if question.type == TEXT:
        return _ANSWERED
    if question.type == NUMBER and (number := number_in(answer)):
        return number
    raise InputError(
        f"{path}: the answer to {question.name!r} is not one that could be given. "
        "Restore it, or leave its cell empty."
    )


def grouped_by(responses: Mapping[Paradigm, Responses], wish: str) -> dict[Paradigm, Responses]:
    """Split each group by its answers to a question. ``age=30,60`` cuts a number into ranges."""
    name, _, cuts = wish.partition("=")
    questionnaires = {paradigm: read_questionnaire(own) for paradigm, own in responses.items()}
    regrouped = {
        paradigm: _split(responses[paradigm], asked[header_key(name)], cuts)
        for paradigm, asked in questionnaires.items()
        if header_key(name) in asked
    }
    if not regrouped:
        names = sorted({key for asked in questionnaires.values() for key in asked})
        remedy = f"Use one of: {', '.join(names)}." if names else "It needs a lab's questionnaire."
        raise InputError(f"--group-by: no participant was asked {name!r}. {remedy}")
    return {**responses, **regrouped}


def _split(responses: Responses, asked: Asked, cuts: str) -> Responses:
    """Those without an answer are left out. A group that never had the question stays as it is."""
    question, trials = asked.question, responses.trials
    levels = _levels(asked, cuts)
    agents = zip(trials["group"], trials["participant"], strict=True)
    level = pd.Series([levels.get(asked.answers.get(agent, "")) for agent in agents], trials.index)
    is_split = trials["group"].isin({group for group, _ in asked.answers})
    if level.isna().all():
        raise InputError(f"nobody answered {question.name!r}. Give --group-by another question.")

    names = f"{question.name}: " + level.fillna("")
    if trials["group"].nunique() > 1 or trials["simulated"].any():
        names = trials["group"] + ", " + names
    left_out = is_split & level.isna()
    place = level.map({name: place for place, name in enumerate(levels.values())})
    in_order = place[~left_out].sort_values(kind="stable").index
    kept = trials.assign(group=names.where(is_split, trials["group"])).loc[in_order]
    if (count := kept["group"].nunique()) > MAX_GROUPS_OF_PEOPLE:
        remedy = f"Cut it into ranges, as in --group-by {question.name}=30,60."
        raise InputError(
            f"{question.name!r} makes {count} groups, and the limit is {MAX_GROUPS_OF_PEOPLE}. "
            f"{remedy if question.type == NUMBER else 'Report on fewer groups at once.'}"
        )
    remarks = [*responses.remarks, f"Participants were grouped by the question “{question.text}”"]
    if count := len(trials[left_out].drop_duplicates(AGENT)):
        remarks.append(
            f"Left out of this report, for lack of an answer to it: "
            f"{apa.counted(count, 'participant')} with {apa.counted(int(left_out.sum()), 'trial')}."
        )
    return responses._replace(trials=kept.reset_index(drop=True), remarks=remarks)


def _levels(asked: Asked, cuts: str) -> dict[str, str]:
    """What each answer is called in a group's name, in the order of the groups."""
    question = asked.question
    if question.type == TEXT:
        raise InputError(
            f"the answers to {question.name!r} are free text, which a report never shows. "
            "Give --group-by a choice or a number."
        )
    if question.type == CHOICE:
        if cuts:
            raise InputError(
                "only a number can be cut into ranges. Leave out the = and its values."
            )
        return dict(zip(asked.options, asked.options, strict=True))
    given = sorted(set(asked.answers.values()) - {""}, key=float)
    if not cuts:
        return {answer: f"{float(answer):.12g}" for answer in given}
    numbers = [number_in(cut) for cut in cuts.split(",")]
    if None in numbers:
        raise InputError(f"{cuts!r} are not numbers. Write them as in --group-by age=30,60.")
    limits = sorted({float(number) for number in numbers if number})
    names = [f"{low:.12g} to under {high:.12g}" for low, high in pairwise(limits)]
    names = [f"under {limits[0]:.12g}", *names, f"{limits[-1]:.12g} or more"]
    return {answer: names[bisect_right(limits, float(answer))] for answer in given}


def questionnaire_blocks(responses: Responses, people: People) -> list[Block]:
    """The answers of the participants who are analysed, by group."""
    asked = read_questionnaire(responses._replace(trials=people.trials)).values()
    kept = people.participants[people.participants["reason"] == ""]
    groups = {
        group: list(own.itertuples(index=False, name=None))
        for group, own in kept[AGENT].groupby("group", sort=False)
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
    return list(_tables(pd.DataFrame(counts), pd.DataFrame(numbers)))


def _counts(asked: Asked, answers: Sequence[str | None]) -> Iterator[dict[str, Any]]:
    def outcome(answer: str | None) -> str:
        if not answer:
            return _MISSING if answer is None else _SKIPPED
        return answer if asked.options else _ANSWERED

    counts = Counter(map(outcome, answers))
    gaps = [name for name in (_SKIPPED, _MISSING) if counts[name]]
    for name in [*(asked.options or [_ANSWERED]), *gaps]:
        yield {"answer": name, "count": counts[name], "percent": 100 * counts[name] / len(answers)}


def _tables(counts: pd.DataFrame, numbers: pd.DataFrame) -> Iterator[Table]:
    about = {"Question": lambda r: r.text, "Group": lambda r: r.group}
    if len(counts):
        yield Table(
            "questionnaire",
            "The questionnaire, for the participants who were analysed. Free text is only counted.",
            counts,
            about
            | {
                "Answer": lambda r: r.answer,
                "Count": lambda r: f"{r.count:,}",
                "Percent": lambda r: apa.number(r.percent),
            },
            folded=len(counts) > 40,
        )
    if len(numbers):
        yield Table(
            "questionnaire-numbers",
            "The numbers that those participants gave.",
            numbers,
            about
            | {
                "n": lambda r: r.n,
                "Mean": lambda r: apa.number(r.mean, 2),
                "SD": lambda r: apa.number(r.sd, 2),
                "Range": lambda r: f"{r.min:.12g} to {r.max:.12g}",
            },
        )
