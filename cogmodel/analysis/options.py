"""The choices that an analysis leaves to the researcher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stimuli.io.errors import InputError, check_choice, check_seed, check_share
from stimuli.io.tables import header_key

RT_UNITS = ("s", "ms")
TESTS = ("auto", "tukey", "welch", "permutation")
KEEPABLE = ("pilots", "failed-colour-checks", "second-finishes")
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
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()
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
        for kind in self.keep:
            check_choice("kind of session", kind, KEEPABLE)
        check_seed(self.seed)
        if not self.min_rt < self.max_rt:
            raise InputError(f"--min-rt ({self.min_rt}) must be below --max-rt ({self.max_rt}).")
        if not 0 < self.margin <= 100:
            raise InputError(f"the margin must be from 0 to 100 points, not {self.margin}.")
        if len(self.factors) > MAX_FACTORS:
            raise InputError(f"a report crosses at most {MAX_FACTORS} factors. Leave some out.")
        for factor in self.factors:
            if header_key(factor.partition("=")[0]) in ("", *_NO_FACTORS):
                raise InputError(
                    f"{factor.partition('=')[0]!r} cannot be a factor. Name a column that "
                    "describes the trials, such as 'condition'."
                )

    @property
    def factor_columns(self) -> list[str]:
        """Every column that the factors may mean."""
        return list(dict.fromkeys(name for factor in self.factors for name in readings_of(factor)))


def readings_of(factor: str) -> dict[str, list[str]]:
    """Each column that ``COLUMN=LEVEL,LEVEL`` may mean, with its levels. The whole is first.

    A column's own name can have an equals sign in it.
    """
    parts, readings = factor.split("="), dict[str, list[str]]()
    for end in range(len(parts), 0, -1):
        levels = [level.strip() for level in "=".join(parts[end:]).split(",") if level]
        readings.setdefault(header_key("=".join(parts[:end])), levels)
    return readings
