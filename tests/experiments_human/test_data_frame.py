import io

import pandas as pd
import pytest

from experiments_human.screens.display import Stop
from stimuli import InputError
from tests.experiments_human.people import agreement_items, stored


def test_a_session_runs_and_resumes_on_a_data_frame(sit, out):
    items = pd.read_csv(io.StringIO(agreement_items()))
    options = {"mode": "choice", "trials_only": True}
    assert sit(None, {"test 3": Stop()}, items=items, **options)[0].summary.answered == 2
    with pytest.raises(InputError, match="other items"):
        sit(None, items=items.assign(rival="were"), resume=True)
    outcome, _ = sit(None, items=items, resume=True)
    assert outcome.summary.complete
    assert {row["context"] for row in stored(out)[0]} < set(items["context"])
