"""The design of a study: its conditions and factors, and which texts are versions of one item."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import readings_of
from cogmodel.analysis.paradigm import Paradigm
from stimuli.io.errors import InputError
from stimuli.typos import Labelled, stray_levels

MAX_LEVELS = 20
NO_CONDITION = "all"
_QUOTED = 120


def factor_column(name: str) -> str:
    """Where trials keep a factor, apart from our own columns of any name."""
    return f"factor {name}"


class FactorialDesign(NamedTuple):
    """The levels of each factor, and the conditions, in the order in which they are shown."""

    factors: dict[str, list[str]]
    conditions: dict[str, str]
    """Each with its label in a figure: its levels if those tell all apart, or else its name."""
    levels: pd.DataFrame
    """Each condition's level of each factor. It has no columns unless the labels are the levels."""
    respelled: list[tuple[str, str]]
    """Each spelling of a level or condition that was read as another, with that other."""
    typos: list[str]
    """A sentence for each level that looks mistyped."""

    @property
    def labelled_by(self) -> str:
        """The factors whose levels label the conditions, as in ``subject, attractor``, if any."""
        names = [name for name in self.factors if factor_column(name) in self.levels]
        return "" if names == ["condition"] else ", ".join(names)

    @property
    def columns(self) -> list[str]:
        """The factors' columns in a table of trials."""
        return [factor_column(name) for name in self.factors]

    def levels_in(self, factor: str, trials: pd.DataFrame) -> list[str]:
        """The levels that some trials have, in order. One group may lack a level of another."""
        present = set(trials[factor_column(factor)])
        return [level for level in self.factors[factor] if level in present]


def designed(
    trials: pd.DataFrame, paradigm: Paradigm, wanted: Sequence[str]
) -> tuple[pd.DataFrame, FactorialDesign]:
    """Trials in which each has a `condition` and an `item_set`, and the design that they show.

    `wanted` has the factors as they were given. Without conditions of their own, trials have
    the combination of their factors' levels.
    """
    trials, factors = trials.assign(item_set=_item_sets(trials)), {}
    kept = {"condition": _versions_by_case(trials)}
    respelled = _respell(trials, "condition", kept["condition"])
    for name, order in _level_orders(wanted, trials, paradigm).items():
        column = factor_column(name)
        if name in paradigm.derived:
            given = trials.get(column, pd.Series("", trials.index))
            trials[column] = given.mask(given == "", trials[name].astype(str))
            present = set(trials[column])
            if not order and present <= set(paradigm.derived[name]):
                order = [level for level in paradigm.derived[name] if level in present]
        if column in trials:
            respelled += _respell(trials, column, order or kept.get(name, ()))
            factors[name] = _levels(name, trials[column], order)
    columns = [factor_column(name) for name in factors]
    if (trials["condition"] == "").all() and columns:
        trials["condition"] = _joined(trials[columns])
    blank = NO_CONDITION if (trials["condition"] == "").all() else "(none)"
    trials["condition"] = trials["condition"].replace("", blank)
    conditions, levels = _conditions(trials, factors)
    typos = [typo for name in factors for typo in _typos(trials, name, paradigm.identity)]
    return trials, FactorialDesign(factors, conditions, levels, respelled, typos)


def _level_orders(
    wanted: Sequence[str], trials: pd.DataFrame, paradigm: Paradigm
) -> dict[str, list[str]]:
    """The factors that these trials have, each with its levels if they were given in order."""
    orders = {}
    for factor in wanted:
        for name, order in readings_of(factor).items():
            if name in orders:
                raise InputError("a factor is named twice. Give each --factor once.")
            if factor_column(name) in trials or name in paradigm.derived:
                orders[name] = order
                break
    return orders


def _respell(trials: pd.DataFrame, column: str, kept: Collection[str]) -> list[tuple[str, str]]:
    """Give labels that differ only in letter case their commonest spelling, except those `kept`."""
    by_frequency = (
        trials[column].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    usual: dict[str, str] = {}
    changes = {}
    for label in [*kept, *by_frequency.index]:
        spelling = usual.setdefault(label.casefold(), label)
        if label != spelling and label not in kept:
            changes[label] = spelling
    if changes:
        trials[column] = trials[column].replace(changes)
    return list(changes.items())


def _versions_by_case(trials: pd.DataFrame) -> list[str]:
    """Conditions such as Sp and sP are different ones if an item comes in both."""
    versions = trials[["item_set", "item", "condition"]].drop_duplicates()
    alike = versions.groupby(["item_set", versions["condition"].str.casefold()])
    differ = (alike[["item", "condition"]].transform("nunique") > 1).all(axis="columns")
    return list(versions.loc[differ, "condition"].unique())


def _typos(trials: pd.DataFrame, factor: str, identity: Sequence[str]) -> Iterator[str]:
    cells = trials[["condition", factor_column(factor), *identity]].drop_duplicates()
    items = (
        Labelled(condition, level, f"“{' '.join(texts[:2]).strip()[:_QUOTED]}”")
        for condition, level, *texts in cells.astype(str).itertuples(index=False)
        if level
    )
    return stray_levels(factor, items)


def _item_sets(trials: pd.DataFrame) -> pd.Series:
    """The list's `item` if each text has exactly one. Otherwise each text is an item by itself."""
    labels = trials["item_set"]
    if (labels == "").any() or (labels.groupby(trials["item"]).nunique() > 1).any():
        return trials["item"]
    return labels


def _levels(name: str, cells: pd.Series, order: Sequence[str]) -> list[str]:
    found = in_natural_order(set(cells) - {""})
    if len(found) > MAX_LEVELS:
        raise InputError(
            f"the factor {name!r} has {len(found):,} levels, and the limit is {MAX_LEVELS}. "
            "Name a column that sorts the trials into a few kinds."
        )
    if order and (len(set(order)) < len(order) or not set(found) <= set(order)):
        raise InputError(
            f"the factor {name!r} has the levels {apa.listed(list(map(repr, found)))}. "
            f"Name each once, as in --factor {name}={','.join(found)}."
        )
    return [level for level in order if level in found] if order else found


def _conditions(
    trials: pd.DataFrame, factors: Mapping[str, Sequence[str]]
) -> tuple[dict[str, str], pd.DataFrame]:
    """`FactorialDesign.conditions` and `FactorialDesign.levels`."""
    names = in_natural_order(set(trials["condition"]))
    levels = {factor_column(name): order for name, order in factors.items()}
    cells = trials[["condition", *levels]].drop_duplicates()
    if not levels or len(cells) > len(names):
        return dict(zip(names, names, strict=True)), pd.DataFrame(index=names)
    cells = cells.set_index("condition").loc[names]
    cells = cells.sort_values(
        list(levels), key=lambda c: pd.Index(levels[c.name]).get_indexer(c), kind="stable"
    )
    labels = _joined(cells)
    if labels.is_unique and labels.all():
        return labels.to_dict(), cells
    return dict(zip(cells.index, cells.index, strict=True)), cells[[]]


def _joined(levels: pd.DataFrame) -> pd.Series:
    rows = levels.itertuples(index=False, name=None)
    return pd.Series([", ".join(filter(None, row)) for row in rows], levels.index, dtype=str)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Alphabetical, but with 2 before 10."""
    return sorted(names, key=lambda n: (re.sub(r"\d+", lambda m: m[0].zfill(12), n.casefold()), n))
