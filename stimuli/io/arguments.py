"""The arguments of public functions, as a script or a notebook gives them."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def takes_numpy_numbers(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Let a number from a DataFrame, such as a run's, serve as a plain one does."""
    call: Callable[..., _Result] = function

    @wraps(function)
    def converted(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        return call(*map(plain, arguments), **{n: plain(v) for n, v in options.items()})

    return converted


def as_list(values: Any) -> list[Any]:
    """One value or several, NumPy's included, as a plain list."""
    is_one = isinstance(values, str) or is_data_frame(values) or not isinstance(values, Iterable)
    return list(map(plain, [values] if is_one else values))


def is_data_frame(value: object) -> bool:
    """This does not import pandas, which is slow to load."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def plain(value: Any) -> Any:
    """NumPy's scalars as Python's. This does not import NumPy, which is slow to load."""
    numpy = sys.modules.get("numpy")
    return value.item() if numpy and isinstance(value, numpy.generic) else value
