"""Item lists: the trials that people and models both answer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from stimuli.io.cells import clean_optional, without_zeros
from stimuli.io.errors import InputError, located
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source
from stimuli.io.tables import Row, read_table
from stimuli.languages import ENGLISH, load_language
from stimuli.phrase.trials import Object, Trial, answer_text
from stimuli.responses import VERDICTS, is_training
from stimuli.teaching import with_training

MODES = ("pointing", "verification")
ITEM_LISTS = {mode: Path(__file__).with_name("lists") / f"{mode}.csv" for mode in MODES}
"""The lab's list for each way of answering."""
DEFAULT_ITEMS = ITEM_LISTS["pointing"]
BUILT_IN_LISTS = {
    name: DEFAULT_ITEMS.with_name(f"{name}.csv") for name in ("mixed-shapes", "learning")
}
"""Further lists, whose names stand for a file.

`mixed-shapes` tells all four readings apart, and `learning` first teaches made-up words.
"""
MAX_ITEMS = 2_000
MAX_OBJECTS = 200
"""A list's different objects, and its different phrases but for the ordinal."""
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
        The different trials but for training, in order. Each has its `phrase`, `picture` and
        `kind`, and the position that the `hierarchical` and the `linear` reading pick, or else
        `ABSENT`.

    Example:
        >>> trial = next(trial for trial in read_items() if trial.kind == "divergent")
        >>> trial.hierarchical == trial.linear
        False
    """
    rows = read_item_rows(DEFAULT_ITEMS if path is None else as_source(path, ITEMS))
    return _tested(rows)


def _tested(rows: Sequence[tuple[Trial, Row]]) -> tuple[Trial, ...]:
    return tuple(dict.fromkeys(trial for trial, row in rows if not is_training(row.cells)))


def read_item_rows(
    path: Path | Frame, headers: Mapping[str, str] | None = None
) -> list[tuple[Trial, Row]]:
    """Each trial with all cells of its row.

    One may recur with another `text` or `list`, and in training as often as it is to be shown.
    """
    path = BUILT_IN_LISTS.get(str(path).lower(), path)
    known = ("text", "list", "item", "condition", "audio")
    table = read_table(
        path,
        ("phrase", "picture"),
        known,
        headers=headers,
        keep_others=True,
        as_typed=("text",),
        max_bytes=5 * 2**20,
    )
    rows: dict[tuple[Trial, object], Row] = {}
    for number, cells in with_training(table, path, taught_answer):
        with located(path, number):
            trial = Trial.parse(cells["phrase"], cells["picture"])
            version = (
                trial,
                number if is_training(cells) else (cells.get("text"), cells.get("list")),
            )
            if version in rows:
                earlier = rows[version].number
                raise InputError(f"this item is also in row {earlier}. Remove one of the two.")
            if len(rows) == MAX_ITEMS:
                raise InputError(f"a list has at most {MAX_ITEMS:,} items. Shorten it.")
        rows[version] = Row(number, cells)
    if not rows:
        raise InputError(f"{path} has no items. Add a row for each below the header.")
    listed = [(trial, row) for (trial, _), row in rows.items()]
    _check_words(path, listed)
    return listed


def taught_answer(cells: Mapping[str, str]) -> str:
    """What a training row teaches, spelled as a response."""
    trial, taught = Trial.parse(cells["phrase"], cells["picture"]), cells.get("taught", "")
    answer = without_zeros(clean_optional(taught).lower())
    if answer in (*map(answer_text, trial.answers), *VERDICTS):
        return answer
    fault = f"teaches {taught[:200]!r}, which is no answer" if answer else "has no taught answer"
    raise InputError(
        f"this training row {fault}. In the column 'taught', write a position from 1 to "
        f"{len(trial.picture)} or 'absent', or for verification 'yes' or 'no'."
    )


def read_items_for_models(source: "TableLike | None") -> tuple[Trial, ...]:
    """As `read_items`, but rows may not differ in length, since a model has one set of answers."""
    path = DEFAULT_ITEMS if source is None else as_source(source, ITEMS)
    rows = read_item_rows(path)
    ((usual, _),) = Counter(len(trial.picture) for trial, _ in rows).most_common(1)
    for trial, row in rows:
        if len(trial.picture) != usual:
            raise InputError(
                f"{path}, row {row.number}: the picture has {len(trial.picture)} objects, and most "
                f"have {usual}. A model takes one row length, so give each its own list."
            )
    return _tested(rows)


def _check_words(path: object, rows: Sequence[tuple[Trial, Row]]) -> None:
    """Any word will do, so a slip shows only against the rest of the list."""
    said: dict[Object, list[int]] = defaultdict(list)
    shown: dict[Object, list[int]] = defaultdict(list)
    for trial, row in rows:
        said[trial.phrase.description].append(row.number)
        for one in dict.fromkeys(trial.picture):
            shown[one].append(row.number)
        if max(len(said), len(shown)) > MAX_OBJECTS:
            raise InputError(
                f"{path}, row {row.number}: a list shows and names at most {MAX_OBJECTS} "
                "different objects. Use fewer words."
            )
    spellings: dict[frozenset[str], Object] = {}
    for one, (number, *_) in shown.items():
        if (other := spellings.setdefault(frozenset(one.words), one)) != one:
            raise InputError(
                f"{path}, row {number}: {one} is {other} in row {shown[other][0]}. Spell it one "
                "way, with the noun last."
            )
    _check_spelling(path, _rows_by_word(said), _rows_by_word(shown))
    first_rows = {one: numbers[0] for one, numbers in (said | shown).items()}
    nouns = {one.noun: number for one, number in reversed(first_rows.items())}
    for one, number in first_rows.items():
        if word := next((word for word in one.properties if word in nouns), None):
            raise InputError(
                f"{path}, row {number}: {word!r} is an adjective here, and a noun in row "
                f"{nouns[word]}. Put the noun last, and join an object's words with hyphens."
            )


def _rows_by_word(objects: Mapping[Object, list[int]]) -> dict[str, set[int]]:
    rows: dict[str, set[int]] = defaultdict(set)
    for one, numbers in objects.items():
        for word in one.words:
            rows[word].update(numbers)
    return rows


def _check_spelling(
    path: object, said: Mapping[str, set[int]], shown: Mapping[str, set[int]]
) -> None:
    """Refuse a word that is nearly another, if it is never shown, or shown once and never said."""
    suspects = {word: rows for word, rows in said.items() if word not in shown}
    suspects |= {word: rows for word, rows in shown.items() if len(rows) == 1 and word not in said}
    for word, meant in slips(suspects, shown.keys() - suspects.keys()):
        raise InputError(
            f"{path}, row {min(suspects[word])}: is {word!r} a slip for {meant!r}? Correct it or, "
            "if it is meant, show it in the pictures of two rows."
        )


def slips(suspects: Iterable[str], trusted: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each word that is not built in and is nearly a trusted one, with that one."""
    english = load_language(ENGLISH).wording
    for word in suspects:
        if word not in english.adjective and word not in english.noun:
            for meant in get_close_matches(word, sorted(trusted), n=1, cutoff=0.75):
                yield word, meant
