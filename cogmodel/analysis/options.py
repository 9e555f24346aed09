"""The choices that an analysis leaves to the researcher."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Annotated

from stimuli.io.errors import InputError, check_choice, check_seed, check_share
from stimuli.io.options import Flag, Share, pair
from stimuli.io.tables import header_key

RT_UNITS = ("s", "ms")
TESTS = ("auto", "tukey", "welch", "permutation")
KEEPABLE = ("pilots", "failed-colour-checks", "second-finishes", "non-learners")
RATING_LINKS = ("total", "per_word", "slor")
MAX_FACTORS = 4
MAX_COVARIATES = 10
_NO_FACTORS = ("participant", "group", "item", "response", "correct", "rt")


Test = Annotated[
    str,
    Flag(
        choices=TESTS,
        about="Which test decides: `tukey`, `welch` or `permutation`. With `auto` it is Tukey's "
        "where its assumptions hold, and otherwise the permutation test.",
    ),
]


def _recoding(text: str) -> dict[str, dict[str, str]]:
    column, _, changes = text.partition(":")
    if not column or not re.fullmatch(r"[^=]*=[^,=]*(,[^=]*=[^,=]*)*", changes):
        raise ValueError(text)
    pairs = re.findall(r"([^=]*)=([^,]*),?", changes)
    return {column.strip().lower(): {old: new.strip() for old, new in pairs}}


def _selection(text: str) -> dict[str, list[str]]:
    column, equals, values = text.partition("=")
    if not column or not equals:
        raise ValueError(text)
    return {column.strip().lower(): values.split(",")}


Recode = Annotated[
    Mapping[str, Mapping[str, str]] | None,
    Flag(
        "COLUMN:OLD=NEW",
        read=_recoding,
        example="response:f=yes,j=no",
        about='Columns, each with what its values stand for: ``{"response": {"j": "yes"}}``.',
    ),
]
Select = Annotated[
    Mapping[str, str | Iterable[str]] | None,
    Flag(
        "COLUMN=VALUE",
        read=_selection,
        example="trial_type=choice,control",
        about="Columns, each with the value or values of the rows to analyse. The rest is counted.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Analyses:
    """The analyses."""

    factors: Annotated[Sequence[str], Flag("COLUMN", names=("--factor",))] = ()
    """Columns to cross in ANOVAs by participants and by items. Levels are sorted, unless they are
    given in order, as in ``subject=singular,plural``."""
    critical: Annotated[str | None, Flag("REGION")] = None
    """In a table of words with a column `region`, the one that starts at the critical word."""
    covariates: Annotated[Sequence[str], Flag("COLUMN", names=("--covariate",))] = ()
    """Numbers that describe people, such as their age, as predictors of their scores.
    Each is a column of the tables, or a question of a lab's questionnaire."""
    group_by: Annotated[str | None, Flag("COLUMN")] = None
    """A column of the tables, or a question of a lab's questionnaire, that splits each group.
    ``age=30,60`` cuts a number into ranges."""
    mixed_model: bool = False
    """Fit mixed models, which needs R with lme4."""
    test: Test = "auto"
    margin: Annotated[float | None, Flag("SIZE")] = None
    """Of equivalence. By default it is 10 percentage points, 20 ms of reading time, or half a
    point of a rating."""
    link: Annotated[str | None, Flag("NAME", choices=RATING_LINKS)] = None
    """For ratings, the model's score that was chosen beforehand: `total`, `per_word` or `slor`.
    The opening then has that one alone."""
    language: Annotated[str | None, Flag("CODE")] = None
    """Of the sentences, for word frequencies, such as `nl`. By default it is the lab study's, or
    English."""
    seed: int = 0
    """Of all permutations and resampling."""
    same_people: Annotated[bool | None, Flag(opposite="--different-people")] = None
    """An ID that is in two groups is one person, which makes the test paired. Unless told either
    way, the report names such IDs and asks."""


@dataclass(frozen=True, kw_only=True)
class GroupOptions:
    """The groups."""

    rename: Annotated[Mapping[str, str], Flag("OLD=NEW", read=pair, example="human=Adults")] = (
        field(default_factory=dict)
    )
    """Groups of people or models' conditions, each with its new name. Here and in the next two, a
    group is given by its name on the page or in the table `agents`."""
    order: Annotated[Sequence[str], Flag("GROUP")] = ()
    """Groups to show first, in this order. People stay before models, and baselines last."""
    leave_out: Annotated[Sequence[str], Flag("GROUP")] = ()
    """Groups to keep out of all figures, tables and tests."""


@dataclass(frozen=True, kw_only=True)
class Exclusions:
    """Exclusions."""

    min_accuracy: Share = 0.75
    """The share of the controls and fillers that a participant must get right."""
    min_answered: Share = 0.5
    """The share of their trials that a participant must answer within the limits."""
    min_rt: Annotated[float | None, Flag("SECONDS")] = None
    """Faster answers are dropped, in seconds. By default it is 0.2, or 0.1 for a word that is read.
    0 sets no limit."""
    max_rt: Annotated[float | None, Flag("SECONDS")] = None
    """Slower answers are dropped, in seconds. By default it is 30, or 5 for a word that is read.
    Ratings have no such limit."""
    scale: Annotated[str | None, Flag("LOW,HIGH", example="1,7")] = None
    """The ends of the rating scale. A rating beyond them is an error. By default, the scale is the
    usual one that nearly all ratings are on."""
    rt_unit: Annotated[str, Flag("UNIT", choices=RT_UNITS)] = "s"
    """Of the tables' response times, `s` or `ms`."""
    keep_unfinished: bool = False
    """Analyse sessions that lack some of their trials."""
    keep: Annotated[Sequence[str], Flag("KIND", choices=KEEPABLE)] = ()
    """Other kinds of sessions to analyse, which are otherwise left out and counted."""
    exclude: Annotated[Sequence[str], Flag("ID")] = ()
    """Participants to leave out and count, by their ID or online by their recruitment ID."""


@dataclass(frozen=True, kw_only=True)
class Page:
    """The page."""

    title: Annotated[str, Flag("TEXT")] = ""
    """The report's title. By default it is the study's own, or else made from the design."""
    description: Annotated[str, Flag("TEXT")] = ""
    """A sentence or two on what was studied. By default it is the study's own, or the task's."""


@dataclass(frozen=True, kw_only=True)
class Options(Page, Exclusions, GroupOptions, Analyses):
    """All options of an analysis, checked."""

    def __post_init__(self) -> None:
        check_share("the least accuracy", self.min_accuracy)
        check_share("the least share of answered trials", self.min_answered)
        check_choice("unit", self.rt_unit, RT_UNITS)
        check_choice("test", self.test, TESTS)
        for kind in self.keep:
            check_choice("kind of session", kind, KEEPABLE)
        check_seed(self.seed)
        if self.link is not None:
            check_choice("link", self.link, RATING_LINKS)
        if self.min_rt is not None and self.max_rt is not None and not self.min_rt < self.max_rt:
            raise InputError(f"--min-rt ({self.min_rt}) must be below --max-rt ({self.max_rt}).")
        if self.margin is not None and not 0 < self.margin < inf:
            raise InputError(f"the margin must be a number above 0, not {self.margin}.")
        if len(self.factors) > MAX_FACTORS:
            raise InputError(f"a report crosses at most {MAX_FACTORS} factors. Leave some out.")
        if len(self.covariates) > MAX_COVARIATES:
            raise InputError(f"a report takes at most {MAX_COVARIATES} covariates. Leave some out.")
        for name in {"", "participant"}.intersection(self.trait_columns):
            raise InputError(f"{name!r} does not describe people. Name a column such as 'age'.")
        for factor in self.factors:
            if header_key(factor.partition("=")[0]) in ("", *_NO_FACTORS):
                raise InputError(
                    f"{factor.partition('=')[0]!r} cannot be a factor. Name a column that "
                    "describes the trials, such as 'condition'."
                )

    @property
    def scale_ends(self) -> tuple[float, float] | None:
        """`scale` as numbers."""
        if self.scale is None:
            return None
        ends = re.fullmatch(r"\s*(-?\d+(?:\.\d+)?)\s*[,-]\s*(-?\d+(?:\.\d+)?)\s*", str(self.scale))
        if not ends or float(ends[1]) >= float(ends[2]):
            raise InputError(f"--scale {self.scale} has no low and high end. Write it as 1,7.")
        return float(ends[1]), float(ends[2])

    @property
    def trait_columns(self) -> list[str]:
        """The columns that describe people."""
        names = [*self.covariates, *([self.group_by.partition("=")[0]] if self.group_by else [])]
        return list(dict.fromkeys(map(header_key, names)))

    @property
    def factor_columns(self) -> list[str]:
        """Every column that the factors may mean."""
        return list(dict.fromkeys(name for factor in self.factors for name in readings_of(factor)))


def readings_of(factor: str) -> dict[str, list[str]]:
    """Each column that ``COLUMN=LEVEL,LEVEL`` may mean, with its levels. The whole is first.

    A column's own name can have an equals sign in it.
    """
    parts, readings = factor.split("="), dict[str, list[str]]()
    for end in range(len(parts), 0, -1):
        levels = [level.strip() for level in "=".join(parts[end:]).split(",") if level]
        readings.setdefault(header_key("=".join(parts[:end])), levels)
    return readings
