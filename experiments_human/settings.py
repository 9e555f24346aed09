"""What a lab can change. Each setting is declared once, with its default, check and explanation."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from experiments_human.keys import ANSWER_KEYS
from stimuli.io.errors import InputError, check_choice, check_whole_number, located
from stimuli.phrase.drawing import INK, RADIUS
from stimuli.phrase.items import MODES
from stimuli.phrase.language import ENGLISH, installed, read_toml
from stimuli.phrase.trials import COLOURS, PICTURE_LENGTH
from stimuli.responses import DEFAULT_GROUP

FORMAT_VERSION = 1
ABOUT_THE_COMPUTER = ("fullscreen", "screen", "window_size")
"""The only settings that may change when a session is resumed."""

Reader = Callable[[str, Any], Any]
"""Takes a setting's name and what the user wrote. Returns the value, or refuses it."""


def _one_of(valid: Collection[str]) -> Reader:
    def read(name: str, value: Any) -> str:
        word = str(value).strip().lower()
        check_choice(name, word, valid)
        return word

    return read


def _whole(lowest: int, highest: int) -> Reader:
    def read(name: str, value: Any) -> int:
        check_whole_number(name, value, lowest, highest)
        return value

    return read


def _number(lowest: float, highest: float) -> Reader:
    def read(name: str, value: Any) -> float:
        if type(value) not in (int, float) or not lowest <= value <= highest:
            raise InputError(
                f"{name} must be a number from {lowest} to {highest}, not {value!r}. "
                "Write it without quotes or a unit."
            )
        return float(value)

    return read


def _text(pattern: str, wanted: str) -> Reader:
    def read(name: str, value: Any) -> str:
        if not isinstance(value, str) or not re.fullmatch(pattern, value.strip(), re.DOTALL):
            raise InputError(f"{name} must be {wanted}, in quotes, not {value!r:.40}.")
        return value.strip()

    return read


def _list_of(count: int, read_one: Reader) -> Reader:
    def read(name: str, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or len(value) != count:
            raise InputError(f"{name} must list {count} values in [brackets], not {value!r}.")
        return tuple(read_one(name, one) for one in value)

    return read


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, without quotes, not {value!r}.")
    return value


_key = _one_of(ANSWER_KEYS)
_colour = _text("#[0-9a-fA-F]{6}", "a colour such as #1f4fd8")
_group = _text(r"\w[\w .+-]{0,39}", "a name of up to 40 letters, digits, spaces and hyphens")
_consent = _text(".{0,20000}", "a text of at most 20,000 characters")


def _setting(default: Any, read: Reader, note: str = "") -> Any:
    return field(default=default, metadata={"read": read, "note": note})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The contents of a settings file."""

    language: str = _setting(ENGLISH, _one_of(installed()), f"One of: {', '.join(installed())}.")
    mode: str = _setting(MODES[0], _one_of(MODES), f"One of: {', '.join(MODES)}.")
    group: str = _setting(DEFAULT_GROUP, _group, "What the report calls these participants.")
    consent: str = _setting(
        "", _consent, 'Your own consent text, between """three quotes""". Empty: the built-in one.'
    )

    practice_trials: int = _setting(6, _whole(0, 40), "Trials with feedback, before the test.")
    blocks: int = _setting(4, _whole(1, 100), "The items are spread over this many blocks.")
    seed: int = _setting(0, _whole(0, 10**9), "With the ID and session, this fixes the order.")

    fixation_seconds: float = _setting(0.5, _number(0, 10), "The cross before each trial.")
    timeout_seconds: float = _setting(15.0, _number(0, 600), "The time to answer. 0: no limit.")
    echo_seconds: float = _setting(0.3, _number(0, 10), "How long a given answer stays marked.")
    feedback_seconds: float = _setting(1.5, _number(0, 10), "In practice, and after a timeout.")

    use_keys: bool = _setting(True, _switch, "false: answers are given with the mouse only.")
    position_keys: tuple[str, ...] = _setting(
        tuple("12345678"), _list_of(PICTURE_LENGTH, _key), "Pointing: the shapes, then 'not there'."
    )
    absent_key: str = _setting("0", _key)
    yes_key: str = _setting("j", _key, "Verification.")
    no_key: str = _setting("f", _key)
    label_positions: bool = _setting(
        False, _switch, "Print each key under its shape. Digits there invite the linear reading."
    )

    fullscreen: bool = _setting(True, _switch, "The whole screen, or a window of this size.")
    window_size: tuple[int, int] = _setting((1024, 768), _list_of(2, _whole(480, 8000)))
    screen: int = _setting(1, _whole(1, 16), "Which monitor, counting from 1.")

    background: str = _setting("#f5f5f2", _colour, "Colours.")
    text: str = _setting("#1d2129", _colour)
    blue: str = _setting(INK["blue"], _colour)
    green: str = _setting(INK["green"], _colour)
    red: str = _setting(INK["red"], _colour)
    shape_size: float = _setting(
        2 * RADIUS, _number(0.3, 0.8), "A shape's width, where neighbours are 1 apart."
    )

    @property
    def ink(self) -> dict[str, str]:
        """The colour on screen for each colour word."""
        return {colour: getattr(self, colour) for colour in COLOURS}

    @property
    def answer_keys(self) -> dict[str, str]:
        """The key for each response of this mode, if keys are used."""
        if not self.use_keys:
            return {}
        if self.mode == "verification":
            return {"no": self.no_key, "yes": self.yes_key}
        positions = {str(place): key for place, key in enumerate(self.position_keys, start=1)}
        return positions | {"absent": self.absent_key}

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """These settings with some others in their place, each checked."""
        readers = {setting.name: setting.metadata["read"] for setting in fields(self)}
        for name in values:
            if name not in readers:
                close = get_close_matches(name.lower(), readers, n=1)
                remedy = f"Did you mean {close[0]}?" if close else "--write-defaults lists all."
                raise InputError(f"there is no setting called {name!r}. {remedy}")
        new = replace(self, **{name: readers[name](name, values[name]) for name in values})
        _check_distinct("key", list(new.answer_keys.values()))
        for colours in (new.ink.values(), [new.text]):
            _check_distinct("colour", [colour.lower() for colour in (new.background, *colours)])
        return new


def read_settings(path: Path | str) -> dict[str, Any]:
    """The settings that a TOML file gives, checked. It need not give all."""
    values = read_toml(Path(path))
    with located(path):
        version = values.pop("format_version", FORMAT_VERSION)
        if str(version) != str(FORMAT_VERSION):
            raise InputError(
                f"format_version is {version!r}, but this cogmodel reads {FORMAT_VERSION}. "
                "Upgrade cogmodel, or start from a new file made with --write-defaults."
            )
        checked = Settings().changed(values)
    return {name: getattr(checked, name) for name in values}


def settings_text(settings: Settings) -> str:
    """A settings file with an explanation above each entry."""
    lines = [
        "# Settings for python -m experiments_human. A line that you remove keeps its default.",
        f"format_version = {FORMAT_VERSION}",
    ]
    for setting in fields(settings):
        if note := setting.metadata["note"]:
            lines += ["", f"# {note}"]
        value = json.dumps(getattr(settings, setting.name), ensure_ascii=False)
        lines.append(f"{setting.name} = {value}")
    return "\n".join(lines) + "\n"


def _check_distinct(what: str, values: list[str]) -> None:
    for value in values:
        if values.count(value) > 1:
            raise InputError(f"the {what} {value!r} is used for two things. Change one of them.")
