import ast

import numpy as np
import pandas as pd
import pytest

from stimuli.phrase.scoring import score


@pytest.mark.parametrize("name", ["a_pred_100train.csv", "h_pred_500train.csv"])
def test_agrees_with_the_released_labels(reference, name):
    released = pd.read_csv(reference / "phrase" / "results" / name)
    objects = released[list("12345678")].map(lambda cell: "-".join(ast.literal_eval(cell)))
    scored = score(
        pd.DataFrame(
            {
                "phrase": released[["ordinal", "color", "shape"]].agg(" ".join, axis=1),
                "picture": objects.agg(" ".join, axis=1),
                "response": released["index"].astype(str).replace("9", "absent"),
            }
        )
    )
    targets = released[[f"o{n}" for n in range(1, 10)]].to_numpy().argmax(axis=1) + 1
    assert list(scored["hierarchical_answer"]) == [str(t).replace("9", "absent") for t in targets]

    present = scored["hierarchical_answer"] != "absent"
    labels = np.select(
        [~present & scored["hierarchical"], scored["hierarchical"], present & scored["linear"]],
        ["absence correct", "hierarchical", "linear"],
        "error",
    )
    assert list(labels) == list(released["correctness"])


def test_positions_timeouts_and_verification():
    hierarchical_only = "blue-ball green-ball blue-ball" + " green-ball" * 5
    responses = ["3", "absent", "2", "", "yes", "no"]
    scored = score(
        pd.DataFrame(
            {"phrase": "second blue ball", "picture": hierarchical_only, "response": responses}
        )
    )
    assert list(scored["hierarchical"]) == [True, False, False, False, True, False]
    assert list(scored["linear"]) == [False, True, False, False, False, True]
