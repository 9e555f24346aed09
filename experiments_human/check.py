"""Are the study and this computer ready for a participant?"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from experiments_human.frontend import open_display
from experiments_human.launch import run_session
from experiments_human.paradigms.base import SessionParadigm
from experiments_human.screens.console import Console
from experiments_human.screens.display import Display, Escape, Stop
from experiments_human.screens.lettering import available_font
from experiments_human.screens.recordings import sound_of
from experiments_human.session.folder import check_writable
from experiments_human.session.proofreading import proofread_study
from experiments_human.settings.common import Settings
from experiments_human.study.settings_file import given_settings, make_settings
from experiments_human.study.study import Study, load_study
from stimuli.choice import LIST_COLUMNS
from stimuli.io.errors import InputError
from stimuli.io.frames import TableLike
from stimuli.io.options import takes
from stimuli.responses import FEEDBACK
from stimuli.rotation import ItemLists
from stimuli.training import in_words
from stimuli.typos import Labelled, stray_levels

OK, WARNING, PROBLEM = "ok", "warning", "problem"
PATIENCE_SECONDS = 15


class Finding(NamedTuple):
    """The result of one test, with the remedy if it failed."""

    verdict: str
    subject: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict:<8} {self.subject:<11} {self.detail}"


class Findings(list[Finding]):
    """They print as one line each."""

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


@takes(run_session)
def check_study(
    *,
    settings: Path | str | None = None,
    language: str | None = None,
    mode: str | None = None,
    items: "TableLike | None" = None,
) -> Findings:
    """Check a study's items, lists and texts, without a window. A fault raises `InputError`.

    Without PsychoPy, the texts are checked in the font that the web page then gets.

    Args:
        settings: A study's folder, or its settings file. The other arguments override it.

    Returns:
        A finding for each list that participants get, for the practice and for the texts, and
        a warning for each cell of a factor that looks mistyped.

        - `verdict`: `ok` or `warning`.
        - `subject`: what was checked.
        - `detail`: what was found, such as a list's trials by condition.

    Example:
        >>> findings = check_study(mode="choice", items="question")
        >>> findings[0].detail
        '52 trials: 16 control, 12 intransitive, 12 object, 12 transitive'
    """
    given = make_settings(**given_settings(settings, language=language, mode=mode, items=items))
    study = load_study(replace(given, font=available_font(given.font)), settings, items)
    return Findings([*check_lists(study), *check_media(study), *check_texts(study, settings)])


def check_computer(
    settings: Settings, folder: Path, source: Path | str | None = None
) -> Iterator[Finding]:
    """Test the folder, the items, the texts, the window, the keyboard and the mouse."""
    try:
        check_writable(folder)
        yield Finding(OK, "folder", f"{folder} can be written")
    except InputError as error:
        yield Finding(PROBLEM, "folder", str(error))
    subject = "study"
    try:
        study = load_study(settings, source)
        yield from check_lists(study)
        yield from check_media(study)
        subject = "texts"
        yield from check_texts(study, source)
        subject = "window"
        with open_display(study.settings, bool(study.media.recordings)) as display:
            yield from check_screen(display.computer["screen"])
            yield from check_inputs(study.paradigm, display)
            if study.media.recordings:
                yield check_sound(study, display)
    except InputError as error:
        yield Finding(PROBLEM, subject, str(error))
    except (Escape, Stop):
        yield Finding(PROBLEM, "input", "the check was stopped. Run it again to the end.")


def check_lists(study: Study) -> Iterator[Finding]:
    """What each list holds, so that the experimenter can see whether it is what they meant."""
    for name in study.lists.by_name:
        items = study.items(name)
        counts = Counter(study.paradigm.kind(item) or "without a condition" for item in items)
        kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
        yield Finding(OK, f"list {name}", f"{len(items)} trials: {kinds}")
        if training := study.lists.training.get(name):
            yield Finding(OK, "training", f"{_amount_of(study, name)} {in_words(training)}")
    yield from _check_factors(study.lists)
    for row in study.lists.rows:
        if warning := study.paradigm.warning(study.item(row)):
            yield Finding(WARNING, f"row {row.number}", warning)
    if not study.settings.practice_trials:
        return
    if study.practice:
        yield Finding(OK, "practice", f"{len(study.practice)} before the test, in every list")
    elif not study.lists.training and not study.paradigm.practice(items):
        remedy = "Add rows with the condition 'practice' to the item list."
        yield Finding(WARNING, "practice", f"there is none. {remedy}")


def _amount_of(study: Study, name: str) -> str:
    """How much training somebody on this list gets."""
    blocks = study.paradigm.training_blocks(study.training(name), Random(0))
    asked = sum(item["teaching"] == FEEDBACK for item in blocks[0])
    amount = f"{len(blocks[0]) - asked} by exposure and {asked} with feedback"
    if criterion := study.paradigm.criterion(blocks[0]):
        return f"{amount}, until {criterion.needed} are right, in at most {len(blocks)} blocks."
    return f"{amount}, in each of {len(blocks)} blocks."


def _check_factors(lists: ItemLists) -> Iterator[Finding]:
    """Any of the list's own columns may later be a factor."""
    rows = {row.number: row.cells for listed in lists.by_name.values() for row in listed}
    columns = dict.fromkeys(name for cells in rows.values() for name in cells)
    for name in columns:
        if name not in (*LIST_COLUMNS, "list"):
            items = (
                Labelled(cells.get("condition", "").lower(), cells[name].lower(), f"row {number}")
                for number, cells in sorted(rows.items())
                if cells.get(name)
            )
            for doubt in stray_levels(name, items):
                yield Finding(WARNING, "factors", doubt)


def check_media(study: Study) -> Iterator[Finding]:
    """What is shown from files and what is spoken, so that a file which is not used is noticed."""
    media, screens = study.media, study.paradigm.screens
    if media.images:
        yield Finding(OK, "images", ", ".join(sorted(file.name for file in media.images)))
    if not media.recordings:
        return
    spoken = [f"{media.spoken_items} of {len(study.lists.rows)} rows", *screens.spoken_texts]
    yield Finding(OK, "spoken", ", ".join(spoken))
    if warning := media.stand_ins:
        yield Finding(WARNING, "spoken", warning)


def check_texts(study: Study, source: Path | str | None) -> Iterator[Finding]:
    """A text that cannot be shown raises `InputError`."""
    proofread_study(study, source)
    yield Finding(OK, "texts", f"all fit, and {study.paradigm.screens.font.name} can draw them")
    language = study.paradigm.language
    if names := ", ".join(sorted(language.texts.untranslated)):
        detail = f"{language.code}.toml lacks {names}. They are in English, or left out."
        yield Finding(WARNING, "texts", f"{detail} Translate them from --write-defaults.")


def check_screen(screen: Mapping[str, Any]) -> Iterator[Finding]:
    """A doubtful frame rate is a warning: it blurs response times, and loses no answer."""
    yield Finding(OK, "window", f"{screen['width']} by {screen['height']} pixels")
    rate = screen["frame_rate"]
    if rate and 50 <= rate <= 250:
        yield Finding(OK, "frame rate", f"{rate:.0f} Hz")
    else:
        measured = f"{rate:.0f} Hz" if rate else "not steady"
        remedy = "Close other programs, and turn on vertical sync in the graphics driver."
        yield Finding(WARNING, "frame rate", f"{measured}, so onsets may be imprecise. {remedy}")


def check_inputs(paradigm: SessionParadigm, display: Display) -> Iterator[Finding]:
    """Ask for each answer key and for a click."""
    screens, keys = paradigm.screens, list(paradigm.answer_keys.values())
    console = Console(screens, display)
    if failed := console.check_keys(keys, PATIENCE_SECONDS):
        remedy = "Click on the window first, or choose other keys in the settings."
        yield Finding(PROBLEM, "keyboard", f"no press of {' '.join(failed)} arrived. {remedy}")
    elif keys:
        yield Finding(OK, "keyboard", "every answer key works")

    screen = screens.message("mouse_check", ("go_on", None))
    if console.choose(screen, display.show(screen) + PATIENCE_SECONDS):
        yield Finding(OK, "mouse", "the click landed on the button")
    else:
        remedy = "Check the mouse, and set the display's scaling to 100%."
        yield Finding(PROBLEM, "mouse", f"no click reached the button. {remedy}")


def check_sound(study: Study, display: Display) -> Finding:
    """Play a recording. Only the experimenter can tell whether it comes from the right place."""
    screens, device = study.paradigm.screens, display.computer["sound"]["device"]
    question = screens.message("sound_check", ("no", None), ("yes", None))
    screen = screens.with_sound(question, sound_of(min(study.media.recordings)))
    until = display.show(screen) + 4 * PATIENCE_SECONDS
    chosen = Console(screens, display).choose(screen, until)
    if chosen and chosen[0] == "yes":
        return Finding(OK, "sound", f"it was heard, from {device}")
    remedy = "Turn it up, or name another in the setting speaker."
    return Finding(PROBLEM, "sound", f"nothing was heard from {device}. {remedy}")
