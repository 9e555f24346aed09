"""A new study's folder, with the built-in materials for a lab to edit."""

import shutil
from dataclasses import replace
from pathlib import Path

from experiments_human.paradigms import PARADIGMS
from experiments_human.settings.common import Settings
from experiments_human.study.settings_file import FILE_NAME, settings_text
from stimuli import languages
from stimuli.io.errors import InputError, check_choice


def write_defaults(folder: Path, settings: Settings) -> list[Path]:
    """Write a study's folder: settings, item list and wording. Never over a lab's edits."""
    check_choice("language", settings.language, languages.installed())
    items = PARADIGMS[settings.mode].item_file(settings.items)
    wording = languages.FOLDER / f"{settings.language}.toml"
    copies = {folder / f"items{items.suffix}": items, folder / wording.name: wording}
    paths = [folder / FILE_NAME, *copies]
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Move it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, original in copies.items():
        shutil.copyfile(original, path)
    paths[0].write_text(settings_text(replace(settings, items=paths[1].name)), encoding="utf-8")
    return paths
