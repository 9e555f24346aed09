"""Reading and checking a choice list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from stimuli.choice.items import TEXT_COLUMNS, Item
from stimuli.io.cells import clean
from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source
from stimuli.io.tables import header_key, read_table, titles_of

LIST_COLUMNS = (*TEXT_COLUMNS, "item", "condition", "after")
"""The columns that have a meaning. A list needs `target` and `rival`, and may have any others."""
BUILT_IN_LISTS = {p.stem: p for p in sorted(Path(__file__).with_name("lists").glob("*.csv"))}
MAX_ITEMS = 100_000
_CHOICES = ("target", "rival")
_WORD = re.compile(r"[\w'\u2019-]+")
_BLIMP = {"target": "sentence_good", "rival": "sentence_bad"}


class ItemList:
    """Different items, in the order of their list.

    `name` is what results call the list, and `path` what messages call it. `repeated` counts the
    rows that were passed over because an earlier row has the same item, and `rows` has them too.
    `equal_pairs` has the numbers of the rows that were passed over for having one sentence twice.
    """

    def __init__(
        self,
        items: Iterable[Item],
        name: str,
        path: Path | None = None,
        equal_pairs: Sequence[int] = (),
    ):
        self.name, self.path, self.repeated = name, path or Path(name), 0
        self.equal_pairs = equal_pairs
        first: dict[Item, Item] = {}
        self.rows: list[Item] = []
        for item in items:
            self.rows.append(item)
            if item in first:
                self._check_repeat(item, first[item])
                self.repeated += 1
            first.setdefault(item, item)
            if len(first) > MAX_ITEMS:
                raise InputError(f"{self.path} has over {MAX_ITEMS:,} items. Split it.")
        if not first:
            raise InputError(f"{self.path} has no items. Add a row for each below the header.")
        self.items = tuple(first)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<ItemList {self.name!r}: {len(self):,} items, with {', '.join(self.columns)}>"

    @property
    def columns(self) -> tuple[str, ...]:
        """The three texts, then the list's other columns."""
        return tuple(self.items[0].cells)

    def table(self) -> dict[str, list[str]]:
        """Each column's cells, ready for a data frame."""
        rows = [item.cells for item in self.items]
        return {column: [row.get(column, "") for row in rows] for column in self.columns}

    def _check_repeat(self, item: Item, first: Item) -> None:
        with located(self.path, item.row):
            if item.condition != first.condition:
                raise InputError(
                    f"this item is also in row {first.row}, in the condition {first.condition!r}. "
                    "Correct or remove one of the two. If their texts differ in another column, "
                    "rename that one to 'context'."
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
    mapping = dict(columns or {})
    if strict:
        for name in mapping:
            check_choice("column", name, LIST_COLUMNS)
    path = as_source(source, ITEMS)
    built_in = BUILT_IN_LISTS.get(str(path).lower())
    path = built_in or path
    if isinstance(path, Path) and not path.suffix and not path.is_file():
        raise InputError(
            f"{path}: there is no such file. Check the path, or name a built-in list: "
            f"{', '.join(BUILT_IN_LISTS)}."
        )
    titles = titles_of(path, [*LIST_COLUMNS, *_BLIMP.values(), *mapping.values()])
    if not strict:
        mapping = {
            n: h for n, h in mapping.items() if n in LIST_COLUMNS and header_key(h) in titles
        }
    if titles.issuperset(_BLIMP.values()) and not titles.issuperset(_BLIMP):
        mapping = _BLIMP | mapping

    name = built_in.stem if built_in else path.name
    equal_pairs: list[int] = []
    return ItemList(_items(path, mapping, equal_pairs), name, Path(str(path)), equal_pairs)


def _items(path: Path | Frame, mapping: dict[str, str], equal_pairs: list[int]) -> Iterator[Item]:
    """Lone words without a column for their context mean that it has another header."""
    only_lone_words, item = True, None
    as_typed = (*TEXT_COLUMNS, "after")
    for number, cells in read_table(
        path, _CHOICES, LIST_COLUMNS, headers=mapping, keep_others=True, as_typed=as_typed
    ):
        if _is_equal_pair(cells):
            equal_pairs.append(number)
            continue
        with located(path, number):
            item = Item.parse(cells, number)
        only_lone_words &= "context" not in cells and bool(_WORD.fullmatch(item.target))
        yield item
    if item and only_lone_words:
        raise InputError(
            f"{path}: the choices are single words, and no column is called 'context'. Name it "
            "with --column context=HEADER, or add an empty one."
        )


def _is_equal_pair(cells: Mapping[str, str]) -> bool:
    """Generated sets, such as BLiMP, have a few. After a context, equal choices are a mistake."""
    sentence = clean(cells["target"])
    is_whole = bool(sentence) and not cells.get("context") and not _WORD.fullmatch(sentence)
    return is_whole and sentence == clean(cells["rival"])
