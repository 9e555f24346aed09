"""Simulated readers and raters.

``docs/reference/simulated-participants.md`` says where the usual SDs come from.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.planning.materials import Materials
from cogmodel.analysis.planning.options import Simulation
from cogmodel.analysis.planning.scales import Ratings, Times, Variation
from cogmodel.analysis.reading.paradigm import MAZE, READING, READING_TIME, at_word
from cogmodel.analysis.reading.rating import AS_GIVEN, RATING
from stimuli.io.errors import InputError

MODES = (READING.name, MAZE, RATING.name)
_USUAL_TIMES = {
    READING.name: (400, Variation(0.35, 0.1, 0.2, 0.05, 0.5)),
    MAZE: (1000, Variation(0.2, 0.1, 0.1, 0.1, 0.35)),
}
_USUAL_POINTS = 1, 7
_USUAL_RATINGS = Variation(1, 1, 1, 1, 1.5)
"""On the usual scale. They grow with a scale's length."""


@dataclass(frozen=True, kw_only=True)
class ReadSentences(Materials):
    """Only one `word` has its condition's mean. Without critical words, all of them do."""

    word: int

    def observations(self) -> pd.DataFrame:
        words = pd.DataFrame(
            (
                (row, position, word, sentence.critical, sentence.is_control)
                for row, sentence in enumerate(self.versions)
                for position, word in enumerate(sentence.words, start=1)
            ),
            columns=["row", "position", "word", "critical_position", "control"],
        )
        tested = ~words["control"]
        critical = words["critical_position"].astype(float)
        if critical[tested].notna().any() or self.word:
            tested &= words["position"] == critical + self.word
        if not tested.any() and self.word:
            raise InputError(
                f"--word {self.word}: no sentence of {self.name} has so many words after a "
                "critical one. Check the column 'critical'."
            )
        return words.assign(tested=tested)

    def responses(
        self, observations: pd.DataFrame, values: np.ndarray, rng: np.random.Generator
    ) -> pd.DataFrame:
        words = observations[["position", "word"]]
        words = words.assign(rt=(values / READING_TIME.unit.factor).round(3), mode=self.mode)
        return words.assign(correct=1) if self.mode == MAZE else words


@dataclass(frozen=True, kw_only=True)
class RatedSentences(Materials):
    """Each sentence gets one rating."""

    def responses(
        self, observations: pd.DataFrame, values: np.ndarray, rng: np.random.Generator
    ) -> pd.DataFrame:
        return pd.DataFrame({"rating": values.astype(int), "mode": self.mode})


def sentence_materials(mode: str, simulation: Simulation, **listed: Any) -> Materials:
    """`listed` has the `name`, `rows` and `versions` of the list."""
    options = simulation.of_report
    if mode == RATING.name:
        return RatedSentences(paradigm=RATING, mode=mode, scale=_ratings(options), **listed)
    least, most = READING.time_limits(options.min_rt, options.max_rt)
    (mean, variation), factor = _USUAL_TIMES[mode], READING_TIME.unit.factor
    has_critical = any(one.critical and not one.is_control for one in listed["versions"])
    scale = Times(
        measure=at_word(simulation.word) if has_critical else READING_TIME,
        usual_mean=mean,
        usual_variation=variation,
        limits=(factor * least, factor * most),
    )
    return ReadSentences(paradigm=READING, mode=mode, scale=scale, word=simulation.word, **listed)


def _ratings(options: Options) -> Ratings:
    low, high = options.scale_ends or _USUAL_POINTS
    if low % 1 or high % 1 or high - low > 100:
        raise InputError(
            "simulated ratings are whole numbers, at most 100 apart. Give --scale 1,7."
        )
    stretch = (high - low) / (_USUAL_POINTS[1] - _USUAL_POINTS[0])
    return Ratings(
        measure=AS_GIVEN,
        usual_mean=(low + high) / 2,
        usual_variation=Variation(*(stretch * sd for sd in _USUAL_RATINGS)),
        points=(int(low), int(high)),
    )
