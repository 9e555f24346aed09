"""The one scorer, for the answers of people and of models."""

import numpy as np
import pandas as pd

from stimuli.phrase.trials import Trial, answer_text


def score(answers: pd.DataFrame) -> pd.DataFrame:
    """Add what each answer means to a table with `phrase`, `picture` and `response`.

    New columns: the trial's `kind` and `ordinal`; each reading's answer (`hierarchical_answer`,
    `linear_answer`); and whether the response is that answer (`hierarchical`, `linear`). A response
    of *yes* or *no* follows a reading if it says rightly whether that reading finds a target.
    """
    which, items = pd.MultiIndex.from_frame(answers[["phrase", "picture"]]).factorize()
    trials = [Trial.parse(phrase, picture) for phrase, picture in items]

    def per_answer(values: list[str]) -> pd.Categorical:
        return pd.Categorical(values).take(which)

    scored = answers.assign(
        kind=per_answer([trial.kind.value for trial in trials]),
        ordinal=per_answer([trial.phrase.ordinal for trial in trials]),
    )
    given, responses = pd.factorize(answers["response"], use_na_sentinel=False)
    for reading in ("hierarchical", "linear"):
        expected = per_answer([answer_text(getattr(trial, reading)) for trial in trials])
        agrees = [[_agrees(r, answer) for answer in expected.categories] for r in responses]
        scored[f"{reading}_answer"] = expected
        scored[reading] = np.array(agrees, dtype=bool, ndmin=2)[given, expected.codes]
    return scored


def _agrees(response: object, answer: str) -> bool:
    return str(response) in (answer, "no" if answer == "absent" else "yes")
