"""Numbers and tests in the style of the APA manual."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from stimuli.io.terminal import in_columns

MIN_F = "min F\N{PRIME}"
_NAMES_SHOWN = 5


def number(value: float, digits: int = 1) -> str:
    """A rounded number, or the words for one that the data cannot give."""
    return NOT_ESTIMABLE if pd.isna(value) else f"{round(value, digits) + 0.0:.{digits}f}"


def share(value: float, digits: int = 2) -> str:
    """A number that cannot exceed 1, without its leading zero."""
    return number(value, digits).replace("0.", ".", 1)


def percent(value: float) -> str:
    """``93%``, with a decimal near either end."""
    digits = 1 if 0 < value < 1 or 99 < value < 100 else 0
    return f"{number(value, digits)}%"


def mean_sd(mean: float, sd: float, digits: int = 1) -> str:
    """``29.1 (15.3)``; the mean alone where there is no SD."""
    return number(mean, digits) + ("" if pd.isna(sd) else f" ({number(sd, digits)})")


def interval(low: float, high: float, digits: int = 1, unit: str = "") -> str:
    """``[1.2, 3.4]``."""
    if pd.isna(low):
        return NOT_ESTIMABLE
    return f"[{number(low, digits)}{unit}, {number(high, digits)}{unit}]"


def p(value: float) -> str:
    """``.021`` or ``< .001``."""
    return "< .001" if value < 0.001 else "> .999" if value > 0.999 else share(value, 3)


def p_value(value: float) -> str:
    """``p = .021`` or ``p < .001``."""
    return f"p = {p(value)}" if p(value).startswith(".") else f"p {p(value)}"


def degrees_of_freedom(*degrees: float) -> str:
    """``(1, 73.4)``."""
    return f"({', '.join(f'{df:.1f}'.removesuffix('.0') for df in degrees)})"


def _f(symbol: str, f: float, degrees: Iterable[float], p: float) -> str:
    return f"{symbol}{degrees_of_freedom(*degrees)} = {f:.2f}, {p_value(p)}"


def f_test(test: Any) -> str:
    """A row of `anova` as ``F(3, 396) = 20.40, p < .001``."""
    return test.note or _f("F", test.F, (test.df_between, test.df_within), test.p)


def factorial_f(test: Any, symbol: str = "F") -> str:
    """A row of `factorial_anova` as ``F1(1, 112) = 99.85, p < .001``."""
    if test.note:
        return f"{symbol} {test.note}"
    return _f(symbol, test.F, (test.df_effect, test.df_error), test.p)


def t_test(test: Any) -> str:
    """A row of `against_zero` as ``t(31) = 2.04, p = .050``."""
    if pd.isna(test.t):
        return f"t {NOT_ESTIMABLE}: the differences do not vary"
    return f"t({test.n - 1:.0f}) = {test.t:.2f}, {p_value(test.p)}"


def differences_test(n: float, t: float, p: float) -> str:
    """A result of `differences_p`, as ``t(31) = 2.04, p = .050`` or ``sign test p < .001``."""
    if pd.isna(p):
        return f"{NOT_ESTIMABLE}: too few"
    return f"sign test {p_value(p)}" if pd.isna(t) else f"t({n - 1:.0f}) = {t:.2f}, {p_value(p)}"


def min_f(f: float, df_effect: float, df_error: float, p: float) -> str:
    """A result of `min_f_prime`, with its name, degrees of freedom and p."""
    return NOT_ESTIMABLE if pd.isna(f) else _f(MIN_F, f, (df_effect, df_error), p)


def milliseconds(seconds: float) -> str:
    """``500 ms``."""
    return f"{1000 * seconds:,.0f} ms"


def counted(count: int, noun: str) -> str:
    """``1 run`` or ``20 runs``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def were(count: int) -> str:
    """``was`` or ``were``."""
    return "was" if count == 1 else "were"


def span(counts: Iterable[int]) -> str:
    """``20 to 24``, or one count if all are equal."""
    ordered = sorted(counts)
    return " to ".join(dict.fromkeys([f"{ordered[0]:,}", f"{ordered[-1]:,}"]))


def listed(parts: Sequence[str], last: str = "and") -> str:
    """``a, b and c``."""
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def aligned(table: pd.DataFrame) -> list[str]:
    """A table of text as lines for a terminal."""
    return in_columns(list(table.columns), table.astype(str).to_numpy().tolist())


def first_few(heading: str, names: Sequence[str]) -> Iterator[str]:
    """A sentence with the first few of some names, if there are any."""
    shown = list(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        shown.append(f"{len(names) - _NAMES_SHOWN:,} more")
    if shown:
        yield f"{heading}: {listed(shown)}."
