"""The report's section on exclusions and response times, and the table of all agents."""

from collections.abc import Sequence

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.comparison import (
    ITEM,
    Comparison,
    agent_scores,
    model_trials,
    response_times,
)
from cogmodel.analysis.people.exclusions import AGENT, People, exclusion_counts
from cogmodel.analysis.people.models import ModelGroup
from cogmodel.analysis.people.responses import Responses
from cogmodel.analysis.report.document import Section, Table
from stimuli.phrase.scoring import separates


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
        f"{100 * options.min_accuracy:g}% of their answers were right on the trials where both "
        "readings agree. "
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


def agents_table(
    people: People | None, models: Sequence[ModelGroup], comparisons: Sequence[Comparison]
) -> pd.DataFrame:
    """A row per participant or run, scored on every answered trial that separates the readings.

    Beside people, runs are scored on the items that people were shown.
    """
    parts = []
    tasks = [("pointing", None, models)]
    if people is not None:
        trials = people.trials
        valid = trials["dropped"].isin(["", "participant excluded"]) & separates(trials["kind"])
        parts.append(people.participants.merge(agent_scores(trials[valid]), how="left"))
        shown = trials.groupby("mode")[ITEM]
        tasks = [(c.mode, shown.get_group(c.mode).drop_duplicates(), c.models) for c in comparisons]
    for mode, items, compared_models in tasks:
        scores = [agent_scores(model_trials(model, mode, items)) for model in compared_models]
        parts += [part.assign(mode=mode, simulated=False, reason="") for part in scores]
    agents = pd.concat(parts, ignore_index=True)
    agents["excluded"] = agents["reason"] != ""
    agents["trials"] = agents["trials"].fillna(0).astype(int)
    columns = [
        *AGENT,
        "hierarchical",
        "linear",
        "excluded",
        "reason",
        "trials",
        "mode",
        "simulated",
    ]
    if not comparisons:
        return agents[columns]
    compared = pd.concat(c.scores.assign(mode=c.mode) for c in comparisons).dropna()
    compared = compared.set_index([*AGENT, "mode"])[["hierarchical", "trials"]]
    return agents[columns].join(compared.add_prefix("compared_"), on=[*AGENT, "mode"])
