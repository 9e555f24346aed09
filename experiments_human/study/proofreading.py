"""Setting every screen of a study before anyone sits down, to find what cannot be shown."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from experiments_human.paradigms.base import Item, Paradigm
from experiments_human.screens.display import Screen, Text
from experiments_human.screens.form import Form
from experiments_human.screens.layout import MESSAGES, Screens
from experiments_human.settings.questions import row_of
from experiments_human.study.settings_file import settings_file
from experiments_human.study.study import Study
from stimuli.io.errors import InputError, located
from stimuli.io.tables import read_text


def proofread_study(study: Study, source: Path | str | None = None) -> None:
    """Refuse a text that the font cannot draw, or that is too long. `source` has the settings."""
    paradigm, screens = study.paradigm, study.paradigm.screens
    path = settings_file(source) if source else None
    lists = [study.items(name) for name in study.lists.by_name]
    with located(path or "the built-in settings"):
        _check_named(screens.consent(), screens)
        for items in lists:
            _check_named(_around_the_trials(paradigm, items), screens)
    for place, form in enumerate(_forms(screens)):
        start = row_of(read_text(path), place) if path else None
        with located(path or "the settings", start):
            _check(form, screens)
    for row in study.lists.rows:
        with located(study.items_file, row.number):
            _check(_trial(paradigm, study.item(row)), screens)


def proofread_session(paradigm: Paradigm, items: Sequence[Item], remaining: Iterable[Item]) -> None:
    """The same for what a resumed session may still show, perhaps on another computer."""
    screens = paradigm.screens
    _check_named(_around_the_trials(paradigm, items), screens)
    for form in _forms(screens):
        _check(form, screens)
    for item in remaining:
        _check(_trial(paradigm, item), screens)


def _around_the_trials(paradigm: Paradigm, items: Sequence[Item]) -> Iterator[Screen]:
    screens, keys = paradigm.screens, list(paradigm.answer_keys.values())
    yield from screens.pages("instructions", paradigm.task(items))
    yield from screens.pages("debriefing", paradigm.settings.debriefing)
    for name in MESSAGES:
        yield screens.message(name, done=100, total=100)
    yield screens.with_back(screens.message("start"))
    yield screens.question_to_quit()
    yield screens.farewell("end")
    if keys:
        yield screens.key_check(keys, keys[0], missed=True)
    yield from paradigm.own_screens(items)
    for note in ("right", "wrong", "too_slow"):
        yield Screen(note, (screens.line(0, note),))


def _forms(screens: Screens) -> Iterator[list[Screen]]:
    questions = screens.settings.questions
    for number, question in enumerate(questions, start=1):
        form = Form(screens, question, number, len(questions))
        plain = form.screen()
        form.refused = True
        yield [plain, form.screen()]


def _trial(paradigm: Paradigm, item: Item) -> list[Screen]:
    return [*(stage.screen for stage in paradigm.lead_in(item)), paradigm.trial(item, "")]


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
