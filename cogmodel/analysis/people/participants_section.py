"""The report's section on exclusions and response times."""

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.comparison import response_times
from cogmodel.analysis.people.exclusions import People, exclusion_counts
from cogmodel.analysis.people.responses import Responses
from cogmodel.analysis.report.document import Section, Table


def participants_section(responses: Responses, people: People, options: Options) -> Section:
    """An account of every row that was read."""
    participants = people.participants
    simulated, excluded = participants["simulated"].sum(), participants["reason"] != ""
    passed_over = [f"{reason}: {count:,}" for reason, count in responses.passed_over.items()]
    section = Section(
        "participants",
        "Exclusions and response times",
        findings=[
            f"Of {apa.counted(len(participants), 'participant')}"
            f"{f' ({simulated} simulated)' if simulated else ''}, {excluded.sum()} "
            f"{'was' if excluded.sum() == 1 else 'were'} excluded. "
            f"Of their {len(people.trials):,} trials, {len(people.kept):,} were analysed."
        ],
        results={"files": len(responses.files), "passed_over": dict(responses.passed_over)},
        simulated=bool(simulated),
    )
    section.findings += responses.remarks
    section.blocks += [
        f"Trials were dropped if they timed out, or took under {options.min_rt:g} s or over "
        f"{options.max_rt:g} s. Unfinished sessions were "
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
    if not (times := response_times(people.kept)).empty:
        section.blocks.append(
            Table(
                "response-times",
                "Response times in seconds: the mean of participants' medians.",
                times,
                {
                    "Group": lambda r: r.group,
                    "Trial kind": lambda r: r.kind,
                    "n": lambda r: r.n,
                    "M (SD)": lambda r: apa.mean_sd(r.mean, r.sd, 2),
                    "95% CI": lambda r: apa.interval(r.low, r.high, 2),
                },
            )
        )
    return section
