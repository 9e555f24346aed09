"""How often the report makes each kind of claim, when it is false and when it is true.

People and items both vary, in their level and in their effects. It prints a table of
docs/evidence/error-rates.md:  python -m benchmarks.claim_rates
"""

import argparse
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from benchmarks.sizes import sized
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.learning.pairs import paired_tests
from cogmodel.analysis.options import Options
from cogmodel.analysis.reading.paradigm import READING, at_word
from cogmodel.analysis.reading.predictions import predictions_of
from cogmodel.analysis.reading.rating import RATING, Z_SCORED
from cogmodel.analysis.reading.rating_links import links_of
from cogmodel.analysis.reading.slopes import slopes_of
from cogmodel.analysis.reading.words import word_effects
from cogmodel.analysis.sections.effects.result import effects_of
from cogmodel.analysis.sections.model_effects import model_effects_of
from cogmodel.analysis.sections.single_models import single_models_of
from cogmodel.analysis.stats.anova import ALPHA

PEOPLE, ITEMS, RUNS = 32, 24, 5
PERSON_SD, ITEM_SD, EFFECT_SD = 0.5, 0.7, 0.5
"""In log odds. The last is that of each effect over people, over items and over runs."""

_ITEM, _VERSION = np.divmod(np.arange(4 * ITEMS), 4)
_A, _B = _VERSION // 2 - 0.5, _VERSION % 2 - 0.5
_CODES = np.array([np.ones(len(_A)), _A, _B, _A * _B])
"""(terms, texts): the level, two factors, and their interaction."""
_TEXTS = pd.DataFrame(
    {
        "context": [f"text {number}" for number in range(len(_A))],
        "target": "is",
        "rival": "are",
        "item_set": _ITEM.astype(str),
        "condition": _VERSION.astype(str),
        "factor a": np.where(_A > 0, "2", "1"),
        "factor b": np.where(_B > 0, "2", "1"),
    }
)
_DIFFERENT = ("higher", "lower", "significant", "significant in points only")

Generator = np.random.Generator


def _of_items(rng: Generator, level_sd: float) -> np.ndarray:
    """Each text's departure from the means."""
    terms = rng.normal(0, [level_sd, *[EFFECT_SD] * 3], (ITEMS, 4))
    return (terms[_ITEM] * _CODES.T).sum(axis=1)


def _members(rng: Generator, texts: np.ndarray, count: int) -> np.ndarray:
    """(members, texts): the chance of the target, from the texts' log odds."""
    return expit(texts + rng.normal(0, [PERSON_SD, *[EFFECT_SD] * 3], (count, 4)) @ _CODES)


def _answers(rng: Generator, chances: np.ndarray, group: str) -> pd.DataFrame:
    """Each person gets one version of each item, in a Latin square."""
    person, text = np.nonzero(np.arange(len(chances))[:, None] % 4 == (_ITEM + _VERSION) % 4)
    right = rng.random(len(text)) < chances[person, text]
    return _TEXTS.iloc[text].assign(
        group=group,
        participant=[f"{group}{number}" for number in person],
        response=np.where(right, "is", "are"),
    )


def _model(chances: np.ndarray) -> ModelGroup:
    texts = _TEXTS[CHOICE.identity].astype("category")
    answers = pd.concat(texts.assign(participant=n, p_target=p) for n, p in enumerate(chances))
    answers = answers.assign(
        trained_on=False, control=False, target_is_likeliest=answers["p_target"] > 0.5
    )
    return ModelGroup(CHOICE, "model", "model", False, False, answers, "", len(chances) > 1)


def _compared(
    people: list[pd.DataFrame], models: list[ModelGroup], factors: str = ""
) -> Comparison:
    trials = pd.concat(people, ignore_index=True)
    trials = trials.assign(dropped="", set_aside="", simulated=True, rt=np.nan)
    options = Options(factors=list(factors))
    return Comparison.of(CHOICE, CHOICE.score(trials), models, "choice", options)


def _effects(comparison: Comparison) -> pd.Series:
    return effects_of(comparison, comparison.measure).tests["verdict"]


def between_groups(rng: Generator, size: float, spread: float) -> str:
    """The groups' difference has this `spread` over items."""
    shared, apart = 0.5 + _of_items(rng, ITEM_SD), rng.normal(size, spread, ITEMS)[_ITEM]
    groups = [
        _answers(rng, _members(rng, shared + side * apart, PEOPLE), name)
        for name, side in [("a", 0.5), ("b", -0.5)]
    ]
    return _compared(groups, []).tests.planned["verdict"].item()


def of_a_factor(rng: Generator, size: float) -> str:
    texts = 0.5 + size * _A + _of_items(rng, ITEM_SD)
    people = _answers(rng, _members(rng, texts, PEOPLE), "a")
    return _effects(_compared([people], [], "a")).item()


def of_an_interaction(rng: Generator, size: float, level: float, main: float) -> str:
    """Beside two `main` effects, which add up in log odds around this `level`."""
    texts = np.array([level, main, main, size]) @ _CODES + _of_items(rng, ITEM_SD)
    people = _answers(rng, _members(rng, texts, PEOPLE), "a")
    return _effects(_compared([people], [], "ab")).iloc[2]


def _people_and_model(rng: Generator, extra: np.ndarray, runs: int, factors: str) -> Comparison:
    """Each side has hard items of its own. A single model is the mean of a population like ours."""
    shared = 0.5 + _A + _of_items(rng, ITEM_SD)
    ours, theirs = (shared + _of_items(rng, EFFECT_SD) for _ in range(2))
    chances = _members(rng, theirs, runs)
    if runs == 1:
        chances = _members(rng, theirs, 2_000).mean(axis=0, keepdims=True)
    people = _answers(rng, _members(rng, ours + extra, PEOPLE), "a")
    return _compared([people], [_model(chances)], factors)


def against_a_model(rng: Generator, size: float, runs: int) -> str:
    comparison = _people_and_model(rng, size * _CODES[0], runs, "")
    tests = single_models_of(comparison).tests if runs == 1 else comparison.tests.planned
    return tests["verdict"].item()


def against_own_runs(rng: Generator, size: float) -> str:
    """A person and their run share what their training adds, and each varies beyond that."""
    shared = 0.5 + _of_items(rng, ITEM_SD) + rng.normal(0, 0.5, (PEOPLE, 1))
    apart = rng.normal(size, 0.5, ITEMS)[_ITEM]
    person, run = (
        expit(shared + side * apart + rng.normal(0, 0.5, (PEOPLE, 1))) for side in (0.5, -0.5)
    )
    trials = _answers(rng, person, "people")
    who = trials["participant"].str.removeprefix("people").astype(int)
    trials = trials.assign(
        model="model",
        person=100.0 * (trials["response"] == trials["target"]),
        run=100 * run[who, trials.index],
    )
    return paired_tests(trials, CHOICE.measure, CHOICE.link, Options()).planned["verdict"][0]


def effect_against_a_model(rng: Generator, size: float, runs: int) -> str:
    return model_effects_of(_people_and_model(rng, size * _A, runs, "a")).tests["verdict"].item()


def against_their_own_model(rng: Generator, size: float, level: float, count: int) -> str:
    """People answer with the model's probabilities. They see half the versions, and time out."""
    chances = _members(rng, level + 2 * _A + 2 * _B + _of_items(rng, ITEM_SD), 1)
    own = expit(np.log(chances / (1 - chances)) + size).repeat(count, axis=0)
    people = _answers(rng, own, "a")
    in_time = rng.random(len(people)) < 0.3 + 0.7 * chances[0, people.index]
    people = people[in_time & (people["factor a"] == "1")]
    return single_models_of(_compared([people], [_model(chances)])).tests["verdict"].item()


_WORDS = np.array(["a", "the", "old", "seldom", "window", "believed", "mountain", "extraordinary"])
_FILLERS, _LENGTH, _CRITICAL = 32, 10, 4


def _sentences(rng: Generator) -> pd.DataFrame:
    """A row per word of two versions of each item, and of the fillers, with a model's bits."""
    text, place = np.divmod(np.arange((2 * ITEMS + _FILLERS) * _LENGTH), _LENGTH)
    words = [tuple(own) for own in rng.choice(_WORDS, (text[-1] + 1, _LENGTH))]
    is_filler = text >= 2 * ITEMS
    return pd.DataFrame(
        {
            "sentence": text.astype(str),
            "words": [words[number] for number in text],
            "response": np.ravel(words),
            "position": (place + 1).astype(str),
            "word": np.where(is_filler, np.nan, place + 1 - _CRITICAL),
            "item_set": np.where(is_filler, text, text // 2),
            "x": np.where(is_filler, 0, text % 2 - 0.5),
            "condition": np.where(is_filler, "filler", (text % 2).astype(str)),
            "surprisal": rng.gamma(3, 2, len(text)),
        }
    )


def _latin_square(rng: Generator, texts: pd.DataFrame) -> pd.DataFrame:
    """Everyone's rows, with what their own and their item's level and effect add, as `own`."""
    rows = texts.merge(pd.DataFrame({"participant": range(PEOPLE)}), how="cross")
    rows = rows[
        (rows["x"] == 0) | ((rows["participant"] + rows["item_set"]) % 2 == (rows["x"] > 0))
    ]
    rows["own"] = 0.0
    for unit, level_sd in [("participant", PERSON_SD), ("item_set", ITEM_SD)]:
        level, effect = rng.normal(0, [level_sd, EFFECT_SD], (rows[unit].max() + 1, 2))[
            rows[unit]
        ].T
        rows["own"] += level + effect * rows["x"]
    unused = {"question_correct": np.nan, "correct": np.nan, "stated_mode": "", "language": ""}
    rows = rows.astype({"participant": str, "item_set": str})
    return rows.assign(group="a", session="1", dropped="", set_aside="", simulated=True, **unused)


def _readers(rng: Generator, slope: float, extra: float) -> Comparison:
    """Skewed times that take `slope` ms a bit. The critical word has 4 bits and `extra` ms more."""
    texts = _sentences(rng)
    at_critical = texts["x"] * (texts["word"] == 0)
    texts["surprisal"] += 4 * at_critical
    texts["ms"] = slope * texts["surprisal"] + extra * at_critical + rng.normal(0, 15, len(texts))
    rows = _latin_square(rng, texts)
    rows["rt"] = (200 + rows["ms"] + 30 * rows["own"] + rng.lognormal(4.5, 0.6, len(rows))) / 1000
    answers = texts.assign(position=texts["position"].astype(int), word=texts["response"])
    model = ModelGroup(READING, "model", "model", False, False, answers, "", False)
    return Comparison.of(READING, READING.score(rows), [model], "reading", Options())


def on_reading_times(rng: Generator, size: float) -> str:
    return effects_of(_readers(rng, 0, size), at_word(0)).tests["verdict"].item()


def at_any_word(rng: Generator, size: float) -> str:
    verdicts = word_effects(_readers(rng, 0, size)).corrected().tests["verdict"]
    return "significant" if (verdicts == "significant").any() else ""


def time_per_bit(rng: Generator, size: float) -> str:
    return _interval_verdict(slopes_of(_readers(rng, size, 0)).table)


def against_a_prediction(rng: Generator, size: float) -> str:
    """At the critical word, before Holm's correction over the words."""
    comparison = _readers(rng, 5, size)
    test = predictions_of(comparison, slopes_of(comparison)).table.iloc[0]
    return "significant" if 2 * stats.t.sf(abs(test["t"]), test["df"]) < ALPHA else ""


def _raters(rng: Generator, effect: float, per_sd: float) -> Comparison:
    """Ratings from 1 to 7, which rise by `per_sd` points with each SD of the model's scores."""
    texts = _sentences(rng).drop_duplicates("sentence")
    rows = _latin_square(rng, texts.assign(log_probability=rng.normal(size=len(texts))))
    felt = 4 + effect * rows["x"] + per_sd * rows["log_probability"] + rows["own"]
    rows["rating"] = np.clip(np.round(felt + rng.normal(size=len(rows))), 1, 7)
    answers = rows.drop_duplicates("sentence")[["sentence", "log_probability"]]
    model = ModelGroup(RATING, "model", "model", False, False, answers, "", False)
    return Comparison.of(RATING, RATING.screened(RATING.score(rows)), [model], "rating", Options())


def on_ratings(rng: Generator, size: float) -> str:
    return effects_of(_raters(rng, size, 0), Z_SCORED).tests["verdict"].item()


def ratings_and_a_model(rng: Generator, size: float) -> str:
    return _interval_verdict(links_of(_raters(rng, 0, size), Z_SCORED).table)


def _interval_verdict(links: pd.DataFrame) -> str:
    """The report claims nothing of a link, but a reader will if its interval excludes 0."""
    return "significant" if links["low"].iloc[0] * links["high"].iloc[0] > 0 else ""


class Claim(NamedTuple):
    """`verdict` simulates a study with an effect of some size, and `size` is the one for power."""

    name: str
    verdict: Callable[[Generator, float], str]
    size: float
    unit: str = "log odds"


CLAIMS = [
    Claim("two groups differ (SD 0.5 over items)", partial(between_groups, spread=0.5), 0.75),
    Claim("two groups differ (SD 1.5 over items)", partial(between_groups, spread=1.5), 1.5),
    Claim("a factor has an effect", of_a_factor, 0.75),
    Claim("two factors interact, at mid-range", partial(of_an_interaction, level=0.5, main=1), 1.5),
    Claim("two factors interact, near 85%", partial(of_an_interaction, level=2, main=1.5), -1.5),
    Claim("people differ from a single model", partial(against_a_model, runs=1), 0.75),
    Claim("people differ from five runs", partial(against_a_model, runs=RUNS), 1),
    Claim(
        "people differ from the model that they follow",
        partial(against_their_own_model, level=0, count=PEOPLE),
        0.75,
    ),
    Claim(
        "the same, with 8 people near 98%", partial(against_their_own_model, level=5.5, count=8), -3
    ),
    Claim("people differ from runs with their own training", against_own_runs, 0.75),
    Claim("an effect differs from a single model's", partial(effect_against_a_model, runs=1), 1),
    Claim("an effect differs from five runs'", partial(effect_against_a_model, runs=RUNS), 1.5),
    Claim("a factor has an effect on a word's time", on_reading_times, 30, "ms"),
    Claim("it has one at any of three words, as the opening says", at_any_word, 30, "ms"),
    Claim("the interval of ms per bit excludes 0", time_per_bit, 4, "ms per bit"),
    Claim("an effect differs from the predicted one, at one word", against_a_prediction, 40, "ms"),
    Claim("a factor has an effect on ratings", on_ratings, 0.5, "points"),
    Claim("the interval of r with ratings excludes 0", ratings_and_a_model, 0.4, "points per SD"),
]


def rate(claim: Claim, size: float, experiments: int) -> float:
    """The percentage of seeded studies in which the claim is made."""
    studies = (np.random.default_rng(seed) for seed in range(experiments))
    return 100 * sum(claim.verdict(rng, size) in _DIFFERENT for rng in studies) / experiments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--experiments", type=int, default=sized(500, 1), help="a fifth of it for power"
    )
    experiments = parser.parse_args().experiments
    print("| claim | made, if false | true size | power |\n|---|--:|--:|--:|")
    for claim in CLAIMS:
        false = rate(claim, 0, experiments)
        true = rate(claim, claim.size, math.ceil(experiments / 5))
        size = f"{claim.size:g} {claim.unit}"
        print(f"| {claim.name} | {false:.1f}% | {size} | {true:.0f}% |", flush=True)


if __name__ == "__main__":
    main()
