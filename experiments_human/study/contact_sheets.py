"""Pictures of a study's items, one by one and on contact sheets."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from experiments_human.screens.display import STAGE_HEIGHT, STAGE_WIDTH, Part, Picture, Shape, Text
from experiments_human.screens.lettering import Font, available_font, top_left
from experiments_human.study.settings_file import paradigm_of
from experiments_human.study.study import Study
from stimuli.phrase.objects import read_image

if TYPE_CHECKING:
    from PIL.Image import Image

_COLUMNS, _PER_SHEET = 4, 96
_UNIT = 120
"""Pixels to the stage's unit. Pictures are then made smaller, which smooths their edges."""


def render_items(folder: Path, study: Study) -> list[Path]:
    """Draw each item as a PNG file. Returns the contact sheets, which show many at once."""
    from PIL import Image

    folder.mkdir(parents=True, exist_ok=True)
    settings = replace(study.settings, font=available_font(study.settings.font), writing="all")
    paradigm, items = paradigm_of(settings, study.language), list(map(study.item, study.lists.rows))
    screens, size = paradigm.screens, (STAGE_WIDTH * _UNIT, STAGE_HEIGHT * _UNIT)
    sheets = []
    for page, first in enumerate(range(0, len(items), _PER_SHEET), start=1):
        tiles = []
        for number, item in enumerate(items[first : first + _PER_SHEET], start=first + 1):
            picture = Image.new("RGB", size, settings.background)
            _draw(paradigm.preview(item).parts, picture, screens.font)
            picture.reduce(2).save(folder / f"item-{number:03}.png")
            label = Text((-7.2, 5.4), str(number), 0.5, screens.soft)
            _draw([label, *paradigm.annotation(item)], picture, screens.font)
            tiles.append(picture.reduce(4))
        sheets.append(folder / f"contact-sheet{f'-{page}' if page > 1 else ''}.png")
        _sheet(tiles).save(sheets[-1])
    return sheets


def _draw(parts: Iterable[Part], picture: "Image", font: Font) -> None:
    from PIL import ImageDraw

    def pixel(x: float, y: float) -> tuple[int, int]:
        return round(picture.width / 2 + x), round(picture.height / 2 - y)

    for part in parts:
        if isinstance(part, Shape):
            x, y = part.position
            corners = [pixel((x + dx) * _UNIT, (y + dy) * _UNIT) for dx, dy in part.corners]
            ImageDraw.Draw(picture).polygon(corners, part.colour)
        elif isinstance(part, Picture):
            (x, y), side = part.position, round(part.size * _UNIT)
            image = read_image(part.file).resize((side, side))
            picture.paste(image, pixel(x * _UNIT - side / 2, y * _UNIT + side / 2), image)
        else:
            words = font.picture(part, _UNIT)
            picture.paste(words, pixel(*top_left(part, words, _UNIT)), words)


def _sheet(tiles: list["Image"]) -> "Image":
    from PIL import Image

    width, height = tiles[0].width + 4, tiles[0].height + 4
    sheet = Image.new("RGB", (width * _COLUMNS, height * ceil(len(tiles) / _COLUMNS)), "grey")
    for index, tile in enumerate(tiles):
        row, column = divmod(index, _COLUMNS)
        sheet.paste(tile, (column * width + 2, row * height + 2))
    return sheet
