"""With ``--tiny``, a benchmark only shows that it still runs, and its figures mean nothing."""

import sys
from typing import TypeVar

T = TypeVar("T")

TINY = "--tiny" in sys.argv
if TINY:
    sys.argv.remove("--tiny")


def sized(full: T, tiny: T) -> T:
    """Whichever size was asked for."""
    return tiny if TINY else full
