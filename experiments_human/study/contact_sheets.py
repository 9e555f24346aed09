"""Pictures of a study's items, one by one and on contact sheets."""

from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from experiments_human.paradigms.base import Item
from experiments_human.paradigms.choice import WHOLE
from experiments_human.paradigms.phrase import PhraseParadigm, trial_of
from experiments_human.screens.display import STAGE_HEIGHT, STAGE_WIDTH, Screen, Shape
from experiments_human.screens.layout import Screens
from experiments_human.screens.lettering import top_left
from experiments_human.settings.common import DEFAULT_FONT
from experiments_human.study.settings_file import make_settings, paradigm_of
from experiments_human.study.study import Study
from stimuli.phrase.drawing import draw_trial, plot_trial
from stimuli.phrase.trials import Trial, reading_name

if TYPE_CHECKING:
    from PIL.Image import Image

_COLUMNS, _PER_SHEET = 4, 96
_UNIT = 60
"""Pixels to the stage's unit in a picture of a screen."""


def render_items(folder: Path, study: Study) -> list[Path]:
    """Draw each item as a PNG file. Returns the contact sheets, which show many at once."""
    folder.mkdir(parents=True, exist_ok=True)
    paradigm, items = study.paradigm, list(map(study.item, study.design.rows))
    sheets = []
    for page, first in enumerate(range(0, len(items), _PER_SHEET), start=1):
        sheets.append(folder / f"contact-sheet{f'-{page}' if page > 1 else ''}.png")
        batch = dict(enumerate(items[first : first + _PER_SHEET], start=first + 1))
        if isinstance(paradigm, PhraseParadigm):
            _draw_phrases(sheets[-1], batch, paradigm)
        else:
            _draw_screens(sheets[-1], batch, study)
    return sheets


def picture_of(screen: Screen, screens: Screens) -> "Image":
    """A screen as the participant sees it."""
    from PIL import Image, ImageDraw

    width, height = STAGE_WIDTH * _UNIT, STAGE_HEIGHT * _UNIT
    picture = Image.new("RGB", (width, height), screens.settings.background)
    for part in screen.parts:
        if isinstance(part, Shape):
            x, y = width / 2 + part.position[0] * _UNIT, height / 2 - part.position[1] * _UNIT
            corners = [(x + dx * _UNIT, y - dy * _UNIT) for dx, dy in part.corners]
            ImageDraw.Draw(picture).polygon(corners, part.colour)
        else:
            words = screens.font.picture(part, _UNIT)
            x, y = top_left(part, words, _UNIT)
            picture.paste(words, (round(width / 2 + x), round(height / 2 - y)), words)
    return picture


def _item_path(sheet: Path, number: int) -> Path:
    return sheet.with_name(f"item-{number:03}.png")


def _draw_screens(path: Path, items: dict[int, Item], study: Study) -> None:
    """With the whole context, however the study paces it."""
    from PIL import Image

    paradigm = paradigm_of(
        make_settings(**vars(study.settings) | {"presentation": WHOLE}), study.language
    )
    width, height = STAGE_WIDTH * _UNIT // 2 + 4, STAGE_HEIGHT * _UNIT // 2 + 4
    sheet = Image.new("RGB", (width * _COLUMNS, height * ceil(len(items) / _COLUMNS)), "grey")
    for index, (number, item) in enumerate(items.items()):
        picture = picture_of(paradigm.trial(item, ""), paradigm.screens)
        picture.save(_item_path(path, number))
        row, column = divmod(index, _COLUMNS)
        sheet.paste(picture.reduce(2), (column * width + 2, row * height + 2))
    sheet.save(path)


def _draw_phrases(path: Path, items: dict[int, Item], paradigm: PhraseParadigm) -> None:
    """The sheet also marks the readings."""
    from matplotlib.figure import Figure

    settings = paradigm.settings
    font = None if settings.font == DEFAULT_FONT else paradigm.screens.font.file
    rows = ceil(len(items) / _COLUMNS)
    figure = Figure(figsize=(4.4 * _COLUMNS, 1.5 * rows))
    grid = figure.add_gridspec(rows, _COLUMNS, left=0, right=1, bottom=0, top=1, hspace=0)
    for index, (number, item) in enumerate(items.items()):
        trial, text = trial_of(item), paradigm.wording(item)
        draw_trial(trial, _item_path(path, number), text=text, font=font, ink=settings.ink)
        axes = figure.add_subplot(grid[index])
        plot_trial(trial, axes, readings=True, font_size=11, text=text, font=font, ink=settings.ink)
        axes.text(4.5, 1.2, _heading(number, trial), ha="center", size=8, color="0.4")
    figure.savefig(path, dpi=110)


def _heading(number: int, trial: Trial) -> str:
    """Among several shapes, it names the readings that the item cannot tell apart."""
    parts = [str(number), trial.kind]
    if trial.has_mixed_shapes:
        parts += [" = ".join(map(reading_name, alike)) for alike in trial.confounded]
    return " · ".join(parts)
