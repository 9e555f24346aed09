"""The one error that users are meant to see."""

from collections.abc import Collection


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""


def check_choice(what: str, value: object, valid: Collection[str]) -> None:
    """Refuse a value that is not among the valid ones, and list those."""
    if not isinstance(value, str) or value not in valid:
        raise InputError(f"unknown {what} {value!r}. Use one of: {', '.join(valid)}.")


def check_whole_number(what: str, value: object, lowest: int, highest: int) -> None:
    """Refuse anything but a whole number within the limits."""
    if not isinstance(value, int) or isinstance(value, bool) or not lowest <= value <= highest:
        raise InputError(
            f"{what} must be a whole number from {lowest:,} to {highest:,}, not {value!r}."
        )
