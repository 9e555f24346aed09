"""Acceptability ratings: what one means, and the report's sections on them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf, isnan
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.measures import Link, Measure, Unit, response_times
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, BadRows
from cogmodel.analysis.reading.rating_links import (
    directions_of,
    directions_part,
    links_of,
    links_part,
)
from cogmodel.analysis.reading.sentences import (
    SentenceParadigm,
    coverage_of,
    coverage_part,
    parse_sentence,
    with_kinds,
)
from cogmodel.analysis.report.document import Part, Section
from cogmodel.analysis.sections.outline import conditions_section, groups_section
from stimuli.io import numbers
from stimuli.io.errors import InputError

AS_GIVEN = Measure(
    name="raw_rating",
    column="rating",
    unit=Unit(name="scale points", symbol="", digits=2, differences=("points", "scale points")),
    family="gaussian",
    margin=0.5,
    noun="ratings",
    axis="Rating",
    had="gave {} ratings",
    had_amount="gave a mean rating of {}",
)
Z_SCORED = replace(
    AS_GIVEN,
    name="rating",
    column="z",
    unit=Unit(name="SDs of each person's own ratings", symbol=" SD", digits=2),
    counts=lambda rows: rows["z"].notna(),
    noun="z-scored ratings",
    axis="Rating, z-scored",
)
_Z_SCORES = (
    "Ratings were z-scored within each participant, over all their usable ratings with the fillers "
    "(Schütze & Sprouse, 2013). Someone who gave one rating throughout has no z-scores, and was "
    "excluded."
)
_LIKERT_SCALES = [(1, 4), (1, 5), (1, 6), (1, 7), (1, 9), (1, 10), (0, 10), (-2, 2), (-3, 3)]
_LIKERT_SCALES += [(0, 4), (0, 6), (0, 8)]  # jsPsych counts from 0.
_MOST_OFF_SCALE = 0.05


class RatingParadigm(SentenceParadigm):
    """People are compared on their ratings, and conditions and models on their z-scores."""

    name = default_mode = "rating"
    identity: ClassVar = ["sentence"]
    required = ("sentence",)
    answer_columns = ("rating",)
    derived: ClassVar = {"condition": ()}
    measures = (AS_GIVEN, Z_SCORED)
    times = replace(response_times("response times"), limits=(0.2, inf))
    links = (
        Link("total", "correlation", "total log probability"),
        Link("per_word", "correlation", "log probability per word"),
        Link("slor", "correlation", "SLOR"),
    )

    topic = "Acceptability ratings"
    description = "Participants rated how acceptable each sentence was."
    measures_in_words = "Mean ratings, as given and as z-scores within each person."

    def parse(self, cells: Mapping[str, str]) -> dict[str, Any]:
        cell = cells["rating"]
        try:
            rating = numbers.parse_number(cell, numbers.decimal_mark([cell]) or ".")
        except InputError:
            raise InputError(
                f"the rating {cell[:200]!r} is no number. Correct it, leave it empty for a "
                "timeout, or translate a scale's labels with --recode rating:LABEL=NUMBER."
            ) from None
        response = "" if isnan(rating) else f"{rating:g}"
        return parse_sentence(cells)[1] | {"rating": rating, "response": response}

    def rows_against(self, trials: pd.DataFrame, options: Options) -> Iterator[BadRows]:
        for _, own in trials[trials["rating"].notna()].groupby("group"):
            from_lab = own["stated_mode"] == self.name  # Its scale offers nothing else.
            if scale := options.scale_ends or _likely_scale(own.loc[~from_lab, "rating"]):
                is_off = ~own["rating"].between(*scale) & (~from_lab | bool(options.scale))
                problem = (
                    f"the rating {{response}} is off the scale from {scale[0]:g} to {scale[1]:g}. "
                    "Correct it, say that it stands for no answer with --recode "
                    "rating:{response}=, or give the scale's ends with --scale LOW,HIGH."
                )
                yield own[is_off], problem

    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        return with_kinds(answers).assign(passed=answers["question_correct"])

    def screened(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Z-scores are over all of a person's usable ratings, with the fillers."""
        usable = trials["rating"].where(trials["dropped"] == "")
        own = usable.groupby([trials[key] for key in AGENT])
        is_constant = own.transform("nunique") == 1
        z = (usable - own.transform("mean")) / own.transform("std").mask(is_constant)
        unfit = np.where(is_constant, "one rating throughout", "")
        return trials.assign(z=z.round(12), unfit=unfit)

    def tested(self, answers: pd.DataFrame) -> dict[str, Measure]:
        return {"": Z_SCORED}

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        if points := settings.get("scale_points"):
            yield f"Each sentence was shown whole, and rated on a scale from 1 to {points}."
        if labels := settings.get("scale_labels"):
            yield f"The scale was labelled {apa.listed([f'“{label}”' for label in labels])}."


RATING = RatingParadigm()


def _likely_scale(ratings: pd.Series) -> tuple[float, float] | None:
    """The usual scale that nearly all ratings are on, and of which every point was used."""
    points = set(ratings)
    used = [(low, high) for low, high in _LIKERT_SCALES if points >= set(range(low, high + 1))]
    off = {scale: (~ratings.between(*scale)).sum() for scale in used}
    if not off or min(off.values()) > max(1, _MOST_OFF_SCALE * len(ratings)):
        return None
    return min(off, key=off.__getitem__)


def rating_sections(comparison: Comparison) -> Iterator[Section]:
    """The groups, their z-scores by condition, and the models' links."""
    yield groups_section(
        comparison, coverage_part(coverage_of(comparison)), Part([], [], [_Z_SCORES])
    )
    yield from conditions_section(comparison, Z_SCORED, always=True)
    if len(comparison.answers):
        found = links_of(comparison, Z_SCORED)
        data = {"links": found.table} if len(found.table) else {}
        section = Section("links", "Sentence by sentence", data=data)
        yield section.add(links_part(found), directions_part(directions_of(comparison, found)))
