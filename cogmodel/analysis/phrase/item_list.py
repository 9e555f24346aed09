"""A phrase list with all its columns, for finding the row that a response is about."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from cogmodel.analysis.paradigm import ItemFinder
from stimuli.io.frames import Frame
from stimuli.io.lookup import ItemIndex
from stimuli.io.tables import Row, header_key, titles_of
from stimuli.phrase.items import BUILT_IN_LISTS, read_item_rows
from stimuli.phrase.trials import Trial
from stimuli.responses import LABEL_COLUMNS

_TEXTS = ("phrase", "picture")


def spelled_alike(cells: Mapping[str, str]) -> dict[str, str]:
    """A row's phrase and picture, the same in whichever language or notation they came."""
    return _spelled_alike(cells["phrase"], cells["picture"])


@lru_cache(maxsize=2**14)
def _spelled_alike(phrase: str, picture: str) -> dict[str, str]:
    trial = Trial.parse(phrase, picture)
    return {"phrase": str(trial.phrase), "picture": trial.picture_text}


def phrase_finder(path: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
    """Of the mapping `columns`, it uses what fits the list's header."""
    mapped = {name: columns[name] for name in (*_TEXTS, *LABEL_COLUMNS) if name in columns}
    titles = titles_of(BUILT_IN_LISTS.get(str(path).lower(), path), [*_TEXTS, *mapped.values()])
    mapped = {name: header for name, header in mapped.items() if header_key(header) in titles}
    rows = [Row(n, cells | spelled_alike(cells)) for _, (n, cells) in read_item_rows(path, mapped)]
    index = ItemIndex(rows, _TEXTS, str(path))

    def find(cells: Mapping[str, str]) -> dict[str, str]:
        has_both = all(cells.get(name) for name in _TEXTS)
        return index.find({**cells, **spelled_alike(cells)} if has_both else cells)

    return find
