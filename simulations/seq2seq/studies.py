"""The experiments of McCoy et al. (2020) as data."""

import csv
from itertools import product
from pathlib import Path
from typing import Any

from cogmodel.models.architecture import ATTENTIONS, TREE

Cell = dict[str, str]
SOURCE = "McCoy et al. (2020)"


def _cells(tasks: list[str], *models: str, **others: str) -> list[Cell]:
    """Each model, written as ``encoder decoder attention``, on each task."""
    return [
        {"task": task, **dict(zip(("encoder", "decoder", "attention"), model.split(), strict=True))}
        | others
        for task, model in product(tasks, models)
    ]


_GRU, _TREES, _ON_LSTM = "GRU GRU none", f"{TREE} {TREE} none", "ONLSTM ONLSTM none"
_SEQUENTIAL = [f"{u} {u} {attention}" for u in ("SRN", "GRU", "LSTM") for attention in ATTENTIONS]
_SQUASHING = [f"{u} {u} location" for u in ("GRU", "UnsquashedGRU", "LSTM", "SquashedLSTM")]
_BOTH = ["question", "tense"]

STUDIES: dict[str, list[Cell]] = {
    "units-attention": _cells(["question"], *_SEQUENTIAL),
    "squashing": _cells(["question"], *_SQUASHING),
    "on-lstm": _cells(["question"], _ON_LSTM),
    "trees": _cells(["question"], _GRU, f"GRU {TREE} none", f"{TREE} GRU none", _TREES),
    "reinflection": _cells(["tense"], *_SEQUENTIAL, _ON_LSTM, _TREES),
    "unambiguous": _cells(
        ["question_main", "question_first", "tense_subject", "tense_recent"], _GRU, _TREES
    ),
    "structure": [
        *_cells(_BOTH, _GRU, _TREES),
        *_cells(["question_bracket", "tense_bracket"], _GRU),
        *_cells(_BOTH, _TREES, parse_strategy="right_branching"),
    ],
    "multitask": _cells(
        [
            *_BOTH,
            "question_tense_subject",
            "question_tense_aux_subject",
            "question_main_tense",
            "question_main_tense_aux",
        ],
        _GRU,
    ),
}
STUDIES["all"] = [cell for cells in STUDIES.values() for cell in cells]


def published() -> list[dict[str, Any]]:
    """Medians over 100 runs, by the name of the condition."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        return [
            {"condition": row["condition"], "measure": name, "median": float(row[name])}
            | {"source": SOURCE}
            for row in csv.DictReader(file)
            for name in ("test_full", "gen_key", "gen_full")
            if row[name]
        ]
