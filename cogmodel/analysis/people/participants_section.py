"""The report's section on participants: who they were, exclusions and response times."""

import math
from collections.abc import Iterator

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.exclusions import People, exclusion_counts
from cogmodel.analysis.people.paradigm import SESSION
from cogmodel.analysis.people.questionnaire import questionnaire_blocks
from cogmodel.analysis.people.responses import Responses
from cogmodel.analysis.people.times import median_times, times_table
from cogmodel.analysis.report.document import Section, Table


def participants_section(
    responses: Responses, people: People, options: Options, suffix: str
) -> Section:
    """An account of every row that was read."""
    participants = people.participants
    simulated, excluded = participants["simulated"].sum(), participants["reason"] != ""
    passed_over = [f"{reason}: {count:,}" for reason, count in responses.passed_over.items()]
    section = Section(
        f"participants{suffix}",
        f"Participants{suffix.replace('-', ': ')}",
        findings=[
            f"Of {apa.counted(len(participants), 'participant')}"
            f"{f' ({simulated} simulated)' if simulated else ''}, {excluded.sum()} "
            f"{'was' if excluded.sum() == 1 else 'were'} excluded. "
            f"Of their {len(people.trials):,} trials, {len(people.kept):,} were analysed."
        ],
        results={"files": len(responses.files), "passed_over": dict(responses.passed_over)},
        simulated=bool(simulated),
    )
    section.results |= (oddities := _oddities(people))
    section.findings += [*_oddity_findings(oddities, options), *responses.remarks]
    section.blocks += [
        *questionnaire_blocks(responses, people),
        f"Trials were dropped if they timed out{_limits(options)}. Unfinished sessions were "
        f"{'kept' if options.keep_unfinished else 'dropped'}. Participants were excluded if under "
        f"{100 * options.min_accuracy:g}% of their answers were right on the "
        f"{people.paradigm.controls_in_words}. "
        + (f"Also read, but not test trials: {'; '.join(passed_over)}." if passed_over else ""),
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
    ]
    if excluded.any():
        section.blocks.append(
            Table(
                "excluded",
                "Excluded participants.",
                participants[excluded],
                {
                    "Group": lambda r: r.group,
                    "Participant": lambda r: r.participant,
                    "Reason": lambda r: r.reason,
                    "Accuracy (%)": lambda r: apa.number(r.control_accuracy),
                },
                folded=excluded.sum() > 20,
            )
        )
    if people.kept["rt"].notna().any():
        section.blocks.append(times_table(median_times(people.kept, "kind"), "kind", "Trial kind"))
    return section


def _limits(options: Options) -> str:
    limits = []
    if options.min_rt > 0:
        limits.append(f"under {options.min_rt:g} s")
    if math.isfinite(options.max_rt):
        limits.append(f"over {options.max_rt:g} s")
    return f", or took {' or '.join(limits)}" if limits else ""


def _oddities(people: People) -> dict[str, int]:
    repeated = people.trials.duplicated([*SESSION, *people.paradigm.identity])
    return {
        "negative_times": int(people.trials["negative_rt"].sum()),
        "repeated_items": int(repeated.sum()),
    }


def _oddity_findings(counts: dict[str, int], options: Options) -> Iterator[str]:
    if count := counts["negative_times"]:
        fate = "are dropped as too fast" if options.min_rt > 0 else "count, but their times do not"
        yield f"{apa.counted(count, 'trial')} had a negative response time. Such answers {fate}."
    if count := counts["repeated_items"]:
        yield (
            f"{apa.counted(count, 'trial')} repeated an item that the participant had already been "
            "shown in that session. Repeats are analysed like other trials."
        )
