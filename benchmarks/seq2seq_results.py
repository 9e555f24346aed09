"""Fills in the tables of docs/evidence/seq2seq.md from seq2seq.csv beside it.

    python -m benchmarks.seq2seq_results [FOLDER ...]

The runs of any results folders are first added to the CSV file, or replace their rows there.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.analysis.seq2seq.tables import LEAST_ACCURACY
from cogmodel.analysis.seq2seq.text import model_name
from cogmodel.runs.data_version import data_version_of
from simulations.seq2seq.studies import published

PAGE = Path(__file__).parents[1] / "docs" / "evidence" / "seq2seq.md"
RUNS = PAGE.with_suffix(".csv")
_ROW = ["condition", "min_updates", "data_version"]
_TABLE = re.compile(r"(<!-- table: (.+) -->\n)(?:\|.*\n)*")


def with_folder(runs: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The runs with those of a results folder."""
    results = Seq2SeqResults(folder)
    least = {name: condition["min_updates"] for name, condition in results.conditions.items()}
    added = results.summary.assign(
        min_updates=results.summary["condition"].map(least),
        data_seed=results.manifest.settings["data_seed"],
        data_version=data_version_of(results.manifest),
    )
    both = pd.concat([runs, added[list(runs)]])
    return both.drop_duplicates([*_ROW, "data_seed", "run"], keep="last")


def filled_in(page: str, runs: pd.DataFrame) -> str:
    """The page, with the table that each of its comments names."""
    is_bracketed = runs["task"].str.endswith("_bracket")
    scores = ["runs", "test", "published test", "gen", "published gen"]
    tables = {
        "question": (runs[runs["task"] == "question"], ["model", "data", *scores]),
        "tense": (runs[runs["task"] == "tense"], ["model", "data", *scores]),
        "other tasks": (
            runs[~runs["task"].isin(["question", "tense"]) & ~is_bracketed],
            ["task", "model", "data", "runs", "test", "gen", "published gen"],
        ),
        "brackets": (
            runs[is_bracketed],
            ["task", "data", "runs", "least updates", "stopped at", "test", "gen", "published gen"],
        ),
    }
    return _TABLE.sub(lambda found: found[1] + _table(*tables[found[2]]), page)


def _table(runs: pd.DataFrame, columns: list[str]) -> str:
    """A model's rows stay together, with the latest data first."""
    lines = [_line(columns), _line("---" for _ in columns)]
    for _, of_model in runs.groupby("condition", sort=False):
        ordered = of_model.sort_values(["data_version", "min_updates"], ascending=[False, True])
        for _, of_row in ordered.groupby(_ROW, sort=False):
            cells = _cells(of_row)
            lines.append(_line(cells[column] for column in columns))
    return "".join(lines)


def _cells(runs: pd.DataFrame) -> dict[str, str]:
    first = runs.iloc[0]
    theirs = {
        row["measure"]: f"{row['median']:.2f}"
        for row in published()
        if row["condition"] == first["condition"]
    }
    model = model_name(first.to_dict() | {"updates": None})
    learned = runs["test_full"].median() >= LEAST_ACCURACY
    return {
        "task": f"`{first['task']}`",
        "model": model.replace("*", "\\*"),
        "data": str(first["data_version"]),
        "runs": str(len(runs)),
        "least updates": f"{first['min_updates']:,}",
        "stopped at": f"{runs['updates'].median():,.0f}",
        "test": _median_and_range(runs["test_full"]),
        "gen": _median_and_range(runs["gen_key"]) + ("" if learned else " †"),
        "published test": theirs.get("test_full", ""),
        "published gen": theirs.get("gen_key", ""),
    }


def _median_and_range(scores: pd.Series) -> str:
    median, low, high = (f"{score:.2f}" for score in scores.agg(["median", "min", "max"]))
    return median if len(scores) == 1 else f"{median} ({low}\N{EN DASH}{high})"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def main(folders: list[str]) -> None:
    runs = pd.read_csv(RUNS)
    for folder in folders:
        runs = with_folder(runs, Path(folder))
    runs.to_csv(RUNS, index=False, float_format="%.6g", lineterminator="\n")
    PAGE.write_text(filled_in(PAGE.read_text("utf-8"), pd.read_csv(RUNS)), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
