"""The released name of `stimuli.io.tables`."""

from stimuli.io.tables import Row, read_table, read_text

__all__ = ["Row", "read_table", "read_text"]
