"""How a language says a phrase such as *second blue ball*: its words, order and agreement."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import permutations, product
from string import Formatter
from typing import Any

from stimuli.io.errors import InputError

ENGLISH = "en"
MOST_ADJECTIVES = 2
SLOTS = ("ordinal", "adjectives", "noun")
"""The blanks of a language file's `phrase`."""
_WORD_TABLES = ("ordinal", "adjective", "noun")
ENTRIES = ("phrase", *_WORD_TABLES, "gender", "agreement")
"""The part of a language file that makes a `Wording`."""

Words = tuple[str, ...]
Meaning = tuple[str, Words, str]
"""A phrase as an item list has it: an ordinal, its adjectives and a noun."""


@dataclass(frozen=True)
class Wording:
    """The entries of a language file, by the words of item lists. English needs none."""

    code: str = ENGLISH
    phrase: str = "{ordinal} {adjectives} {noun}"
    ordinal: Mapping[str, str] = field(default_factory=dict)
    adjective: Mapping[str, str] = field(default_factory=dict)
    noun: Mapping[str, str] = field(default_factory=dict)
    gender: Mapping[str, str] = field(default_factory=dict)
    agreement: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By gender, the forms that differ from those above."""

    @classmethod
    def read(cls, code: str, content: Mapping[str, Any]) -> "Wording":
        """Check the entries of one file. A word that it lacks is an error only once it is said."""
        for name in (*_WORD_TABLES, "gender"):
            _check_table(name, content.get(name, {}))
        if not isinstance(agreement := content.get("agreement", {}), dict):
            raise InputError("agreement is of the wrong kind. See es.toml.")
        for gender, forms in agreement.items():
            _check_table(f"agreement.{gender}", forms)
        tables = {name: content[name] for name in ENTRIES[1:] if name in content}
        wording = cls(code, content.get("phrase", ""), **tables)
        if "phrase" in content and sorted(wording.order) != sorted(SLOTS):
            raise InputError(f"phrase must have each blank of {cls.phrase!r} once, in any order.")
        wording._check_distinct()
        return wording

    @property
    def order(self) -> Words:
        """The slots from first to last."""
        try:
            return tuple(name for _, name, _, _ in Formatter().parse(self.phrase) if name)
        except (TypeError, ValueError):
            return ()

    def say(self, phrase: Meaning) -> str:
        """The phrase as participants read it."""
        space = " " if " " in self.phrase else ""
        parts = {slot: space.join(words) for slot, words in self.parts(phrase).items()}
        return " ".join(self.phrase.format_map(parts).split())

    def words(self, phrase: Meaning) -> Words:
        """A word for each of the phrase's, in this language's order."""
        return tuple(word for words in self.parts(phrase).values() for word in words)

    def parts(self, phrase: Meaning) -> dict[str, Words]:
        """The words in each slot. The adjective that is next to the noun stays next to it."""
        ordinal, adjectives, noun = phrase
        if not (order := self.order):
            raise InputError(f"{self.code}.toml: phrase is missing. See {ENGLISH}.toml.")
        if order.index("noun") < order.index("adjectives"):
            adjectives = adjectives[::-1]
        parts = {
            "noun": (self._form("noun", noun, noun),),
            "ordinal": (self._form("ordinal", ordinal, noun),),
            "adjectives": tuple(self._form("adjective", word, noun) for word in adjectives),
        }
        return {slot: parts[slot] for slot in order}

    def knows(self, phrase: Meaning) -> bool:
        """Whether each of the phrase's words has an entry."""
        ordinal, adjectives, noun = phrase
        return ordinal in self.ordinal and noun in self.noun and {*adjectives} <= {*self.adjective}

    def meanings(self) -> dict[Words, Meaning]:
        """Every phrase that the entries allow, by its `split` text."""
        counts = range(MOST_ADJECTIVES + 1)
        adjectives = [some for count in counts for some in permutations(self.adjective, count)]
        phrases = product(self.ordinal, adjectives, self.noun)
        return {split(self.say(phrase)): phrase for phrase in phrases}

    def only(self, words: Collection[str]) -> "Wording":
        """Without the entries that phrases of these words do not need."""

        def kept(table: Mapping[str, str]) -> dict[str, str]:
            return {word: entry for word, entry in table.items() if word in words}

        tables = {name: kept(getattr(self, name)) for name in (*_WORD_TABLES, "gender")}
        agreement = {gender: kept(forms) for gender, forms in self.agreement.items()}
        return Wording(self.code, self.phrase, **tables, agreement=agreement)

    def over(self, built_in: "Wording") -> "Wording":
        """A study's entries over the built-in ones, whose grammar a word loses if it is changed."""
        words, changed = {}, set()
        for name in _WORD_TABLES:
            own, usual = getattr(self, name), getattr(built_in, name)
            words[name] = usual | own
            changed |= {word for word in own if own[word] != usual.get(word)}
        kept = built_in.only({word for table in words.values() for word in table} - changed)
        agreement = {
            gender: {**kept.agreement.get(gender, {}), **self.agreement.get(gender, {})}
            for gender in {**kept.agreement, **self.agreement}
        }
        gender = {**kept.gender, **self.gender}
        phrase = self.phrase or built_in.phrase
        return Wording(self.code, phrase, **words, gender=gender, agreement=agreement)

    def _form(self, table: str, word: str, noun: str) -> str:
        entries = getattr(self, table)
        if word not in entries and self.code != ENGLISH:
            raise InputError(
                f'{self.code}.toml: {table}.{word} is missing. Add the line {word} = "…" under '
                f"[{table}] in the study's {self.code}.toml."
            )
        if self.agreement and noun not in self.gender:
            raise InputError(
                f"{self.code}.toml: gender.{noun} is missing, so other words cannot agree with it. "
                f'Add a line such as {noun} = "{next(iter(self.agreement))}" under [gender].'
            )
        agreeing = self.agreement.get(self.gender.get(noun, ""), {})
        return agreeing.get(word) or entries.get(word) or word.replace("_", " ")

    def _check_distinct(self) -> None:
        for agreeing in ({}, *self.agreement.values()):
            for table in (self.ordinal, self.adjective, self.noun):
                words: dict[Words, str] = {}
                for word, form in table.items():
                    if (other := words.setdefault(split(agreeing.get(word, form)), word)) != word:
                        raise InputError(
                            f"{other} and {word} read the same. Give each its own translation."
                        )


def split(phrase: str) -> Words:
    """A phrase's words, whatever its letter case and spacing."""
    return tuple(unicodedata.normalize("NFC", phrase).lower().split())


def from_format_1(content: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 had colours and shapes, and words agreed with a shape instead of its gender."""
    new = {name: entry for name, entry in content.items() if name not in ("colour", "shape")}
    for old, name in (("colour", "adjective"), ("shape", "noun")):
        for table in (old, name):
            _check_table(table, content.get(table, {}))
        new[name] = content.get(old, {}) | content.get(name, {})
    if isinstance(phrase := content.get("phrase"), str):
        new["phrase"] = phrase.replace("{colour}", "{adjectives}").replace("{shape}", "{noun}")
    _check_table("gender", genders := content.get("gender", {}))
    return new | {"gender": {shape: shape for shape in content.get("shape", {})} | genders}


def _check_table(name: str, table: Any) -> None:
    if not isinstance(table, dict):
        raise InputError(f"{name} is of the wrong kind. See {ENGLISH}.toml.")
    for word, form in table.items():
        if not isinstance(form, str) or not form.strip():
            raise InputError(f'{name}.{word} must be a word in quotes, as in {word} = "…".')
