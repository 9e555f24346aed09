"""A folder of seq2seq runs as tables."""

from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.intervals import median_interval
from cogmodel.runs.folder import run_file
from cogmodel.runs.grammars import stored_grammar
from stimuli.syntax.coverage import Coverage
from stimuli.syntax.examples import watched
from stimuli.syntax.metrics import Scorer, error_tables, perplexity, proportions
from stimuli.syntax.phenomena import TREE_CONTROLS

MEASURES = ["test_full", "gen_key", "gen_full"]
CONTROLS = ["control_key", "control_full", *(c.measure for c in TREE_CONTROLS.values())]
RULES = ["gen_hierarchical", "gen_linear", "gen_other"]
PERPLEXITIES = ["dev_perplexity", "test_perplexity", "gen_perplexity"]
_FACTORS = ["task", "encoder", "decoder", "attention", "parse_strategy", "lr", "hidden_size"]
_FACTORS += ["objective", "layers"]
_SCORES = [*MEASURES, "test_pos", "gen_pos", *CONTROLS, *RULES, "gen_linear_full"]
_COUNTS = ["gen_sentences", "gen_key_sentences", "gen_rule_sentences"]
_EXAMPLES = 3
LEAST_ACCURACY = 0.5
"""Of whole test sentences. McCoy et al. (2020) grey out the gen score of a model below it."""
DID_NOT_LEARN = "did not learn the task"


class _Scored(NamedTuple):
    """What is kept of one run, since all outputs together would not fit in memory."""

    row: dict[str, Any]
    checks: list[dict[str, Any]]
    errors: list[tuple[str, str, str, float]]
    examples: list[str]


class Seq2SeqTables(Results):
    """A results folder's tables. Scores are proportions."""

    task = "seq2seq"
    description = (
        "Networks were trained on sentences. The test set has new ones of the same kinds, and the "
        "gen set has withheld ones, such as those on which a hierarchical and a linear rule differ."
    )
    tables = ("summary", "medians", "curves", "errors")
    defaults: ClassVar = {
        "objective": "seq2seq",
        "layers": 1,
        "updates": None,
        "unambiguous_share": 0,
        "precision": "float32",
    }

    @property
    def all_failed(self) -> bool:
        return bool((self.summary["outcome"] == "failed").all())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per run, with the scores of its best weights. A failed run has none."""
        rows = [run.row for run in self._runs]
        others = [name for name in ["dev_full", *PERPLEXITIES] if any(name in row for row in rows)]
        columns = ["condition", "run", "updates", "outcome", *_SCORES, *_COUNTS, *others]
        table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_COUNTS, "Int64"))
        return self._with_factors(table)

    @cached_property
    def medians(self) -> pd.DataFrame:
        """Each measure's median over runs, with its 95% interval and the published median."""
        published = {(p["condition"], p["measure"]): p["median"] for p in self.manifest.published}
        rows = []
        for name, runs in self.summary.groupby("condition", sort=False):
            for measure in self._measures(runs):
                scores = runs[measure].dropna().to_numpy(float)
                spread = np.median(scores) if len(scores) else np.nan, *median_interval(scores)
                rows.append((name, measure, len(scores), *spread, published.get((name, measure))))
        columns = ["condition", "measure", "runs", "median", "low", "high", "published"]
        return self._with_factors(pd.DataFrame(rows, columns=columns).astype({"published": float}))

    @cached_property
    def unlearned(self) -> dict[str, float]:
        """The conditions whose median run did not learn the task, with that median accuracy.

        Their gen scores show no preference for a rule.
        """
        medians = self._accuracy.groupby(self.summary["condition"], sort=False).median()
        return medians[medians < LEAST_ACCURACY].to_dict()

    @property
    def unlearned_runs(self) -> int:
        """How many runs of the other conditions did not learn it."""
        others = ~self.summary["condition"].isin(self.unlearned)
        return int((self._accuracy[others] < LEAST_ACCURACY).sum())

    @property
    def _accuracy(self) -> pd.Series:
        """Each run's share of whole sentences right in the test set, or else in the dev set."""
        return self.summary["test_full"].fillna(self.summary.get("dev_full", np.nan))

    @cached_property
    def rules(self) -> pd.DataFrame:
        """A row per condition whose gen set tells the rules apart: mean shares and the majority."""
        runs = self.summary.dropna(subset="gen_linear").groupby("condition", sort=False)
        means = runs[[*RULES, "gen_linear_full"]].mean()
        means.columns = pd.Index(["hierarchical", "linear", "other", "linear, full"])
        over_half = [means[rule] > 0.5 for rule in ("hierarchical", "linear", "other")]
        majorities = [DID_NOT_LEARN, "hierarchical", "linear", "neither"]
        mostly = np.select([means.index.isin(self.unlearned), *over_half], majorities, "mixed")
        return means.assign(mostly=mostly).reset_index()

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per run and check: the mean loss since the last, and dev and gen accuracy.

        `gen_key` is missing where training recorded it for other words than are now scored.
        """
        rows = []
        for run in self._runs:
            task = self.conditions[run.row["condition"]]["task"]
            for stored in run.checks:
                check = {name: value for name, value in stored.items() if name != "key"}
                if self.is_own(task) and not self._is_present_key(task, stored.get("key")):
                    check["gen_key"] = None
                rows.append({"condition": run.row["condition"], "run": run.row["run"], **check})
        table = pd.DataFrame(rows).astype({"dev_full": float, "gen_key": float})
        if "dev_perplexity" in table and table["dev_perplexity"].isna().all():
            return table.drop(columns="dev_perplexity")
        return table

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
        for name, runs in self.summary.dropna(subset="gen_full").groupby("condition", sort=False):
            measure = "gen_key" if runs["gen_key"].notna().all() else "gen_full"
            run = runs.sort_values([measure, "run"]).iloc[(len(runs) - 1) // 2]
            first = self._sentences[run.task]["gen"].head(_EXAMPLES)
            parts.append(first.assign(condition=name, run=run.run, output=outputs[name, run.run]))
        return pd.concat(parts, ignore_index=True)

    def outputs(self, condition: str, run: int) -> pd.DataFrame:
        """One run's raw outputs: `split`, `input`, `target`, `output`, and any `control_output`.

        Plain sentences are targets, and have a `surprisal` in bits in place of an output.
        """
        sentences = self._folder.read_data(self.conditions[condition]["task"])
        answers = pd.read_parquet(run_file(self.path, condition, run))
        return sentences.join(answers.drop(columns="split"))

    @staticmethod
    def is_own(task: str) -> bool:
        """Whether a task's sentences came from the researcher's files."""
        return task.startswith("own_")

    def is_plain(self, task: str) -> bool:
        """Whether a task is plain sentences, which have no input."""
        return next(iter(self._sentences[task].values()))["input"].iloc[0] == ""

    def splits(self, task: str) -> list[str]:
        """The sets on which a task's runs are scored."""
        return list(self._sentences[task])

    def coverage(self, task: str, *, of_curves: bool = False) -> Coverage:
        """For how many of a task's gen sentences each score is known."""
        if (task, of_curves) not in self._coverages:
            self._coverages[task, of_curves] = self._scorer(task, "gen", of_curves).coverage
        return self._coverages[task, of_curves]

    @cached_property
    def _coverages(self) -> dict[tuple[str, bool], Coverage]:
        return {}

    def _is_present_key(self, task: str, fingerprint: str | None) -> bool:
        """A check without a fingerprint took the first word, unless it found the main verb."""
        if self.is_plain(task) or "gen" not in self.splits(task):
            return False
        coverage = self.coverage(task, of_curves=True)
        return coverage.as_in_paper if fingerprint is None else fingerprint == coverage.fingerprint

    def _scorer(self, task: str, split: str, of_curves: bool = False) -> Scorer:
        sentences = self._sentences[task][split]
        inputs, targets, linear, key_word = [*sentences["input"]], [*sentences["target"]], [], None
        if split == "gen" and self._folder.has_data(f"{task}.key"):
            key = self._folder.read_data(f"{task}.key")
            linear, key_word = [*key["linear"]], int(key["key_word"].iloc[0]) or None
        if of_curves:
            inputs, targets, linear = (list(watched(own)) for own in (inputs, targets, linear))
        grammar = stored_grammar(self._folder, task)
        return Scorer(inputs, targets, grammar=grammar, linear=linear, key_word=key_word)

    def _scorer_by_our_grammar(self, task: str) -> Scorer:
        """The control's trees are those of our linear rule, whatever rule a gen file gives."""
        gen = self._sentences[task]["gen"]
        return Scorer(gen["input"], gen["target"])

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
        scorer = lru_cache(maxsize=2)(self._scorer)
        by_our_grammar = lru_cache(maxsize=1)(self._scorer_by_our_grammar)
        scored = []
        for runs, answers in self._folder.read(runs_per_part=1):
            (run,) = runs.to_dict("records")
            task = self.conditions[run["condition"]]["task"]
            row = {name: run[name] for name in ("condition", "run", "updates", "outcome")}
            scored.append(one := _Scored(row, run["checks"], [], []))
            if run["outcome"] == "failed":
                continue
            if "surprisal" in answers:
                for split, bits in answers.groupby("split")["surprisal"]:
                    sentences = self._sentences[task][split]["target"]
                    row[f"{split}_perplexity"] = perplexity(bits, sentences)
                continue
            outputs = {s: own.tolist() for s, own in answers.groupby("split")["output"]}
            verdicts = {split: scorer(task, split).score(own) for split, own in outputs.items()}
            for split, table in verdicts.items():
                shares = proportions(table).items()
                row |= {f"{split}_{name.removeprefix('rule_')}": share for name, share in shares}
            if "gen" not in verdicts:
                continue
            row |= zip(_COUNTS, verdicts["gen"][["full", "key", "rule"]].count(), strict=True)
            if "control_output" in answers:
                control = answers["control_output"].dropna().tolist()
                usual = scorer(task, "gen").score(control)
                ours = by_our_grammar(task).score(control) if self.is_own(task) else usual
                row |= _control_scores(usual, ours)
            one.errors.extend(_errors(verdicts["gen"]))
            one.examples.extend(outputs["gen"][:_EXAMPLES])
        return scored

    def _measures(self, runs: pd.DataFrame) -> list[str]:
        """The usual ones, even if they are missing, and any others that a condition's runs have."""
        task, others = runs["task"].iloc[0], ["dev_full", *PERPLEXITIES, *CONTROLS]
        if self.is_own(task):
            others.append("gen_linear")
        found = [name for name in others if name in runs and runs[name].notna().any()]
        return found if found and self.is_plain(task) else MEASURES + found

    def _with_factors(self, table: pd.DataFrame) -> pd.DataFrame:
        settings = pd.DataFrame.from_dict(self.conditions, orient="index")
        factors = list(_FACTORS)
        for name in ("unambiguous_share", "precision"):
            if (settings[name] != self.defaults[name]).any():
                factors.append(name)
        joined = table.join(settings[factors], on="condition")[[*factors, *table]]
        return joined.assign(given_target_tree=joined["decoder"] == "Tree")


def _control_scores(usual: pd.DataFrame, by_grammar: pd.DataFrame) -> dict[str, float]:
    """The linear rule's whole output is counted on the sentences that tell the rules apart."""
    shares = proportions(usual)
    scores = {"control_key": shares["key"], "control_full": shares["full"]}
    for token, own in by_grammar.groupby("task_token", observed=True)["linear_full"]:
        scores[TREE_CONTROLS[str(token)].measure] = own.astype(float).mean()
    return scores


def _errors(gen: pd.DataFrame) -> list[tuple[str, str, str, float]]:
    return [
        (name, row, column, share)
        for name, table in error_tables(gen).items()
        for row, cells in table.iterrows()
        for column, share in cells.items()
    ]
