"""Describing a parameter once, although several public functions take it."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_ARGS = re.compile(r"^Args:\n((?: {4}.*\n?)+)", re.MULTILINE)


def described_parameters(thing: object) -> dict[str, str]:
    """The entries under ``Args:`` in a docstring, each with its name in front."""
    section = _ARGS.search(inspect.getdoc(thing) or "")
    entries = re.split(r"\n(?=\S)", textwrap.dedent(section[1]).strip()) if section else []
    return {entry.partition(":")[0]: entry for entry in entries}


def shares_parameters(source: object) -> Callable[[_Function], _Function]:
    """Complete a function's ``Args:`` from those of `source`, in the order of its signature."""

    def complete(function: _Function) -> _Function:
        known = described_parameters(source) | described_parameters(function)
        entries = [known[name] for name in inspect.signature(function).parameters if name in known]
        section = "Args:\n" + textwrap.indent("\n".join(entries), "    ") + "\n"
        function.__doc__ = _ARGS.sub(lambda _: section, inspect.getdoc(function) or "")
        return function

    return complete
