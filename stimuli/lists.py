"""What lists of choices and of sentences have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

from stimuli.io.cells import clean_optional
from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.frames import Frame
from stimuli.io.tables import Row, header_key, read_table, titles_of

ATTENTION = "attention"
"""The condition of a control that is for people only, such as "Choose the word on the left"."""
CONTROL_CONDITIONS = ("filler", "control", "fillers", "controls", ATTENTION)
"""The conditions whose items show whether someone can do the task."""
MAX_ITEMS = 100_000


class Version:
    """An item in one condition, as a row of a list gives it. Its texts alone tell it from others.

    `columns` holds the other cells of that row, and `row` is the row's number.
    """

    columns: Mapping[str, str]
    row: int | None

    @classmethod
    def parse(cls, cells: Mapping[str, str], row: int | None = None) -> Self:
        """The checked version of a table's row."""
        raise NotImplementedError

    @property
    def cells(self) -> dict[str, str]:
        """The texts and all other columns."""
        raise NotImplementedError

    @property
    def condition(self) -> str:
        """Empty if the list gives none."""
        return self.columns.get("condition", "")

    @property
    def is_control(self) -> bool:
        """Whether this is a filler, a control or an attention check, and not a critical item."""
        return self.condition in CONTROL_CONDITIONS


V = TypeVar("V", bound=Version)


class VersionList(Generic[V]):
    """Different items, in the order of their list.

    `name` is what results call the list, and `path` what messages call it. `repeated` counts the
    rows that were passed over because an earlier row has the same item, and `rows` has them too.
    """

    text_columns: ClassVar[tuple[str, ...]]
    """The columns from which an item's identity follows."""

    def __init__(self, items: Iterable[V], name: str, path: Path | None = None):
        self.name, self.path, self.repeated = name, path or Path(name), 0
        first: dict[V, V] = {}
        self.rows: list[V] = []
        for item in items:
            self.rows.append(item)
            if item in first:
                with located(self.path, item.row):
                    self._check_repeat(item, first[item])
                self.repeated += 1
            first.setdefault(item, item)
            if len(first) > MAX_ITEMS:
                raise InputError(f"{self.path} has over {MAX_ITEMS:,} texts. Split it.")
        if not first:
            raise InputError(f"{self.path} has no items. Add a row for each below the header.")
        self.items = tuple(first)

    def __iter__(self) -> Iterator[V]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        kind, columns = type(self).__name__, ", ".join(self.columns)
        return f"<{kind} {self.name!r}: {len(self):,} texts, with {columns}>"

    @property
    def columns(self) -> tuple[str, ...]:
        """The texts, then the list's other columns."""
        return tuple(self.items[0].cells)

    def table(self) -> dict[str, list[str]]:
        """Each column's cells, ready for a data frame."""
        rows = [item.cells for item in self.items]
        return {column: [row.get(column, "") for row in rows] for column in self.columns}

    def _check_repeat(self, item: V, first: V) -> None:
        if item.condition != first.condition:
            raise InputError(
                f"this item is also in row {first.row}, in the condition {first.condition!r}. "
                "Correct or remove one of the two. If their texts differ in another column, "
                f"rename that one to {self.text_columns[0]!r}."
            )


class Layout(NamedTuple):
    """One way in which a list's file may be laid out."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    as_typed: tuple[str, ...]
    """The columns in which a spreadsheet must not have made a date or the like of a text."""
    headers: Mapping[str, str] = {}
    """What another tool calls our columns."""

    @property
    def columns(self) -> tuple[str, ...]:
        """All that have a meaning."""
        return (*self.required, *self.optional)


def read_rows(
    path: Path | Frame, layouts: Sequence[Layout], mapping: Mapping[str, str], *, strict: bool
) -> tuple[Layout, Iterator[Row]]:
    """The first layout whose headers a file has, and the file's rows with all of their columns.

    `mapping` has the user's own headers. Unless `strict`, it is also meant for a response table,
    and counts only where it applies.
    """
    known = dict.fromkeys(name for layout in layouts for name in layout.columns)
    theirs = [header for layout in layouts for header in layout.headers.values()]
    if strict:
        for name in mapping:
            check_choice("column", name, known)
    titles = titles_of(path, [*known, *theirs, *mapping.values()])
    if not strict:
        mapping = {n: h for n, h in mapping.items() if n in known and header_key(h) in titles}

    def fits(layout: Layout) -> bool:
        headers = {**layout.headers, **mapping}
        return all(header_key(headers.get(name, name)) in titles for name in layout.required)

    layout = next(filter(fits, layouts), layouts[0])
    headers = {n: h for n, h in {**layout.headers, **mapping}.items() if n in layout.columns}
    return layout, read_table(
        path,
        layout.required,
        layout.optional,
        headers=headers,
        keep_others=True,
        as_typed=layout.as_typed,
    )


def cleaned(cells: Mapping[str, str]) -> dict[str, str]:
    """A row's cells in one spelling, with a control's condition in lower case."""
    row = {name: clean_optional(cell) for name, cell in cells.items()}
    if row.get("condition", "").lower() in CONTROL_CONDITIONS:
        row["condition"] = row["condition"].lower()
    return row
