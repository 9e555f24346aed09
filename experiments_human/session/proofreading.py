"""Setting every screen of a study before anyone sits down, to find what cannot be shown."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments_human.paradigms.base import SessionParadigm
from experiments_human.screens.display import Screen, Text
from experiments_human.screens.form import Form
from experiments_human.screens.layout import Screens
from experiments_human.session.plan import plan_session
from experiments_human.session.session import Session
from experiments_human.session.timeline import Timeline, make_timeline, trials_due
from experiments_human.settings.questions import row_of
from experiments_human.study.settings_file import settings_file
from experiments_human.study.study import Study
from stimuli.io.errors import InputError, located
from stimuli.io.tables import read_text
from stimuli.responses import PRACTICE_PHASE, TEST_PHASE, TRAINING_PHASE


def proofread_study(study: Study, source: Path | str | None = None) -> None:
    """Refuse a text that the font cannot draw, or that is too long. `source` has the settings."""
    paradigm, screens = study.paradigm, study.paradigm.screens
    path = settings_file(source) if source else None
    with located(path or "the built-in settings"):
        _check_named(screens.consent(), screens)
        for name in study.lists.by_name:
            plan = plan_session(study, name, "", 1)
            _check_named(_around_the_trials(make_timeline(paradigm, plan, ""), paradigm), screens)
            if not study.practice:
                made_up = (trial.item for trial in plan if trial.phase == PRACTICE_PHASE)
                _check_named((paradigm.trial(item, PRACTICE_PHASE) for item in made_up), screens)
    for place, question in enumerate(screens.settings.questions):
        start = row_of(read_text(path), place) if path else None
        with located(path or "the settings", start):
            _check(Form(screens, question, 100, 100).states(), screens)
    for row in study.lists.rows:
        with located(study.items_file, row.number):
            phase = TRAINING_PHASE if row.cells.get("phase") == TRAINING_PHASE else TEST_PHASE
            steps = paradigm.steps(study.item(row), phase, "")
            _check((step.screen for step in steps), screens)
    with located(path or "the built-in settings"):
        # Besides the item, feedback has only texts that are the same in every trial.
        after = (one.feedback for step in steps for one in step.consequences.values())
        _check_named(filter(None, after), screens)


def proofread_session(session: Session) -> None:
    """The same for what a resumed session may still show, perhaps on another computer."""
    timeline, screens = session.timeline, session.paradigm.screens
    with located(session.path.with_suffix(".json")):
        _check_named(_around_the_trials(timeline, session.paradigm), screens)
        for form in (*timeline.questions_before, *timeline.questions_after):
            _check(form.states(), screens)
        for _, trial in trials_due(timeline.blocks, session.stored):
            _check((step.screen for step in session.steps_of(trial)), screens)


def _around_the_trials(timeline: Timeline, paradigm: SessionParadigm) -> Iterator[Screen]:
    screens = paradigm.screens
    yield from (*timeline.introduction, *timeline.welcome_back, *timeline.debriefing)
    yield from (screens.with_back(block.opening) for block in timeline.blocks if block.opening)
    yield from (screens.key_check(timeline.keys, key, missed=True) for key in timeline.keys)
    yield from (screen for check in timeline.checks for screen, _ in check.questions)
    yield from map(screens.farewell, ("declined", "paused", "end", "mouse_check", "problem"))
    yield screens.question_to_quit()
    for note in ("right", "wrong", "too_slow"):
        yield Screen(note, (screens.line(0, note),))


def _check_named(shown: Iterable[Screen], screens: Screens) -> None:
    for screen in shown:
        try:
            _check([screen], screens)
        except InputError as error:
            raise InputError(f"on the screen '{screen.name}', {error}") from None


def _check(shown: Iterable[Screen], screens: Screens) -> None:
    for screen in shown:
        for part in screen.parts:
            if isinstance(part, Text):
                screens.font.check(part)
