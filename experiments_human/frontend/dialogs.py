"""The questions for the experimenter, when the command names no participant."""

import html
import sys
from collections.abc import Sequence
from ctypes.util import find_library
from typing import Any

from experiments_human.frontend import load_psychopy
from stimuli.io.errors import InputError


def ask_id(typed: str = "", problem: str = "") -> str | None:
    """Ask for an ID, again if there was a problem with the last one. None if cancelled."""
    return _ask(problem or "Use a code, never a name.", "Participant ID", initial=typed)


def ask_choice(question: str, options: Sequence[str]) -> str | None:
    """Ask for one of the options. None if cancelled."""
    return _ask(question, "What now?", choices=list(options))


def _ask(note: str, label: str, **field: Any) -> str | None:
    load_psychopy()
    if sys.platform == "linux" and not find_library("xcb-cursor"):  # Qt would abort.
        raise InputError(
            "the dialog needs the system package libxcb-cursor0. Install it, or give --participant."
        )
    from psychopy import gui

    dialog = gui.Dlg(title="cogmodel: participant")
    dialog.requiredMsg.hide()
    dialog.addText(f"<p>{html.escape(note)}</p>").setWordWrap(True)
    dialog.addField(label, **field).setFocus()
    dialog.show()
    return dialog.data[label] if dialog.OK else None
