"""A new study's folder, with the built-in materials for a lab to edit."""

from dataclasses import replace
from pathlib import Path

from experiments_human.paradigms import PARADIGMS
from experiments_human.screens.recordings import SPOKEN
from experiments_human.settings.common import Settings
from experiments_human.study.children import SCRIPT, for_children
from experiments_human.study.settings_file import (
    FILE_NAME,
    language_file,
    own_language,
    paradigm_of,
    settings_text,
)
from stimuli import languages
from stimuli.io.errors import InputError, check_choice
from stimuli.phrase.objects import IMAGES


def write_defaults(folder: Path, settings: Settings, *, children: bool = False) -> str:
    """Write settings, item list and wording, never over a lab's edits. Returns what to do next.

    The images and the language file that lie beside a lab's own list come along.
    """
    items = PARADIGMS[settings.mode].item_file(settings.items)
    if not (wording := language_file(items, settings.language)):
        check_choice("language", settings.language, languages.installed())
        wording = languages.FOLDER / f"{settings.language}.toml"
    if children:
        media = settings.media or str(items.parent)
        paradigm = paradigm_of(
            replace(settings, media=media), own_language(items, settings.language)
        )
        settings, files = for_children(paradigm)
    else:
        files = {f"items{items.suffix}": items.read_bytes()}
    text = settings_text(replace(settings, items=next(iter(files))))
    files = {FILE_NAME: text.encode(), **files, wording.name: wording.read_bytes()}
    images = filter(Path.is_file, sorted(items.with_name(IMAGES).glob("[!.]*")))
    files |= {f"{IMAGES}/{file.name}": file.read_bytes() for file in images}
    for name, content in files.items():
        if (file := folder / name).exists() and (name == FILE_NAME or file.read_bytes() != content):
            raise InputError(f"{file} exists already. Move it, or choose another folder.")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    written = ", ".join(dict.fromkeys(name.split("/")[0] for name in files))
    advice = f"Wrote {written} in {folder}. Edit them, then run with: --settings {folder}"
    if not children:
        return advice
    until_then = "Nothing can be tried without them: with espeak-ng, this command makes stand-ins."
    if any(name.startswith(f"{SPOKEN}/") for name in files):
        until_then = "Those that are there now are synthetic, and only for trying the study."
    return f"{advice}\nRecord the sentences of {SCRIPT}, each under its name. {until_then}"
