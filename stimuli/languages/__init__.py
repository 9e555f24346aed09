"""What participants read. Each language is one file here, with its words and screen texts."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from string import Formatter
from typing import Any

from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.files import read_toml
from stimuli.languages.texts import Texts

FOLDER = Path(__file__).parent
ENGLISH = "en"
_SLOTS = ("ordinal", "colour", "shape")

Words = tuple[str, ...]


class Phrases(dict[Words, str]):
    """A language for sentence choices needs no phrases, so their lack is found on use."""

    def __init__(self, code: str, phrases: Mapping[Words, str]):
        super().__init__(phrases)
        self.code = code

    def __missing__(self, _: Words) -> str:
        raise InputError(
            f"{self.code}.toml: the words of the phrases are missing. Translate from en.toml."
        )


@dataclass(frozen=True)
class Language:
    """How one language says the phrases, and everything else that a participant reads."""

    code: str
    name: str
    words: dict[str, dict[str, str]]
    """By slot (ordinal, colour, shape), then by English word."""
    phrases: dict[Words, str]
    """By the three English words."""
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
        return _language(code, content)


def make_language(code: str, custom: Mapping[str, Any]) -> Language:
    """A study's language: the entries of its `custom` file, over any built-in ones."""
    if not custom:
        return load_language(code)
    _check_like(dict(custom), _content(ENGLISH))
    built_in = _content(code) if code in installed() else {}
    tables = {name: built_in.get(name, {}) | custom.get(name, {}) for name in (*_SLOTS, "texts")}
    return _language(code, {**built_in, **custom, **tables})


def _content(code: str) -> dict[str, Any]:
    return read_toml(FOLDER / f"{code}.toml")


def _language(code: str, content: dict[str, Any]) -> Language:
    english = _content(ENGLISH)
    _check_like(content, english)
    words = {slot: content.get(slot, {}) for slot in _SLOTS}
    phrases = {}
    if any(words.values()):
        missing = [f"{slot}.{w}" for slot in _SLOTS for w in english[slot] if w not in words[slot]]
        if missing or "phrase" not in content:
            raise InputError(f"{(missing or ['phrase'])[0]} is missing. See {ENGLISH}.toml.")
        phrases = {phrase: _say(phrase, content) for phrase in product(*words.values())}
    if len({split(text) for text in phrases.values()}) < len(phrases):
        raise InputError("two phrases read the same. Give each word its own translation.")
    built_in = _content(code)["texts"] if code in installed() else {}
    texts = Texts(code, content.get("texts", {}), built_in, english["texts"])
    return Language(code, content.get("name", code), words, Phrases(code, phrases), texts)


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
    """Refuse a table with an entry that the model lacks, or a text with other {blanks}."""
    if type(content) is not type(model):
        raise InputError(f"{name} is of the wrong kind. See {ENGLISH}.toml.")
    if isinstance(model, dict):
        if not name:
            forms = model["ordinal"] | model["colour"] | model["shape"]
            model = model | {"agreement": dict.fromkeys(model["shape"], forms)}
        for key, entry in content.items():
            check_choice("entry", key, list(model))
            _check_like(entry, model[key], f"{name}.{key}".lstrip("."))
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
