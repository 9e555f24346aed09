"""The effects of the factors as tables, and as a sentence on each group."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import Block, Cell, Finding, Part, Table
from cogmodel.analysis.sections import effects
from cogmodel.analysis.sections.effects import UNITS, Outcome
from cogmodel.analysis.sections.effects_answer import answers_headline, times_headline
from cogmodel.analysis.sections.group_tests import score_cell

_MOST_UNFOLDED = 8


def effects_part(comparison: Comparison) -> Part:
    """Tests of the answers of people and of models, and of people's times."""
    if not comparison.design.columns:
        return Part([], [])
    answers, times = effects.answer_effects(comparison), effects.time_effects(comparison)
    against = effects.effects_against_models(comparison)
    simple = effects.simple_effects(comparison) if len(comparison.design.factors) == 2 else []
    by_people = answers["group"].isin(comparison.people)

    measure, speed = f"{comparison.paradigm.measure.name} answers", comparison.paradigm.times.noun
    points = f"{measure}, in percentage points"
    blocks: list[Block] = [_introduction(comparison)]
    for name, caption, tests, digits in [
        ("effects", f"Effects on participants' {points}.", answers[by_people], 1),
        ("model-effects", f"Effects on the models' {points}.", answers[~by_people], 1),
        ("effects-against-models", _against_caption(comparison, points), against, 1),
        ("time-effects", f"Effects on the natural logarithm of {speed}.", times, 3),
        (
            "simple-effects",
            f"Simple effects on {points}: each factor at each level of the other.",
            simple,
            1,
        ),
    ]:
        if len(tests):
            folded = name != "effects" and len(tests) > _MOST_UNFOLDED
            blocks.append(Table(name, caption, tests, _columns(tests, digits), folded))

    main = answers[answers["group"].isin(comparison.people + comparison.key_models)]
    findings: list[Finding] = [
        *answers_headline(comparison, answers, against),
        *times_headline(comparison, times),
        *_findings(comparison, main, measure, unit="points"),
        *_against_findings(comparison, against),
        *_findings(comparison, times, speed, unit="log units"),
        *_left_out(comparison, answers[by_people], measure),
        *_left_out(comparison, times, speed),
    ]
    if blank := int((comparison.answers[comparison.design.columns] == "").any(axis=1).sum()):
        findings.append(
            f"Left out of these tests, for lack of a level: {apa.counted(blank, 'trial')}."
        )
    return Part(findings, blocks)


def _introduction(comparison: Comparison) -> str:
    signs = [
        f"{levels[1]} minus {levels[0]} for {name}"
        for name, levels in comparison.design.factors.items()
        if len(levels) == 2
    ]
    text = (
        "The factors were crossed in ANOVAs by participants or runs (F1) and by the "
        f"{comparison.items['item_set'].nunique():,} items (F2). An effect is significant if it is "
        "so in both."
    )
    if len(comparison.design.factors) > 1:
        text += " An interaction must hold in log odds too, or else it depends on the scale."
    if comparison.people and comparison.models:
        text += " A model's own effects count each of the participants' texts once."
    if comparison.singles:
        text += " A pretrained model or a single run has no F1."
    if signs:
        text += (
            f" A difference is {apa.listed(signs)}, as the mean over participants or over a "
            "model's items. For an interaction, it is a difference of such differences."
        )
    return text


def _against_caption(comparison: Comparison, points: str) -> str:
    caption = (
        f"Effects on {points}: in people minus in a model. Each answer is set against the model's "
        "score on that text. F1, F2 and the score test decide, in points, and the "
        "verdict says if log odds disagree."
    )
    if set(comparison.key_models) - set(comparison.singles):
        caption += f" With several runs, F1 joins participants and runs by {apa.MIN_F}."
    return caption


def _f_test(row: Any, symbol: str) -> str:
    """One of a row's two ANOVAs."""
    cells = {
        name: getattr(row, f"{name}_{symbol}") for name in ("df_effect", "df_error", "p", "note")
    }
    return cells["note"] or apa.factorial_f(pd.Series({"F": getattr(row, symbol), **cells}), symbol)


def _in_log_odds(row: Any) -> str:
    """The estimate, and the larger p of the tests by participants and by items."""
    p = pd.Series([row.p_log_odds_F1, row.p_log_odds_F2]).max()
    if pd.isna(p):
        return ""
    return ("" if pd.isna(row.log_odds) else f"{apa.number(row.log_odds, 2)}, ") + apa.p_value(p)


def _columns(tests: pd.DataFrame, digits: int) -> dict[str, Cell]:
    def size(column: str) -> Cell:
        return lambda r: "" if pd.isna(x := getattr(r, column)) else apa.number(x, digits)

    columns: dict[str, Cell] = {"Group": lambda r: r.group}
    if "model" in tests:
        columns["Model"] = lambda r: r.model
    columns["Effect"] = lambda r: r.effect
    if "model" in tests:
        columns |= {"In people": size("in_people"), "In the model": size("in_model")}
    else:
        columns["Difference"] = size("difference")
    columns["By participants or runs"] = lambda r: _f_test(r, "F1")
    columns["By items"] = lambda r: _f_test(r, "F2")
    if tests["min_f"].notna().any():
        columns[f"p of {apa.MIN_F}"] = lambda r: "" if pd.isna(r.min_f_p) else apa.p(r.min_f_p)
    if "model" in tests:
        columns["Score test p"] = score_cell
    if "log_odds" in tests:
        columns["In log odds"] = _in_log_odds
    return columns | {"Verdict": lambda r: r.verdict}


def _findings(
    comparison: Comparison, tests: pd.DataFrame, measure: str, *, unit: str
) -> Iterator[str]:
    for group, rows in tests.groupby("group", sort=False):
        units = "participants" if group in comparison.people else "runs"
        by = "by items" if group in comparison.singles else f"by both {units} and items"
        found = [
            _with_details(comparison, row, unit)
            for row in rows[rows["verdict"] == Outcome.SIGNIFICANT].itertuples()
        ]
        sentences = []
        if found:
            sentences.append(f"significant {by}: {apa.listed(found)}.")
        elif (rows["verdict"] == Outcome.NOT_SIGNIFICANT).any():
            tested = rows.loc[rows["verdict"] == Outcome.NOT_SIGNIFICANT, "effect"]
            sentences.append(f"not significant {by}: {apa.listed(list(tested))}.")
        text = " ".join([*sentences, *_open_questions(rows)])
        yield f"For the {comparison.in_words(group)}, on {measure}, {text[0].lower()}{text[1:]}"


def _open_questions(tests: pd.DataFrame) -> Iterator[str]:
    for outcome, words in [
        (
            Outcome.DEPENDS_ON_SCALE,
            "No finding, since it depends on the scale (points or log odds)",
        ),
        (Outcome.NO_LOG_ODDS, "Found in points, but without log odds as a cell is at 0 or 100%"),
        (Outcome.SAME_INPUT, "Not tested, since the model had the same input at each level"),
        (Outcome.NOT_ESTIMABLE, "Not estimable"),
    ]:
        if names := list(tests.loc[tests["verdict"] == outcome, "effect"]):
            yield f"{words}: {apa.listed(names)}."


def _with_details(comparison: Comparison, row: Any, unit: str) -> str:
    details = []
    if pd.notna(row.difference):
        digits = 1 if unit == "points" else 3
        levels = comparison.design.factors.get(row.effect, [])
        if len(levels) == 2:
            side = "higher" if row.difference > 0 else "lower"
            details.append(f"{abs(row.difference):.{digits}f} {unit} {side} for {levels[1]}")
        else:
            details.append(f"{row.difference:+.{digits}f} {unit}")
    if row.group in comparison.people:
        details += [_f_test(row, symbol) for symbol in UNITS]
        details.append(apa.min_f(row.min_f, row.min_f_df_effect, row.min_f_df, row.min_f_p))
        if pd.notna(getattr(row, "p_log_odds_F2", None)):
            details.append(f"in log odds {_in_log_odds(row)}")
    return f"{row.effect} ({'; '.join(details)})" if details else row.effect


def _against_findings(comparison: Comparison, tests: pd.DataFrame) -> Iterator[str]:
    """Only the differences that hold: the table has the rest."""
    scales = {
        Outcome.SIGNIFICANT: "In points and in log odds",
        Outcome.POINTS_ONLY: "In points only",
    }
    for (group, model), rows in tests.groupby(["group", "model"], sort=False):
        sentences = [
            f"{words}: {apa.listed([_two_sizes(row) for row in found.itertuples()])}."
            for outcome, words in scales.items()
            if len(found := rows[rows["verdict"] == outcome])
        ]
        if sentences:
            yield (
                f"Effects differed significantly between the {comparison.in_words(group)} and the "
                f"{comparison.in_words(model)}. {' '.join(sentences)}"
            )


def _two_sizes(row: Any) -> str:
    if pd.isna(row.in_people):
        return row.effect
    return f"{row.effect} ({row.in_people:+.1f} against {row.in_model:+.1f} points)"


def _left_out(comparison: Comparison, tests: pd.DataFrame, measure: str) -> Iterator[str]:
    for row in tests.drop_duplicates("group").itertuples():
        counts = [
            f"{apa.counted(int(count), noun)} from {symbol}"
            for symbol, noun, count in [
                ("F1", "participant", row.incomplete_F1),
                ("F2", "item", row.incomplete_F2),
            ]
            if count
        ]
        if counts:
            yield (
                f"Left out on {measure} in the {comparison.in_words(row.group)}, for lack of "
                f"one in some combination of levels: {apa.listed(counts)}."
            )
