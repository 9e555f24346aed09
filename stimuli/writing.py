"""The released name of `stimuli.io.writing`."""

from stimuli.io.writing import in_columns, write_atomically

__all__ = ["in_columns", "write_atomically"]
