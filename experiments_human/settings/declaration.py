"""How a setting is declared, with its default, check and explanation."""

import re
from collections.abc import Callable, Collection
from dataclasses import field
from typing import Any

from experiments_human.keys import ANSWER_KEYS
from stimuli.io.errors import InputError, check_choice, check_whole_number

Reader = Callable[[str, Any], Any]
"""Takes a setting's name and what the user wrote. Returns the value, or refuses it."""


def word(name: str, value: Any) -> str:
    return re.sub(r"[ _]+", "-", str(value).strip().lower())


def one_of(valid: Collection[str]) -> Reader:
    def read(name: str, value: Any) -> str:
        check_choice(name, word(name, value), valid)
        return word(name, value)

    return read


def or_empty(read: Reader, empty: Any = "") -> Reader:
    """For a setting that may also be left empty."""
    return lambda name, value: empty if value in ("", [], ()) else read(name, value)


def whole(lowest: int, highest: int) -> Reader:
    def read(name: str, value: Any) -> int:
        check_whole_number(name, value, lowest, highest)
        return value

    return read


def number(lowest: float, highest: float) -> Reader:
    def read(name: str, value: Any) -> float:
        if type(value) not in (int, float) or not lowest <= value <= highest:
            raise InputError(
                f"{name} must be a number from {lowest} to {highest}, not {value!r}. "
                "Write it without quotes or a unit."
            )
        return float(value)

    return read


def matching(pattern: str, wanted: str) -> Reader:
    def read(name: str, value: Any) -> str:
        if not isinstance(value, str) or not re.fullmatch(pattern, value.strip(), re.DOTALL):
            raise InputError(f"{name} must be {wanted}, in quotes, not {value!r:.40}.")
        return value.strip()

    return read


def list_of(count: int, read_one: Reader, most: int = 0) -> Reader:
    wanted = f"{count} to {most}" if most else count

    def read(name: str, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or not count <= len(value) <= (most or count):
            raise InputError(f"{name} must list {wanted} values in [brackets], not {value!r}.")
        return tuple(read_one(name, one) for one in value)

    return read


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, without quotes, not {value!r}.")
    return value


key = one_of(ANSWER_KEYS)
colour = matching("#[0-9a-fA-F]{6}", "a colour such as #1f4fd8")


def setting(default: Any, read: Reader, note: str = "") -> Any:
    """A field of a settings class. `note` stands above it in a written file."""
    return field(default=default, metadata={"read": read, "note": note})


def check_distinct(what: str, values: list[str]) -> None:
    """Refuse a key or a colour that has two jobs."""
    for value in values:
        if values.count(value) > 1:
            raise InputError(f"the {what} {value!r} is used for two things. Change one of them.")
