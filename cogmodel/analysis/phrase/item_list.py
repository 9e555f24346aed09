"""A phrase list with all its columns, for finding the row that a response is about."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from cogmodel.analysis.paradigm import common_cells
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError, header_key
from stimuli.phrase.items import read_item_rows
from stimuli.phrase.trials import Trial
from stimuli.responses import LABEL_COLUMNS

_TEXTS = ("phrase", "picture")


@lru_cache(maxsize=2**14)
def spelled_alike(phrase: str, picture: str) -> tuple[str, str]:
    """An item's phrase and picture, the same in whichever language or notation they came."""
    trial = Trial.parse(phrase, picture)
    return str(trial.phrase), trial.picture_text


class PhraseList:
    """The rows of a list. Of the mapping `columns`, it uses what fits the list's header."""

    def __init__(self, path: Path | Frame, columns: Mapping[str, str]):
        self._path = path
        mapped = {name: columns[name] for name in _TEXTS if name in columns}
        try:
            rows = read_item_rows(path, mapped)
        except MissingColumnError:
            rows = read_item_rows(path)
        self._rows = {}
        for trial, row in rows:
            cells = {header_key(header): cell for header, cell in row.cells.items()}
            for name in LABEL_COLUMNS:
                cells[name] = cells.get(header_key(columns.get(name, name)), cells.get(name, ""))
            cells |= {"phrase": str(trial.phrase), "picture": trial.picture_text}
            self._rows[row.number] = cells

    def find(self, cells: Mapping[str, str]) -> dict[str, str]:
        """The row with these texts. `item` and `condition` break ties, or serve alone."""
        given = {name: cell for name, cell in _normalized(cells).items() if cell}
        texts = {name: given[name] for name in _TEXTS if name in given}
        found = self._matching(texts or given)
        if len(found) > 1:
            found = self._matching(given) or found
        if not found:
            raise InputError(f"this is no item of {self._path}. Correct the row or the list.")
        common = common_cells([self._rows[number] for number in found])
        if not all(name in common for name in _TEXTS):
            raise InputError(
                f"this fits {len(found)} items of {self._path}, from its row {found[0]} on. "
                "Add the columns 'phrase' and 'picture', or 'item' and 'condition'."
            )
        return common

    def _matching(self, cells: Mapping[str, str]) -> list[int]:
        return [number for number, row in self._rows.items() if cells.items() <= row.items()]


def _normalized(cells: Mapping[str, str]) -> dict[str, str]:
    if not all(cells.get(name) for name in _TEXTS):
        return dict(cells)
    phrase, picture = spelled_alike(cells["phrase"], cells["picture"])
    return {**cells, "phrase": phrase, "picture": picture}
