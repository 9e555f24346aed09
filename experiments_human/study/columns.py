"""The columns of a session's table, in the lab and online, and what each means."""

from collections.abc import Iterable

from experiments_human.paradigms.base import AUDIO, SessionParadigm

_FIRST_COLUMNS = {
    "participant": "The participant's ID. It is text: 007 is not 7.",
    "session": "1 for a participant's first session, 2 for the second, and so on.",
    "group": "The group from the settings.",
    "phase": "practice, training or test.",
    "block": "The block within its phase, from 1. Practice is 0.",
    "trial": "The trial's number within its phase, from 1.",
    "list": "The list of items that this participant got.",
}
SOUND_COLUMNS = {
    AUDIO: "The item's recording. The onset, and so the response time, is that of its first start.",
    "replays": "How often it was played again.",
}
_LAST_COLUMNS = {
    "rt": "Seconds from the onset to the response.",
    "device": "keyboard or mouse.",
    "onset": "When the screen to answer appeared, in UTC.",
    "dropped_frames": "Screen refreshes by which the onset was late.",
    "interrupted": "1 if the trial may have been seen before, because of Escape or a resume.",
    "language": "The code of the session's language.",
    "mode": "The paradigm, by the name that --mode takes.",
}


def columns_of(paradigm: SessionParadigm, others: Iterable[str] = ()) -> dict[str, str]:
    """The columns of a session's table, each with its meaning. `others` come from the item list."""
    leading = _FIRST_COLUMNS | paradigm.columns
    listed = {name: "From the item list." for name in others if name not in leading}
    if AUDIO in listed and AUDIO in paradigm.list_columns:
        listed |= SOUND_COLUMNS
    return leading | listed | paradigm.added_columns(listed) | _LAST_COLUMNS
