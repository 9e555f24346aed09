"""The report's section on participants: who they were, exclusions and response times."""

from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.responses.exclusions import People, exclusion_counts, rules_in_words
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
    passed_over = [f"{reason}: {count:,}" for reason, count in responses.passed_over.items()]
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
        results={"files": len(responses.files), "passed_over": dict(responses.passed_over)},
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
        *responses.removals,
        *responses.remarks,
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
