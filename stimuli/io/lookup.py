"""Finding the row of an item list that a row of responses is about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from stimuli.io.cells import clean_optional, folded, without_zeros
from stimuli.io.errors import InputError
from stimuli.io.tables import Row

_LABELS = ("item", "condition")


class ItemIndex:
    """A list's rows, of which the columns `texts` tell items apart. Messages call it `name`."""

    def __init__(self, rows: Iterable[Row], texts: Sequence[str], name: str):
        self._rows, self._texts, self._name = list(rows), texts, name
        self._columns = [c for c in (*texts, *_LABELS) if c in self._rows[0].cells]
        self._indexes: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = {}

    def find(self, cells: Mapping[str, str]) -> dict[str, str]:
        """What the list says of the one item that fits. It may recur, as in several lists.

        The row's texts decide. Its `item` and `condition` count where the texts fit several rows,
        or where it has none, and so does its being for training. Empty cells and other columns are
        ignored.
        """
        given = {name: clean_optional(cells.get(name, "")) for name in self._columns}
        given = {name: cell for name, cell in given.items() if cell}
        if not given:
            raise InputError(
                f"nothing says which item of {self._name} this is. "
                f"Give its {self._texts[0]}, or its item and condition."
            )
        texts = {name: cell for name, cell in given.items() if name in self._texts}
        rows = self._matching(texts or given)
        if len(rows) > 1:
            is_training = cells.get("phase") == "training"
            rows = [row for row in rows if _is_training(row) == is_training] or rows
            numbers = {row.number for row in rows}
            rows = [row for row in self._matching(given) if row.number in numbers] or rows
            rows = [row for row in rows if texts.items() <= row.cells.items()] or rows
        items = {tuple(row.cells[name] for name in self._texts): row.number for row in rows}
        if len(items) == 1:
            shared = rows[0].cells.items()
            return {name: cell for name, cell in shared if all(c[name] == cell for _, c in rows)}
        sought = " and ".join(f"the {name} {cell!r}" for name, cell in (texts or given).items())
        if not items:
            raise InputError(f"no item of {self._name} has {sought}. Correct the row or the list.")
        first, second, *_ = items.values()
        raise InputError(
            f"{len(items)} texts of {self._name} have {sought}, such as those in its rows "
            f"{first} and {second}. Add a column that tells them apart: "
            f"{', '.join(name for name in self._columns if name not in given)}."
        )

    def _matching(self, cells: Mapping[str, str]) -> list[Row]:
        names = tuple(cells)
        if names not in self._indexes:
            self._indexes[names] = defaultdict(list)
            for row in self._rows:
                self._indexes[names][tuple(_key(row.cells[name]) for name in names)].append(row)
        return self._indexes[names].get(tuple(map(_key, cells.values())), [])


def _is_training(row: Row) -> bool:
    return row.cells.get("phase") == "training"


def _key(cell: str) -> str:
    return without_zeros(folded(cell))
