"""A scripted participant at a display without a window, and ways to read what was stored."""

import csv
import json

import numpy as np
import soundfile

from experiments_human.screens.display import Press, Text
from stimuli.phrase.trials import ABSENT, Trial, answer_text

QUICK = {
    "practice_trials": 2,
    "blocks": 2,
    "fixation_seconds": 0.05,
    "echo_seconds": 0.02,
    "feedback_seconds": 0.05,
    "timeout_seconds": 0,
}


def reading(trial, mode="pointing", which="hierarchical"):
    """The response of someone who follows one reading."""
    target = getattr(trial, which)
    return answer_text(target) if mode == "pointing" else "no" if target == ABSENT else "yes"


QUESTIONS = """
[[questions]]
name = "age"
text = "How old are you?"
type = "number"
min = 16
max = 110

[[questions]]
name = "native"
text = "Is this your first language?"
type = "choice"
options = ["Yes", "No"]

[[questions]]
name = "guess"
text = "What was it about?"
type = "text"
"""


def write_items(path, items):
    rows = "".join(f"{item.phrase},{item.picture_text}\n" for item in items)
    path.write_text(f"phrase,picture\n{rows}", encoding="utf-8")
    return path


def write_study(folder, settings="", items=None, **files):
    """A study's folder. `files` are named with _ for the dot."""
    folder.mkdir(exist_ok=True)
    files |= {"settings_toml": settings}
    if items:
        files |= {"items_csv": items, "settings_toml": f'items = "items.csv"\n{settings}'}
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_text(content, encoding="utf-8")
    return folder


def write_tone(path, seconds=0.5, rate=16_000, pitch=440):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * pitch * np.arange(seconds * rate) / rate), rate)
    return path


def agreement_items(items=4, conditions="ab", fillers=2):
    rows = [f"{n},{c},The key {n}{c},is,are" for n in range(1, items + 1) for c in conditions]
    rows += [f"{n},filler,Those {n} doors,are,is" for n in range(1, fillers + 1)]
    return "\n".join(["item,condition,context,target,rival", *rows, ""])


def lettered_sentences(count):
    """Each word says where it stands: b2 is the second word of sentence 2."""
    questions = ("Is it even?,yes", ",")
    rows = (f"a{n} b{n} c{n},x-x-x xb xc,{questions[n % 2]}" for n in range(1, count + 1))
    return "\n".join(["sentence,distractors,question,answer", *rows, ""])


def typed(text):
    return [Press(0, text=sign) for sign in text]


def words_on(screen):
    return [part.words for part in screen.parts if isinstance(part, Text)]


def stored(folder, phase="test"):
    """The rows and the sidecar of the folder's latest session."""
    table = max(folder.glob("data/*_data.csv"))
    with table.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["phase"] == phase]
    return rows, json.loads(table.with_suffix(".json").read_text(encoding="utf-8"))


def trials_of(rows):
    return [Trial.parse(row["phrase"], row["picture"]) for row in rows]


class Killed(BaseException):
    """Nothing catches it, so nothing is tidied up."""


class ScriptedDisplay:
    """Answers each screen sensibly after one second, unless the script says otherwise.

    The script maps the start of a screen's name to what happens there, once: a response, a
    `Press`, a list of those, an exception, a function to call first, or None for no answer.
    The `time` of a press, unless it is 0, says how long it takes.
    """

    frame_seconds = 0.01

    def __init__(self, script=()):
        self.computer = {"screen": {"width": 800, "height": 600, "frame_rate": None}}
        self.script, self.shown, self.time, self.lateness = dict(script), [], 0.0, 0.0
        self.replayed = []

    @property
    def names(self):
        return [screen.name.split(":")[0] for screen in self.shown]

    def show(self, screen, at=None):
        self.shown.append(screen)
        self.time = self.time if at is None else at + self.lateness
        return self.time

    def update(self, screen):
        self.shown[-1] = screen

    def replay(self):
        self.replayed.append(self.shown[-1].sound.file)

    def wait(self, until=None):
        screen = self.shown[-1]
        cue = next((cue for cue in self.script if screen.name.startswith(cue)), None)
        action = self.script.pop(cue) if cue else self._usual(screen)
        if isinstance(action, list):
            action, *later = action
            self.script |= {cue: later} if later else {}
        if isinstance(action, BaseException):
            raise action
        if callable(action):
            action()
            action = self._usual(screen)
        if action is None:
            self.time = until
            return None
        self.time += (isinstance(action, Press) and action.time) or 1
        if isinstance(action, Press):
            return action._replace(time=self.time)
        (choice,) = (choice for choice in screen.choices if choice.response == action)
        return Press(self.time, key=choice.key, point=None if choice.key else choice.centre)

    def _usual(self, screen):
        kind, *rest = screen.name.split()
        if " | " in screen.name:
            return next(c.response for c in screen.choices[-2:] if not c.response.startswith("x"))
        if kind in ("practice", "test") and screen.choices[-1].response.isdigit():
            return "2"
        if kind == "question":
            return "skip"
        if kind in ("word", "gap"):
            return "next" if screen.choices else None
        if ": " in screen.name:
            mode = "verification" if screen.choices[-1].response == "yes" else "pointing"
            return reading(Trial.parse(*screen.name.split(": ")[1:]), mode)
        if kind in ("fixation", "exposure", "echo", "right", "wrong", "too_slow"):
            return None
        if kind == "key_check":
            return Press(0, key=rest[0])
        return rest[0] if kind == "colour_check" else screen.choices[-1].response
