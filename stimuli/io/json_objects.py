"""The objects in JSON as experiments store it: in arrays, on lines, or simply joined."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from stimuli.io.errors import InputError

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[][{])')
_BETWEEN = re.compile(r"[][\s,]*")
_PART_OF_A_VALUE = re.compile(r"[\w.+\\-]*")
_MAX_CUT_OFF = 100
_DECODER = json.JSONDecoder()


class Objects(NamedTuple):
    """Objects by their row: the line that each starts on or, if they share lines, their count."""

    whole: dict[int, dict[str, Any]]
    cut_off: list[int]
    """The rows that break off, as when a browser is closed during an upload."""


def is_json(text: str) -> bool:
    """Whether a text starts like an object, or like an array of them."""
    return bool(_START.match(text))


def json_objects(text: str, path: Path) -> Objects:
    """Every outermost object. Damage other than a row that breaks off is an error."""
    text = text.rstrip()
    found: list[dict[str, Any] | None] = []
    lines, line, previous, end, broken = [], 1, 0, 0, 0
    while (start := _next_start(text, end)) < len(text):
        line += text.count("\n", previous, start)
        lines.append(line)
        previous = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            value, end = None, _end_of_broken(text, start)
            broken += 1
        if not isinstance(value, dict) and not (value is None and _breaks_off(text[start:end])):
            raise not_whole(path, line)
        if broken > _MAX_CUT_OFF:
            raise not_whole(path, line)
        found.append(value)
    rows = lines if len(set(lines)) == len(lines) else range(1, len(lines) + 1)
    numbered = dict(zip(rows, found, strict=True))
    return Objects(
        {row: value for row, value in numbered.items() if value is not None},
        [row for row, value in numbered.items() if value is None],
    )


def not_whole(path: Path, row: int) -> InputError:
    """The error for a row that cannot be read."""
    return InputError(
        f"{path}, row {row}: this is not a whole JSON object. "
        'Mend or remove it. A row looks like {"column": "value"}.'
    )


def _next_start(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _end_of_broken(text: str, start: int) -> int:
    """It reaches to the next line that starts anew, as the next participant's data does."""
    following = re.compile(r"\n[{[]").search(text, start)
    return following.start() if following else len(text)


def _breaks_off(piece: str) -> bool:
    """Whether all that is wrong with an object is that its end is missing."""
    try:
        _DECODER.raw_decode(piece.rstrip())
    except json.JSONDecodeError as error:
        at_the_end = _PART_OF_A_VALUE.fullmatch(error.doc, error.pos)
        return piece[0] == "{" and bool(at_the_end or error.msg.startswith("Unterminated"))
    except (ValueError, RecursionError):
        pass
    return False
