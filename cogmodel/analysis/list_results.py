"""What the results of a list of choices and of a list of sentences have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.results import Results
from cogmodel.runs import choices
from cogmodel.runs.scoring_version import outdated_warnings
from stimuli.lists import V, VersionList
from stimuli.responses import is_practice

NO_CONDITION = "(no condition)"
L = TypeVar("L", bound=VersionList)


class ListResults(Results, Generic[V, L]):
    """Pretrained or trained models' answers to one list, which the folder keeps."""

    _version: type[V]
    _list: type[L]
    _our_columns: tuple[str, ...]
    """The names in the tables that a list's own column must not take."""

    @property
    def is_sample(self) -> bool:
        """Whether runs are a sample, as participants are. A pretrained model is one observation."""
        return self.manifest.settings["kind_of_model"] == choices.TRAINED

    @cached_property
    def items(self) -> L:
        """The list that was answered, without a lab's practice items unless it has no others."""
        tested = [item for item in self._listed if not is_practice(item.columns)]
        return self._list(tested or self._listed, self.manifest.sources[choices.ITEMS])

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
    def all_failed(self) -> bool:
        return bool(self._stored[0]["failed"].all())

    @property
    def missing(self) -> list[str]:
        """Which models have no score for some items and why, and where that was not checked."""
        sentences = self._without_scores()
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

    @property
    def scoring_in_words(self) -> list[str]:
        """For the Methods: the models, and how their probabilities were found."""
        sentences = []
        for scoring, alike in self.models.groupby("scoring", sort=False):
            models = [f"{row.model} ({self._origin(row)})" for row in alike.itertuples()]
            sentences.append(f"For {apa.listed(models)}: {scoring[0].lower()}{scoring[1:]}")
        for condition, model in self._names.items():
            if training := self.manifest.sources.get(f"training of {condition}"):
                sentences.append(f"The model {model} {training}")
        return sentences

    def _origin(self, model: Any) -> str:
        if self.is_sample:
            return apa.counted(model.runs, "run")
        details = [
            f"{condition['parameters']:,} parameters in {condition['precision']}"
            for condition in self.conditions.values()
            if condition["model"] == model.model
        ]
        if source := self.manifest.sources.get(f"weights of {model.model}"):
            details.append(f"from {source}")
        return ", ".join(details) or "pretrained"

    def _without_scores(self) -> list[str]:
        """A sentence for each model and reason."""
        raise NotImplementedError

    @staticmethod
    def _share(some: pd.DataFrame, answers: pd.DataFrame, identity: list[str], unit: str) -> str:
        """``3 of the 40 texts``, for some of one model's answers."""
        count, runs = len(some.drop_duplicates(identity)), answers["run"].nunique()
        share = f"{count:,} of the {apa.counted(len(answers) // runs, unit)}"
        if len(some) < count * runs:
            share += f" in some runs ({len(some):,} of {len(answers):,} answers)"
        return share

    @property
    def _notes(self) -> list[str]:
        """The lines below the main table."""
        by_scoring = self.models.groupby("scoring", sort=False)["model"]
        lines = [f"{apa.listed(list(models))}: {scoring}" for scoring, models in by_scoring]
        return [*lines, *self.left_out, *self.missing, *self.warnings]

    @cached_property
    def _columns(self) -> pd.DataFrame:
        """The cells of `items`, always with a `condition`."""
        items = pd.DataFrame(self.items.table())
        items = items.rename(columns={name: f"{name}_in_list" for name in self._our_columns})
        return items if "condition" in items else items.assign(condition="")

    def _tested(self, rows: Sequence[int]) -> pd.DataFrame:
        """The stored answers to `items`, with their `model`. A run has so many rows per item."""
        stored, tested = self._stored[1], set(self.items)
        is_tested = np.repeat([item in tested for item in self._listed], rows)
        stored = stored[np.resize(is_tested, len(stored))].reset_index(drop=True)
        return stored.assign(model=stored["condition"].map(self._names))

    @cached_property
    def _listed(self) -> list[V]:
        rows = self._folder.read_data(choices.ITEMS).to_dict("records")
        return [self._version.parse(cells, row) for row, cells in enumerate(rows, start=2)]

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
