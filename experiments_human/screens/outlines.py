"""Polygons and places on the stage, and the symbols that stand in for words."""

from functools import cache
from math import atan2, cos, pi, sin

from experiments_human.screens.display import REPLAY, Point

Outline = tuple[Point, ...]


def spread(count: int, step: float) -> list[float]:
    """Evenly spaced places around 0."""
    return [(index - (count - 1) / 2) * step for index in range(count)]


@cache
def rounded(width: float, height: float, radius: float) -> tuple[Point, ...]:
    """A rectangle with round corners, which is a circle if the radius is half of each side."""
    corners = []
    for quarter, (right, up) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        x, y = right * (width / 2 - radius), up * (height / 2 - radius)
        angles = ((quarter + (step + 0.5) / 24) * pi / 2 for step in range(24))
        corners += [(x + radius * cos(angle), y + radius * sin(angle)) for angle in angles]
    return tuple(corners)


def arrow(dx: int, dy: int) -> tuple[Point, ...]:
    """As on an arrow key. Not every font has one."""
    half = ((-0.34, 0.05), (0.06, 0.05), (0.06, 0.2))
    outline = (*half, (0.36, 0), *((along, -across) for along, across in reversed(half)))
    return tuple((along * dx - across * dy, along * dy + across * dx) for along, across in outline)


def _bar(start: Point, end: Point) -> Outline:
    (x, y), (end_x, end_y) = start, end
    angle = atan2(end_y - y, end_x - x)
    dx, dy = 0.07 * cos(angle), 0.07 * sin(angle)
    return (
        *((x - dx - dy, y - dy + dx), (end_x + dx - dy, end_y + dy + dx)),
        *((end_x + dx + dy, end_y + dy - dx), (x - dx + dy, y - dy - dx)),
    )


def _wave(radius: float) -> Outline:
    angles = [(step - 8) * pi / 32 for step in range(17)]
    ring = [(radius, angle) for angle in angles] + [
        (radius - 0.07, angle) for angle in angles[::-1]
    ]
    return tuple((length * cos(angle), length * sin(angle)) for length, angle in ring)


_CROSS = (_bar((-0.28, -0.28), (0.28, 0.28)), _bar((-0.28, 0.28), (0.28, -0.28)))
_CONE = ((-0.42, -0.14), (-0.42, 0.14), (-0.24, 0.14), (0, 0.34), (0, -0.34), (-0.24, -0.14))
SYMBOLS: dict[str, tuple[Outline, ...]] = {
    "yes": (_bar((-0.34, 0), (-0.11, -0.24)), _bar((-0.11, -0.24), (0.36, 0.26))),
    "no": _CROSS,
    "absent": _CROSS,
    "go_on": (arrow(1, 0),),
    "back": (arrow(-1, 0),),
    REPLAY: (_CONE, _wave(0.24), _wave(0.42)),
}
"""By the response that each stands for, in a box that is 1 wide."""
