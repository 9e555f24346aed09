"""How a latent number becomes an answer, a time or a rating."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import optimize, sparse, special, stats

from cogmodel.analysis.measures import Measure

_NODES, _WEIGHTS = special.roots_hermitenorm(41)
_FAR = 500.0
"""A latent mean at which every answer is at the scale's end."""


class Variation(NamedTuple):
    """Standard deviations on the latent scale, under the names of their options."""

    participant_sd: float
    item_sd: float
    participant_effect_sd: float
    item_effect_sd: float
    residual_sd: float = 0


_OF_ANSWERS = Variation(0.8, 0.5, 0.6, 0.6)


@dataclass(frozen=True, kw_only=True)
class Scale(ABC):
    """Values are in the unit of the `measure`, and have a row per simulated study."""

    measure: Measure
    usual_mean: float
    usual_variation: Variation
    latent_unit: ClassVar[str]
    needs_controls: ClassVar[bool] = False
    """Whether what is tested depends on a person's other trials."""

    @property
    def noun(self) -> str:
        """What the means are of."""
        return self.measure.noun

    def control_mean(self, of_tested: float) -> float:
        """That of fillers and controls, given the mean of what is tested."""
        return of_tested

    @property
    def ends(self) -> tuple[float, float]:
        """What a mean can be."""
        return self.measure.unit.bounds

    @abstractmethod
    def draw(self, latent: np.ndarray, residual_sd: float, rng: np.random.Generator) -> np.ndarray:
        """An observation for each latent number."""

    @abstractmethod
    def mean_of(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The mean observation, where the latent number varies by so much, residual included."""

    def latent_for(self, mean: float, sd: float) -> float:
        """The inverse of `mean_of`."""

        def excess(latent: float) -> float:
            return float(self.mean_of(np.array(latent), np.array(sd))) - within_ends

        within_ends = np.clip(mean, self.ends[0] + 1e-9, self.ends[1] - 1e-9)
        return optimize.brentq(excess, -_FAR * (1 + sd), _FAR * (1 + sd))

    def slope(self, means: np.ndarray) -> np.ndarray:
        """Roughly how much a mean moves with the latent number."""
        return np.ones_like(means)

    def tested(self, values: np.ndarray, participant: np.ndarray) -> np.ndarray:
        """What the report tests. An observation that it drops is missing."""
        return values


@dataclass(frozen=True, kw_only=True)
class Answers(Scale):
    """An answer is the measure's, or not. The latent number is its log odds."""

    usual_mean: float = 80
    usual_variation: Variation = _OF_ANSWERS
    latent_unit = "log odds"

    def control_mean(self, of_tested: float) -> float:
        return 97

    def draw(self, latent: np.ndarray, residual_sd: float, rng: np.random.Generator) -> np.ndarray:
        return 100.0 * (rng.random(latent.shape) < special.expit(latent))

    def mean_of(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        chances = special.expit(latent[..., None] + sd[..., None] * _NODES)
        return 100 * chances @ _WEIGHTS / _WEIGHTS.sum()

    def slope(self, means: np.ndarray) -> np.ndarray:
        """That of the normal curve that is closest to the logistic one."""
        return 100 * stats.norm.pdf(special.ndtri(np.clip(means, 0.5, 99.5) / 100)) / 1.7


@dataclass(frozen=True, kw_only=True)
class Times(Scale):
    """Times are log-normal, and those beyond the `limits` are dropped."""

    limits: tuple[float, float]
    latent_unit = "log units"

    @property
    def ends(self) -> tuple[float, float]:
        return max(self.limits[0], 1e-3), self.limits[1]

    def draw(self, latent: np.ndarray, residual_sd: float, rng: np.random.Generator) -> np.ndarray:
        return np.exp(latent + residual_sd * rng.standard_normal(latent.shape))

    def mean_of(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        return np.exp(latent + sd**2 / 2)

    def latent_for(self, mean: float, sd: float) -> float:
        return np.log(mean) - sd**2 / 2

    def slope(self, means: np.ndarray) -> np.ndarray:
        return means

    def tested(self, values: np.ndarray, participant: np.ndarray) -> np.ndarray:
        return np.where((values < self.limits[0]) | (values > self.limits[1]), np.nan, values)


@dataclass(frozen=True, kw_only=True)
class Ratings(Scale):
    """A rating is the point of the scale that is nearest to the latent number."""

    points: tuple[int, int]
    latent_unit = "scale points"
    needs_controls = True

    @property
    def noun(self) -> str:
        return f"{self.measure.noun}, from {self.points[0]} to {self.points[1]},"

    @property
    def ends(self) -> tuple[float, float]:
        return self.points

    def draw(self, latent: np.ndarray, residual_sd: float, rng: np.random.Generator) -> np.ndarray:
        return np.rint(latent + residual_sd * rng.standard_normal(latent.shape)).clip(*self.points)

    def mean_of(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        steps = np.arange(*self.points) + 0.5
        passed = special.ndtr((latent[..., None] - steps) / np.maximum(sd, 1e-6)[..., None])
        return self.points[0] + passed.sum(axis=-1)

    def tested(self, values: np.ndarray, participant: np.ndarray) -> np.ndarray:
        """Z-scores within each person. Someone who gave one rating throughout has none."""
        counts = np.bincount(participant)
        centred = values - (sums_by(participant, values) / counts)[:, participant]
        with np.errstate(invalid="ignore"):
            sds = np.sqrt(sums_by(participant, centred**2) / (counts - 1))
            return centred / sds[:, participant]


def sums_by(groups: np.ndarray, values: np.ndarray, count: int | None = None) -> np.ndarray:
    """(studies, groups): the sums of each group's columns."""
    shape = len(groups), count or groups.max() + 1
    return values @ sparse.csr_array(
        (np.ones(len(groups)), (np.arange(len(groups)), groups)), shape
    )
