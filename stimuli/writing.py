"""The released name of `stimuli.io.writing`."""

from stimuli.io.terminal import in_columns
from stimuli.io.writing import write_atomically

__all__ = ["in_columns", "write_atomically"]
