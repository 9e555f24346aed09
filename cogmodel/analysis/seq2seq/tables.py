"""A folder of seq2seq runs as tables."""

from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.intervals import median_interval
from cogmodel.runs.folder import run_file
from stimuli.syntax.metrics import Scorer, error_tables, proportions
from stimuli.syntax.phenomena.question import is_move_first

MEASURES = ["test_full", "gen_key", "gen_full"]
CONTROLS = ["control_key", "control_full", "control_move_first"]
_FACTORS = ["task", "encoder", "decoder", "attention", "parse_strategy", "lr", "hidden_size"]
_FACTORS += ["objective", "layers"]
_SCORES = [*MEASURES, "test_pos", "gen_pos", *CONTROLS]
_EXAMPLES = 3


class _Scored(NamedTuple):
    """What is kept of one run, since all outputs together would not fit in memory."""

    row: dict[str, Any]
    checks: list[dict[str, Any]]
    errors: list[tuple[str, str, str, float]]
    examples: list[str]


class Seq2SeqTables(Results):
    """A results folder's tables. Scores are proportions."""

    task = "seq2seq"
    tables = ("summary", "medians", "curves", "errors")
    defaults: ClassVar = {"objective": "seq2seq", "layers": 1, "updates": None}

    @property
    def all_failed(self) -> bool:
        return bool((self.summary["outcome"] == "failed").all())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per run, with the scores of its best weights. A failed run has none."""
        columns = ["condition", "run", "updates", "outcome", *_SCORES]
        return self._with_factors(pd.DataFrame([run.row for run in self._runs], columns=columns))

    @cached_property
    def medians(self) -> pd.DataFrame:
        """Each measure's median over runs, with its 95% interval and the published median."""
        published = {(p["condition"], p["measure"]): p["median"] for p in self.manifest.published}
        rows = []
        for name, runs in self.summary.groupby("condition", sort=False):
            for measure in MEASURES + [c for c in CONTROLS if runs[c].notna().any()]:
                scores = runs[measure].dropna().to_numpy(float)
                spread = np.median(scores) if len(scores) else np.nan, *median_interval(scores)
                rows.append((name, measure, len(scores), *spread, published.get((name, measure))))
        columns = ["condition", "measure", "runs", "median", "low", "high", "published"]
        return self._with_factors(pd.DataFrame(rows, columns=columns).astype({"published": float}))

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per run and check: the mean loss since the last, and dev and gen accuracy."""
        return pd.DataFrame(
            {"condition": run.row["condition"], "run": run.row["run"], **check}
            for run in self._runs
            for check in run.checks
        )

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The kinds of answer on the gen set: a mean `share` per table, row and column."""
        keys = ["condition", "table", "row", "column"]
        cells = [(run.row["condition"], *cell) for run in self._runs for cell in run.errors]
        table = pd.DataFrame(cells, columns=[*keys, "share"])
        return table.groupby(keys, sort=False)["share"].mean().dropna().reset_index()

    @cached_property
    def examples(self) -> pd.DataFrame:
        """The first gen sentences, with the outputs of each condition's median run."""
        outputs = {(run.row["condition"], run.row["run"]): run.examples for run in self._runs}
        parts = [pd.DataFrame(columns=["condition", "run", "input", "target", "output"])]
        for name, runs in self.summary.dropna(subset="gen_key").groupby("condition", sort=False):
            run = runs.sort_values(["gen_key", "run"]).iloc[(len(runs) - 1) // 2]
            first = self._sentences[run.task]["gen"].head(_EXAMPLES)
            parts.append(first.assign(condition=name, run=run.run, output=outputs[name, run.run]))
        return pd.concat(parts, ignore_index=True)

    def outputs(self, condition: str, run: int) -> pd.DataFrame:
        """One run's raw outputs: `split`, `input`, `target`, `output`, and any `control_output`."""
        sentences = self._folder.read_data(self.conditions[condition]["task"])
        answers = pd.read_parquet(run_file(self.path, condition, run))
        return sentences.join(answers.drop(columns="split"))

    @cached_property
    def _sentences(self) -> dict[str, dict[str, pd.DataFrame]]:
        tasks = {condition["task"] for condition in self.conditions.values()}
        return {
            task: {
                s: own[["input", "target"]]
                for s, own in self._folder.read_data(task).groupby("split")
            }
            for task in tasks
        }

    @cached_property
    def _runs(self) -> list[_Scored]:
        @lru_cache(maxsize=2)
        def scorer(task: str, split: str) -> Scorer:
            sentences = self._sentences[task][split]
            return Scorer(sentences["input"].tolist(), sentences["target"].tolist())

        scored = []
        for runs, answers in self._folder.read(runs_per_part=1):
            (run,) = runs.to_dict("records")
            task = self.conditions[run["condition"]]["task"]
            row = {name: run[name] for name in ("condition", "run", "updates", "outcome")}
            if run["outcome"] == "failed":
                scored.append(_Scored(row, run["checks"], [], []))
                continue
            outputs = {s: own.tolist() for s, own in answers.groupby("split")["output"]}
            verdicts = {split: scorer(task, split).score(own) for split, own in outputs.items()}
            for split, table in verdicts.items():
                row |= {f"{split}_{name}": share for name, share in proportions(table).items()}
            if "control_output" in answers:
                control = scorer(task, "gen").score(answers["control_output"].dropna().tolist())
                linear = is_move_first(control)
                means = control["key"].mean(), control["full"].mean(), linear.mean()
                row |= zip(CONTROLS, means, strict=True)
            errors = _errors(verdicts["gen"])
            scored.append(_Scored(row, run["checks"], errors, outputs["gen"][:_EXAMPLES]))
        return scored

    def _with_factors(self, table: pd.DataFrame) -> pd.DataFrame:
        factors = pd.DataFrame.from_dict(self.conditions, orient="index")[_FACTORS]
        joined = table.join(factors, on="condition")[[*_FACTORS, *table]]
        return joined.assign(given_target_tree=joined["decoder"] == "Tree")


def _errors(gen: pd.DataFrame) -> list[tuple[str, str, str, float]]:
    return [
        (name, row, column, share)
        for name, table in error_tables(gen).items()
        for row, cells in table.iterrows()
        for column, share in cells.items()
    ]
