"""The only code that talks to PsychoPy. Its modules are imported late, after `load_psychopy`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from experiments_human.screens.display import Display
from experiments_human.screens.lettering import NO_PSYCHOPY
from experiments_human.settings.common import Settings
from stimuli.io.errors import InputError


def load_psychopy() -> None:
    """Import PsychoPy, quiet and offline, or say what this computer lacks."""
    if find_spec("psychopy") is None:
        raise InputError(NO_PSYCHOPY)
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise InputError(
            "there is no display (DISPLAY is not set). Start the experiment from a terminal on "
            "the lab computer's own desktop."
        )
    with _explained():
        from psychopy import logging, prefs

        for option in ("allowUsageStats", "checkForUpdates", "autoProxy"):
            prefs.connections[option] = False
        logging.console.setLevel(logging.ERROR)
        import_module("psychopy.visual")


@contextmanager
def open_display(settings: Settings, has_sound: bool = False) -> Iterator[Display]:
    """A window for as long as the block lasts."""
    load_psychopy()
    speaker = None
    if has_sound:
        with _explained("play sound", "the loudspeaker, the setting speaker"):
            from experiments_human.frontend.speaker import Speaker

            speaker = Speaker(settings.speaker)
    with _explained():
        from experiments_human.frontend.window import Window

        window = Window(settings, speaker)
    try:
        yield window
    finally:
        window.close()


@contextmanager
def _explained(
    what: str = "open a window on this display", where: str = "the display, the graphics driver"
) -> Iterator[None]:
    """PsychoPy, pyglet and the graphics driver each fail with errors of their own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"PsychoPy cannot {what} ({type(error).__name__}: {error}). "
            f"Check {where} and the system packages in docs/guides/install.md."
        ) from None
