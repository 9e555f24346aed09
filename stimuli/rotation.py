"""From the rows of an item file to the lists that participants get."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import lcm
from pathlib import Path
from typing import NamedTuple

from stimuli.choice import CONTROL_CONDITIONS
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row
from stimuli.responses import is_practice, is_training
from stimuli.training import check_declaration

MAX_TRIALS, MAX_LISTS = 2_000, 200
FILLER = "filler"

Versions = dict[str, Row]
"""One item's rows, by condition."""
Lists = dict[str, list[Row]]


class ItemLists(NamedTuple):
    """The test rows of each list, by the list's name, and the practice rows that all share."""

    by_name: dict[str, list[Row]]
    practice: list[Row]
    training: Mapping[str, list[Row]] = {}
    """One block of each list's training, if the file has any."""

    @property
    def rows(self) -> list[Row]:
        """Every row that anyone sees, once."""
        parts = (self.practice, *self.training.values(), *self.by_name.values())
        return sorted({row.number: row for part in parts for row in part}.values())

    def named(self, wanted: str | int) -> str:
        """The name of the list that a user asks for."""
        for name in self.by_name:
            if name.casefold() == _label(str(wanted)).casefold():
                return name
        raise InputError(
            f"there is no list {wanted}. Give --item-list one of: {', '.join(self.by_name)}."
        )


def make_lists(rows: Sequence[Row], path: Path, *, for_the_lab: bool = True) -> ItemLists:
    """Follow the `list` column or, if there is none, rotate each item's conditions.

    Only lists `for_the_lab` must be short enough for a session, and balanced.
    """
    training = [row for row in rows if is_training(row.cells)]
    rows = [row for row in rows if not is_training(row.cells)]
    practice = _without_copies([row for row in rows if is_practice(row.cells)])
    test = [row for row in rows if not is_practice(row.cells)]
    if not test:
        raise InputError(f"{path} has only practice items. Add the items of the test.")
    by_hand = any(row.cells.get("list") for row in test)
    lists = (_given_lists if by_hand else _latin_square)(test, path, checked=for_the_lab)
    taught: Lists = {}
    if training:
        lists, taught = _with_training(lists, training, path, by_hand=by_hand)
    longest = len(practice) + max(len(lists[name]) + len(taught.get(name, ())) for name in lists)
    if for_the_lab and longest > MAX_TRIALS:
        raise InputError(
            f"{path} would give a participant {longest:,} trials, and the limit is "
            f"{MAX_TRIALS:,}. Shorten it, or split it with a 'list' column."
        )
    return ItemLists(lists, practice, taught)


def _with_training(
    tests: Lists, training: Sequence[Row], path: Path, *, by_hand: bool
) -> tuple[Lists, Lists]:
    """Each list's test and training. Lists that only training names are crossed with the test's."""
    trainings = _by_list(training, path, tests if by_hand else ())
    if not trainings:
        trainings = {name: list(training) for name in tests}
    elif by_hand:
        for name in sorted(trainings.keys() - tests.keys()):
            raise InputError(
                f"{path}, row {min(row for row in trainings[name] if row.cells['list']).number}: "
                f"list {name} has no rows in the test. Check the 'list' column."
            )
    else:
        crossed = {
            f"{name}-{test}" if len(tests) > 1 else name: (name, test)
            for test, name in product(tests, trainings)
        }
        _check_count(len(crossed), path)
        tests = {both: tests[test] for both, (_, test) in crossed.items()}
        trainings = {both: trainings[name] for both, (name, _) in crossed.items()}
    for rows in trainings.values():
        check_declaration(rows, path)
    return tests, trainings


def _without_copies(practice: Sequence[Row]) -> list[Row]:
    """Lists that are written out in full each have a copy of the practice, which all share."""
    first: dict[object, Row] = {}
    for row in practice:
        content = tuple(cell for name, cell in row.cells.items() if name not in ("list", "item"))
        first.setdefault(content if row.cells.get("list") else row.number, row)
    return list(first.values())


def _condition(row: Row) -> str:
    return row.cells.get("condition", "").casefold()


def _item(row: Row) -> str:
    """Empty for a row that stands alone. Fillers and controls are often numbered from 1 again."""
    if _condition(row) in CONTROL_CONDITIONS:
        return ""
    return _label(row.cells.get("item", "")).casefold()


def _label(cell: str) -> str:
    """7.0 is how pandas writes 7 in a column with gaps."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell.strip())


def _named(row: Row) -> dict[str, str]:
    """The lists that a row names, by their names in lower case."""
    parts = re.split("[,;]", row.cells.get("list", ""))
    return {_label(part).casefold(): _label(part) for part in parts if part.strip()}


def _by_list(rows: Sequence[Row], path: Path, known: Iterable[str] = ()) -> Lists:
    """A row may name several lists, and one that names none is in all, also in those `known`."""
    wanted = list(map(_named, rows))
    names = {name.casefold(): name for name in known}
    for named in wanted:
        for key, name in named.items():
            names.setdefault(key, name)
    _check_count(len(names), path)
    return {
        name: [row for row, named in zip(rows, wanted, strict=True) if key in named or not named]
        for key, name in sorted(names.items(), key=lambda both: (len(both[1]), both[1]))
    }


def _given_lists(rows: Sequence[Row], path: Path, *, checked: bool) -> Lists:
    lists = _by_list(rows, path)
    usual = Counter(map(len, lists.values())).most_common(1)[0][0]
    for name, members in lists.items():
        _check_nothing_twice(name, members, path)
        if checked and len(members) != usual:
            first = next(row for row in rows if name.casefold() in _named(row))
            raise InputError(
                f"{path}, row {first.number}: list {name} has {len(members)} trials, where others "
                f"have {usual}. Check the 'list' column, and make the lists equally long."
            )
    return lists


def _check_nothing_twice(name: str, rows: Sequence[Row], path: Path) -> None:
    seen: dict[object, int] = {}
    for row in rows:
        content = tuple(cell for column, cell in row.cells.items() if column != "list")
        earlier = seen.setdefault(_item(row) or content, row.number)
        if earlier != row.number:
            raise InputError(
                f"{path}, row {row.number}: list {name} already has this item, in row {earlier}. "
                "Nobody should see an item twice, so move one of the two to another list."
            )


def _latin_square(rows: Sequence[Row], path: Path, *, checked: bool) -> Lists:
    """In list n, item i has condition i + n. Items with other conditions form their own square."""
    items: dict[str, Versions] = {}
    for row in rows:
        if _item(row):
            with located(path, row.number):
                _add_version(items.setdefault(_item(row), {}), row)
    squares: dict[frozenset[str], list[Versions]] = {}
    for versions in items.values():
        squares.setdefault(frozenset(versions), []).append(versions)
    if checked:
        _check_numbered(rows, path)
        _check_balance(squares, path)

    count = lcm(*map(len, squares))
    _check_count(count, path)
    lists = {}
    for shift in range(count):
        chosen = [row for row in rows if not _item(row)]
        for square in squares.values():
            conditions = list(square[0])
            for place, versions in enumerate(square):
                chosen.append(versions[conditions[(place + shift) % len(conditions)]])
        lists[str(shift + 1)] = sorted(chosen)
    return lists


def _add_version(versions: Versions, row: Row) -> None:
    earlier = versions.setdefault(_condition(row), row)
    if earlier is not row:
        raise InputError(
            f"item {row.cells['item']} is also in row {earlier.number}, and no 'condition' tells "
            "the two apart. Give each version its own condition, or each item its own number."
        )


def _check_numbered(rows: Sequence[Row], path: Path) -> None:
    """Merged cells leave the number on an item's first row, and everyone would see the others."""
    numbered = False
    for row in rows:
        is_version = _condition(row) not in ("", *CONTROL_CONDITIONS)
        if is_version and numbered and not _item(row):
            raise InputError(
                f"{path}, row {row.number}: the item is empty, though earlier rows have one. Give "
                "every version its item's number, or give a filler the condition 'filler'."
            )
        numbered = numbered or bool(_item(row))


def _check_balance(squares: dict[frozenset[str], list[Versions]], path: Path) -> None:
    """The conditions that most items have are taken to be the intended ones."""
    owners: dict[str, Versions] = {}
    for conditions in sorted(squares, key=lambda key: (-len(squares[key]), -len(key))):
        versions = squares[conditions][0]
        for condition in versions:
            if (usual := owners.setdefault(condition, versions)) is not versions:
                raise InputError(
                    f"{path}, row {min(versions.values()).number}: the Latin square is unbalanced. "
                    f"{_described(versions)}, but {_described(usual).replace('Item', 'item', 1)}. "
                    "Give both the same conditions, or assign the rows with a 'list' column."
                )
    for conditions, square in squares.items():
        if extra := len(square) % len(conditions):
            raise InputError(
                f"{path}, row {min(square[-extra].values()).number}: the Latin square is "
                f"unbalanced, since {len(square)} items cannot be shared evenly among "
                f"{len(conditions)} conditions. Add {len(conditions) - extra} or remove {extra}, "
                "or assign the rows with a 'list' column."
            )


def _described(versions: Versions) -> str:
    conditions = ", ".join(row.cells.get("condition") or "none" for row in versions.values())
    return f"Item {min(versions.values()).cells['item']} has {conditions}"


def _check_count(count: int, path: Path) -> None:
    if count > MAX_LISTS:
        raise InputError(
            f"{path} makes {count:,} lists, and the limit is {MAX_LISTS}. "
            "Check the columns 'item', 'condition' and 'list'."
        )
