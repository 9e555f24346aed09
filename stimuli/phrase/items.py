"""Item lists: the trials that people and models both answer."""

from collections.abc import Mapping
from pathlib import Path

from stimuli.io.errors import InputError, located
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source
from stimuli.io.tables import Row, read_table
from stimuli.phrase.trials import Trial

MODES = ("pointing", "verification")
ITEM_LISTS = {mode: Path(__file__).with_name("lists") / f"{mode}.csv" for mode in MODES}
"""The lab's list for each way of answering."""
DEFAULT_ITEMS = ITEM_LISTS["pointing"]
BUILT_IN_LISTS = {"mixed-shapes": DEFAULT_ITEMS.with_name("mixed-shapes.csv")}
"""Further lists, whose names stand for a file. `mixed-shapes` tells all four readings apart."""
MAX_ITEMS = 2_000
LAB_TEST = "lab"
"""What results call the item list, beside the test sets."""


def list_name(path: "TableLike | None") -> str:
    """What a manifest calls an item list."""
    return "the lab's default list" if path is None else as_source(path, ITEMS).name


def read_items(path: "TableLike | None" = None) -> tuple[Trial, ...]:
    """Read and check a phrase list.

    Args:
        path: A file or DataFrame with the columns `phrase` and `picture`, or `mixed-shapes` for the
            built-in list that tells all four readings apart. By default, the lab's list.

    Returns:
        The different trials, in order. Each has its `phrase`, `picture` and `kind`, and the
        position that the `hierarchical` and the `linear` reading pick, or else `ABSENT`.

    Example:
        >>> trial = next(trial for trial in read_items() if trial.kind == "divergent")
        >>> trial.hierarchical == trial.linear
        False
    """
    rows = read_item_rows(DEFAULT_ITEMS if path is None else as_source(path, ITEMS))
    return tuple(dict.fromkeys(trial for trial, _ in rows))


def read_item_rows(
    path: Path | Frame, headers: Mapping[str, str] | None = None
) -> list[tuple[Trial, Row]]:
    """Each trial with all cells of its row. One may recur with another `text` or `list`."""
    path = BUILT_IN_LISTS.get(str(path).lower(), path)
    known = ("text", "list", "item", "condition")
    table = read_table(
        path,
        ("phrase", "picture"),
        known,
        headers=headers,
        keep_others=True,
        as_typed=("text",),
        max_bytes=5 * 2**20,
    )
    rows: dict[tuple[Trial, str | None, str | None], Row] = {}
    for number, cells in table:
        with located(path, number):
            trial = Trial.parse(cells["phrase"], cells["picture"])
            version = (trial, cells.get("text"), cells.get("list"))
            if version in rows:
                earlier = rows[version].number
                raise InputError(f"this item is also in row {earlier}. Remove one of the two.")
            if len(rows) == MAX_ITEMS:
                raise InputError(f"a list has at most {MAX_ITEMS:,} items. Shorten it.")
        rows[version] = Row(number, cells)
    if not rows:
        raise InputError(f"{path} has no items. Add a row for each below the header.")
    return [(trial, row) for (trial, _, _), row in rows.items()]
