"""The one error that users are meant to see: raising it, and showing it."""

import io
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback."""
        return [f"InputError: {self}"]


def check_choice(what: str, value: object, valid: Collection[str]) -> None:
    """Refuse a value that is not among the valid ones, and list those."""
    if not isinstance(value, str) or value not in valid:
        raise InputError(f"unknown {what} {value!r}. Use one of: {', '.join(valid)}.")


def as_spelled_in(names: Collection[str], typed: str) -> str:
    """The name that was typed in any letter case, with hyphens or underscores; or else the text."""
    spellings = {name.lower().replace("-", "_"): name for name in names}
    return spellings.get(typed.lower().replace("-", "_"), typed)


def check_whole_number(what: str, value: object, lowest: int, highest: int) -> None:
    """Refuse anything but a whole number within the limits."""
    if not isinstance(value, int) or isinstance(value, bool) or not lowest <= value <= highest:
        raise InputError(
            f"{what} must be a whole number from {lowest:,} to {highest:,}, not {value!r}."
        )


def check_seed(seed: object) -> None:
    """Refuse what cannot seed a random stream."""
    check_whole_number("the seed", seed, 0, 2**63 - 1)


def check_share(what: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{what} must be from 0 to 1, not {value!r}. Write 0.5 for half.")


@contextmanager
def located(path: object, row: int | None = None) -> Iterator[None]:
    """Put the file and row in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        place = f"{path}" if row is None else f"{path}, row {row}"
        raise InputError(f"{place}: {error}") from None


def exit_status(command: Callable[[], int | None], *, interrupted: str = "Stopped.") -> int:
    """Run a command. What a user can cause ends in one line on standard error, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command() or 0
    except InputError as error:
        message, status = f"error: {error}", 2
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message, status = f"error: {place}{error.strerror or error}.", 1
    except KeyboardInterrupt:
        message, status = interrupted, 130
    print(message, file=sys.stderr)
    return status
