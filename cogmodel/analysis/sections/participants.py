"""Who took part and who was excluded, in words."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Block, Part, Section, Table, number_in
from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.participation import Participation


def participants_section(result: Participation, options: Options, suffix: str = "") -> Section:
    """An account of every row that was read."""
    section = Section(
        f"participants{suffix}",
        f"Participants{suffix.replace('-', ': ')}",
        findings=[*_counts(result, options), *removals(result.account)],
        blocks=list(_blocks(result)),
        results={
            "passed_over": dict(result.account.passed_over),
            "negative_times": result.negative_times,
            "repeated_items": int(result.repeats.sum()),
            "interrupted_trials": result.interrupted_trials,
        },
        simulated=bool(result.participants["simulated"].any()),
    )
    return section.add(Part([*_irregularities(result, options), *result.account.notes], []))


def participants_methods(result: Participation, options: Options) -> Iterator[str]:
    """Who took part, and who was analysed."""
    everyone = result.participants
    real = everyone[~everyone["simulated"]]
    if len(real):
        groups = [f"{n} in “{g}”" for g, n in real.groupby("group", sort=False).size().items()]
        split = f": {apa.listed(groups)}" if len(groups) > 1 else ""
        who = apa.counted(len(real), "participant")
        if options.same_people and (count := real["participant"].nunique()) < len(real):
            who = f"{count:,} people, who count once in each of their groups, and so as {who}"
        yield f"The data are from {who}{split}."
    if simulated := len(everyone) - len(real):
        yield f"A program simulated {apa.counted(simulated, 'participant')}."
    if len(excluded := result.excluded):
        reasons = pd.Series([_reason(result, row) for row in excluded.itertuples()]).value_counts()
        counts = apa.listed([f"{count} ({reason})" for reason, count in reasons.items()])
        yield f"We excluded {counts}, which left {len(everyone) - len(excluded)}."
    else:
        yield "None of them was excluded." if result.account.absent else "Nobody was excluded."
    yield from removals(result.account)


def _reason(result: Participation, excluded: Any) -> str:
    if excluded.cause:
        return f"{excluded.reason}, most often: {excluded.cause}"
    is_accuracy = excluded.reason.startswith("accuracy")
    return f"{excluded.reason} on the {result.controls}" if is_accuracy else excluded.reason


def removals(account: Account) -> list[str]:
    """Sentences on those who are in no other count."""
    return [
        f"Not in these counts: {apa.counted(count, 'participant')} who {what}."
        for what, count in account.absent.items()
    ]


def exclusion_rules(result: Participation, options: Options) -> Iterator[str]:
    """Only the rules that the data gave something to apply to."""
    (fastest, slowest), rows = result.time_limits, f"{result.observation}s"
    limits = [f"under {fastest:g} s"] if fastest > 0 else []
    if math.isfinite(slowest):
        limits.append(f"over {slowest:g} s")
    took = f", or took {' or '.join(limits)}" if limits and result.has_times else ""
    yield f"{rows.capitalize()} were dropped if they timed out{took}."
    if not result.has_times:
        yield "No response times were read, so no trial was dropped for its speed."
    elif result.without_times:
        yield f"No limit applied to {apa.counted(result.without_times, 'answer')} without a time."
    yield f"Unfinished sessions were {'kept' if options.keep_unfinished else 'dropped'}."

    least, unchecked = f"{100 * options.min_answered:g}%", result.without_controls
    grounds = [f"if under {least} of their {rows} were usable"] if options.min_answered > 0 else []
    if options.min_accuracy > 0 and unchecked < len(result.participants):
        left = f"under {least}" if options.min_answered > 0 else "none"
        grounds.append(
            f"if under {100 * options.min_accuracy:g}% of their answers were right on the "
            f"{result.controls}, or {left} of those were usable"
        )
    if grounds:
        yield f"Participants were excluded {'; or '.join(grounds)}."
    if unchecked == len(result.participants):
        yield f"There were no {result.controls}, so nobody was excluded for accuracy."
    elif unchecked:
        who = apa.counted(unchecked, "participant")
        yield f"Accuracy could not be checked for {who} who had no such trials."


def _counts(result: Participation, options: Options) -> Iterator[str]:
    everyone, excluded, analysed = result.participants, len(result.excluded), result.analysed_trials
    if options.same_people and everyone["participant"].duplicated().any():
        yield (
            f"The {everyone['participant'].nunique():,} people count once in each of their "
            f"groups, and so as {len(everyone):,} participants."
        )
    who = apa.counted(len(everyone), "participant")
    if simulated := everyone["simulated"].sum():
        who += f" ({simulated} simulated)"
    yield (
        f"Of {who}, {excluded} {apa.were(excluded)} excluded. Of their "
        f"{apa.counted(result.trials, result.observation)}, "
        f"{analysed:,} {apa.were(analysed)} analysed."
    )


def _irregularities(result: Participation, options: Options) -> Iterator[str]:
    if count := result.negative_times:
        fate = "are dropped as too fast" if result.time_limits[0] > 0 else "are in no mean of times"
        rows = apa.counted(count, result.observation)
        yield f"{rows} had a negative response time. Such answers {fate}."
    yield from apa.first_few(
        f"{apa.counted(result.repeats.sum(), result.observation)} repeated an item that the "
        "participant had already been shown in that session. Repeats are analysed like other "
        "trials. Check that each of these is one person",
        [f"{name} ({apa.counted(count, 'repeat')})" for name, count in result.repeats.items()],
    )
    if count := result.interrupted_trials:
        yield (
            f"The analysis includes {apa.counted(count, 'interrupted trial')}, which the "
            "participant may have seen before. Their times are not used, and "
            "--select interrupted=0 leaves their answers out too."
        )
    if not result.has_times:
        yield "No response times were read. If the tables have them, add --column rt=HEADER."


def _blocks(result: Participation) -> Iterator[Block]:
    others = [f"{reason}: {count:,}" for reason, count in result.account.passed_over.items()]
    if others:
        yield f"Also read, but not test trials: {'; '.join(others)}."
    yield Table(
        "exclusions",
        "What became of each participant and trial.",
        result.exclusions,
        {"Group": "group", "Unit": "unit", "Outcome": "fate", "Count": lambda r: f"{r.count:,}"},
        folded=len(result.exclusions) > 12 or result.analysed_trials == result.trials,
    )
    if len(result.lists):
        counts = {"Took part": "participants", "Finished": "finished", "Analysed": "analysed"}
        yield Table(
            "lists",
            "How many participants had each list.",
            result.lists,
            {"Group": "group", "List": "list", **counts},
            folded=True,
        )
    if len(result.excluded):
        accuracy = number_in("control_accuracy")
        yield Table(
            "excluded",
            "Excluded participants, by their code in agents.csv.",
            result.excluded.rename(columns={"participant": "code"}),
            {
                "Group": "group",
                "Code": "code",
                "Reason": lambda r: _reason(result, r),
                "Accuracy (%)": accuracy,
            },
            folded=True,
        )
