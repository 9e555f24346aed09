"""The released name of `stimuli.io.errors`."""

from stimuli.io.errors import (
    InputError,
    check_choice,
    check_seed,
    check_share,
    check_whole_number,
    exit_status,
    located,
)

__all__ = [
    "InputError",
    "check_choice",
    "check_seed",
    "check_share",
    "check_whole_number",
    "exit_status",
    "located",
]
