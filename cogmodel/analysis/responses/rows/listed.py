"""The item list that comes with a response table, and what it adds to the table's rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cogmodel.analysis.paradigm import ItemFinder, Paradigm
from stimuli.io.cells import header_key
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError
from stimuli.responses import LABEL_COLUMNS


class Listed:
    """A list is of the first paradigm that can read it, and of any other with the same texts.

    `columns` maps our column names to its headers. Without `items`, it is of no paradigm.
    """

    def __init__(
        self,
        items: Path | Frame | None,
        paradigms: Collection[Paradigm],
        columns: Mapping[str, str],
    ):
        self.paradigms: list[Paradigm] = []
        self.columns: tuple[str, ...] = ()
        """Those by which a row may name its item."""
        self.supplied: set[str] = set()
        """The columns that the list has filled in so far."""
        self._found: dict[tuple[str, ...], dict[str, str]] = {}
        if items is not None:
            first, self._find = _read(items, paradigms, columns)
            self.paradigms = [p for p in paradigms if p.text_columns == first.text_columns]
            self.columns = (*first.text_columns, *LABEL_COLUMNS)

    def completed(
        self, paradigm: Paradigm, cells: dict[str, str], factors: Sequence[str]
    ) -> dict[str, str]:
        """A row with its item's texts, labels and factors."""
        if paradigm not in self.paradigms:
            return cells
        listed = self._row(cells)
        found = {name: listed[name] for name in factors if name in listed}
        names = (*self.columns, *paradigm.optional_columns)
        found |= {name: listed[name] for name in names if listed.get(name)}
        self.supplied.update(found)
        return cells | found

    def row(self, paradigm: Paradigm, cells: Mapping[str, str]) -> Mapping[str, str]:
        """The list's cells for a row. There are none unless exactly one item fits."""
        if paradigm in self.paradigms:
            with suppress(InputError):
                return self._row(cells)
        return {}

    def _row(self, cells: Mapping[str, str]) -> dict[str, str]:
        names = (*self.columns, "phase")
        key = tuple(cells.get(name, "") for name in names)
        if key not in self._found:
            listed = self._find(dict(zip(names, key, strict=True)))
            self._found[key] = {header_key(header): cell for header, cell in listed.items()}
        return self._found[key]


def required_in_words(paradigms: Collection[Paradigm]) -> str:
    """The columns that name an item of each."""
    texts = ([name for name in p.required if name in p.text_columns] for p in paradigms)
    return ", or ".join(dict.fromkeys(" and ".join(map(repr, names)) for names in texts))


def _read(
    items: Path | Frame, paradigms: Collection[Paradigm], columns: Mapping[str, str]
) -> tuple[Paradigm, ItemFinder]:
    knowing = [p for p in paradigms if str(items).lower() in p.built_in_lists]
    for paradigm in knowing or paradigms:
        with suppress(MissingColumnError):
            return paradigm, paradigm.read_list(items, columns)
    raise InputError(
        f"{items}: an item list needs the columns {required_in_words(paradigms)}. Add or map them."
    )
