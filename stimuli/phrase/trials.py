"""Trials of the *second blue ball* task (Coopmans et al. 2021), and their readings."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from stimuli.io.errors import InputError, check_choice
from stimuli.languages import ENGLISH, closest_language, to_english

ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7}
COLOURS = ("blue", "green", "red")
SHAPES = ("ball", "triangle")

PICTURE_LENGTH = 8
ABSENT = PICTURE_LENGTH + 1
"""The answer "not there". The other answers are the positions 1 to 8."""
ANSWERS = tuple(range(1, ABSENT + 1))

READINGS = ("hierarchical", "linear")
SHAPE_READINGS = ("by_shape", "by_colour")
"""Among objects of one shape, these give the linear and the hierarchical answer."""
ALL_READINGS = READINGS + SHAPE_READINGS


class Kind(StrEnum):
    """How the hierarchical and the linear reading of a trial relate."""

    CONVERGENT = "convergent"
    DIVERGENT = "divergent"
    HIERARCHICAL_ONLY = "hierarchical-only"
    LINEAR_ONLY = "linear-only"
    NEITHER = "neither"


class Object(NamedTuple):
    """One thing in a picture."""

    colour: str
    shape: str

    def __str__(self) -> str:
        return f"{self.colour}-{self.shape}"


class Phrase(NamedTuple):
    """The three words that describe the target."""

    ordinal: str
    colour: str
    shape: str

    @property
    def match(self) -> Object:
        """The object that has the phrase's colour and shape."""
        return Object(self.colour, self.shape)

    def __str__(self) -> str:
        return " ".join(self)


def hierarchical_reading(n: int, matches: Sequence[bool]) -> int:
    """[second [blue ball]]: the nth of the objects that match."""
    positions = [position for position, match in enumerate(matches, start=1) if match]
    return positions[n - 1] if len(positions) >= n else ABSENT


def linear_reading(n: int, matches: Sequence[bool]) -> int:
    """[second] [blue] [ball]: the nth object, provided that it matches."""
    return n if matches[n - 1] else ABSENT


def partial_reading(n: int, counted: Sequence[bool], matches: Sequence[bool]) -> int:
    """[[second blue] ball]: the nth of the objects that fit one word, provided that it matches."""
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
    """A phrase and a row of eight objects."""

    phrase: Phrase
    picture: tuple[Object, ...]

    @classmethod
    def parse(cls, phrase: str, picture: str) -> "Trial":
        """Read the spelling used in tables: ``second blue ball``, ``green-ball blue-ball ...``.

        The phrase may be in any installed language. The trial is the same, in English.
        """
        return cls(_parse_phrase(phrase), _parse_picture(picture))

    @property
    def picture_text(self) -> str:
        """The picture as tables spell it."""
        return " ".join(map(str, self.picture))

    @property
    def hierarchical(self) -> int:
        """The answer under the hierarchical reading."""
        return hierarchical_reading(ORDINALS[self.phrase.ordinal], self._matches())

    @property
    def linear(self) -> int:
        """The answer under the linear reading."""
        return linear_reading(ORDINALS[self.phrase.ordinal], self._matches())

    @property
    def by_shape(self) -> int:
        """The answer if the ordinal counts the phrase's shape: the second ball, if it is blue."""
        counted = [shown.shape == self.phrase.shape for shown in self.picture]
        return partial_reading(ORDINALS[self.phrase.ordinal], counted, self._matches())

    @property
    def by_colour(self) -> int:
        """The answer if it counts the phrase's colour: the second blue object, if it is a ball."""
        counted = [shown.colour == self.phrase.colour for shown in self.picture]
        return partial_reading(ORDINALS[self.phrase.ordinal], counted, self._matches())

    @property
    def readings(self) -> dict[str, int]:
        """The answer under each of the four readings."""
        return {reading: getattr(self, reading) for reading in ALL_READINGS}

    @property
    def readings_differ(self) -> bool:
        """Whether any two readings give different answers. If not, the trial is a control."""
        return len(set(self.readings.values())) > 1

    @property
    def has_mixed_shapes(self) -> bool:
        """Whether the picture has more than one shape."""
        return len({shown.shape for shown in self.picture}) > 1

    @property
    def shapes_matter(self) -> bool:
        """Whether the four readings are more than the two that a row of balls allows."""
        return (self.by_shape, self.by_colour) != (self.linear, self.hierarchical)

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
        return kind_of(ORDINALS[self.phrase.ordinal], self._matches())

    def _matches(self) -> list[bool]:
        match = self.phrase.match
        return [shown == match for shown in self.picture]


def reading_name(reading: str) -> str:
    """``hierarchical`` or ``by shape``."""
    return reading.replace("_", " ")


def answer_text(answer: int) -> str:
    """An answer as tables spell it: ``1`` to ``8``, or ``absent``."""
    return "absent" if answer == ABSENT else str(answer)


def _parse_phrase(text: str) -> Phrase:
    try:
        return _parse_english(text)
    except InputError:
        if english := to_english(text):
            return Phrase(*english)
        language = closest_language(text)
        if language.code == ENGLISH:
            raise
    words = "; ".join(", ".join(slot.values()) for slot in language.words.values())
    raise InputError(
        f"unknown phrase {text!r}. Write it as in {language.phrases['second', 'blue', 'ball']!r}, "
        f"with one of each: {words}."
    )


def _parse_english(text: str) -> Phrase:
    words = text.lower().split()
    if len(words) != len(Phrase._fields):
        raise InputError(
            f"the phrase {text!r} does not have three words. "
            "Write an ordinal, a colour and a shape, as in 'second blue ball'."
        )
    for what, word, valid in zip(Phrase._fields, words, (ORDINALS, COLOURS, SHAPES), strict=True):
        check_choice(what, word, valid)
    return Phrase(*words)


def _parse_picture(text: str) -> tuple[Object, ...]:
    picture = []
    for name in re.findall(r"[^][\s,;'\"]+", text.lower()):  # It may be written as a list.
        colour, hyphen, shape = name.partition("-")
        if not hyphen:
            raise InputError(
                f"{name!r} is not an object. Join a colour and a shape, as in 'blue-ball'."
            )
        check_choice("colour", colour, COLOURS)
        check_choice("shape", shape, SHAPES)
        picture.append(Object(colour, shape))
    if len(picture) != PICTURE_LENGTH:
        raise InputError(
            f"the picture has {len(picture)} objects. List exactly {PICTURE_LENGTH}, "
            "as in 'green-ball blue-ball ...'."
        )
    return tuple(picture)
