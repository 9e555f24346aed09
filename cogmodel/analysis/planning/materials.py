"""An item list as the design of a study: its factors, and who gets which version of each item."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.design import MAX_LEVELS, designed, factor_column
from cogmodel.analysis.options import Options, readings_of
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.planning.scales import Scale
from cogmodel.analysis.stats.factorial import Levels, cell_numbers, count_cells
from stimuli.io.cells import header_key, without_zeros
from stimuli.io.errors import InputError
from stimuli.io.tables import Row
from stimuli.lists import CONTROL_CONDITIONS
from stimuli.rotation import make_lists

UNITS = ("participant", "item")
MAX_OBSERVATIONS = 1_000_000
NO_CELL = -1


@dataclass(frozen=True, kw_only=True)
class Materials(ABC):
    """The test rows of a list, and how its task is answered."""

    name: str
    rows: Sequence[Row]
    versions: Sequence[Any]
    """What each row is to the paradigm."""
    paradigm: Paradigm
    mode: str
    scale: Scale
    training: Sequence[tuple[Any, Row]] = ()
    """The training rows, each after what it is to the paradigm."""

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError(f"{self.name} has only practice items. Add the items of the test.")

    def observations(self) -> pd.DataFrame:
        """What the rows yield: one observation each, or one for each word.

        Each has the place of its `row`, whether it is a `control`, and whether it is `tested`.
        """
        control = pd.Series([version.is_control for version in self.versions])
        return pd.DataFrame({"row": control.index, "control": control, "tested": ~control})

    @abstractmethod
    def responses(
        self, observations: pd.DataFrame, values: np.ndarray, rng: np.random.Generator
    ) -> pd.DataFrame:
        """The columns that a response table has for these values of some observations."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows with the list's own headers."""
        return pd.DataFrame([row.cells for row in self.rows]).fillna("")

    def lists(self, *, by_name_of_item: bool = False) -> dict[str, list[int]]:
        """The places of each list's rows, as the lab program rotates them.

        A Latin square may be unbalanced here, and its versions need no conditions.
        """
        labels = self.table.rename(columns=header_key)
        labels = labels.reindex(columns=["item", "condition", "list"], fill_value="")
        rows, seen = [], Counter[tuple[str, str]]()
        for place, (item, condition, lists) in enumerate(labels.itertuples(index=False)):
            version = item, condition.casefold()
            seen[version] += 1
            if item and seen[version] > 1 and condition not in CONTROL_CONDITIONS:
                condition = f"{condition} {seen[version]}"
            cells = {"item": item, "condition": condition, "list": lists, "place": str(place)}
            rows.append(Row(self.rows[place].number, cells))
        if by_name_of_item:
            rows.sort(key=lambda row: row.cells["item"])
        lists = make_lists(rows, Path(self.name), for_the_lab=False).by_name
        return {name: sorted(int(row.cells["place"]) for row in own) for name, own in lists.items()}


class Trials(NamedTuple):
    """All observations of one study, as numbers from 0."""

    participant: np.ndarray
    item: np.ndarray
    cell: np.ndarray
    """The combination of the factors' levels, or `NO_CELL` for what is not tested."""
    observation: np.ndarray
    """The place among the list's observations."""

    def where(self, keep: np.ndarray) -> "Trials":
        """Some of them."""
        return Trials(*(column[keep] for column in self))

    def within(self, unit: str, factors: Levels) -> list[str]:
        """The factors of which some participant, or some item, has several levels."""
        tested = self.where(self.cell != NO_CELL)
        units, cells = np.divmod(
            np.unique(getattr(tested, unit) * count_cells(factors) + tested.cell),
            count_cells(factors),
        )
        levels = levels_of(cells, factors)
        return [name for name in factors if levels[name].groupby(units).nunique().max() > 1]


def levels_of(cells: np.ndarray, factors: Levels) -> pd.DataFrame:
    """The inverse of `cell_numbers`."""
    places = np.unravel_index(cells, [*map(len, factors.values()), 1])
    levels = zip(factors.items(), places, strict=False)
    return pd.DataFrame(
        {name: np.array(order)[at] for (name, order), at in levels}, range(len(cells))
    )


class PlannedStudy:
    """A list with the factors that the report will cross, for any number of people and items.

    `observations` has the list's cells under our names, and each one's `item_number` and `cell`.
    """

    def __init__(self, materials: Materials, options: Options):
        self.materials = materials
        own = materials.observations()
        cells = materials.table.rename(columns=header_key).iloc[own["row"]].reset_index(drop=True)
        table = cells.reindex(columns=cells.columns.union(["item", "condition"]), fill_value="")
        table = table.assign(**own)
        tested = table[table["tested"]]
        if tested.empty:
            raise InputError(
                f"{materials.name} has no critical texts to test. Check its conditions and --mode."
            )
        self.wanted = list(options.factors)
        """The factors as they were given, or else the conditions."""
        if not self.wanted and 1 < tested["condition"].nunique() <= MAX_LEVELS:
            self.wanted = ["condition"]
        tested, self.factors = self._designed(tested, cells)
        spellings = Counter(
            map(str.casefold, set(tested["condition"]).union(*self.factors.values()))
        )
        self._told_apart_by_case = {label for label, count in spellings.items() if count > 1}
        levels = tested[list(map(factor_column, self.factors))].set_axis(list(self.factors), axis=1)
        crossed = levels[(levels != "").all(axis="columns")]
        table["cell"] = pd.Series(cell_numbers(crossed, self.factors), crossed.index)
        items = table["row"].map(tested.groupby("row")["item_set"].first())
        table["item_number"] = pd.factorize(items.fillna(table["row"].map("row {}".format)))[0]
        self.observations = table.fillna({"cell": NO_CELL}).astype({"cell": int})
        self.lists = materials.lists()

    def has(self, column: str, label: str) -> pd.Series:
        """Which observations have a label. Letter case counts only where it does in the report."""
        cells, label = self.observations[column].astype(str), label.strip()
        if label.casefold() in self._told_apart_by_case and (cells == label).any():
            return cells == label
        return cells.str.casefold() == label.casefold()

    def _designed(self, tested: pd.DataFrame, cells: pd.DataFrame) -> tuple[pd.DataFrame, Levels]:
        """The levels and the items, as the report will find them."""
        paradigm, name = self.materials.paradigm, self.materials.name
        for factor in self.wanted:
            if not readings_of(factor).keys() & {*cells, *paradigm.derived}:
                raise InputError(
                    f"{name} has no column {factor.partition('=')[0]!r} for a factor. "
                    f"Its columns are {apa.listed(list(cells))}."
                )
        texts = tested.groupby([column for column in paradigm.identity if column in cells]).ngroup()
        trials = tested.assign(item=texts, item_set=tested["item"].map(without_zeros))
        for column in {column for factor in self.wanted for column in readings_of(factor)}:
            if column in cells:
                trials[factor_column(column)] = cells[column]
        trials, design = designed(trials, paradigm, self.wanted)
        for factor, levels in design.factors.items():
            if len(levels) < 2:
                raise InputError(
                    f"{name}: the factor {factor!r} does not vary among the "
                    "critical texts. Name a column that does."
                )
        return trials, design.factors

    @cached_property
    def _seen(self) -> pd.DataFrame:
        """A row for each observation of each list."""
        rows = [(number, row) for number, own in enumerate(self.lists.values()) for row in own]
        observations = self.observations[["row", "item_number", "cell"]]
        return pd.DataFrame(rows, columns=["list", "row"]).merge(
            observations.reset_index(names="observation")
        )

    @cached_property
    def items(self) -> pd.Index:
        """The tested items, in an order of which any first part is as balanced as can be."""
        tested = self._seen[self._seen["cell"] != NO_CELL]
        places = tested["list"] * count_cells(self.factors) + tested["cell"]
        alike = places.groupby(tested["item_number"]).agg(frozenset).map(sorted).map(str)
        turn = (alike.groupby(alike).cumcount() + 0.5) / alike.groupby(alike).transform("size")
        return pd.DataFrame({"turn": turn, "alike": alike}).sort_values(["turn", "alike"]).index

    def trials(self, participants: int, items: int | None = None, *, whole: bool = True) -> Trials:
        """People take the lists in turn. Other numbers of items are made like the list's own.

        Unless `whole`, only what is tested is there.
        """
        seen = self._seen if whole else self._seen[self._seen["cell"] != NO_CELL]
        if items is not None:
            copies = pd.DataFrame({"item_number": np.resize(self.items, items)})
            copies = copies.assign(copy=copies.index // len(self.items)).merge(seen)
            seen = pd.concat([copies, seen[~seen["item_number"].isin(self.items)].assign(copy=0)])
            seen = seen.assign(item_number=seen.groupby(["copy", "item_number"]).ngroup())
        if participants * len(seen) > MAX_OBSERVATIONS * len(self.lists):
            raise InputError(
                f"{participants:,} participants would give over {MAX_OBSERVATIONS:,} "
                f"{self.materials.paradigm.observation}s. Simulate fewer of them, or fewer items."
            )
        people = pd.DataFrame({"participant": range(participants)})
        table = people.assign(list=people["participant"] % len(self.lists)).merge(seen)
        return Trials(*table[["participant", "item_number", "cell", "observation"]].to_numpy().T)
