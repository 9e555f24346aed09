"""The Methods' Participants and Procedure, from the data and the lab's sidecars."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.analysis.responses.table import Responses
from cogmodel.analysis.sections.participants_section import removals

Sidecar = Mapping[str, Any]

_UNKNOWN = "The response tables do not record how their trials were presented."


def participants_methods(responses: Responses, people: People, options: Options) -> str:
    """Who took part, and who was analysed."""
    everyone, sentences = people.participants, []
    real = everyone[~everyone["simulated"]]
    if len(real):
        groups = [f"{n} in “{g}”" for g, n in real.groupby("group", sort=False).size().items()]
        split = f": {apa.listed(groups)}" if len(groups) > 1 else ""
        who = apa.counted(len(real), "participant")
        if options.same_people and (count := real["participant"].nunique()) < len(real):
            who = f"{count:,} people, who count once in each of their groups, and so as {who}"
        sentences.append(f"The data are from {who}{split}.")
    if simulated := len(everyone) - len(real):
        sentences.append(f"A program simulated {apa.counted(simulated, 'participant')}.")
    sentences += _sessions(_described(responses, people.trials))
    reasons = everyone.loc[everyone["reason"] != "", "reason"].value_counts()
    if len(reasons):
        counts = apa.listed([f"{count} ({reason})" for reason, count in reasons.items()])
        sentences.append(f"We excluded {counts}, which left {len(everyone) - reasons.sum()}.")
    else:
        sentences.append(
            "None of them was excluded." if removals(responses) else "Nobody was excluded."
        )
    return " ".join([*sentences, *removals(responses)])


def procedure_methods(responses: Responses, people: People) -> Iterator[str]:
    """The task, then a paragraph for each way in which sessions were run."""
    paradigm = people.paradigm
    yield paradigm.description
    trials = people.trials[people.trials["set_aside"] == ""]
    sidecars = [source.sidecar for source in _described(responses, trials)]
    procedures = Counter(" ".join(_procedure(s, paradigm)) for s in sidecars if "settings" in s)
    several = len(procedures) > 1 or procedures.total() < trials["file"].nunique()
    for text, count in procedures.most_common():
        yield f"In {apa.counted(count, 'session')}: {text}" if several else text
    described = [n for n, source in enumerate(responses.sources) if source.sidecar]
    others = trials[~trials["file"].isin(described) & ~trials["simulated"]]
    if len(others):
        span = _span(list(others.groupby(AGENT).size()))
        noun = "trial" if span == "1" else "trials"
        yield f"{_UNKNOWN} They hold {span} {noun} for each participant."


def _described(responses: Responses, trials: pd.DataFrame) -> list[Source]:
    """The sessions of these trials that have a sidecar."""
    sources = [responses.sources[number] for number in trials["file"].unique()]
    return [source for source in sources if source.sidecar]


def _sessions(sessions: Sequence[Source]) -> Iterator[str]:
    sidecars = [session.sidecar for session in sessions]
    starts = [start for sidecar in sidecars for start in sidecar.get("starts", [])]
    if days := sorted({start["time"][:10] for start in starts if "time" in start}):
        when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
        yield f"There {_were(len(sidecars))} {apa.counted(len(sidecars), 'session')}, {when}."
    if minutes := [length for session in sessions if (length := session.minutes)]:
        yield f"A finished session took a median of {median(minutes):.1f} minutes."
    if consented := sum(bool(s.get("consent")) and not s.get("trials_only") for s in sidecars):
        yield f"Consent was given on the screen in {consented} of {len(sidecars)}."
    if checks := [check for sidecar in sidecars if (check := sidecar.get("colour_check"))]:
        passed = sum(bool(check.get("passed")) for check in checks)
        yield f"A check of colour naming was passed in {passed} of {len(checks)}."


def _procedure(sidecar: Sidecar, paradigm: Paradigm) -> Iterator[str]:
    """Whatever the sidecar holds. A setting that it lacks goes unmentioned."""
    settings = sidecar["settings"]
    yield _apparatus(sidecar)
    if plan := sidecar.get("plan"):
        phases = Counter(trial["phase"] for trial in plan)
        blocks = {trial["block"] for trial in plan if trial["phase"] == "test"}
        practice = f"{apa.counted(phases['practice'], 'practice trial')} with feedback"
        tests = f"{apa.counted(phases['test'], 'trial')} in {apa.counted(len(blocks), 'block')}"
        yield f"Each participant had {f'{practice}, then ' if phases['practice'] else ''}{tests}."
    if fixation := settings.get("fixation_seconds"):
        yield f"A trial began with a fixation cross for {apa.milliseconds(fixation)}."
    yield from paradigm.procedure(settings)
    if limit := settings.get("timeout_seconds"):
        yield f"The time to answer was limited to {limit:g} s."
    elif limit == 0:
        yield "There was no time limit."


def _apparatus(sidecar: Sidecar) -> str:
    language = f"The texts were in the language “{sidecar['settings'].get('language')}”."
    if "web_format" in sidecar:
        return f"The experiment ran in each participant's own browser, with jsPsych. {language}"
    start = (sidecar.get("starts") or [{}])[0]
    if not (version := start.get("versions", {}).get("psychopy")):
        return language
    text = f"The experiment ran in PsychoPy {version} (Peirce et al., 2019)"
    if screen := start.get("screen"):
        place = "screen" if screen["fullscreen"] else "window"
        text += f" on a {place} of {screen['width']} by {screen['height']} pixels"
        if screen["frame_rate"]:
            text += f" at {screen['frame_rate']:.0f} Hz"
    return f"{text}. {language}"


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _span(counts: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys([f"{min(counts):,}", f"{max(counts):,}"]))
