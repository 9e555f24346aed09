"""One name for each key, wherever on the keyboard it is."""

from string import ascii_lowercase, digits

SPACE, ESCAPE, ENTER, TAB, BACK_KEY = "space", "escape", "enter", "tab", "backspace"
_SIGNS = {"comma": ",", "period": ".", "semicolon": ";", "slash": "/"}
ANSWER_KEYS = (*digits, *ascii_lowercase, *_SIGNS, "left", "right", "up", "down")

_WITHOUT_NUM_LOCK = {
    "insert": "0",
    "end": "1",
    "down": "2",
    "next": "3",
    "page_down": "3",
    "left": "4",
    "begin": "5",
    "right": "6",
    "home": "7",
    "up": "8",
    "prior": "9",
    "page_up": "9",
}


def key_name(symbol: str) -> str:
    """Our name for one of pyglet's: ``_1``, ``NUM_1`` and ``NUM_END`` are all ``1``."""
    name = symbol.lower().removeprefix("_").replace("return", ENTER)
    on_pad = name.removeprefix("num_")
    return name if on_pad == name else _WITHOUT_NUM_LOCK.get(on_pad, on_pad)


def key_label(name: str) -> str:
    """What is printed on a key."""
    return "Esc" if name == ESCAPE else _SIGNS.get(name, name.capitalize())
