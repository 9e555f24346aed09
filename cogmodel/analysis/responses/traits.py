"""What is known of each participant, from a lab's questionnaire or a table's own column."""

from collections.abc import Mapping

import pandas as pd

from cogmodel.analysis.design import in_natural_order
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.identities import refuse, with_first
from cogmodel.analysis.responses.labels import commonest_spelling
from cogmodel.analysis.responses.questionnaire import Asked, read_questionnaire
from cogmodel.analysis.responses.rows.parsing import trait_column
from cogmodel.analysis.responses.table import Responses
from stimuli.io.cells import header_key
from stimuli.io.errors import InputError
from stimuli.io.numbers import decimal_mark, is_missing, parse_number
from stimuli.questionnaire import CHOICE, NUMBER, Question


def read_trait(
    responses: Mapping[Paradigm, Responses], name: str, option: str, *, is_number: bool
) -> dict[Paradigm, Asked]:
    """For each paradigm whose people have it. A question's answer counts before a column's cell."""
    key, found, questions = header_key(name), {}, set[str]()
    for paradigm, read in responses.items():
        questionnaire = read_questionnaire(read)
        questions.update(questionnaire)
        asked = questionnaire.get(key)
        as_number = asked.question.type == NUMBER if asked else is_number
        if own := _in_column(read, key, is_number=as_number):
            asked = asked or own
            options = list(dict.fromkeys([*asked.options, *own.options]))
            given = {agent: answer for agent, answer in asked.answers.items() if answer}
            asked = Asked(asked.question, options, asked.answers | own.answers | given)
        if asked:
            found[paradigm] = asked
    if not found:
        remedy = f"The questions are: {', '.join(sorted(questions))}." if questions else ""
        raise InputError(
            f"{option}: no response table has a column called {name!r}, and no participant was "
            f"asked it. {remedy or 'Check its name.'}"
        )
    return found


def covariate_column(name: str) -> str:
    """Where trials keep their participant's number, which is missing if that is unknown."""
    return f"covariate {header_key(name)}"


def with_covariate(responses: Mapping[Paradigm, Responses], name: str) -> dict[Paradigm, Responses]:
    """The same trials, with a `covariate_column`."""
    completed = dict(responses)
    for paradigm, asked in read_trait(responses, name, "--covariate", is_number=True).items():
        if asked.question.type != NUMBER:
            raise InputError(
                f"--covariate: the answers to {name!r} are no numbers. Try --group-by {name}."
            )
        trials = responses[paradigm].trials
        numbers = {agent: float(answer) for agent, answer in asked.answers.items() if answer}
        column = pd.Series(
            map(numbers.get, zip(trials["group"], trials["participant"], strict=True)),
            trials.index,
            float,
        )
        completed[paradigm] = responses[paradigm]._replace(
            trials=trials.assign(**{covariate_column(name): column})
        )
    return completed


def _in_column(responses: Responses, name: str, *, is_number: bool) -> Asked | None:
    """One of a participant's rows is enough. The column is of numbers if all its cells are."""
    trials = responses.trials
    if trait_column(name) not in trials:
        return None
    rows = trials.assign(cell=trials[trait_column(name)], column=name)
    rows = rows[rows["set_aside"] == ""].dropna(subset="cell").drop_duplicates([*AGENT, "cell"])
    answers = dict.fromkeys(rows[AGENT].itertuples(index=False, name=None), "")
    # "None" may well be a level, as of a second language.
    rows = rows[
        [
            not is_missing(cell) or (cell.lower() == "none" and not is_number)
            for cell in rows["cell"]
        ]
    ]
    mark = decimal_mark(rows["cell"]) or "."
    numbers = pd.Series([_number(cell, mark) for cell in rows["cell"]], rows.index, str)
    if is_number:
        problem = "{column!r} is {cell!r}, which is no number. Correct it, or leave the cell empty."
        refuse((rows[numbers == ""], problem), responses.sources)
    kind = NUMBER if (numbers != "").all() else CHOICE
    rows = rows.assign(cell=numbers if kind == NUMBER else commonest_spelling(rows["cell"]))
    rows = with_first(rows.drop_duplicates([*AGENT, "cell"]), AGENT, "cell")
    problem = (
        "this participant's {column!r} is {cell!r} here, and {cell_before!r} in {earlier}, row "
        "{row_before}. Correct one. A column that differs between trials can be a --factor."
    )
    refuse((rows[rows.duplicated(AGENT)], problem), responses.sources)
    options = in_natural_order(set(rows["cell"])) if kind == CHOICE else []
    if len(options) == len(rows) > 2:
        raise InputError(
            f"each participant has their own {name!r}, so a report would name them by it. "
            "Give a column that sorts people into a few kinds."
        )
    return Asked(
        Question(name, "", kind), options, answers | rows.set_index(AGENT)["cell"].to_dict()
    )


def _number(cell: str, mark: str) -> str:
    """In one spelling. Empty if it is none."""
    try:
        return "" if is_missing(cell) else f"{parse_number(cell, mark):.12g}"
    except InputError:
        return ""
