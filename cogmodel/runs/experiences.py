"""A results folder of runs that each had one participant's experience.

It holds no ID and none of their answers. A report finds a person's run by their training itself.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from cogmodel.runs.folder import MANIFEST, ResultsFolder
from cogmodel.runs.manifest import Manifest
from cogmodel.runs.seeds import fingerprint
from stimuli.choice import FURTHER_RIVALS, TEXT_COLUMNS
from stimuli.io.errors import InputError
from stimuli.responses import TEST_PHASE, TRAINING_PHASE

TASK = "like"
TEXTS = {"phrase": ("phrase", "picture"), "choice": (*TEXT_COLUMNS, *FURTHER_RIVALS)}
"""By paradigm, the columns that say what a trial showed."""

Texts = tuple[str, ...]


@dataclass(frozen=True, order=True)
class Experience:
    """What one person was taught, in order, and the different items that they were tested on."""

    paradigm: str
    training: tuple[tuple[Texts, str], ...]
    """Each trial's texts, and its taught answer."""
    test: tuple[Texts, ...]
    conditions: tuple[str, ...] = field(compare=False)
    """Of the test's items. They only label the folder's own tables."""

    @property
    def fingerprint(self) -> str:
        """Tells it from other experiences."""
        return fingerprint(json.dumps([self.training, self.test]).encode())

    def table(self) -> dict[str, list[str]]:
        """As the folder keeps it."""
        rows = [(TRAINING_PHASE, *texts, taught, "") for texts, taught in self.training]
        tested = zip(self.test, self.conditions, strict=True)
        rows += [(TEST_PHASE, *texts, "", condition) for texts, condition in tested]
        columns = ("phase", *TEXTS[self.paradigm], "taught", "condition")
        return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


class ExperienceError(InputError):
    """A model cannot take the experience of this `run`. Only the caller knows whose it is."""

    def __init__(self, message: str, run: int):
        super().__init__(message)
        self.run = run


def stored_experiences(folder: ResultsFolder) -> list[Experience]:
    """Run n has the nth."""
    paradigm, experiences = folder.manifest.settings["paradigm"], []
    for name in takewhile(folder.has_data, map(_name, count(1))):
        table = folder.read_data(name)
        rows = list(zip(*(table[column].tolist() for column in table), strict=True))
        training = tuple((row[1:-2], row[-2]) for row in rows if row[0] == TRAINING_PHASE)
        test = [row for row in rows if row[0] == TEST_PHASE]
        texts, conditions = tuple(row[1:-2] for row in test), tuple(row[-1] for row in test)
        experiences.append(Experience(paradigm, training, texts, conditions))
    return experiences


def extended(out: Path, wanted: Sequence[Experience]) -> list[Experience]:
    """Those of a folder, if there is one, and then those that it lacks.

    People with the same experience each get a run. The order tells nothing of who came when.
    """
    stored = []
    if (out / MANIFEST).is_file() and (folder := ResultsFolder(out)).manifest.task == TASK:
        stored = stored_experiences(folder)
    if stored and stored[0].paradigm != wanted[0].paradigm:
        raise InputError(f"{out} has runs of the {stored[0].paradigm} task. Use another --out.")
    return stored + sorted((Counter(wanted) - Counter(stored)).elements())


def seed_names(experiences: Sequence[Experience]) -> Iterator[str]:
    """For each run, what its seeds rest on. It is the same whoever else is in the folder."""
    seen = Counter[Experience]()
    for experience in experiences:
        seen[experience] += 1
        yield f"{experience.fingerprint} {seen[experience]}"


def prepare_folder(
    out: Path, experiences: Sequence[Experience], settings: Mapping[str, Any], **manifest: Any
) -> ResultsFolder:
    """Create or extend a folder. A condition has its `model`, and its `method` in words."""
    settings = {"paradigm": experiences[0].paradigm, **settings}
    folder = ResultsFolder.prepare(out, Manifest(task=TASK, settings=settings, **manifest))
    with folder.lock():
        stored = stored_experiences(folder)
        if stored[: len(experiences)] != list(experiences[: len(stored)]):
            raise InputError(f"another command has just added people to {out}. Repeat this one.")
        for run in range(len(stored) + 1, len(experiences) + 1):
            folder.store_data(_name(run), experiences[run - 1].table())
    return folder


def _name(run: int) -> str:
    return f"experience-{run:04d}"
