"""The languages of the task. Each is one file in `languages/`, with its words and screen texts."""

import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from string import Formatter
from typing import Any

from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.tables import read_text

FOLDER = Path(__file__).with_name("languages")
ENGLISH = "en"
_SLOTS = ("ordinal", "colour", "shape")

Words = tuple[str, ...]


@dataclass(frozen=True)
class Language:
    """How one language says the phrases, and everything else that a participant reads."""

    code: str
    name: str
    words: dict[str, dict[str, str]]
    """By slot (ordinal, colour, shape), then by English word."""
    phrases: dict[Words, str]
    """By the three English words."""
    texts: dict[str, str]


def installed() -> list[str]:
    """The codes of the languages that have a file, English first."""
    return sorted((path.stem for path in FOLDER.glob("*.toml")), key=lambda c: (c != ENGLISH, c))


@cache
def load_language(code: str) -> Language:
    """Read a language's file, which must have everything that the English one has."""
    check_choice("language", code, installed())
    path = FOLDER / f"{code}.toml"
    content = read_toml(path)
    with located(path):
        _check_like(content, read_toml(FOLDER / f"{ENGLISH}.toml"))
        words = {slot: content[slot] for slot in _SLOTS}
        phrases = {english: _say(english, content) for english in product(*words.values())}
        if len({split(text) for text in phrases.values()}) < len(phrases):
            raise InputError("two phrases read the same. Give each word its own translation.")
    return Language(code, content["name"], words, phrases, content["texts"])


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, with its accents composed, because PsychoPy drops loose ones."""
    try:
        return tomllib.loads(unicodedata.normalize("NFC", read_text(path, 2**20)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: {error}. Write each line as name = value, with text in straight quotes, "
            "true and false in lower case, and a point in numbers such as 0.5."
        ) from None


def split(phrase: str) -> Words:
    """A phrase's words, whatever its letter case and spacing."""
    return tuple(unicodedata.normalize("NFC", phrase).lower().split())


def to_english(phrase: str) -> Words | None:
    """The English words of a phrase in any installed language, if it is one."""
    return _meanings().get(split(phrase))


def closest_language(phrase: str) -> Language:
    """The language that knows most of a faulty phrase's words."""

    def known(language: Language) -> int:
        return len(set(split(phrase)) & set(split(" ".join(language.phrases.values()))))

    return max(map(load_language, installed()), key=known)


@cache
def _meanings() -> dict[Words, Words]:
    return {
        split(text): english
        for code in installed()
        for english, text in load_language(code).phrases.items()
    }


def _say(english: Words, content: dict[str, Any]) -> str:
    agreeing = content.get("agreement", {}).get(english[-1], {})
    slots = zip(_SLOTS, english, strict=True)
    return content["phrase"].format_map({s: agreeing.get(w, content[s][w]) for s, w in slots})


def _check_like(content: Any, model: Any, name: str = "") -> None:
    """Refuse a table that lacks an entry of the model, or a text with other {blanks}."""
    if type(content) is not type(model):
        raise InputError(f"{name} is missing or of the wrong kind. See {ENGLISH}.toml.")
    if isinstance(model, dict):
        for key in content:
            check_choice("entry", key, list(model) if name else [*model, "agreement"])
        for key, entry in model.items():
            _check_like(content.get(key), entry, f"{name}.{key}".lstrip("."))
    elif isinstance(model, str) and _blanks(content) != _blanks(model):
        wanted = ", ".join(f"{{{blank}}}" for blank in sorted(_blanks(model))) or "none"
        raise InputError(f"{name} must have the same blanks in braces as in English: {wanted}.")
    elif isinstance(model, int) and content != model:
        raise InputError(f"{name} is {content}, but this cogmodel reads {model}. Upgrade cogmodel.")


def _blanks(text: str) -> set[str]:
    try:
        return {blank for _, blank, _, _ in Formatter().parse(text) if blank is not None}
    except ValueError:
        raise InputError(f"a brace is not closed in {text!r}. Close or remove it.") from None
