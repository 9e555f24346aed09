"""The report's section on participants: who they were, exclusions and response times."""

import math
from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.responses.exclusions import People, exclusion_counts
from cogmodel.analysis.responses.identities import suspect_repeats
from cogmodel.analysis.responses.table import Responses
from cogmodel.analysis.sections.lists import lists_table
from cogmodel.analysis.sections.questionnaire_tables import questionnaire_blocks
from cogmodel.analysis.sections.times import times_by_kind


def participants_section(
    responses: Responses, people: People, options: Options, suffix: str
) -> Section:
    """An account of every row that was read."""
    participants = people.participants
    simulated, excluded = participants["simulated"].sum(), participants["reason"] != ""
    passed_over = [
        f"{reason}: {count:,}" for reason, count in responses.account.passed_over.items()
    ]
    section = Section(
        f"participants{suffix}",
        f"Participants{suffix.replace('-', ': ')}",
        findings=[
            f"Of {apa.counted(len(participants), 'participant')}"
            f"{f' ({simulated} simulated)' if simulated else ''}, {excluded.sum()} "
            f"{'was' if excluded.sum() == 1 else 'were'} excluded. "
            f"Of their {apa.counted(len(people.trials), 'trial')}, {len(people.kept):,} "
            f"{'was' if len(people.kept) == 1 else 'were'} analysed."
        ],
        results={"files": len(responses.files), "passed_over": dict(responses.account.passed_over)},
        simulated=bool(simulated),
        inputs=responses.files,
    )
    if options.same_people and participants["participant"].duplicated().any():
        section.findings.insert(
            0,
            f"The {participants['participant'].nunique():,} people count once in each of their "
            f"groups, and so as {len(participants):,} participants.",
        )
    section.results |= (oddities := _oddities(people))
    section.findings += [
        *_oddity_findings(people, oddities, options),
        *removals(responses),
        *responses.account.notes,
    ]
    section.blocks += [
        *questionnaire_blocks(responses, people),
        rules_in_words(people, options)
        + (f" Also read, but not test trials: {'; '.join(passed_over)}." if passed_over else ""),
        Table(
            "exclusions",
            "What became of each participant and trial.",
            exclusion_counts(people),
            {
                "Group": lambda r: r.group,
                "Unit": lambda r: r.unit,
                "Outcome": lambda r: r.fate,
                "Count": lambda r: f"{r.count:,}",
            },
        ),
        *lists_table(people),
    ]
    if excluded.any():
        section.blocks.append(
            Table(
                "excluded",
                "Excluded participants, by their code in agents.csv.",
                participants[excluded].rename(columns={"participant": "code"}),
                {
                    "Group": lambda r: r.group,
                    "Code": lambda r: r.code,
                    "Reason": lambda r: r.reason,
                    "Accuracy (%)": lambda r: apa.number(r.control_accuracy),
                },
                folded=True,
            )
        )
    times = times_by_kind(people.kept, people.paradigm)
    section.findings += times.findings
    section.blocks += times.blocks
    return section


def removals(responses: Responses) -> list[str]:
    """Sentences on those who are in no other count."""
    return [
        f"Not in these counts: {apa.counted(count, 'participant')} who {what}."
        for what, count in responses.account.absent.items()
    ]


def rules_in_words(people: People, options: Options) -> str:
    """The rules for the Methods: only those that the data gave something to apply to."""
    limits, timed = [], people.trials["rt"].notna() | people.trials["negative_rt"]
    if options.min_rt > 0:
        limits.append(f"under {options.min_rt:g} s")
    if math.isfinite(options.max_rt):
        limits.append(f"over {options.max_rt:g} s")
    took = f", or took {' or '.join(limits)}" if limits and timed.any() else ""
    sentences = [f"Trials were dropped if they timed out{took}."]
    if not timed.any():
        sentences.append("No response times were read, so no trial was dropped for its speed.")
    elif untimed := (~timed & (people.trials["response"] != "")).sum():
        sentences.append(f"No limit applied to {apa.counted(untimed, 'answer')} without a time.")
    sentences.append(
        f"Unfinished sessions were {'kept' if options.keep_unfinished else 'dropped'}."
    )

    least, controls = f"{100 * options.min_answered:g}%", people.paradigm.controls_in_words
    grounds = []
    if options.min_answered > 0:
        grounds.append(f"if under {least} of their trials were usable")
    if options.min_accuracy > 0 and people.unchecked < len(people.participants):
        left = f"under {least}" if options.min_answered > 0 else "none"
        grounds.append(
            f"if under {100 * options.min_accuracy:g}% of their answers were right on the "
            f"{controls}, or {left} of those were usable"
        )
    if grounds:
        sentences.append(f"Participants were excluded {'; or '.join(grounds)}.")
    if people.unchecked == len(people.participants):
        sentences.append(f"There were no {controls}, so nobody was excluded for accuracy.")
    elif people.unchecked:
        sentences.append(
            f"Accuracy could not be checked for {apa.counted(people.unchecked, 'participant')} "
            "who had no such trials."
        )
    return " ".join(sentences)


def _oddities(people: People) -> dict[str, int]:
    return {
        "negative_times": int(people.trials["negative_rt"].sum()),
        "repeated_items": len(_repeats(people)),
        "interrupted_trials": int(people.kept["interrupted"].sum()),
    }


def _repeats(people: People) -> pd.DataFrame:
    return suspect_repeats(people.trials, people.paradigm.identity)


def _oddity_findings(people: People, counts: dict[str, int], options: Options) -> Iterator[str]:
    if count := counts["negative_times"]:
        fate = "are dropped as too fast" if options.min_rt > 0 else "count, but their times do not"
        yield f"{apa.counted(count, 'trial')} had a negative response time. Such answers {fate}."
    if count := counts["repeated_items"]:
        each = _repeats(people)["participant"].value_counts()
        yield from apa.first_few(
            f"{apa.counted(count, 'trial')} repeated an item that the participant had already been "
            "shown in that session. Repeats are analysed like other trials. Check that each of "
            "these is one person",
            [f"{name} ({apa.counted(repeats, 'repeat')})" for name, repeats in each.items()],
        )
    if count := counts["interrupted_trials"]:
        yield (
            f"The analysis includes {apa.counted(count, 'interrupted trial')}, which the "
            "participant may have seen before. Their times are not used, and "
            "--select interrupted=0 leaves their answers out too."
        )
    if people.trials["rt"].isna().all() and not counts["negative_times"]:
        yield "No response times were read. If the tables have them, add --column rt=HEADER."
