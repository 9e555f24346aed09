"""The choices that an analysis leaves to the researcher."""

from dataclasses import dataclass

from stimuli.io.errors import InputError, check_choice, check_seed, check_share

RT_UNITS = ("s", "ms")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Exclusion rules, the margin of equivalence in points, and the seed of all resampling."""

    min_accuracy: float = 0.75
    min_rt: float = 0.2
    max_rt: float = 30.0
    keep_unfinished: bool = False
    rt_unit: str = "s"
    margin: float = 10.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_share("the least accuracy", self.min_accuracy)
        check_choice("unit", self.rt_unit, RT_UNITS)
        check_seed(self.seed)
        if not self.min_rt < self.max_rt:
            raise InputError(f"--min-rt ({self.min_rt}) must be below --max-rt ({self.max_rt}).")
        if not 0 < self.margin <= 100:
            raise InputError(f"the margin must be from 0 to 100 points, not {self.margin}.")
