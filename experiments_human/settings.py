"""A study's settings file: those that every study has, and those of each paradigm."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from experiments_human.options import one_of, setting
from experiments_human.paradigms import PARADIGMS
from experiments_human.paradigms.base import Paradigm
from experiments_human.paradigms.pointing import PointingSettings
from experiments_human.paradigms.verification import VerificationSettings
from stimuli.io.errors import InputError, located
from stimuli.phrase.language import load_language, read_toml

FORMAT_VERSION = 1
ABOUT_THE_COMPUTER = ("fullscreen", "screen", "window_size")
"""The only settings that may change when a session is resumed."""


@dataclass(frozen=True, kw_only=True)
class Settings(VerificationSettings, PointingSettings):
    """The contents of a settings file."""

    mode: str = setting("pointing", one_of(PARADIGMS), f"One of: {', '.join(PARADIGMS)}.")

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """These settings with some others in their place, each checked."""
        readers = {entry.name: entry.metadata["read"] for entry in fields(self)}
        for name in values:
            if name not in readers:
                close = get_close_matches(name.lower(), readers, n=1)
                remedy = f"Did you mean {close[0]}?" if close else "--write-defaults lists all."
                raise InputError(f"there is no setting called {name!r}. {remedy}")
        new = replace(self, **{name: readers[name](name, values[name]) for name in values})
        PARADIGMS[new.mode].check_settings(new)
        return new


def paradigm_of(settings: Settings) -> Paradigm:
    """The kind of trial that these settings choose, in their language."""
    return PARADIGMS[settings.mode](settings, load_language(settings.language))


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
    for entry in fields(settings):
        if note := entry.metadata["note"]:
            lines += ["", f"# {note}"]
        value = json.dumps(getattr(settings, entry.name), ensure_ascii=False)
        lines.append(f"{entry.name} = {value}")
    return "\n".join(lines) + "\n"
