"""A folder of runs that each had one participant's experience, as tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.choice.options import probabilities
from cogmodel.analysis.learning.people import PARADIGMS
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.results import Results
from cogmodel.runs import choices, experiences
from cogmodel.runs.experiences import TEXTS, Experience

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LikeResults(Results):
    """A run per model and participant. `print` gives the main table."""

    task = experiences.TASK
    tables = ("summary", "answers")
    participants: pd.DataFrame | None = None
    """Each one's `group`, `participant` and `run`, if they were just read. No folder has IDs."""

    @property
    def paradigm(self) -> Paradigm:
        return PARADIGMS[self.manifest.settings["paradigm"]]

    @property
    def is_trained(self) -> bool:
        """Whether the runs were trained from nothing, and not given the training as a context."""
        return self.manifest.settings["kind_of_model"] == choices.TRAINED

    @property
    def labels(self) -> dict[str, str]:
        """What each stored `model` is called in a report."""
        usual = {"lstm": "LSTM"}
        return {
            c["model"]: c.get("label") or usual.get(c["model"], c["model"])
            for c in self.conditions.values()
        }

    @cached_property
    def experiences(self) -> dict[int, Experience]:
        """By run."""
        return dict(enumerate(experiences.stored_experiences(self._folder), start=1))

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per `model`, `run` and test item, with the item's texts and `condition`.

        A network has its `response` and each answer's probability. A pretrained model has
        `p_target` and each option's surprisal, which are empty if its tokenizer confuses two.
        """
        stored = pd.concat([answers for _, answers in self._stored], ignore_index=True)
        runs = self._runs["run"]
        items = pd.DataFrame(
            [
                (*texts, condition)
                for had in map(self.experiences.__getitem__, runs)
                for texts, condition in zip(had.test, had.conditions, strict=True)
            ],
            columns=[*TEXTS[self.paradigm.name], "condition"],
        )
        models = stored.pop("condition").map({n: c["model"] for n, c in self.conditions.items()})
        if not self.is_trained:
            stored.insert(1, "p_target", probabilities(stored)[:, 0])
        parts = [models.rename("model"), stored.pop("run"), items, stored.replace(np.inf, np.nan)]
        return pd.concat(parts, axis="columns")

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The answers with what the paradigm says of a person's. A probability is its own score."""
        if self.is_trained:
            return self.paradigm.score(self.answers.astype({"response": str}))
        scored = self.paradigm.score(self.answers.assign(response=""))
        p = scored["p_target"]
        return scored.assign(correct=p, passed=p.where(scored["control"]))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per `model` and `run`, with its numbers of `training_trials` and critical `items`.

        The scores on those items and on the `controls` are percentages. A network has its
        `train_accuracy` too.
        """
        scored, keys = self.scored, ["model", "run"]
        compared = scored[self.paradigm.compared(scored, self.paradigm.default_mode)]
        table = self._runs.set_index(keys)
        table["items"] = compared.groupby(keys).size().reindex(table.index, fill_value=0)
        for measure in self.paradigm.measures:
            table[measure.name] = measure.observed(compared).groupby(keys)["value"].mean()
        table["controls"] = 100 * scored.groupby(keys)["passed"].mean()
        return table.reset_index()

    @cached_property
    def _stored(self) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        return list(self._folder.read())

    @cached_property
    def _runs(self) -> pd.DataFrame:
        runs = pd.concat([runs for runs, _ in self._stored], ignore_index=True)
        runs["model"] = [self.conditions[name]["model"] for name in runs["condition"]]
        runs["training_trials"] = [len(self.experiences[run].training) for run in runs["run"]]
        return runs.filter(["model", "run", "training_trials", "train_accuracy"])

    def figure(self) -> "Figure":
        """Each model's score on the critical items, with a dot for each run."""
        from cogmodel.analysis import plotting

        return plotting.styled(self._figure)()

    def _figure(self) -> "Figure":
        from matplotlib.figure import Figure

        from cogmodel.analysis import plotting

        measure, rows = self.paradigm.measure, list(self.summary.groupby("model", sort=False))
        figure = Figure(figsize=(plotting.PAGE, 1.1 + 0.4 * len(rows)), layout="constrained")
        axes = figure.subplots()
        for place, (_, runs) in enumerate(rows):
            if len(scores := runs[measure.name].dropna()):
                plotting.dot_row(axes, place, scores.to_numpy(), plotting.BLUE)
                axes.vlines(scores.mean(), place - 0.4, place + 0.4, color="black", zorder=4)
        plotting.row_axes(axes, 100, measure.label)
        plotting.name_rows(axes, [model for model, _ in rows], 70)
        plotting.note(
            figure, "A dot is a run with one participant's training, and a line the mean."
        )
        return figure

    def overview(self) -> list[str | pd.DataFrame]:
        by_model = self.summary.drop(columns=["run", "items"]).groupby("model", sort=False)
        table = by_model.mean().map(apa.number)
        table.insert(0, "runs", by_model.size())
        scores = "answers" if self.is_trained else "mean probabilities of the target"
        return [
            table.reset_index(),
            "",
            f"Means over runs, each with one participant's training. Scores are {scores}, in "
            "percent.",
            "A report on the people and this folder sets each run beside its participant.",
        ]
