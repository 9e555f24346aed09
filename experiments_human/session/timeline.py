"""A session after consent, as data. `flow.py` follows it in the lab, and `flow.js` in a browser."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from experiments_human.paradigms.base import SessionParadigm
from experiments_human.screens.display import Screen
from experiments_human.screens.form import Form, forms
from experiments_human.screens.steps import Cells, Criterion, ParticipantCheck
from experiments_human.session.plan import PlannedTrial
from stimuli.questionnaire import AFTER, BEFORE
from stimuli.responses import PRACTICE_PHASE, TEST_PHASE, TRAINING_PHASE

TIMEOUTS_BEFORE_PAUSE = 3
"""After so many trials in a row, the screen `paused` waits for the participant."""

Stored = Mapping[tuple[str, int], Sequence[Cells]]
"""The rows of each trial that is done, by the trial's `key`."""


class Block(NamedTuple):
    """Trials that follow each other without a break."""

    phase: str
    opening: Screen | None
    trials: list[PlannedTrial]
    criterion: Criterion | None = None
    """A block repeats as further blocks of its phase. They are left out once this is met."""


class Timeline(NamedTuple):
    """What a participant meets, in this order. Lists of screens are pages, with a way back."""

    questions_before: Sequence[Form] = ()
    keys: Sequence[str] = ()
    """Each must be pressed once."""
    checks: Sequence[ParticipantCheck] = ()
    introduction: Sequence[Screen] = ()
    welcome_back: Sequence[Screen] = ()
    """Whoever has stored a trial and comes back gets this and the `reminder`, for all above."""
    reminder: Sequence[Screen] = ()
    blocks: Sequence[Block] = ()
    questions_after: Sequence[Form] = ()
    debriefing: Sequence[Screen] = ()


def make_timeline(
    paradigm: SessionParadigm, plan: Sequence[PlannedTrial], seed: str, *, trials_only: bool = False
) -> Timeline:
    """The session around a plan. `seed` orders the questions of the checks."""
    screens, blocks = paradigm.screens, make_blocks(paradigm, plan)
    if trials_only:
        return Timeline(blocks=[blocks[0]._replace(opening=None), *blocks[1:]])
    items = [trial.item for trial in plan if trial.phase == TEST_PHASE]
    instructions = screens.pages("instructions", paradigm.task(items))
    trains = any(block.phase == TRAINING_PHASE for block in blocks)
    examples = (
        [] if trains else paradigm.examples(items)
    )  # They would teach what the list does not.
    return Timeline(
        questions_before=forms(screens, BEFORE),
        keys=paradigm.keys_needed([trial.item for trial in plan]),
        checks=paradigm.checks(items, seed),
        introduction=screens.bound([*instructions, *examples]),
        welcome_back=[screens.message("resume")],
        reminder=instructions,
        blocks=blocks,
        questions_after=forms(screens, AFTER),
        debriefing=screens.pages("debriefing", paradigm.settings.debriefing),
    )


def make_blocks(paradigm: SessionParadigm, plan: Sequence[PlannedTrial]) -> list[Block]:
    """A plan's trials in their blocks, each with the screen that announces it."""
    screens, blocks = paradigm.screens, []
    for (phase, number), grouped in groupby(plan, lambda trial: (trial.phase, trial.block)):
        trials, criterion = list(grouped), None
        if phase == PRACTICE_PHASE:
            opening = screens.message("practice")
        elif phase == TRAINING_PHASE:
            opening = screens.message("training" if number == 1 else "training_again")
            criterion = paradigm.criterion([trial.item for trial in trials])
        elif number == 1:
            opening = screens.message("start")
        else:
            opening = screens.message("break", done=number - 1, total=plan[-1].block)
        blocks.append(Block(phase, opening, trials, criterion))
    return blocks


def trials_due(blocks: Sequence[Block], stored: Stored) -> Iterator[tuple[Block, PlannedTrial]]:
    """The trials that are not yet stored, each with its block.

    A criterion is judged on what is stored by the end of its block, however long ago. So a resumed
    session takes the same way as one that never stopped.
    """
    passed = None
    for block in blocks:
        if block.phase == passed:
            continue
        yield from ((block, trial) for trial in block.trials if trial.key not in stored)
        if block.criterion:
            column, needed = block.criterion
            rows = [stored[trial.key][-1] for trial in block.trials if trial.key in stored]
            if sum(row.get(column) == "1" for row in rows) >= needed:
                passed = block.phase
