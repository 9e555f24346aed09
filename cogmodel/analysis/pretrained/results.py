"""A folder of pretrained models' answers as tables and a figure."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.options import Options
from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.intervals import exact_interval
from cogmodel.runs.scoring_version import outdated_warnings
from stimuli.phrase.scoring import critical, score

UNABLE = "fails the controls"


class PretrainedResults(Results):
    """Everything in a results folder. Scores are percentages; `print` gives the main table."""

    task = "pretrained"
    description = (
        "Pretrained language models chose between the answers of a hierarchical and of a linear "
        "rule, without further training."
    )
    tables = ("summary",)

    @property
    def warnings(self) -> list[str]:
        return outdated_warnings(self.path, self.conditions)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per prompt and item. On a `control` item, `hierarchical` means correct."""
        parts = []
        for runs, answers in self._folder.read():
            if "picture" in answers:
                answers = score(answers)
                control = ~answers["readings_differ"]
                tested = critical(answers["kind"], "pointing")
            else:
                answers["hierarchical"] = answers["p_target"] > 0.5
                answers["linear"] = answers["p_target"] < 0.5
                answers["kind"] = answers["test"]
                control, tested = answers["test"] == "control", answers["test"] == "gen"
            answers["role"] = np.select([control, tested], ["control", "critical"], "other")
            parts.append(answers.merge(runs[["run", "prompt"]]))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def prompts(self) -> pd.DataFrame:
        """A row per run, with its prompt's text for the first item and answer."""
        runs = pd.concat((runs for runs, _ in self._folder.read()), ignore_index=True)
        tasks = [self.conditions[name]["task"] for name in runs["condition"]]
        return pd.DataFrame({"task": tasks, "prompt": runs["prompt"], "text": runs["first_text"]})

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per model, task and prompt, judged by the usual criterion for participants."""
        return self.judged(Options.min_accuracy)

    def judged(self, min_accuracy: float) -> pd.DataFrame:
        """The summary. A `verdict` needs that accuracy on controls, and then a sign test."""
        rows = []
        for (name, run, prompt), answers in self.answers.groupby(
            ["condition", "run", "prompt"], sort=False
        ):
            control, tested = (answers[answers["role"] == role] for role in ("control", "critical"))
            hierarchical, linear = int(tested["hierarchical"].sum()), int(tested["linear"].sum())
            low, high = exact_interval(hierarchical, hierarchical + linear)
            verdict = "hierarchical" if low > 50 else "linear" if high < 50 else "no preference"
            # Each kind of control counts alike, so that echoing the ordinal gets only half.
            accuracy = control.groupby("kind", observed=True)["hierarchical"].mean().mean()
            rows.append(
                self.conditions[name]
                | {"condition": name, "run": run, "prompt": prompt}
                | {"control_accuracy": 100 * accuracy, "control_items": len(control)}
                | {reading: 100 * tested[reading].mean() for reading in ("hierarchical", "linear")}
                | {"critical_items": len(tested)}
                | {"verdict": verdict if accuracy >= min_accuracy else UNABLE}
            )
        return pd.DataFrame(rows)

    def figure(self) -> Figure:
        """Control accuracy beside the two readings."""
        return pretrained_figure(self.summary, Options.min_accuracy)

    def overview(self) -> list[str | pd.DataFrame]:
        return [summary_table(self.summary), "", note(Options.min_accuracy), *self.warnings]


def summary_table(summary: pd.DataFrame) -> pd.DataFrame:
    """The summary as text."""
    scores = summary[["control_accuracy", "hierarchical", "linear"]].map(apa.number)
    scores = scores.rename(columns={"control_accuracy": "controls right"})
    return summary[["model", "task", "prompt"]].join(scores).join(summary["verdict"])


def note(min_accuracy: float) -> str:
    """What a reader must know beside the scores."""
    return (
        "Percent of items. On controls the two rules agree; with less than "
        f"{min_accuracy:.0%} of those right, answers are not read as a preference."
    )


@plotting.styled
def pretrained_figure(summary: pd.DataFrame, min_accuracy: float) -> Figure:
    """A row per model, task and prompt. Answers are faded where the controls were failed."""
    figure = Figure(figsize=(plotting.PAGE, 1.1 + 0.2 * len(summary)), layout="constrained")
    controls, answers = figure.subplots(1, 2, sharey=True)
    rows = range(len(summary))
    controls.barh(rows, summary["control_accuracy"], 0.6, color=plotting.GREY)
    controls.axvline(100 * min_accuracy, color="black", ls=":", lw=1)
    plotting.row_axes(controls, 100, "Controls right (%)")

    start = 0 * summary["linear"]
    for reading, colour in plotting.READING_COLOURS.items():
        bars = answers.barh(rows, summary[reading], 0.6, start, color=colour)
        for bar, accuracy in zip(bars, summary["control_accuracy"], strict=True):
            bar.set_alpha(1 if accuracy >= 100 * min_accuracy else 0.3)
        answers.plot([], [], "s", color=colour, label=reading)
        start = start + summary[reading]
    plotting.row_axes(answers, 100, "Answers that tell rules apart (%)")
    plotting.name_rows(controls, summary[["model", "task", "prompt"]].agg(", ".join, axis=1), 60)
    figure.legend(loc="outside upper right", ncols=2)
    plotting.note(figure, "Faded: the model fails the controls (dotted line).")
    return figure
