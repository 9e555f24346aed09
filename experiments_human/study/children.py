"""What makes a picture study one for children, and the recordings that it then needs."""

import io
import shutil
import subprocess
from dataclasses import replace
from itertools import chain, count
from typing import Any

from experiments_human.paradigms.base import AUDIO, SessionParadigm
from experiments_human.paradigms.phrase import PictureTask
from experiments_human.screens.recordings import SPOKEN, SYNTHETIC
from experiments_human.settings.common import Settings
from stimuli.io.cells import guarded
from stimuli.io.errors import InputError
from stimuli.phrase import make_items

SCRIPT = "recordings.csv"
"""It says what each recording should say."""
_SETTINGS = {
    "group": "children",
    "practice_trials": 4,
    "blocks": 2,
    "timeout_seconds": 0.0,
    "echo_seconds": 0.8,
    "researcher_starts": True,
    "writing": "none",
    "answer_during_sound": False,
    "use_keys": False,
}
_WRITTEN_TOO = ("assent", "debriefing")
_ONLY_SPOKEN = ("practice", "right", "wrong", "start", "break", "resume")


def for_children(paradigm: SessionParadigm) -> tuple[Settings, dict[str, bytes]]:
    """The settings, and the files that go with them by name: items, texts and recordings.

    What the list has no recording of gets a synthetic stand-in, if eSpeak NG is installed.
    """
    import pandas as pd

    settings = paradigm.settings
    if not isinstance(paradigm, PictureTask):
        raise InputError("a study for children has pictures. Use --mode pointing or verification.")
    items, texts = _items(paradigm), paradigm.language.texts
    wording = {name: texts[f"children_{name}"] for name in (*_WRITTEN_TOO, *_ONLY_SPOKEN)}
    wording["instructions"] = texts[f"children_{settings.mode}"]
    script = {f"{SPOKEN}/{name}.wav": says for name, says in wording.items()}
    own = {sound.file for item in items if (sound := paradigm.recording(item))}
    recorded = {file.relative_to(settings.media).as_posix(): file.read_bytes() for file in own}
    for item in items:
        if not paradigm.recording(item):
            says = paradigm.wording(item)
            item[AUDIO] = _file_for(says, item["phrase"], dict.fromkeys(recorded, "") | script)
            script[item[AUDIO]] = says

    tables = {
        "items.csv": pd.DataFrame(items),
        SCRIPT: pd.DataFrame({"file": list(script), "says": list(map(guarded, script.values()))}),
    }
    files = {name: table.to_csv(index=False).encode("utf-8-sig") for name, table in tables.items()}
    written = {name: wording[name] for name in ("instructions", *_WRITTEN_TOO)}
    written["consent"] = texts["children_consent"]
    files |= {f"{name}.txt": f"{words}\n".encode() for name, words in written.items()}
    if shutil.which("espeak-ng"):
        files |= {name: synthesise(says, settings.language) for name, says in script.items()}
    changes: dict[str, Any] = _SETTINGS | {name: f"{name}.txt" for name in written}
    return replace(settings, media="", **changes), files | recorded


def _items(paradigm: PictureTask) -> list[dict[str, str]]:
    """The list that was given, or else a short one of striped and plain balls."""
    settings = paradigm.settings
    if settings.items:
        return [row.cells for row in paradigm.read_rows(paradigm.item_file(settings.items))]
    return make_items(
        adjectives=["striped", "plain"],
        ordinals=["second", "third"],
        length=6,
        count=16,
        mode=settings.mode,
    ).to_dict("records")


def _file_for(says: str, phrase: str, script: dict[str, str]) -> str:
    """Named after the phrase, with a number if the list words that in several ways."""
    stem = f"sounds/{phrase.replace(' ', '-')}"
    names = chain([f"{stem}.wav"], (f"{stem}-{number}.wav" for number in count(2)))
    return next(name for name in names if script.get(name, says) == says)


def synthesise(words: str, language: str) -> bytes:
    """A WAV file of eSpeak NG saying some words, without silence at either end."""
    import soundfile

    command = ["espeak-ng", "-v", language, "-s", "140", "-b", "1", "--stdin", "--stdout"]
    done = subprocess.run(command, input=words.encode(), capture_output=True, check=False)
    if done.returncode or not done.stdout:
        raise InputError(f"espeak-ng could not say {words!r:.40}: {done.stderr.decode().strip()}")
    samples, rate = soundfile.read(io.BytesIO(done.stdout))
    (loud,) = (abs(samples) > 0.002).nonzero()
    with soundfile.SoundFile(wav := io.BytesIO(), "w", rate, 1, format="WAV") as file:
        file.comment = SYNTHETIC
        file.write(samples[loud[0] : loud[-1] + 1])
    return wav.getvalue()
