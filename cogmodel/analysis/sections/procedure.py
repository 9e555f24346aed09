"""How the sessions were run, from what the lab program and the web page record beside them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median, mode
from typing import Any, NamedTuple

from cogmodel.analysis import apa
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.responses.sources.source import Source
from cogmodel.analysis.responses.table import Responses

Sidecar = Mapping[str, Any]

_UNKNOWN = "The response tables do not record how their trials were presented."


class Sessions(NamedTuple):
    """What is known about the sessions of one paradigm."""

    paradigm: Paradigm
    recorded: list[Source]
    """All that have a sidecar."""
    in_report: list[Sidecar]
    """A sidecar for each file that was not set aside, which may be empty."""
    trials_without_sidecar: list[int]
    """How many each participant has. Simulated ones had no procedure."""


def find_sessions(responses: Responses, people: People) -> Sessions:
    """The sidecars of these people's files."""
    sources, trials = responses.sources, people.trials[people.trials["set_aside"] == ""]
    described = [n for n in people.trials["file"].unique() if sources[n].sidecar]
    others = trials[~trials["file"].isin(described) & ~trials["simulated"]]
    return Sessions(
        people.paradigm,
        [sources[n] for n in described],
        [sources[n].sidecar for n in trials["file"].unique()],
        list(others.groupby(AGENT).size()),
    )


def setting_of(sessions: Sequence[Sessions], name: str) -> str:
    """The commonest text that the sessions in the report have for a setting, if any has one."""
    sidecars = (sidecar for some in sessions for sidecar in some.in_report)
    texts = sorted(filter(None, (s.get("settings", {}).get(name) for s in sidecars)))
    return mode(texts) if texts else ""


def procedure_methods(sessions: Sessions) -> Iterator[str]:
    """A paragraph for each way in which sessions were run."""
    known = [sidecar for sidecar in sessions.in_report if "settings" in sidecar]
    procedures = Counter(" ".join(_procedure(sidecar, sessions.paradigm)) for sidecar in known)
    for text, count in procedures.most_common():
        all_alike = count == len(sessions.in_report)
        yield text if all_alike else f"In {apa.counted(count, 'session')}: {text}"
    if counts := sessions.trials_without_sidecar:
        noun = sessions.paradigm.observation + ("" if max(counts) == 1 else "s")
        yield f"{_UNKNOWN} They hold {apa.span(counts)} {noun} for each participant."


def sessions_methods(sessions: Sessions) -> Iterator[str]:
    """When they took place, how long they took, and what came before the trials."""
    sidecars = [session.sidecar for session in sessions.recorded]
    starts = [start for sidecar in sidecars for start in sidecar.get("starts", [])]
    if days := sorted({start["time"][:10] for start in starts if "time" in start}):
        when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
        yield f"There {apa.were(len(sidecars))} {apa.counted(len(sidecars), 'session')}, {when}."
    if minutes := [length for session in sessions.recorded if (length := session.minutes)]:
        yield f"A finished session took a median of {median(minutes):.1f} minutes."
    if consented := sum(bool(s.get("consent")) and not s.get("trials_only") for s in sidecars):
        yield f"Consent was given on the screen in {consented} of {len(sidecars)}."
    if assented := sum(
        bool(s.get("consent") and s.get("settings", {}).get("assent")) for s in sidecars
    ):
        yield f"The child's own assent followed it in {assented}."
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
        practice = apa.counted(phases["practice"], "practice trial")
        practice += "" if "scale_points" in settings else " with feedback"  # No rating is right.
        tests = f"{apa.counted(phases['test'], 'trial')} in {apa.counted(len(blocks), 'block')}"
        yield f"Each participant had {f'{practice}, then ' if phases['practice'] else ''}{tests}."
    if settings.get("researcher_starts"):
        yield "The researcher started each trial."
    if fixation := settings.get("fixation_seconds"):
        yield f"A trial began with a fixation cross for {apa.milliseconds(fixation)}."
    if spoken := bool(sidecar.get("spoken_items")):
        yield _recordings(settings)
    stored = {"spoken": spoken, "columns": sidecar.get("columns", ())}
    yield from paradigm.procedure({**settings, **stored})
    if limit := settings.get("timeout_seconds"):
        since = ", from the end of any recording" if spoken else ""
        yield f"The time to answer was limited to {limit:g} s{since}."
    elif limit == 0:
        yield "There was no time limit."


def _recordings(settings: Mapping[str, Any]) -> str:
    written = "also" if settings["writing"] == "all" else "not"
    answers = "during and after it" if settings["answer_during_sound"] else "only after its end"
    return (
        f"Items with a recording were heard, and {written} written. Response times counted from "
        f"the start of the recording, as the software reported it. Answers were taken {answers}, "
        f"and it could {'' if settings['replay'] else 'not '}be played again."
    )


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
