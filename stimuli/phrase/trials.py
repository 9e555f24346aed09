"""Trials of the *second blue ball* task (Coopmans et al. 2021), and their readings."""

import re
import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from stimuli.io.errors import InputError
from stimuli.languages import installed, load_language
from stimuli.languages.wording import ENGLISH, MOST_ADJECTIVES, Meaning, Words, split

LAST = -1
ORDINALS = {
    **{"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7},
    **{"eighth": 8, "ninth": 9, "tenth": 10, "eleventh": 11, "twelfth": 12, "last": LAST},
}

SHORTEST_ROW, LONGEST_ROW = 3, 12
ABSENT = LONGEST_ROW + 1
"""The answer "not there". The other answers are positions, which count from 1."""
_MOST_PROPERTIES, _LONGEST_WORD = 4, 40

READINGS = ("hierarchical", "linear")
SHAPE_READINGS = ("by_shape", "by_colour")
"""The ordinal counts by the noun alone, or by the adjectives alone.

Among objects with one noun, these give the linear and the hierarchical answer.
"""
ALL_READINGS = READINGS + SHAPE_READINGS
_READING_NAMES = {"by_shape": "by noun", "by_colour": "by adjective"}


class Kind(StrEnum):
    """How the hierarchical and the linear reading of a trial relate."""

    CONVERGENT = "convergent"
    DIVERGENT = "divergent"
    HIERARCHICAL_ONLY = "hierarchical-only"
    LINEAR_ONLY = "linear-only"
    NEITHER = "neither"


class Object(NamedTuple):
    """One thing in a picture."""

    properties: Words
    noun: str

    @classmethod
    def parse(cls, name: str) -> "Object":
        """Read the spelling used in tables: ``big-blue-ball``."""
        return _parse_object(name)

    @property
    def words(self) -> Words:
        """Its properties, and then its noun."""
        return *self.properties, self.noun

    def __str__(self) -> str:
        return "-".join((*self.properties, self.noun))


class Phrase(NamedTuple):
    """The words that describe the target. They are identifiers, which a language may translate."""

    ordinal: str
    adjectives: Words
    noun: str

    @classmethod
    def parse(cls, text: str) -> "Phrase":
        """Read ``second blue ball``, or the same in a built-in language."""
        return _parse_phrase(text)

    @property
    def words(self) -> Words:
        """In English order."""
        return self.ordinal, *self.adjectives, self.noun

    @property
    def description(self) -> Object:
        """What an object must have to match. It may have further properties."""
        return Object(self.adjectives, self.noun)

    def matches(self, shown: Object) -> bool:
        """Whether an object has the phrase's noun and every adjective."""
        return shown.noun == self.noun and _has_all(shown.properties, self.adjectives)

    def __str__(self) -> str:
        return " ".join(self.words)


def hierarchical_reading(n: int, matches: Sequence[bool]) -> int:
    """[second [blue ball]]: the nth of the objects that match."""
    positions = [position for position, match in enumerate(matches, start=1) if match]
    place = len(positions) if n == LAST else n
    return positions[place - 1] if 0 < place <= len(positions) else ABSENT


def linear_reading(n: int, matches: Sequence[bool]) -> int:
    """[second] [blue] [ball]: the nth object, provided that it matches."""
    position = len(matches) if n == LAST else n
    return position if position <= len(matches) and matches[position - 1] else ABSENT


def partial_reading(n: int, counted: Sequence[bool], matches: Sequence[bool]) -> int:
    """[[second blue] ball]: the nth of the objects that fit one part, provided that it matches."""
    position = hierarchical_reading(n, counted)
    return position if position != ABSENT and matches[position - 1] else ABSENT


def kind_of(n: int, matches: Sequence[bool]) -> Kind:
    """The kind of trial in which the ordinal is n and these objects match the phrase."""
    hierarchical, linear = hierarchical_reading(n, matches), linear_reading(n, matches)
    if hierarchical == linear:
        return Kind.NEITHER if linear == ABSENT else Kind.CONVERGENT
    if linear == ABSENT:
        return Kind.HIERARCHICAL_ONLY
    return Kind.LINEAR_ONLY if hierarchical == ABSENT else Kind.DIVERGENT


class Trial(NamedTuple):
    """A phrase and a row of objects."""

    phrase: Phrase
    picture: tuple[Object, ...]

    @classmethod
    def parse(cls, phrase: str, picture: str) -> "Trial":
        """Read the spelling used in tables: ``second blue ball``, ``green-ball blue-ball ...``.

        The phrase may be in any built-in language. The trial is the same, in English.
        """
        return cls(_parse_phrase(phrase), _parse_picture(picture))

    @property
    def picture_text(self) -> str:
        """The picture as tables spell it."""
        return " ".join(map(_spelled, self.picture))

    @property
    def answers(self) -> tuple[int, ...]:
        """What one can answer by pointing."""
        return answers_to(len(self.picture))

    @property
    def hierarchical(self) -> int:
        """The answer under the hierarchical reading."""
        return hierarchical_reading(ORDINALS[self.phrase.ordinal], self.matches)

    @property
    def linear(self) -> int:
        """The answer under the linear reading."""
        return linear_reading(ORDINALS[self.phrase.ordinal], self.matches)

    @property
    def by_shape(self) -> int:
        """The answer if the ordinal counts by the noun: the second ball, if it is blue."""
        return self.readings["by_shape"]

    @property
    def by_colour(self) -> int:
        """The answer if it counts by the adjectives: the second blue object, if it is a ball."""
        return self.readings["by_colour"]

    @property
    def readings(self) -> dict[str, int]:
        """The answer under each of the four readings."""
        ordinal, adjectives, noun = self.phrase
        n, matches = ORDINALS[ordinal], self.matches
        named = [shown.noun == noun for shown in self.picture]
        described = [_has_all(shown.properties, adjectives) for shown in self.picture]
        return {
            "hierarchical": hierarchical_reading(n, matches),
            "linear": linear_reading(n, matches),
            "by_shape": partial_reading(n, named, matches),
            "by_colour": partial_reading(n, described, matches),
        }

    @property
    def readings_differ(self) -> bool:
        """Whether any two readings give different answers. If not, the trial is a control."""
        return len(set(self.readings.values())) > 1

    @property
    def has_mixed_shapes(self) -> bool:
        """Whether there could be four readings: that takes an adjective, and several nouns."""
        return bool(self.phrase.adjectives) and len({shown.noun for shown in self.picture}) > 1

    @property
    def shapes_matter(self) -> bool:
        """Whether the four readings are more than the two that a row of balls allows."""
        if not self.has_mixed_shapes:
            return False
        hierarchical, linear, by_shape, by_colour = self.readings.values()
        return (by_shape, by_colour) != (linear, hierarchical)

    @property
    def confounded(self) -> list[tuple[str, ...]]:
        """The sets of readings that give the same answer, where some other gives another."""
        by_answer: dict[int, tuple[str, ...]] = {}
        for reading, answer in self.readings.items():
            by_answer[answer] = (*by_answer.get(answer, ()), reading)
        return [alike for alike in by_answer.values() if 1 < len(alike) < len(ALL_READINGS)]

    @property
    def kind(self) -> Kind:
        """How the hierarchical and the linear reading relate."""
        return kind_of(ORDINALS[self.phrase.ordinal], self.matches)

    @property
    def matches(self) -> list[bool]:
        """Whether each object matches the phrase."""
        _, adjectives, noun = self.phrase
        return [its == noun and _has_all(has, adjectives) for has, its in self.picture]


def answers_to(length: int) -> tuple[int, ...]:
    """The positions in a row of this length, and then `ABSENT`."""
    return *range(1, length + 1), ABSENT


def reading_name(reading: str) -> str:
    """``hierarchical`` or ``by noun``."""
    return _READING_NAMES.get(reading, reading.replace("_", " "))


def answer_text(answer: int) -> str:
    """An answer as tables spell it: a position such as ``4``, or ``absent``."""
    return "absent" if answer == ABSENT else str(answer)


_spelled = lru_cache(maxsize=2**12)(Object.__str__)


@lru_cache(maxsize=2**12)
def _has_all(properties: Words, adjectives: Words) -> bool:
    return set(adjectives) <= set(properties)


@lru_cache(maxsize=2**12)
def _parse_phrase(text: str) -> Phrase:
    words = split(text)
    if not words or words[0] not in ORDINALS:
        return Phrase(*_translated(text))
    if not 2 <= len(words) <= 2 + MOST_ADJECTIVES:
        raise InputError(
            f"the phrase {text!r} does not have two to four words. Write an ordinal, up to two "
            "adjectives and a noun, as in 'second blue ball'."
        )
    return Phrase(words[0], *_described(words[1:], text, "'second blue ball'"))


def _translated(text: str) -> Meaning:
    """A phrase of a built-in language. A faulty one is explained in the one that it looks like."""
    words, known = split(text), {}
    for code in installed()[1:]:
        if words in _meanings(code):
            return _meanings(code)[words]
        known[code] = {word for phrase in _meanings(code) for word in phrase}
    code = max(known, key=lambda code: len(known[code].intersection(words)), default=ENGLISH)
    if not known.get(code, set()).intersection(words):
        raise InputError(
            f"the phrase {text!r} does not start with an ordinal. Use one of: "
            f"{', '.join(ORDINALS)}. To show other words, add a column 'text' or a language file."
        )
    wording = load_language(code).wording
    raise InputError(
        f"unknown phrase {text!r}. Write it as in {wording.say(('second', ('blue',), 'ball'))!r}, "
        f"with the words of the built-in {code}.toml. For other words, write the phrase in "
        f"English, and translate them in the study's {code}.toml."
    )


@cache
def _meanings(code: str) -> dict[Words, Meaning]:
    return load_language(code).wording.meanings()


def _parse_picture(text: str) -> tuple[Object, ...]:
    names = re.findall(r"[^][\s,;'\"]+", text)  # It may be written as a list.
    picture = tuple(map(_parse_object, names[: 2 * LONGEST_ROW]))
    if not SHORTEST_ROW <= len(names) <= LONGEST_ROW:
        raise InputError(
            f"the picture has {len(names)} objects. List {SHORTEST_ROW} to {LONGEST_ROW}, "
            "as in 'green-ball blue-ball blue-ball'."
        )
    return picture


@lru_cache(maxsize=2**12)
def _parse_object(name: str) -> Object:
    words = tuple(unicodedata.normalize("NFC", name).lower().split("-"))
    if len(words) > _MOST_PROPERTIES + 1:
        raise InputError(
            f"{name!r} has more than {_MOST_PROPERTIES} properties. Put spaces between objects."
        )
    return _described(words, name, "'blue-ball'")


def _described(words: Words, text: str, example: str) -> Object:
    for word in words:
        if not word.isidentifier() or len(word) > _LONGEST_WORD:
            raise InputError(
                f"{word[:50]!r} in {text[:99]!r} is not a word. Write it as in {example}. A word "
                f"starts with a letter, and has up to {_LONGEST_WORD} letters, digits or _."
            )
        if word in ORDINALS or words.count(word) > 1:
            raise InputError(f"{text!r} has {word!r} out of place. Write it as in {example}.")
    if words[-1] in load_language(ENGLISH).wording.adjective:
        raise InputError(f"{text!r} does not end in a noun. Write it as in {example}.")
    return Object(words[:-1], words[-1])
