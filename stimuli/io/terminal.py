"""Tables for a terminal."""

from collections.abc import Sequence


def in_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """A table of text as lines."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
