"""The arguments of public functions, as a script or a notebook gives them."""

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from stimuli.io.errors import InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def refuses_unknown_options(
    function: Callable[_Arguments, _Result],
) -> Callable[_Arguments, _Result]:
    """Make a misspelled option an `InputError`, as a wrong value is, and not a `TypeError`."""
    known = inspect.signature(function).parameters.keys()

    @wraps(function)
    def checked(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if unknown := options.keys() - known:
            raise InputError(f"there is no option {min(unknown)!r} here. Check its spelling.")
        return function(*arguments, **options)

    return checked


def takes_numpy_numbers(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Let a number from a DataFrame, such as a run's, serve as a plain one does."""
    call: Callable[..., _Result] = function

    @wraps(function)
    def converted(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        return call(*map(_plain, arguments), **{n: _plain(v) for n, v in options.items()})

    return converted


def as_list(values: Any) -> list[Any]:
    """One value or several, NumPy's included, as a plain list."""
    several = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    return list(map(_plain, several))


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's. This does not import NumPy, which is slow to load."""
    numpy = sys.modules.get("numpy")
    return value.item() if numpy and isinstance(value, numpy.generic) else value
