"""Names in any script, in figures: in an installed font that has them, or else by a key."""

import sys
import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_IN_CJK_FONTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


class FontFallback:
    """The names that no font could draw. Each has the same number in all figures of a report."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}
        self._captions: dict[Figure, str] = {}

    def mend(self, figure: Figure) -> str:
        """Make every text legible. Returns the key for the caption, if the figure needs one."""
        if figure not in self._captions:  # Once it is mended, it no longer has the names.
            self._captions[figure] = self._mend(figure)
        return self._captions[figure]

    def _mend(self, figure: Figure) -> str:
        used: dict[str, str] = {}
        for text in figure.findobj(Text):
            if not (lacking := _lacking(text.get_text())):
                continue
            if family := _family_with(lacking):
                text.set_fontfamily([*text.get_fontfamily(), family])
            else:
                name = " ".join(text.get_text().split())
                key = self._keys.setdefault(name, f"Name {len(self._keys) + 1}")
                used[text.get_text()] = key
                text.set_text(key)
        if not used:
            return ""
        for axes in figure.axes:  # Ticks take their text from the axis each time they are drawn.
            labels = [label.get_text() for label in axes.get_yticklabels()]
            if used.keys() & set(labels):
                axes.set_yticks(axes.get_yticks(), [used.get(label, label) for label in labels])
        entries = [f"{key} is {name}" for name, key in self._keys.items() if key in used.values()]
        return f"{'; '.join(entries)}. {self._remedy()}"

    def warn(self) -> None:
        """Tell the terminal too."""
        if self._keys:
            print(f"warning: figures show some names by a key. {self._remedy()}", file=sys.stderr)

    def _remedy(self) -> str:
        character = min(_lacking("".join(self._keys)), key=lambda c: (not c.isalpha(), c))
        script = unicodedata.name(character, "").split(" ")[0]
        font = f"Noto Sans {script.title()}" if character.isalpha() else "Noto Sans Symbols"
        if script in _IN_CJK_FONTS:
            font = "Noto Sans CJK"
        return (
            f"No installed font has all their letters, such as U+{ord(character):04X}: "
            f"install {font}, or use --rename."
        )


def _lacking(text: str) -> frozenset[str]:
    if text.isascii():
        return frozenset()
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    return frozenset(c for c in text if not c.isspace() and not usual.get_char_index(ord(c)))


@cache
def _family_with(characters: frozenset[str]) -> str | None:
    """Matplotlib's own list of fonts lacks those that were installed after it first ran."""
    for path in _installed():
        with suppress(RuntimeError, OSError, NotImplementedError):  # Such as fonts of bitmaps.
            font = FT2Font(path)
            has_all = all(font.get_char_index(ord(character)) for character in characters)
            if has_all and "lastresort" not in font.family_name.replace(" ", "").lower():
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None


@cache
def _installed() -> list[str]:
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path))
