"""What a response is, and how a model's own measure bears on it.

Means, effects, intervals, figures, the mixed model and sentences take a `Measure`, and know no
unit of their own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import expm1, inf, isfinite
from typing import Literal

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from stimuli.io.errors import InputError

Rows = Callable[[pd.DataFrame], pd.Series]
"""Says for each row of a table whether it is meant."""


@dataclass(frozen=True, kw_only=True)
class Unit:
    """A scale, and how its numbers are written."""

    name: str
    symbol: str
    """As it follows a number, with its space if it takes one."""
    digits: int
    factor: float = 1
    """What a stored value is multiplied by."""
    bounds: tuple[float, float] = (-inf, inf)
    differences: tuple[str, str] | None = None
    """What differences are in, briefly and in full, if that is not the unit itself."""
    in_prose: Callable[[float], str] | None = None
    """Writes a value for a plain sentence, if that has fewer digits."""

    @property
    def of_differences(self) -> str:
        """``points`` or ``ms``."""
        return self.differences[0] if self.differences else self.symbol.strip()

    @property
    def of_differences_in_full(self) -> str:
        """``percentage points`` or ``milliseconds``."""
        return self.differences[1] if self.differences else self.name

    def number(self, value: float) -> str:
        """``93.2``."""
        return apa.number(value, self.digits)

    def amount(self, value: float) -> str:
        """``93.2%``."""
        return self.number(value) + self.symbol

    def roughly(self, values: Iterable[float]) -> str:
        """``12% to 93%``, or one amount if all read alike."""
        ordered, write = sorted(values), self.in_prose or self.amount
        return " to ".join(dict.fromkeys(map(write, ordered[:1] + ordered[-1:])))

    def difference(self, value: float) -> str:
        """``4.5 points``."""
        return f"{self.number(value)} {self.of_differences}"

    def interval(self, low: float, high: float) -> str:
        """That of a mean, which ends where the scale does, as in a figure. `cut_note` says so."""
        low, high = np.clip([low, high], *self.bounds)
        return apa.interval(low, high, self.digits)

    def cut_note(self, means: pd.DataFrame) -> str:
        """What to add to a caption if an interval from `low` to `high` leaves the scale."""
        least, most = self.bounds
        if means.empty or not ((means["low"] < least) | (means["high"] > most)).any():
            return ""
        ends = " and ".join(f"{end:g}" for end in self.bounds if isfinite(end))
        return f" Intervals are cut at {ends}; the CSV table has them whole."


PERCENT = Unit(
    name="percent",
    symbol="%",
    digits=1,
    factor=100,
    bounds=(0, 100),
    differences=("points", "percentage points"),
    in_prose=apa.percent,
)
SECONDS = Unit(name="seconds", symbol=" s", digits=2, bounds=(0, inf))
LOG_UNITS = Unit(name="log units", symbol=" log units", digits=3)


@dataclass(frozen=True, kw_only=True)
class Measure:
    """One number that an observation yields. An observation is a trial, or a word in one."""

    name: str
    """Its column in the report's tables."""
    column: str
    """Its column among scored observations."""
    unit: Unit
    family: Literal["binomial", "gaussian", "lognormal"]
    """That of the mixed model. A binomial measure's interactions must hold in log odds too."""
    counts: Rows | None = None
    """Which of the analysed observations have this measure, if not all do."""
    without_errors: bool = False
    """Whether `counts` leaves out wrong answers."""
    limits: tuple[float, float] = (-inf, inf)
    """Observations with a stored value beyond these are dropped, unless the user sets others."""
    average: Literal["mean", "median"] = "mean"
    """How one person's observations in a condition are summed up."""
    logged: bool = False
    """Whether effects are tested on its logarithm."""
    margin: float
    """Groups this close are equivalent, unless the user sets another margin."""

    noun: str
    """In the plural: ``target answers``."""
    axis: str = ""
    """Its name in a figure, if the noun is too long."""
    had: str
    """What a group did, with braces for `more`, `less` or an amount: ``gave {} answers``."""
    had_amount: str = ""
    """The same for the amount, if that is worded otherwise."""
    more: str = "higher"
    less: str = "lower"
    rarer: str = ""
    """If effects are better told from their lower side, the word for that."""

    @property
    def binary(self) -> bool:
        """Whether a person's observation is 1 or 0."""
        return self.family == "binomial"

    @property
    def label(self) -> str:
        """For an axis: ``Target answers (%)``."""
        symbol = self.unit.symbol.strip()
        return (self.axis or self.noun.capitalize()) + (f" ({symbol})" if symbol else "")

    @property
    def effect_unit(self) -> Unit:
        """The unit in which effects are tested."""
        return LOG_UNITS if self.logged else self.unit

    @property
    def tested(self) -> str:
        """For a caption on effects: ``target answers, in percentage points``."""
        if self.logged:
            return f"the natural logarithm of {self.noun}"
        return f"{self.noun}, in {self.unit.of_differences_in_full}"

    def scored(self, amount: str) -> str:
        """``gave 93% target answers``."""
        return (self.had_amount or self.had).format(amount)

    def with_margin(self, margin: float | None) -> "Measure":
        """With the user's margin, if they set one."""
        if margin is None:
            return self
        if margin > (span := self.unit.bounds[1] - self.unit.bounds[0]):
            most = f"{span:g} {self.unit.of_differences}"
            raise InputError(f"the margin must be from 0 to {most}, not {margin}.")
        return replace(self, margin=margin)

    def observed(self, scored: pd.DataFrame) -> pd.DataFrame:
        """The rows that count, with their `value` in the unit."""
        rows = scored[self.counts(scored)] if self.counts else scored
        return rows.assign(value=self.unit.factor * rows[self.column].astype(float))

    def transformed(self, scored: pd.DataFrame) -> pd.DataFrame:
        """The same in the `effect_unit`."""
        rows = self.observed(scored)
        return rows.assign(value=np.log(rows["value"])) if self.logged else rows

    def effect_in_prose(self, *sizes: float) -> str:
        """``12 points`` or ``3 to 12 points``, and for a logarithm ``8%``."""
        ends = [min(sizes), max(sizes)]
        if self.logged:
            return " to ".join(dict.fromkeys(f"{expm1(size):.0%}" for size in ends))
        digits = 0 if self.unit.in_prose else self.unit.digits
        numbers = dict.fromkeys(apa.number(size, digits) for size in ends)
        return f"{' to '.join(numbers)} {self.unit.of_differences}"


def share_of(kind: str, column: str) -> Measure:
    """The percentage of answers of some kind, from a column of 1 and 0."""
    return Measure(
        name=kind,
        column=column,
        unit=PERCENT,
        family="binomial",
        margin=10,
        noun=f"{kind} answers",
        had=f"gave {{}} {kind} answers",
        more="more",
        less="fewer",
        rarer="rarer",
    )


def response_times(noun: str, without_errors: Rows | None = None) -> Measure:
    """The time that an answer took. It is skewed, so medians are shown and logarithms tested."""
    return Measure(
        name="rt",
        column="rt",
        unit=SECONDS,
        family="lognormal",
        counts=lambda rows: (rows["rt"] > 0) & (without_errors(rows) if without_errors else True),
        without_errors=without_errors is not None,
        limits=(0.2, 30),
        average="median",
        logged=True,
        margin=0.1,
        noun=noun,
        axis="Response time",
        had="had {} response times",
        more="longer",
        less="shorter",
    )


@dataclass(frozen=True)
class Link:
    """How a model's own measure bears on people's."""

    name: str
    kind: Literal["answer", "probability", "correlation", "predicted time"]
    in_words: str
    """What a model's score is called."""

    @property
    def same_scale(self) -> bool:
        """Only then is a model a group beside people, and its mean compared with theirs."""
        return self.kind in ("answer", "probability")
