"""What participants read. Each language is one file here, with its words and screen texts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.files import read_toml
from stimuli.languages.texts import Texts
from stimuli.languages.wording import ENGLISH, ENTRIES, Wording, from_format_1

FOLDER = Path(__file__).parent
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Language:
    """How one language says the phrases, and everything else that a participant reads."""

    code: str
    name: str
    wording: Wording
    texts: Texts

    def online(self, *, tablet: bool = False) -> "Language":
        """With the wording that a browser needs."""
        return replace(self, texts=self.texts.online(tablet=tablet))


def installed() -> list[str]:
    """The codes of the languages that have a file, English first."""
    return sorted((path.stem for path in FOLDER.glob("*.toml")), key=lambda c: (c != ENGLISH, c))


@cache
def load_language(code: str) -> Language:
    """A built-in language."""
    check_choice("language", code, installed())
    content = _content(code)
    with located(FOLDER / f"{code}.toml"):
        return _language(code, content, content.get("texts", {}))


def make_language(code: str, custom: Mapping[str, Any]) -> Language:
    """A study's language: the entries of its `custom` file, over any built-in ones."""
    if not custom:
        return load_language(code)
    if code not in installed():
        return _language(code, custom, {})
    built_in = load_language(code)
    own = _language(code, {"name": built_in.name, **custom}, built_in.texts)
    return replace(own, wording=own.wording.over(built_in.wording))


def find_language(name: str | Path, folder: Path | None = None) -> Language:
    """A language by its file or its code. A study's `folder` may have a file of that code."""
    file = Path(name)
    if file.suffix.lower() != ".toml":
        code = str(name).lower()
        if folder is None or not (file := folder / f"{code}.toml").is_file():
            return load_language(code)
    content = read_toml(file)
    with located(file):
        return make_language(file.stem.lower(), content)


def _content(code: str) -> dict[str, Any]:
    return read_toml(FOLDER / f"{code}.toml")


def _language(code: str, content: Mapping[str, Any], built_in: Mapping[str, str]) -> Language:
    if (version := content.get("format_version", 1)) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"format_version is {version}, but this cogmodel reads up to {FORMAT_VERSION}. "
            "Upgrade cogmodel."
        )
    content = from_format_1(content) if version == 1 else content
    english = _content(ENGLISH)["texts"]
    for entry in content:
        check_choice("entry", entry, ("format_version", "name", *ENTRIES, "texts"))
    name, texts = content.get("name", code), content.get("texts", {})
    _check_like({"name": name, "texts": texts}, {"name": "", "texts": english})
    return Language(code, name, Wording.read(code, content), Texts(code, texts, built_in, english))


def _check_like(content: Any, model: Any, name: str = "") -> None:
    """Refuse a table with an entry that the model lacks, or a text with other {blanks}."""
    if type(content) is not type(model):
        raise InputError(f"{name} is of the wrong kind. See {ENGLISH}.toml.")
    if isinstance(model, dict):
        for key, entry in content.items():
            check_choice("entry", key, list(model))
            _check_like(entry, model[key], f"{name}.{key}".lstrip("."))
    elif _blanks(content) != _blanks(model):
        wanted = ", ".join(f"{{{blank}}}" for blank in sorted(_blanks(model))) or "none"
        raise InputError(f"{name} must have the same blanks in braces as in English: {wanted}.")


def _blanks(text: str) -> set[str]:
    try:
        return {blank for _, blank, _, _ in Formatter().parse(text) if blank is not None}
    except ValueError:
        raise InputError(f"a brace is not closed in {text!r}. Close or remove it.") from None
