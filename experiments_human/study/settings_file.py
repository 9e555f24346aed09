"""A study's settings file: those that every study has, and those of each paradigm."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from experiments_human.paradigms import PARADIGMS
from experiments_human.paradigms.base import SessionParadigm
from experiments_human.settings.common import FONT_SUFFIXES, Settings
from experiments_human.settings.declaration import Reader, one_of
from experiments_human.settings.questions import EXAMPLES, QuestionError, row_of
from stimuli.io.errors import InputError, located
from stimuli.io.files import read_toml
from stimuli.io.frames import ITEMS, TableLike, as_source, is_data_frame
from stimuli.io.tables import read_text
from stimuli.languages import installed, make_language

FORMAT_VERSION = 1
FILE_NAME = "settings.toml"
_OWN_TEXTS = ("consent", "assent", "instructions", "debriefing")
ABOUT_THE_COMPUTER = ("fullscreen", "screen", "window_size", "font", "speaker")
"""The only settings that may change when a session is resumed."""


def make_settings(**values: Any) -> Settings:
    """The settings of the paradigm that `mode` names: these values, checked, and its defaults.

    Those of other paradigms are checked and passed over, so that one file can serve several modes.
    """
    mode = one_of(PARADIGMS)("mode", values.get("mode", Settings.mode))
    paradigm, checked = PARADIGMS[mode], _checked(values, mode)
    own = {entry.name for entry in fields(paradigm.settings_class)}
    settings = paradigm.settings_class(**{name: checked[name] for name in checked.keys() & own})
    paradigm.check_settings(settings)
    return settings


def _checked(values: Mapping[str, Any], mode: str) -> dict[str, Any]:
    """Each value as this mode reads it, or else as the first paradigm does that has the setting."""
    readers: dict[str, Reader] = {}
    for paradigm in (PARADIGMS[mode], *PARADIGMS.values()):
        for entry in fields(paradigm.settings_class):
            readers.setdefault(entry.name, entry.metadata["read"])
    for name in values:
        if name not in readers:
            close = get_close_matches(name.lower(), readers, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "--write-defaults lists all."
            raise InputError(f"there is no setting called {name!r}. {remedy}")
    return {name: readers[name](name, value) for name, value in values.items()}


def paradigm_of(settings: Settings, language: Mapping[str, Any] | None = None) -> SessionParadigm:
    """The kind of trial that these settings choose. `language` is the study's own file."""
    return PARADIGMS[settings.mode](settings, make_language(settings.language, language or {}))


def settings_file(source: Path | str) -> Path:
    """The settings file itself, or the one in a study's folder."""
    return Path(source, FILE_NAME) if Path(source).is_dir() else Path(source)


def read_settings(source: Path | str) -> dict[str, Any]:
    """The settings that a TOML file gives, checked. It need not give all.

    Texts in files of their own are read, and the names of other files become whole paths.
    """
    path = settings_file(source)
    values = read_toml(path)
    try:
        version = values.pop("format_version", FORMAT_VERSION)
        if str(version) != str(FORMAT_VERSION):
            raise InputError(
                f"format_version is {version!r}, but this cogmodel reads {FORMAT_VERSION}. "
                "Upgrade cogmodel, or start from a new file made with --write-defaults."
            )
        folder = path.absolute().parent
        values = {name: _resolved(name, value, folder) for name, value in values.items()}
        checked = make_settings(**values)
        if checked.language not in installed() and not language_file(path, checked.language):
            raise InputError(
                f"unknown language {checked.language!r}. Use one of {', '.join(installed())}, "
                f"or put {checked.language}.toml beside this file."
            )
    except QuestionError as error:
        with located(path, row_of(read_text(path), error.place, error.entry)):
            raise
    except InputError:
        with located(path):
            raise
    return _checked(values, checked.mode)


def given_settings(
    settings: Path | str | None = None,
    *,
    language: str | None = None,
    mode: str | None = None,
    items: "TableLike | None" = None,
    windowed: bool = False,
) -> dict[str, Any]:
    """The settings that the user gave: those of the file, and over them the flags."""
    if is_data_frame(items):
        items = ITEMS
    elif items is not None and not isinstance(items, str):
        items = str(as_source(items))
    flags = {
        "language": language,
        "mode": mode,
        "items": str(items) if items else None,
        "fullscreen": False if windowed else None,
    }
    from_file = read_settings(settings) if settings else {}
    return from_file | {name: value for name, value in flags.items() if value is not None}


def own_language(path: Path, code: str) -> dict[str, Any]:
    """What the language's file beside these settings holds, checked. Empty if there is none."""
    if not (file := language_file(path, code)):
        return {}
    content = read_toml(file)
    with located(file):
        make_language(code, content)
    return content


def settings_text(settings: Settings) -> str:
    """A settings file for one mode, with an explanation above each entry."""
    lines = [
        "# Settings for python -m experiments_human. A line that you remove keeps its default.",
        f"format_version = {FORMAT_VERSION}",
    ]
    modes = f"One of: {', '.join(PARADIGMS)}."
    for entry in fields(settings):
        if note := modes if entry.name == "mode" else entry.metadata["note"]:
            lines += ["", *textwrap.wrap(note, 100, initial_indent="# ", subsequent_indent="# ")]
        if entry.name != "questions":
            lines.append(_assignment(entry.name, getattr(settings, entry.name)))
    for question in settings.questions:
        given = {name: value for name, value in asdict(question).items() if value not in (None, ())}
        lines += ["", "[[questions]]", *map(_assignment, given, given.values())]
    return "\n".join([*lines, "", "" if settings.questions else EXAMPLES])


def _assignment(name: str, value: object) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"


def language_file(path: Path, code: str) -> Path | None:
    """The one beside `path`. Settings that a lab named after their language are not meant."""
    named = (file for file in sorted(path.parent.glob("*.toml")) if file.stem.lower() == code)
    return next(
        (file for file in named if "language" not in read_toml(file) and file != path), None
    )


def _resolved(name: str, value: Any, folder: Path) -> Any:
    """A setting that names a file means one in the study's folder."""
    if not isinstance(value, str):
        return value
    value = value.strip()
    if name in _OWN_TEXTS and _names_a_document(value, folder):
        if not value.lower().endswith((".txt", ".md")):
            raise InputError(f"{name} cannot be read from {value}. Save it as plain text (.txt).")
        if not (words := read_text(folder / value, 2**20)).strip():
            raise InputError(f"{name} names {value}, which is empty. Save the text in it.")
        return unicodedata.normalize("NFC", words)
    is_font_file = name == "font" and value.lower().endswith(FONT_SUFFIXES)
    if is_font_file or (name == "media" and value) or (name == "items" and Path(value).suffix):
        return str(folder / value)
    return value


def _names_a_document(value: str, folder: Path) -> bool:
    """A sentence may end in a file's name too, but has more words and is not in the folder."""
    if not re.fullmatch(r".{1,80}\.(txt|md|docx?|odt|rtf|pdf|html?)", value, re.IGNORECASE):
        return False
    return len(value.split()) <= 3 or (folder / value).is_file()
