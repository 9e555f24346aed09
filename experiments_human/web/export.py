"""From a study's folder to a page that runs from disk, and an archive for JATOS."""

import hashlib
import json
from dataclasses import replace
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import urlsplit

from experiments_human.screens.lettering import available_font
from experiments_human.session.proofreading import proofread_study
from experiments_human.settings.common import Settings
from experiments_human.study.settings_file import given_settings, make_settings, settings_file
from experiments_human.study.study import Study, load_study
from experiments_human.web import jatos, jspsych
from experiments_human.web.fonts import font_files
from experiments_human.web.script import Script
from stimuli.io.errors import InputError, located
from stimuli.io.frames import TableLike
from stimuli.io.writing import write_atomically

_PAGE = Path(__file__).with_name("page")
_INDEX, _ARCHIVE, _BUNDLED = "index.html", "study.jzip", "jspsych.js"
_SIGNATURE = b'<meta name="generator" content="cogmodel">'


class WebExport(NamedTuple):
    """The files to open and to import, and what the researcher should know before recruiting."""

    page: Path
    archive: Path
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"To try it, open {self.page}", f"To run it, import {self.archive} into JATOS."]
        return "\n".join([*lines, *(f"Note: {remark}" for remark in self.remarks)])

    def __repr__(self) -> str:
        return str(self)


def export_web(
    folder: Path | str,
    *,
    settings: Path | str | None = None,
    language: str | None = None,
    mode: str | None = None,
    items: "TableLike | None" = None,
    bundle: bool = True,
) -> WebExport:
    """Write a study as a web page, and as an archive for JATOS.

    ``docs/guides/people/online.md`` takes it from there to a link for participants.

    Args:
        folder: Where to write. An earlier export there is replaced.
        settings: A study's folder, or its settings file. The next three arguments override it.
        language: `en`, `nl`, `es`, or the code of a language file beside the settings.
        mode: `pointing`, `verification`, `choice`, `reading`, `maze` or `rating`.
        items: An item list's file or DataFrame, or for `choice` `question`, `tense` or `passive`.
        bundle: Include jsPsych. Otherwise each participant gets it from a third party.

    Returns:
        The paths of the `page` and the `archive`, and `remarks` to read before recruiting.

    Example:
        >>> export_web("web", mode="choice", items="question").archive.name
        'study.jzip'
    """
    folder = Path(folder)
    given = make_settings(**given_settings(settings, language=language, mode=mode, items=items))
    study = load_study(replace(given, font=available_font(given.font)), settings, items)
    proofread_study(_online(study), settings)
    own_files = _study_files(study, settings)
    files = {_BUNDLED: jspsych.bundled()} if bundle else {}
    files[_INDEX] = _index(study, bundle=bundle)
    files |= {path.name: path.read_bytes() for path in _PAGE.iterdir() if _is_served(path)}
    files |= own_files

    _check_replaceable(folder, [*files, _ARCHIVE])
    folder.mkdir(parents=True, exist_ok=True)
    title = Path(settings_file(settings).absolute().parent if settings else folder.absolute()).name
    packed = jatos.archive(files, title, jatos.identity_of(folder / _ARCHIVE))
    for name, content in (files | {_ARCHIVE: packed}).items():
        write_atomically(folder / name, content)
    return WebExport(folder / _INDEX, folder / _ARCHIVE, _remarks(given, study, bundle))


def _online(study: Study) -> Study:
    language = study.paradigm.language.online()
    return study._replace(paradigm=type(study.paradigm)(study.settings, language))


def _is_served(path: Path) -> bool:
    return path.suffix in (".js", ".css")


def _study_files(study: Study, source: Path | str | None) -> dict[str, bytes]:
    """The `id` tells the data of one export from those of another."""
    script, font = Script(study), study.paradigm.screens.font
    content = script.content()
    with located(settings_file(source) if source else "the built-in settings"):
        for text in script.catalogue.texts:
            font.check(text)
    content["id"] = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
    literal = json.dumps(json.dumps(content, separators=(",", ":")))
    files = {"study.js": f"const STUDY = JSON.parse({literal});\n".encode()}
    return files | script.catalogue.media | font_files(font, script.catalogue.texts)


def _index(study: Study, *, bundle: bool) -> bytes:
    settings, texts = study.settings, study.paradigm.language.texts
    from_cdn = f'src="{jspsych.CDN}" integrity="{jspsych.INTEGRITY}" crossorigin="anonymous"'
    page = Template((_PAGE / _INDEX).read_text(encoding="utf-8")).substitute(
        language=escape(settings.language),
        title=escape(texts["consent_title"]),
        unavailable_title=escape(texts["unavailable_title"]),
        unavailable=escape(texts["unavailable"]),
        background=settings.background,
        ink=settings.text,
        jspsych=f'src="{_BUNDLED}"' if bundle else from_cdn,
    )
    return page.encode()


def _check_replaceable(folder: Path, names: list[str]) -> None:
    index = folder / _INDEX
    if index.is_file() and _SIGNATURE in index.read_bytes():
        return
    for name in names:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and is not from an export. Choose another folder."
            )


def _remarks(given: Settings, study: Study, bundle: bool) -> tuple[str, ...]:
    remarks, used = [], study.settings
    if not given.completion_link:
        remarks.append("the settings have no completion_link, which Prolific needs.")
    elif not given.decline_link:
        remarks.append("the settings have no decline_link, for those who do not consent.")
    if not bundle:
        host = urlsplit(jspsych.CDN).netloc
        remarks.append(f"without bundle, the page calls {host} for jsPsych, before consent.")
    if warning := study.media.stand_ins:
        remarks.append(warning)
    if given.font != used.font:
        remarks.append(f"the page is set in {used.font}, since {given.font} comes with PsychoPy.")
    if lacking := sorted(study.paradigm.language.texts.untranslated):
        remarks.append(
            f"{used.language}.toml lacks these texts, which are shown in English or left out: "
            f"{', '.join(lacking)}. Translate them from en.toml."
        )
    return tuple(remarks)
