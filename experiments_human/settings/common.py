"""The settings of every study, whatever its kind of trial."""

from dataclasses import dataclass
from typing import Any

from experiments_human.settings.declaration import (
    colour,
    list_of,
    matching,
    number,
    one_of,
    or_empty,
    setting,
    switch,
    whole,
    word,
)
from experiments_human.settings.questions import read_questions
from stimuli.languages import ENGLISH, installed
from stimuli.questionnaire import Question
from stimuli.responses import DEFAULT_GROUP

DEFAULT_FONT = "Noto Sans"
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

_long_text = matching(".{0,20000}", "a text of at most 20,000 characters")


def _language(name: str, value: Any) -> str:
    code = matching(r"[\w-]{1,20}(\.toml)?", "a code such as nl")(name, value)
    return code.lower().removesuffix(".toml")


def _group(name: str, value: Any) -> str:
    return " ".join(matching(".{1,100}", "a name of up to 100 characters")(name, value).split())


def _link(name: str, value: Any) -> str:
    wanted = "a whole address that starts with https:// or http://"
    return matching(r"((?i:https?)://[\w\[][\w.:\[\]-]*([/?#]\S*)?)?", wanted)(name, value)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that every paradigm has. Each paradigm's own class adds to these."""

    mode: str = setting("pointing", word)
    language: str = setting(
        ENGLISH,
        _language,
        f"{', '.join(installed())}, or your own. A file such as en.toml or de.toml in this folder "
        "gives that language's wording.",
    )
    items: str = setting(
        "",
        matching(".*", "a file's name"),
        "The item list: a file in this folder. Empty: the mode's own.",
    )
    group: str = setting(DEFAULT_GROUP, _group, "What the report calls these participants.")
    title: str = setting(
        "",
        matching(".{0,200}", "a text of at most 200 characters"),
        "For the top of the report: the study's title, and a sentence or two on what it asks. "
        "No screen shows them.",
    )
    description: str = setting("", _long_text)
    font: str = setting(
        DEFAULT_FONT, matching(".+", "a name"), "An installed font, or a font file in this folder."
    )
    media: str = setting(
        "",
        matching(".*", "a folder's name"),
        "The folder with images/, spoken/ and the recordings that the items name. Empty: this one.",
    )
    consent: str = setting(
        "",
        _long_text,
        'Your own texts: each between """three quotes""", or a file in this folder such as '
        '"consent.txt". A line with --- starts a new page. If empty, the consent and instructions '
        "are the language's own, and there is no debriefing. "
        "An assent is a child's own yes or no, after the consent.",
    )
    assent: str = setting("", _long_text)
    instructions: str = setting("", _long_text)
    debriefing: str = setting("", _long_text)
    questions: tuple[Question, ...] = setting((), read_questions)

    practice_trials: int = setting(
        6,
        whole(0, 40),
        "Trials with feedback, before the test. A list's own practice items replace them. 0: none.",
    )
    blocks: int = setting(4, whole(1, 100), "The items are spread over this many blocks.")
    seed: int = setting(0, whole(0, 10**9), "With the ID and session, this fixes the order.")

    fixation_seconds: float = setting(0.5, number(0, 10), "The cross before each trial.")
    timeout_seconds: float = setting(15.0, number(0, 600), "The time to answer. 0: no limit.")
    echo_seconds: float = setting(0.3, number(0, 10), "How long a given answer stays marked.")
    feedback_seconds: float = setting(1.5, number(0, 10), "In practice, and after a timeout.")

    researcher_starts: bool = setting(
        False, switch, "true: each trial waits for the space bar, or a button in the corner."
    )

    writing: str = setting(
        "texts",
        one_of(("all", "texts", "none")),
        "What is also written if it has a recording: all, texts (instructions, but no items) or "
        "none. With none, answers have symbols.",
    )
    answer_during_sound: bool = setting(
        True, switch, "false: an answer is taken only once the item's recording has ended."
    )
    replay: bool = setting(True, switch, "A button that plays the item's recording again.")
    speaker: str = setting(
        "", matching(".*", "a name"), "A part of the sound device's name. Empty: the usual one."
    )

    fullscreen: bool = setting(True, switch, "The whole screen, or a window of this size.")
    window_size: tuple[int, int] = setting((1024, 768), list_of(2, whole(480, 8000)))
    screen: int = setting(1, whole(1, 16), "Which monitor, counting from 1.")

    background: str = setting("#f5f5f2", colour, "Colours.")
    text: str = setting("#1d2129", colour)

    use_keys: bool = setting(True, switch, "false: answers are given with the mouse only.")

    completion_link: str = setting(
        "",
        _link,
        "For --export-web: where participants are sent once all is stored, and where if they do "
        "not consent. Prolific gives both links.",
    )
    decline_link: str = setting("", _link)
    online_group: str = setting(
        "", or_empty(_group), "What the report calls them. Empty: the group, followed by 'online'."
    )
