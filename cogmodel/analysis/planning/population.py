"""People and items that vary around each condition's mean, as in a maximal mixed model.

See DeBruine and Barr (2021). Each participant and each item has a level of its own, and its own
size of every effect that varies within it. These are normal on the latent scale, and independent.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.design import MAX_LEVELS, in_natural_order
from cogmodel.analysis.planning.materials import NO_CELL, UNITS, PlannedStudy, Trials, levels_of
from cogmodel.analysis.planning.options import EVERY_CONDITION
from cogmodel.analysis.planning.scales import Scale
from cogmodel.analysis.stats.factorial import Effect, Levels, contrasts, count_cells, effects_among
from stimuli.io.cells import header_key
from stimuli.io.errors import InputError

Term = tuple[str, Effect]
"""What varies: one of the `UNITS`, in an effect or, with no factors, in level."""


def terms_of(trials: Trials, factors: Levels) -> list[Term]:
    """All that the design allows."""
    return [
        (unit, effect)
        for unit in UNITS
        for effect in [(), *effects_among(trials.within(unit, factors))]
    ]


def option_of(term: Term) -> str:
    """The name under which a term's SD is given."""
    unit, effect = term
    return f"{unit}_effect_sd" if effect else f"{unit}_sd"


def coding(factors: Levels, effect: Effect) -> np.ndarray:
    """(cells and `NO_CELL`, contrasts): what one unit of a term adds to a cell.

    Two levels are -0.5 and 0.5, so the unit is the report's difference.
    """
    if not effect:
        return np.ones((count_cells(factors) + 1, 1))
    return np.pad(np.linalg.pinv(contrasts(factors, effect)), ((0, 1), (0, 0)))


@dataclass(frozen=True)
class Population:
    """`means` and `cells` have an entry for each of the observations that `Trials` refer to."""

    scale: Scale
    factors: Levels
    cells: np.ndarray
    means: np.ndarray
    sds: Mapping[Term, float]
    residual_sd: float
    pilot: str = ""
    """The size of the pilot that it was estimated from, if any."""

    def spread(self, units: Collection[str] = UNITS) -> np.ndarray:
        """For each observation, the latent SD that the residual and these units give."""
        variance = np.full(count_cells(self.factors) + 1, float(self.residual_sd) ** 2)
        for (unit, effect), sd in self.sds.items():
            if unit in units:
                variance += sd**2 * (coding(self.factors, effect) ** 2).sum(axis=1)
        return np.sqrt(variance).round(12)[self.cells]

    @cached_property
    def _latent_means(self) -> np.ndarray:
        """Those at which the observed means are `means`, in spite of the variation."""
        kinds, kind = np.unique([self.means, self.spread()], axis=1, return_inverse=True)
        return np.array([self.scale.latent_for(mean, sd) for mean, sd in kinds.T])[kind.ravel()]

    def latent(
        self, trials: Trials, studies: int, rng: np.random.Generator, units: Collection[str] = UNITS
    ) -> np.ndarray:
        """(studies, trials), with new participants and items in every study."""
        latent = np.tile(self._latent_means[trials.observation], (studies, 1))
        for unit in units:
            members = getattr(trials, unit)
            codings = [sd * coding(self.factors, e) for (u, e), sd in self.sds.items() if u == unit]
            weights = np.hstack(codings)
            own = rng.standard_normal((studies, members.max() + 1, weights.shape[1])) @ weights.T
            latent += own[:, members, trials.cell]
        return latent

    def draw(self, trials: Trials, studies: int, rng: np.random.Generator) -> np.ndarray:
        """(studies, trials), in the measure's unit."""
        return self.scale.draw(self.latent(trials, studies, rng), self.residual_sd, rng)

    @property
    def cell_means(self) -> pd.Series:
        """For each combination of levels that the list has, by its number."""
        return pd.Series(self.means).groupby(self.cells).mean().drop(NO_CELL, errors="ignore")

    def in_words(self) -> str:
        """All that is assumed, a sentence to a line."""
        lines = [
            f"We assumed mean {self.scale.noun} of {self._means_in_words()}.",
            f"The standard deviations were, {self._sds_in_words()}.",
        ]
        if self.pilot:
            lines.append(f"What we did not fix beforehand is from a pilot of {self.pilot}.")
        return "\n".join(lines)

    def _means_in_words(self) -> str:
        """``90.0% for match and 70.0% for mismatch``."""
        means, unit = self.cell_means, self.scale.measure.unit
        if means.nunique() == 1:
            return f"{unit.amount(means.iloc[0])} throughout"
        labels = levels_of(means.index.to_numpy(), self.factors).agg("/".join, axis="columns")
        return apa.listed([f"{unit.amount(m)} for {n}" for n, m in zip(labels, means, strict=True)])

    def _sds_in_words(self) -> str:
        """``in log odds, 0.80 for participants' levels, …``."""
        parts = []
        for unit in UNITS:
            parts.append(f"{self.sds[unit, ()]:.2f} for {unit}s' levels")
            sizes = {e: f"{sd:.2f}" for (own, e), sd in self.sds.items() if own == unit and e}
            if len(set(sizes.values())) == 1:
                parts.append(f"{min(sizes.values())} for their effects")
            else:
                parts += [f"{sd} for their effects of {' by '.join(e)}" for e, sd in sizes.items()]
        if not self.scale.measure.binary:
            parts.append(f"{self.residual_sd:.2f} for the residual")
        return f"in {self.scale.latent_unit}, {apa.listed(parts)}"


def given_means(study: PlannedStudy, means: Mapping[str, float]) -> pd.Series:
    """The mean that the researcher gave for each observation, if any.

    A name that has more parts wins over one with fewer.
    """
    table, scale = study.observations, study.materials.scale
    found = pd.DataFrame({"mean": np.nan, "parts": -1, "name": ""}, table.index)
    named = {name: _named(study, str(name)) for name in means}
    for name in sorted(means, key=lambda name: -named[name][1]):
        mean, (rows, parts) = means[name], named[name]
        if not scale.ends[0] <= mean <= scale.ends[1]:
            low, high = (f"{end:,g}{scale.measure.unit.symbol}" for end in scale.ends)
            raise InputError(
                f"--mean {name}={mean:g} is outside the range of {scale.measure.noun}, which is "
                f"{low} to {high}. Give it in {scale.measure.unit.name}."
            )
        clash = found[rows & (found["parts"] == parts) & (found["mean"] != mean)]
        if len(clash):
            other = clash["name"].iloc[0]
            raise InputError(
                f"--mean gives the trials that are both {other!r} and {name!r} two means. "
                f"Give one for each combination of levels, as in --mean {other},{name}={mean:g}."
            )
        found.loc[rows & (found["parts"] < parts)] = [mean, parts, str(name)]
    if scale.measure.binary and means and 0 < max(means.values()) < 1:
        raise InputError("--mean is in percent. Write 70 for 70%, not 0.7.")
    return found["mean"]


def _named(study: PlannedStudy, name: str) -> tuple[pd.Series, int]:
    """The observations that a name stands for, and the number of its parts.

    Only its condition names a control. A condition wins over any levels.
    """
    table = study.observations
    tested = table["cell"] != NO_CELL
    is_condition = study.has("condition", name) & (tested | table["control"])
    if is_condition.any():
        return is_condition, len(table.columns)
    if name.strip().lower() == EVERY_CONDITION:
        return tested, 0
    rows, parts = tested, name.split(",")
    for part in parts:
        rows = rows & _with_level(study, part)
    if not rows.any():
        raise InputError(f"--mean {name}: no item of {study.materials.name} has all these levels.")
    return rows, len(parts)


def _with_level(study: PlannedStudy, part: str) -> pd.Series:
    """A level is looked for in the factors, and then in the list's other columns."""
    tested = study.observations[study.observations["cell"] != NO_CELL]
    column, _, level = part.rpartition("=")
    labels = [header_key(name) for name in study.materials.table]
    labels = [c for c in labels if c not in (*study.materials.paradigm.identity, "item", "list")]
    for columns in [[header_key(column)]] if column else [list(study.factors), labels]:
        having = [c for c in columns if c in tested and study.has(c, level)[tested.index].any()]
        if len(having) > 1:
            raise InputError(
                f"--mean: {level!r} is a level of both {having[0]} and {having[1]}. "
                f"Say which, as in --mean {having[0]}={level}=70."
            )
        if having:
            return study.has(having[0], level)
    known = {"condition": in_natural_order(set(tested["condition"]) - {""}), **study.factors}
    has = [f"{name} is {', '.join(own[:MAX_LEVELS])}" for name, own in known.items() if own]
    raise InputError(
        f"--mean: {study.materials.name} has no condition or level {part!r} among the items that "
        f"are tested. {'Its ' + '; '.join(has) if has else 'Without conditions, use all'}."
    )
