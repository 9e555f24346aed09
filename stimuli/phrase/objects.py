"""How one object looks, in the lab, on the web page and in a report: its image, or a drawing."""

import hashlib
import io
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import cos, pi, sin
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row
from stimuli.languages.wording import split
from stimuli.phrase.trials import Object, Trial

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGES = "images"
"""The folder of a study's own images, beside its settings."""
_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg")
_OTHER_SUFFIXES = (".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".avif", ".pdf", ".eps")
"""They are refused, since a built-in drawing would otherwise take their place unnoticed."""
_MOST_MEGABYTES, _MOST_MEGAPIXELS = 10, 50
_PIXELS = 512
"""Images are scaled down to this width, which is more than an object takes on a 4K screen."""

Point = tuple[float, float]


class Patch(NamedTuple):
    """A filled convex polygon."""

    corners: tuple[Point, ...]
    colour: str


Drawing = tuple[Patch, ...]
"""Patches from back to front, in a box that is 1 wide around (0, 0), with y going up."""

# Green is much lighter than red and blue, and yellow lighter still, so that they stay apart in
# colour-vision deficiencies.
INK = {"blue": "#1f4fd8", "green": "#55cf55", "red": "#b81616", "yellow": "#ffd92e"}
_NO_COLOUR = "#5f6672"
_ANGLES = [(step + 0.5) * pi / 48 for step in range(96)]
OUTLINES: dict[str, tuple[Point, ...]] = {
    "ball": tuple((cos(angle) / 2, sin(angle) / 2) for angle in _ANGLES),
    "triangle": ((-0.5, -0.435), (0.5, -0.435), (0.0, 0.435)),
    "square": ((-0.44, -0.44), (0.44, -0.44), (0.44, 0.44), (-0.44, 0.44)),
}
_SCALES = {"big": 1.0, "small": 0.52}
PROPERTIES = {"size": tuple(_SCALES), "pattern": ("striped", "plain"), "colour": tuple(INK)}
"""What can be drawn. An object has at most one word of each kind."""
_STRIPES = 3


def look_of(
    shown: Object, images: Path | None = None, ink: Mapping[str, str] = INK
) -> Path | Drawing:
    """The object's own file in the folder `images`, or else its built-in drawing."""
    if look := image_file(shown, images) or drawing_of(shown, ink):
        return look
    drawn = "; ".join(", ".join(words) for words in (*PROPERTIES.values(), OUTLINES))
    raise InputError(
        f"there is no image of {shown}. Add {(images or Path(IMAGES)) / str(shown)}.png, .jpg or "
        f".svg, or use a word of each kind that can be drawn: {drawn}."
    )


def check_looks(
    source: object,
    rows: Iterable[tuple[Trial, Row]],
    images: Path | None = None,
    ink: Mapping[str, str] = INK,
) -> None:
    """Refuse a list with an object that cannot be shown, or with two that look the same."""
    first_rows: dict[Object, int] = {}
    for trial, row in rows:
        for shown in trial.picture:
            first_rows.setdefault(shown, row.number)
    seen: dict[bytes | Drawing, Object] = {}
    for shown, number in first_rows.items():
        with located(source, number):
            look = look_of(shown, images, ink)
            key = read_image(look).tobytes() if isinstance(look, Path) else look
            if (other := seen.setdefault(key, shown)) != shown:
                raise InputError(
                    f"{shown} looks the same as {other}. Give each the words that tell them apart, "
                    "as in big-ball and small-ball, or an image of its own."
                )


def colour_of(shown: Object) -> str | None:
    """The object's colour word, if it has one that can be drawn."""
    return next((word for word in shown.properties if word in INK), None)


def drawing_of(shown: Object, ink: Mapping[str, str] = INK) -> Drawing | None:
    """The built-in drawing, if all of the object's words have one. Without a size, it is big."""
    kinds = [kind for kind, words in PROPERTIES.items() if set(words) & set(shown.properties)]
    if shown.noun not in OUTLINES or len(kinds) < len(shown.properties):
        return None
    scale = min(_SCALES.get(word, 1.0) for word in shown.words)
    outline = tuple((x * scale, y * scale) for x, y in OUTLINES[shown.noun])
    colour = {**INK, **ink}.get(colour_of(shown) or "", _NO_COLOUR)
    stripes = _stripes(outline, colour) if "striped" in shown.properties else ()
    return Patch(outline, colour), *stripes


def _stripes(outline: tuple[Point, ...], colour: str) -> Drawing:
    """Level bands that stop short of the edge, so that the shape stays whole on any background."""
    heights = [y for _, y in outline]
    middle = sum(heights) / len(heights)
    inner = tuple((0.86 * x, middle + 0.86 * (y - middle)) for x, y in outline)
    bottom, step = min(heights), (max(heights) - min(heights)) / (2 * _STRIPES + 1)
    lows = (bottom + (2 * stripe + 1) * step for stripe in range(_STRIPES))
    is_light = sum(bytes.fromhex(colour[1:])) > 500
    paint = "#3a3a3a" if is_light else "#ffffff"
    return tuple(Patch(_between(inner, low, low + step), paint) for low in lows)


def _between(outline: tuple[Point, ...], low: float, high: float) -> tuple[Point, ...]:
    """The part of a convex polygon between two heights."""
    corners = []
    for (x, y), (next_x, next_y) in zip(outline, (*outline[1:], outline[0]), strict=True):
        if low <= y <= high:
            corners.append((x, y))
        for height in sorted((low, high), reverse=next_y < y):
            if min(y, next_y) < height < max(y, next_y):
                corners.append((x + (next_x - x) * (height - y) / (next_y - y), height))
    return tuple(corners)


def image_file(shown: Object, images: Path | None) -> Path | None:
    """The file that is named after the object, in any letter case, with - or _ or spaces."""
    if images is None or not images.is_dir():
        return None
    named = _files_by_name(images, images.stat().st_mtime_ns).get(_plain(str(shown)), [])
    files = [file for file in named if file.suffix.lower() in _SUFFIXES] or named[:1]
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1].name} both show {shown}. Keep one of them.")
    return files[0] if files else None


@lru_cache(maxsize=16)
def _files_by_name(images: Path, _changed: int) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for file in sorted(images.iterdir()):
        if file.suffix.lower() in _SUFFIXES + _OTHER_SUFFIXES:
            files.setdefault(_plain(file.stem), []).append(file)
    return files


def _plain(name: str) -> str:
    return re.sub("[_-]+", "-", "-".join(split(name)))


def image_digests(files: Iterable[Path]) -> dict[str, str]:
    """By name. A sidecar keeps them, so that a report can tell which images were shown."""
    return {
        _plain(file.stem): hashlib.sha256(file.read_bytes()).hexdigest()[:12]
        for file in sorted(files)
    }


def looks_as_then(shown: Object, images: Path | None, digests: Mapping[str, str]) -> bool:
    """Whether the folder has the object's image that a session noted, or like it has none."""
    file, name = image_file(shown, images), _plain(str(shown))
    return image_digests([file] if file else []).get(name) == digests.get(name)


def read_image(path: Path) -> "Image":
    """A PNG, JPEG or SVG file as an upright RGBA image, in the middle of a clear square."""
    status = path.stat()
    if status.st_size > _MOST_MEGABYTES * 2**20:
        raise InputError(f"{path} is larger than {_MOST_MEGABYTES} MB. Save it smaller.")
    return _read_image(path, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _read_image(path: Path, _changed: int) -> "Image":
    from PIL import Image, ImageOps

    try:
        content = _rendered(path) if path.suffix.lower() == ".svg" else path.read_bytes()
        with warnings.catch_warnings(action="ignore"):  # of large images, which are refused below
            opened = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        if opened.width * opened.height > _MOST_MEGAPIXELS * 10**6:
            raise Image.DecompressionBombError
        image = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(
            f"{path} has more than {_MOST_MEGAPIXELS} megapixels. Save it {_PIXELS} pixels wide."
        ) from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(
            f"{path} cannot be read as an image. Save it again, as PNG, JPEG or SVG."
        ) from None
    if not image.getbbox():
        raise InputError(f"{path} shows nothing: all of it is transparent. Save it again.")
    image.thumbnail((_PIXELS, _PIXELS), Image.Resampling.LANCZOS)
    side = max(image.size)
    square = Image.new("RGBA", (side, side), (255, 255, 255, 0))
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return square


def _rendered(svg: Path) -> bytes:
    import resvg_py

    return resvg_py.svg_to_bytes(svg_path=str(svg), width=_PIXELS, height=_PIXELS, dpi=96)
