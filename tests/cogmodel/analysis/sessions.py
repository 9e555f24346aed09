"""Made-up sessions of a choice study with two lists, stored as the lab and the web page do."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from stimuli.questionnaire import questions_of, write_answers

_RELEASED = Path(__file__).parents[2] / "fixtures" / "lab-format-2"
_NOTES = json.loads(next(_RELEASED.glob("data/*.json")).read_text())
ITEMS = 8


def trials(participant, list_number=1, group="human", session=1):
    """One practice trial, then each item once."""
    rng = np.random.default_rng(zlib.crc32(f"{participant} {group} {session}".encode()))
    rows = []
    for item in range(ITEMS + 1):
        condition = "ab"[(item + list_number) % 2]
        rows.append(
            {
                "participant": participant,
                "session": session,
                "group": group,
                "phase": "test" if item else "practice",
                "block": min(item, 1),
                "trial": max(item, 1),
                "list": str(list_number),
                "context": f"The key {item}{condition}",
                "target": "-s",
                "rival": "are",
                "word_times": " ".join(f"{time:.4f}" for time in rng.uniform(0.2, 0.5, 3)),
                "response": "-s" if rng.random() < 0.7 else "are",
                "item": str(item),
                "condition": condition,
                "rt": round(rng.uniform(0.4, 2), 4),
                "onset": "2031-02-03T04:05:06.789+00:00",
                "mode": "choice",
            }
        )
    return rows


def lab_session(folder, participant, *, rows=None, answers=(), notes=None, **who):
    """`rows` cuts the table short, and `notes` replace entries of the sidecar."""
    planned = trials(participant, **who)
    session = planned[0]["session"]
    table = folder / "data" / f"participant-{participant}_session-{session}_data.csv"
    table.parent.mkdir(parents=True, exist_ok=True)
    (folder / "dataset_description.json").write_text("{}")
    pd.DataFrame(planned).iloc[:rows].to_csv(table, index=False)
    own = {"participant": participant, "session": session, "list": planned[0]["list"]}
    sidecar = _NOTES | own | {"columns": list(planned[0]), "plan": planned} | (notes or {})
    table.with_suffix(".json").write_text(json.dumps(sidecar))
    if answers:
        write_answers(
            table, participant, session, list(zip(questions_of(sidecar), answers, strict=False))
        )
    return table


def web_session(participant, *, rows=None, answers=(), notes=None, colours=True, **who):
    """The entries that the page sends."""
    start = {
        "time": "2031-02-03T04:05:06.789Z",
        "host": "jatos",
        "planned": ITEMS + 1,
        "blocks": [1, ITEMS],
        "settings": _NOTES["settings"],
        "consent": "Yes?",
        "study_result": f"run of {participant}",
    }
    entries = [
        ("start", start | (notes or {})),
        ("checks", {"colour_check": {"passed": colours}}),
        *(("trial", row) for row in trials(participant, **who)[:rows]),
        *(
            ("answer", {"question": question.name, "type": question.type, "answer": answer})
            for question, answer in zip(questions_of(_NOTES), answers, strict=False)
        ),
    ]
    who = {"web_format": 1, "participant": participant, "session": 1}
    return [who | {"web_event": event} | entry for event, entry in entries]


def archive(path, sessions, others=None):
    """JATOS's archive of some pairs of a recruitment ID and a `web_session`."""
    results = []
    with zipfile.ZipFile(path, "w") as packed:
        for number, (recruit, entries) in enumerate(sessions, start=1):
            lines = "".join(f"{json.dumps(entry)}\n" for entry in entries)
            packed.writestr(f"study_result_{number}/comp-result_{number}/data.txt", lines)
            results.append(
                {
                    "id": number,
                    "uuid": entries[0]["study_result"],
                    "studyState": "FINISHED",
                    "urlQueryParameters": {"PROLIFIC_PID": recruit},
                }
            )
        packed.writestr("metadata.json", json.dumps({"data": [{"studyResults": results}]}))
        for name, content in (others or {}).items():
            packed.writestr(name, content)
    return path
