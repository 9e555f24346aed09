"""Reading and checking a choice list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from stimuli.choice.items import FURTHER_RIVALS, TEXT_COLUMNS, Item
from stimuli.io.cells import clean
from stimuli.io.errors import InputError, located
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source
from stimuli.io.tables import Row
from stimuli.lists import Layout, VersionList, read_rows
from stimuli.responses import is_training
from stimuli.teaching import with_training

LIST_COLUMNS = (*TEXT_COLUMNS, *FURTHER_RIVALS, "item", "condition", "after")
"""The columns that have a meaning. A list needs `target` and `rival`, and may have any others."""
BUILT_IN_LISTS = {p.stem: p for p in sorted(Path(__file__).with_name("lists").glob("*.csv"))}
_WORD = re.compile(r"[\w'\u2019-]+")
_OURS = Layout(
    ("target", "rival"), LIST_COLUMNS, as_typed=(*TEXT_COLUMNS, *FURTHER_RIVALS, "after")
)
_BLIMP = _OURS._replace(headers={"target": "sentence_good", "rival": "sentence_bad"})


class ItemList(VersionList[Item]):
    """The different items of a choice list.

    `equal_pairs` has the numbers of the rows that were passed over for having one sentence twice.
    `training` has the rows of that phase, in order. They are no items of the test.
    """

    text_columns = TEXT_COLUMNS

    def __init__(
        self,
        items: Iterable[Item],
        name: str,
        path: Path | None = None,
        equal_pairs: Sequence[int] = (),
        training: Sequence[Item] = (),
    ):
        super().__init__(items, name, path)
        self.equal_pairs, self.training = equal_pairs, training

    def _check_repeat(self, item: Item, first: Item) -> None:
        super()._check_repeat(item, first)
        if set(item.options) != set(first.options):
            raise InputError(
                f"this item is also in row {first.row}, with other further rivals. Give both the "
                "same, or let them differ in the column 'rival'."
            )


def read_list(
    source: TableLike, columns: Mapping[str, str] | None = None, *, strict: bool = True
) -> ItemList:
    """Read and check a choice list.

    Args:
        source: A DataFrame, a CSV, TSV, xlsx or JSON-lines file, or one of `BUILT_IN_LISTS`. It
            needs `target` and `rival`, or BLiMP's `sentence_good` and `sentence_bad`.
        columns: Any of `LIST_COLUMNS`, each with the list's own header for it.
        strict: Pass False if `columns` is also meant for a response table. What does not apply to
            the list is then ignored.

    Returns:
        The different items. Their `table()` has `context`, `target`, `rival` and the list's other
        columns, as text.

    Example:
        >>> import pandas as pd
        >>> items = pd.DataFrame({"context": ["The keys"], "good": ["are"], "bad": ["is"]})
        >>> read_list(items, {"target": "good", "rival": "bad"}).table()
        {'context': ['The keys'], 'target': ['are'], 'rival': ['is']}
    """
    path = as_source(source, ITEMS)
    built_in = BUILT_IN_LISTS.get(str(path).lower())
    path = built_in or path
    if isinstance(path, Path) and not path.suffix and not path.is_file():
        raise InputError(
            f"{path}: there is no such file. Check the path, or name a built-in list: "
            f"{', '.join(BUILT_IN_LISTS)}."
        )
    _, rows = read_rows(path, (_OURS, _BLIMP), columns or {}, strict=strict)
    name = built_in.stem if built_in else path.name
    equal_pairs: list[int] = []
    training: list[Item] = []
    items = _items(path, with_training(rows, path, _taught), equal_pairs, training)
    return ItemList(items, name, Path(str(path)), equal_pairs, training)


def _items(
    path: Path | Frame, rows: Iterable[Row], equal_pairs: list[int], training: list[Item]
) -> Iterator[Item]:
    """The items of the test. Other rows are added to `equal_pairs` or `training`.

    Lone words without a column for their context mean that it has another header.
    """
    only_lone_words, item = True, None
    for number, cells in rows:
        if _is_equal_pair(cells):
            equal_pairs.append(number)
            continue
        with located(path, number):
            item = Item.parse(cells, number)
        only_lone_words &= "context" not in cells and bool(_WORD.fullmatch(item.target))
        if "taught" in cells and is_training(cells):
            training.append(item)
        else:
            yield item
    if item and only_lone_words:
        raise InputError(
            f"{path}: the choices are single words, and no column is called 'context'. Name it "
            "with --column context=HEADER, or add an empty one."
        )


def _taught(cells: Mapping[str, str]) -> str:
    return Item.parse(cells).taught(cells.get("taught", ""))


def _is_equal_pair(cells: Mapping[str, str]) -> bool:
    """Generated sets, such as BLiMP, have a few. After a context, equal choices are a mistake."""
    sentence = clean(cells["target"])
    is_whole = bool(sentence) and not cells.get("context") and not _WORD.fullmatch(sentence)
    return is_whole and sentence == clean(cells["rival"])
