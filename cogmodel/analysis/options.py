"""The choices that an analysis leaves to the researcher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stimuli.io.errors import InputError, check_choice, check_seed, check_share
from stimuli.io.tables import header_key

RT_UNITS = ("s", "ms")
TESTS = ("auto", "tukey", "welch", "permutation")
MAX_FACTORS = 4
_NO_FACTORS = ("participant", "group", "item", "response", "correct", "rt")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Exclusion rules, the analyses wanted, and the seed. `build_report` describes each."""

    min_accuracy: float = 0.75
    min_answered: float = 0.5
    min_rt: float = 0.2
    max_rt: float = 30.0
    keep_unfinished: bool = False
    rt_unit: str = "s"
    margin: float = 10.0
    seed: int = 0
    test: str = "auto"
    same_people: bool | None = None
    factors: Sequence[str] = ()
    mixed_model: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    order: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    group_by: str | None = None

    def __post_init__(self) -> None:
        check_share("the least accuracy", self.min_accuracy)
        check_share("the least share of answered trials", self.min_answered)
        check_choice("unit", self.rt_unit, RT_UNITS)
        check_choice("test", self.test, TESTS)
        check_seed(self.seed)
        if not self.min_rt < self.max_rt:
            raise InputError(f"--min-rt ({self.min_rt}) must be below --max-rt ({self.max_rt}).")
        if not 0 < self.margin <= 100:
            raise InputError(f"the margin must be from 0 to 100 points, not {self.margin}.")
        if len(self.factors) > MAX_FACTORS:
            raise InputError(f"a report crosses at most {MAX_FACTORS} factors. Leave some out.")
        if len(self.level_orders) < len(self.factors):
            raise InputError("a factor is named twice. Give each --factor once.")
        for name in self.level_orders:
            if not name or name in _NO_FACTORS:
                raise InputError(
                    f"{name!r} cannot be a factor. Name a column that describes the trials, "
                    "such as 'condition'."
                )

    @property
    def level_orders(self) -> dict[str, list[str]]:
        """Each factor's column, and its levels if it was given as ``COLUMN=LEVEL,LEVEL``."""
        orders = {}
        for factor in self.factors:
            name, _, levels = factor.partition("=")
            orders[header_key(name)] = [level.strip() for level in levels.split(",") if level]
        return orders
