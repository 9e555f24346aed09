"""The study's materials as files: settings and items to edit, and pictures of the items."""

import shutil
from collections.abc import Sequence
from math import ceil
from pathlib import Path

from experiments_human.paradigms import PARADIGMS
from experiments_human.settings import Settings, settings_text
from stimuli.io.errors import InputError
from stimuli.phrase.drawing import draw_trial, plot_trial
from stimuli.phrase.trials import Trial

_COLUMNS, _PER_SHEET = 4, 96


def write_defaults(folder: Path, settings: Settings) -> list[Path]:
    """Write the settings and their mode's item list, but never over a lab's edits."""
    paths = [folder / "settings.toml", folder / "items.csv"]
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Move it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    paths[0].write_text(settings_text(settings), encoding="utf-8")
    shutil.copyfile(PARADIGMS[settings.mode].default_items, paths[1])
    return paths


def render_items(folder: Path, items: Sequence[Trial], settings: Settings) -> list[Path]:
    """Draw each item as a PNG file. Returns the contact sheets, which also mark the readings."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, item in enumerate(items, start=1):
        path = folder / f"item-{number:03}.png"
        draw_trial(item, path, language=settings.language, ink=settings.ink)
    sheets = []
    for page, first in enumerate(range(0, len(items), _PER_SHEET), start=1):
        sheets.append(folder / f"contact-sheet{f'-{page}' if page > 1 else ''}.png")
        _draw_sheet(sheets[-1], items[first : first + _PER_SHEET], first + 1, settings)
    return sheets


def _draw_sheet(path: Path, items: Sequence[Trial], first: int, settings: Settings) -> None:
    from matplotlib.figure import Figure

    rows = ceil(len(items) / _COLUMNS)
    figure = Figure(figsize=(4.4 * _COLUMNS, 1.5 * rows))
    grid = figure.add_gridspec(rows, _COLUMNS, left=0, right=1, bottom=0, top=1, hspace=0)
    for index, item in enumerate(items):
        axes = figure.add_subplot(grid[index])
        plot_trial(
            item, axes, readings=True, font_size=11, language=settings.language, ink=settings.ink
        )
        axes.text(4.5, 1.3, f"{first + index} · {item.kind}", ha="center", size=8, color="0.4")
    figure.savefig(path, dpi=110)
