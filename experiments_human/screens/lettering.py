"""Text in the study's font: where its lines break, whether it can be drawn, and its picture.

Pillow sets the text, since PsychoPy's own text neither joins letters nor runs from right to left.
One font file is both checked and drawn, so what passes here is what the participant sees.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from experiments_human.screens.display import Text
from experiments_human.settings.common import DEFAULT_FONT, FONT_SUFFIXES
from stimuli.io.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

LINE_HEIGHT = 1.36
"""From one line to the next, in letter sizes."""
NO_PSYCHOPY = (
    "the experiment needs PsychoPy. With Python 3.11 or 3.12, "
    'run: pip install "psychopy>=2026.2,<2027"'
)

_MEASURING_SIZE = 200
_RIGHT_TO_LEFT = ("R", "AL")
_SHAPED_SCRIPTS = {
    *("Adlm", "Arab", "Nkoo", "Rohg", "Syrc"),
    *("Beng", "Deva", "Gujr", "Guru", "Knda", "Mlym", "Orya", "Sinh", "Taml", "Telu"),
    *("Bali", "Java", "Khmr", "Lana", "Mymr", "Tibt"),
}
"""Scripts whose letters change with their neighbours, by rules that the font must hold."""
_VERTICAL_SCRIPTS = ("Mong", "Phag")


class Face(NamedTuple):
    """A font file, and which of the faces in it."""

    path: Path
    place: int = 0


class Font:
    """A family with its regular and its bold face, which may be the same."""

    def __init__(self, name: str, regular: Face, bold: Face):
        self.name, self.faces = name, {False: regular, True: bold}
        self.file = regular.path

    def lines(self, text: Text) -> list[str]:
        """A text's lines. Each keeps the space or line break at its end."""
        face, room = self.faces[text.bold], text.width / text.size
        paragraphs = text.words.splitlines(keepends=True)
        return [line for paragraph in paragraphs for line in _wrapped(paragraph, face, room)]

    def width(self, words: str) -> float:
        """Of some regular letters on one line, in letter sizes."""
        return _width(words, self.faces[False])

    def directed_lines(self, text: Text) -> list[tuple[str, bool]]:
        """A text's lines as they are drawn, each with whether it runs from right to left."""
        return [
            (line.rstrip(), is_right_to_left(paragraph))
            for paragraph in text.words.splitlines()
            for line in _wrapped(paragraph, self.faces[text.bold], text.width / text.size)
        ]

    def check(self, text: Text) -> None:
        """Refuse a text that would be drawn wrongly, or that does not fit its place."""
        characters = dict.fromkeys(text.words.replace("\n", ""))
        for sign in characters:
            _check_drawable(sign)
        if lacking := [sign for sign in characters if not _has(self.faces[text.bold], sign)]:
            shown = " ".join(f"{sign} (U+{ord(sign):04X})" for sign in lacking[:3])
            raise InputError(
                f"the font {self.name} cannot draw {shown}. {_other_fonts(characters)}"
            )
        if (count := len(self.lines(text))) > text.lines:
            raise InputError(
                f"{text.words[:50]!r} is too long for the screen: it takes {count} lines, "
                f"and there is room for {text.lines}. Shorten it."
            )

    def picture(self, text: Text, unit: float) -> "Image":
        """A text on a clear ground, with `unit` pixels to the stage's unit.

        The picture has a margin of one letter size on each side, for accents and tails.
        """
        from PIL import Image, ImageDraw

        face, size, room = self.faces[text.bold], text.size * unit, text.width / text.size
        lines = self.directed_lines(text)
        widths = [_sized(face, size).getlength(line) for line, _ in lines]
        width = ceil(max([*widths, room * size if text.paragraphs else 0]) + 2 * size)
        height = ceil((len(lines) * LINE_HEIGHT + 2) * size)
        ink = Image.new("L", (width, height))
        for row, (line, rtl) in enumerate(lines):
            x, anchor = width / 2, "ms"
            if text.paragraphs:
                x, anchor = (width - size, "rs") if rtl else (size, "ls")
            baseline = round((1 + (row + 0.76) * LINE_HEIGHT) * size)
            direction = ("rtl" if rtl else "ltr") if can_shape() else None
            pen = ImageDraw.Draw(ink)
            pen.text((x, baseline), line, 255, _sized(face, size), anchor, direction=direction)
        picture = Image.new("RGBA", ink.size, text.colour)
        picture.putalpha(ink)
        return picture


def top_left(text: Text, picture: "Image", unit: float) -> tuple[float, float]:
    """Where a text's picture starts, in pixels from the middle of the stage, with y upward."""
    above = text.size * unit if text.paragraphs else picture.height / 2
    return text.position[0] * unit - picture.width / 2, text.position[1] * unit + above


def available_font(name: str) -> str:
    """The font that stands for this setting. The default one comes with PsychoPy."""
    if name.lower() == DEFAULT_FONT.lower() and find_spec("psychopy") is None:
        return "DejaVu Sans"  # It comes with Matplotlib.
    return name


@cache
def load_font(name: str) -> Font:
    """The font in a file, or the installed family of this name."""
    if name.lower() == DEFAULT_FONT.lower():
        return Font(DEFAULT_FONT, *_default_faces())
    if Path(name).suffix.lower() in FONT_SUFFIXES:
        regular = bold = Face(Path(name))
        name = regular.path.name
    else:
        regular, bold = _installed_faces(name)
    try:
        _sized(regular, _MEASURING_SIZE)
    except OSError:
        raise InputError(
            f"{regular.path} is missing, or is no font. Give the setting font a TTF or OTF file."
        ) from None
    return Font(name, regular, bold)


@cache
def can_shape() -> bool:
    """Whether Pillow has found FriBiDi, without which it only sets one letter after another."""
    from PIL import features

    return bool(features.check("raqm"))


def _default_faces() -> tuple[Face, Face]:
    """PsychoPy ships them."""
    spec = find_spec("psychopy")
    if spec is None or spec.origin is None:
        raise InputError(NO_PSYCHOPY)
    folder = Path(spec.origin).parent / "assets" / "fonts"
    return Face(folder / "NotoSans-Regular.ttf"), Face(folder / "NotoSans-Bold.ttf")


@cache
def _installed() -> Any:
    """The computer's fonts as they are now. Matplotlib's stored list would miss a new one."""
    from matplotlib.font_manager import FontManager

    return FontManager()


def _installed_faces(family: str) -> tuple[Face, Face]:
    from matplotlib.font_manager import FontProperties

    def find(weight: str) -> Face:
        wanted = FontProperties(family=[family], weight=weight)
        path = _installed().findfont(wanted, fallback_to_default=False)
        return Face(Path(path), getattr(path, "face_index", 0))

    try:
        regular = find("normal")
    except ValueError:
        raise InputError(
            f"no font called {family!r} is installed. Check the setting font, "
            "or put the font's file beside the settings and give that file's name."
        ) from None
    weights = {
        entry.weight for entry in _installed().ttflist if entry.name.lower() == family.lower()
    }
    return regular, find("bold") if 700 in weights else regular


def _other_fonts(characters: Iterable[str]) -> str:
    """A remedy that names the installed fonts which have all these characters."""
    from matplotlib.ft2font import FT2Font

    visible = [ord(sign) for sign in characters if sign.isprintable()]
    files = {entry.name: entry.fname for entry in _installed().ttflist if entry.style == "normal"}
    able = [
        name
        for name, path in sorted(files.items())
        if not name.startswith((".", "Last Resort"))
        and all(map(FT2Font(path).get_char_index, visible))
    ]
    if able:
        return f"Set font in the settings to one that can, such as {' or '.join(able[:3])}."
    return "Put a font file that has all of this text's letters beside the settings, and set font."


@lru_cache(maxsize=64)
def _sized(face: Face, pixels: float) -> Any:
    from PIL import ImageFont

    return ImageFont.FreeTypeFont(face.path, pixels, index=face.place)


@cache
def _contents(face: Face) -> tuple[frozenset[int], frozenset[str] | None]:
    """A face's characters, and the scripts it has rules for. None: Apple's rules, for any."""
    from fontTools.ttLib import TTFont

    with TTFont(face.path, fontNumber=face.place, lazy=True) as font:
        characters = frozenset(font.getBestCmap() or ())
        if "morx" in font:
            return characters, None
        records = font["GSUB"].table.ScriptList.ScriptRecord if "GSUB" in font else []
        return characters, frozenset(record.ScriptTag for record in records)


@cache
def _has(face: Face, sign: str) -> bool:
    from fontTools.unicodedata import ot_tags_from_script, script

    if can_shape() and unicodedata.category(sign) in ("Cf", "Zs"):
        return True
    characters, rules = _contents(face)
    if script(sign) in _SHAPED_SCRIPTS and rules is not None:
        return ord(sign) in characters and not rules.isdisjoint(ot_tags_from_script(script(sign)))
    return ord(sign) in characters


def _check_drawable(sign: str) -> None:
    """Refuse what no font would put right on this computer."""
    from fontTools.unicodedata import script

    name = f"{sign} ({unicodedata.name(sign, 'unnamed').lower()})"
    if script(sign) in _VERTICAL_SCRIPTS:
        raise InputError(f"{name} is written downward, which this program cannot do.")
    rtl = unicodedata.bidirectional(sign) in _RIGHT_TO_LEFT
    if not can_shape() and (rtl or _is_mark(sign) or script(sign) in _SHAPED_SCRIPTS):
        raise InputError(
            f"{name} would be drawn unjoined or in the wrong place, because this computer lacks "
            "the library FriBiDi. Install it, as docs/guides/people/lab-study.md explains."
        )


def _is_mark(sign: str) -> bool:
    return unicodedata.category(sign).startswith("M")


def is_right_to_left(paragraph: str) -> bool:
    """By most of its letters, so that a Latin name at the start does not turn it around."""
    directions = list(map(unicodedata.bidirectional, paragraph))
    return sum(map(directions.count, _RIGHT_TO_LEFT)) > directions.count("L")


@lru_cache(maxsize=2**14)
def _width(words: str, face: Face) -> float:
    """In letter sizes. A line break takes no room, and Pillow 13 refuses to measure one."""
    return _sized(face, _MEASURING_SIZE).getlength("".join(words.splitlines())) / _MEASURING_SIZE


def _wrapped(paragraph: str, face: Face, room: float) -> list[str]:
    lines, used = [""], 0.0
    for word in _split(paragraph, _may_break):
        fits = _width(word.rstrip(), face) <= room
        for piece in [word] if fits else _split(word, lambda _, after: not _is_mark(after)):
            if lines[-1] and piece.strip() and used + _width(piece.rstrip(), face) > room:
                lines.append("")
                used = 0.0
            lines[-1] += piece
            used += _width(piece, face)
    return lines


def _split(words: str, between: Callable[[str, str], bool]) -> Iterator[str]:
    places = [place for place, pair in enumerate(pairwise(words), start=1) if between(*pair)]
    return (words[start:end] for start, end in pairwise([0, *places, len(words)]))


def _may_break(before: str, after: str) -> bool:
    """After a space, or beside a Chinese, Japanese or Korean sign, but not inside punctuation."""
    if after.isspace() or _is_mark(after):
        return False
    if before in " \N{ZERO WIDTH SPACE}":
        return True
    wide = any(unicodedata.east_asian_width(sign) in ("W", "F") for sign in (before, after))
    opens = unicodedata.category(before) in ("Ps", "Pi")
    closes = unicodedata.category(after) in ("Pe", "Pf", "Po", "Lm")
    return wide and not opens and not closes
