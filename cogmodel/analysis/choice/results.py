"""A folder of models' answers to a choice list as tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from cogmodel.analysis import apa
from cogmodel.analysis.results import Results
from cogmodel.runs import choices
from cogmodel.runs.scoring_version import outdated_warnings
from stimuli.choice import TEXT_COLUMNS, Item, ItemList
from stimuli.responses import is_practice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUR_COLUMNS = ("model", "run", "p_target", *choices.SURPRISALS, "why_missing")
_MOST_ROWS_DRAWN = 80
_NO_CONDITION = "(no condition)"


class ChoiceResults(Results):
    """Pretrained or trained models' answers to one list. `print` gives the main table."""

    task = choices.TASK
    tables = ("summary", "answers")

    @property
    def is_sample(self) -> bool:
        """Whether runs are a sample, as participants are. A pretrained model is one observation."""
        return self.manifest.settings["kind_of_model"] == choices.TRAINED

    @cached_property
    def items(self) -> ItemList:
        """The list that was answered, without a lab's practice items unless it has no others."""
        tested = [item for item in self._listed if not is_practice(item.columns)]
        return ItemList(tested or self._listed, self.manifest.sources[choices.ITEMS])

    @property
    def left_out(self) -> list[str]:
        """A sentence for each kind of run or row that is in none of the tables."""
        counts = [
            (int(self.models["failed"].sum()), "run", "that failed in training"),
            (self.manifest.settings["repeated_items"], "row", "with an earlier row's item"),
            (self.manifest.settings.get("equal_pairs", 0), "pair", "of equal sentences"),
            (len(self._listed) - len(self.items), "item", "for practice"),
        ]
        return [f"Left out: {apa.counted(n, noun)} {why}." for n, noun, why in counts if n]

    @property
    def warnings(self) -> list[str]:
        return [] if self.is_sample else outdated_warnings(self.path, self.conditions)

    @property
    def missing(self) -> list[str]:
        """Which models have no score for some items and why, and where that was not checked."""
        sentences = []
        for model, answers in self.answers.groupby("model", sort=False):
            missing, runs = answers[answers["p_target"].isna()], answers["run"].nunique()
            if missing.empty:
                continue
            texts = len(missing.drop_duplicates(list(TEXT_COLUMNS)))
            share = f"{texts:,} of the {apa.counted(len(self.items), 'text')}"
            if len(missing) < texts * runs:
                share += f" in some runs ({len(missing):,} of {len(answers):,} answers)"
            sentences.append(
                f"The model {self.new_names.get(model, model)} has no score for {share}, "
                f"because {missing['why_missing'].iloc[0]}."
            )
        unchecked = [
            self.new_names.get(model, model)
            for name, model in self._names.items()
            if self.is_sample and not self.conditions[name].get(choices.TRAINING_CHECKED)
        ]
        if unchecked:
            sentences.append(
                f"For {apa.listed(unchecked)}, it is not known which items were in the training "
                "set, so none was left out."
            )
        return sentences

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per run and item of `items`.

        `model`, `run`: who answered. A pretrained model has only run 1.
        The list's columns, as text. `condition` is empty if the list has none, and a column with
        one of the names here gets the ending `_in_list`.
        `p_target`: P(target) / (P(target) + P(rival)).
        `surprisal_target`, `surprisal_rival`: of the whole choice given the context, in bits.
        `why_missing`: the reason, where those three are empty.
        """
        items = pd.DataFrame(self.items.table())
        items = items.rename(columns={name: f"{name}_in_list" for name in _OUR_COLUMNS})
        if "condition" not in items:
            items["condition"] = ""
        stored, tested = self._stored[1], set(self.items)
        is_tested = [item in tested for item in self._listed]
        stored = stored[np.resize(is_tested, len(stored))].reset_index(drop=True)
        places = np.arange(len(stored)) % len(items)
        target, rival = (stored[name] for name in choices.SURPRISALS)
        reasons = {name: c.get("why_missing", "") for name, c in self.conditions.items()}
        return pd.concat(
            [
                stored["condition"].map(self._names).rename("model"),
                stored["run"],
                items.iloc[places].reset_index(drop=True),
                pd.Series(expit(np.log(2) * (rival - target)), name="p_target"),
                target,
                rival,
                stored["condition"].map(reasons).where(target.isna(), "").rename("why_missing"),
            ],
            axis="columns",
        )

    @cached_property
    def models(self) -> pd.DataFrame:
        """A row per `model`: its `runs` that answered, those that `failed`, and its `scoring`."""
        rows = []
        for name, runs in self._stored[0].groupby("condition", sort=False):
            remarks = runs["remarks"].dropna().unique() if "remarks" in runs else ()
            rows.append(
                {
                    "model": self._names[name],
                    "runs": len(runs) - runs["failed"].sum(),
                    "failed": runs["failed"].sum(),
                    "scoring": " ".join([self.conditions[name]["scoring"], *remarks]).strip(),
                }
            )
        return pd.DataFrame(rows)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per `model` and `condition`, with its numbers of `items` and `runs`.

        `target` is the mean `p_target`, and `chosen` how often the target is the more probable
        choice, with a tie counting half. Both are percentages. If any item has no score, the
        column `missing` counts those, and `items` the others, both as a mean over runs.
        """
        answers = self.answers[["model", "condition", "run", "p_target"]]
        chosen = (np.sign(answers["p_target"] - 0.5) + 1) / 2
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

    @property
    def all_failed(self) -> bool:
        return self.answers.empty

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
        table = self.summary.assign(condition=self.summary["condition"].replace("", _NO_CONDITION))
        table[["target", "chosen"]] = table[["target", "chosen"]].map(apa.number)
        lines = [
            table if self.is_sample else table.drop(columns="runs"),
            "",
            "In percent. target: the target's mean probability. chosen: how often it is higher.",
        ]
        for scoring, models in self.models.groupby("scoring", sort=False):
            lines.append(f"{apa.listed(list(models['model']))}: {scoring}")
        return [*lines, *self.left_out, *self.missing, *self.warnings]

    @cached_property
    def _listed(self) -> list[Item]:
        rows = self._folder.read_data(choices.ITEMS).to_dict("records")
        return [Item.parse(cells, row) for row, cells in enumerate(rows, start=2)]

    @cached_property
    def _stored(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        runs, answers = zip(*self._folder.read(), strict=True)
        return pd.concat(runs, ignore_index=True), pd.concat(answers, ignore_index=True)

    @property
    def new_names(self) -> dict[str, str]:
        """What `arrange` was told to call each `model`."""
        return {
            self._names[n]: stored["label"]
            for n, stored in self.conditions.items()
            if "label" in stored
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        """Each stored condition's model. Where two read alike, their folders' names are used."""
        names = pd.Series({name: stored["model"] for name, stored in self.conditions.items()})
        return names.mask(names.duplicated(keep=False), names.index.to_series()).to_dict()
