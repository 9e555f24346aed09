"""A study as its folder gives it: settings, language, items and lists. No window is involved."""

import hashlib
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from experiments_human.paradigms import PARADIGMS
from experiments_human.paradigms.base import AUDIO, Item, SessionParadigm
from experiments_human.paradigms.training import Trainable
from experiments_human.settings.common import Settings
from experiments_human.study.columns import columns_of
from experiments_human.study.media import Media
from experiments_human.study.settings_file import (
    own_language,
    paradigm_of,
    settings_file,
)
from stimuli.io.cells import clean_optional
from stimuli.io.errors import located
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source, is_data_frame
from stimuli.io.tables import Row, header_key
from stimuli.phrase.objects import image_digests
from stimuli.responses import PRACTICE_PHASE, TEST_PHASE, TRAINING_PHASE, is_practice
from stimuli.rotation import ItemLists, make_lists

_DESIGN_COLUMNS = ("item", "condition", "list", "phase")
_READ_BY_THE_REPORT = ("correct", "simulated")


class Study(NamedTuple):
    """Everything that is the same for all participants."""

    settings: Settings
    language: dict[str, Any]
    """What the study's own language file holds, if it has one."""
    paradigm: SessionParadigm
    items_file: Path | Frame
    lists: ItemLists
    media: Media

    @property
    def source(self) -> dict[str, str]:
        """What a sidecar says of the item file."""
        digest = hashlib.sha256(self.items_file.read_bytes()).hexdigest()
        return {"name": self.items_file.name, "sha256": digest}

    @property
    def notes(self) -> dict[str, Any]:
        """What a sidecar says of the study. It names no folder of this computer."""
        settings = self.settings
        names = {"items": Path(settings.items).name, "font": Path(settings.font).name}
        return {
            "settings": asdict(settings) | names | {"media": self.media.digest},
            "item_file": self.source,
            "spoken_items": self.media.spoken_items,
            "images": image_digests(self.media.images),
        }

    def items(self, name: str) -> list[Item]:
        """The test items of one list."""
        return list(map(self.item, self.lists.by_name[name]))

    def training(self, name: str) -> list[Item]:
        """One block of a list's training. Most studies have none."""
        return list(map(self.item, self.lists.training.get(name, ())))

    @property
    def practice(self) -> list[Item]:
        """The item file's own practice items."""
        return list(map(self.item, self.lists.practice))

    def item(self, row: Row) -> Item:
        """A row without the cells that only say who gets it and when."""
        return {name: cell for name, cell in row.cells.items() if name not in ("list", "phase")}


def load_study(
    settings: Settings, source: Path | str | None = None, items: "TableLike | None" = None
) -> Study:
    """Read and check a study. `source` is its folder or its settings file, if it has one.

    `items` counts only if it is a DataFrame, which the settings cannot hold.
    """
    language = own_language(settings_file(source), settings.language) if source else {}
    file = item_source(PARADIGMS[settings.mode], settings.items, items)
    beside = settings_file(source) if source else file
    folder = beside.absolute().parent if isinstance(beside, Path) else Path.cwd()
    settings = replace(settings, media=settings.media or str(folder))
    paradigm = paradigm_of(settings, language)
    lists = read_lists(paradigm, file)
    return Study(settings, language, paradigm, file, lists, Media(paradigm, lists.rows, file))


def item_source(
    paradigm: SessionParadigm | type[SessionParadigm], name: str, items: "TableLike | None"
) -> Path | Frame:
    """`items` if it is a DataFrame, or else the file that the setting `name` means."""
    return as_source(items, ITEMS) if is_data_frame(items) else paradigm.item_file(name)


def read_lists(paradigm: SessionParadigm, path: Path | Frame) -> ItemLists:
    """The lists that an item file makes."""
    rows = paradigm.read_rows(path)
    taken = {*columns_of(paradigm), *_READ_BY_THE_REPORT}
    if AUDIO in map(header_key, rows[0].cells):
        taken |= {*columns_of(paradigm, [AUDIO])} - {AUDIO}
    taken |= {*paradigm.added_columns(rows[0].cells)}
    known = {*_DESIGN_COLUMNS, *paradigm.list_columns}
    phases = {
        cell for row in rows for name, cell in row.cells.items() if header_key(name) == "phase"
    }
    trained = [TRAINING_PHASE] if isinstance(paradigm, Trainable) else []
    if not {phase.casefold() for phase in phases} <= {"", PRACTICE_PHASE, TEST_PHASE, *trained}:
        known.remove("phase")
    names = _column_names(rows[0].cells, known, taken)
    rows = [
        Row(number, {names[name]: _cell(name, cell, paradigm) for name, cell in cells.items()})
        for number, cells in rows
    ]
    for row in (row for row in rows if is_practice(row.cells)):
        with located(path, row.number):
            paradigm.check_practice(row.cells)
    return make_lists(rows, Path(str(path)))


def _cell(name: str, cell: str, paradigm: SessionParadigm) -> str:
    """One line of text. The paradigm has read its own columns already."""
    return cell if name in paradigm.list_columns else clean_optional(cell)


def _column_names(
    headers: Collection[str], known: Collection[str], taken: Collection[str]
) -> dict[str, str]:
    """What the data calls each column. A name that it uses itself gets `item_` in front."""
    keys, names = set(map(header_key, headers)), {}
    for header in headers:
        name = header_key(header)
        if name in known:
            names[header] = name
        elif name in taken:
            while name in taken or name in keys:
                name = f"item_{name}"
            names[header] = name
        else:
            names[header] = " ".join(header.split())
    return names
