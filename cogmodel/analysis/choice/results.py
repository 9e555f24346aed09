"""A folder of models' answers to a choice list as tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.choice.options import probabilities, target_is_likeliest
from cogmodel.analysis.list_results import NO_CONDITION, ListResults
from cogmodel.runs import choices
from stimuli.choice import TEXT_COLUMNS, Item, ItemList

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS_DRAWN = 80


class ChoiceResults(ListResults[Item, ItemList]):
    """Pretrained or trained models' answers to one list. `print` gives the main table."""

    task = choices.TASK
    tables = ("summary", "answers")
    _version, _list = Item, ItemList
    _our_columns = ("model", "run", "p_target", *choices.SURPRISALS, "why_missing")

    def _without_scores(self) -> list[str]:
        sentences = []
        for model, answers in self.answers.groupby("model", sort=False):
            missing = answers[answers["p_target"].isna()]
            if not missing.empty:
                sentences.append(
                    f"The model {self.new_names.get(model, model)} has no score for "
                    f"{self._share(missing, answers, list(TEXT_COLUMNS), 'text')}, "
                    f"because {missing['why_missing'].iloc[0]}."
                )
        return sentences

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per run and item of `items`.

        `model`, `run`: who answered. A pretrained model has only run 1.
        The list's columns, as text. `condition` is empty if the list has none, and a column with
        one of the names here gets the ending `_in_list`.
        `p_target`: the target's share of the options' probabilities.
        `surprisal_target`, `surprisal_rival`: of the whole choice given the context, in bits.
        Further rivals have theirs too.
        `why_missing`: the reason, where all those are empty.
        """
        items, stored = self._columns, self._tested([1] * len(self._listed))
        places = np.arange(len(stored)) % len(items)
        bits = stored[[name for name in choices.SURPRISALS if name in stored]]
        p_target = pd.Series(probabilities(bits)[:, 0], name="p_target")
        reasons = {name: c.get("why_missing", "") for name, c in self.conditions.items()}
        return pd.concat(
            [
                stored["model"],
                stored["run"],
                items.iloc[places].reset_index(drop=True),
                p_target,
                bits.replace(np.inf, np.nan),
                stored["condition"].map(reasons).where(p_target.isna(), "").rename("why_missing"),
            ],
            axis="columns",
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per `model` and `condition`, with its numbers of `items` and `runs`.

        `target` is the mean `p_target`, and `chosen` how often the target is the most probable
        option, with a tie shared. Both are percentages. If any item has no score, the
        column `missing` counts those, and `items` the others, both as a mean over runs.
        """
        answers = self.answers[["model", "condition", "run", "p_target"]]
        chosen = target_is_likeliest(probabilities(self.answers))
        table = (
            answers.assign(target=100 * answers["p_target"], chosen=100 * chosen)
            .groupby(["model", "condition"], sort=False)
            .agg(
                items=("target", "count"),
                runs=("run", "nunique"),
                target=("target", "mean"),
                chosen=("chosen", "mean"),
                missing=("target", lambda scores: scores.isna().sum()),
            )
        )
        for count in ("items", "missing"):
            mean = table[count] / table["runs"]
            table[count] = mean.round(1) if (mean % 1).any() else mean.astype(int)
        return (table if table["missing"].any() else table.drop(columns="missing")).reset_index()

    def figure(self) -> "Figure":
        """The probability of the target by model and condition, with a dot for each run or item."""
        from cogmodel.analysis import plotting

        return plotting.styled(self._figure)()

    def _figure(self) -> "Figure":
        from matplotlib.figure import Figure

        from cogmodel.analysis import plotting

        answers = self.answers.dropna(subset="p_target")
        if len(self.summary) > _MOST_ROWS_DRAWN:
            answers = answers.assign(condition="all conditions")
        rows = list(answers.groupby(["model", "condition"], sort=False))
        figure = Figure(figsize=(plotting.PAGE, 0.9 + 0.2 * len(rows)), layout="constrained")
        axes = figure.subplots()
        for place, ((model, _), cell) in enumerate(rows):
            values = cell.groupby("run")["p_target"].mean() if self.is_sample else cell["p_target"]
            is_odd = list(self.models["model"]).index(model) % 2
            colour = plotting.GREEN if is_odd else plotting.BLUE
            plotting.dot_row(axes, place, 100 * values.to_numpy(), colour)
            axes.vlines(100 * values.mean(), place - 0.4, place + 0.4, color="black", zorder=4)
        axes.axvline(50, color="black", ls=":", lw=1)
        plotting.row_axes(axes, 100, "Probability of the target (%)")
        plotting.name_rows(axes, [", ".join(filter(None, names)) for names, _ in rows], 70)
        unit = "a run" if self.is_sample else "an item"
        plotting.note(figure, f"A dot is {unit}, and a line the mean.")
        return figure

    def overview(self) -> list[str | pd.DataFrame]:
        table = self.summary.assign(condition=self.summary["condition"].replace("", NO_CONDITION))
        table[["target", "chosen"]] = table[["target", "chosen"]].map(apa.number)
        lines = [
            table if self.is_sample else table.drop(columns="runs"),
            "",
            "In percent. target: the target's mean probability. chosen: how often it is higher.",
        ]
        return [*lines, *self._notes]
