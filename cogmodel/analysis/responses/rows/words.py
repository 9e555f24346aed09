"""Tables in which a trial has several rows: one for each word, and one for its question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cogmodel.analysis import apa
from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.rows.columns import Contents
from cogmodel.analysis.responses.rows.recoding import as_code
from stimuli.io.cells import clean, folded, without_zeros
from stimuli.io.errors import InputError, located
from stimuli.io.numbers import is_false, is_missing, is_true

Cells = dict[str, str]
Text = tuple[str, ...]

_SESSION = ("group", "participant", "session", "phase")


def fold_questions(tables: Sequence[Contents], account: Account) -> None:
    """Take out the rows of comprehension questions, and give their trials `question_correct`.

    Of several questions on one sentence, all must be right.
    """
    tables = [t for t in tables if t.paradigm and "question_correct" in t.paradigm.optional_columns]
    passed: dict[Text, bool] = {}
    for table in tables:
        others = []
        for row in table.rows:
            if not _is_question(row.cells):
                others.append(row)
                continue
            account.not_trials["rows of comprehension questions"] += 1
            if not is_missing(accuracy := _accuracy(row.cells)):
                with located(table.source.path, row.number):
                    trial = _trial(row.cells)
                    passed[trial] = _is_right(accuracy) and passed.get(trial, True)
        table.rows[:] = others
    for _, cells in (row for table in tables if passed for row in table.rows):
        if (trial := _trial(cells)) in passed:
            cells["question_correct"] = str(int(passed[trial]))


def _accuracy(cells: Cells) -> str:
    return cells.get("question_correct") or cells.get("correct", "")


def _is_question(cells: Cells) -> bool:
    """It has no position or rating, or else stands in the place of a word that the text lacks."""
    word = cells.get("word", "")
    if " " in word and word.endswith("?") and "sentence" in cells:
        return folded(word) not in folded(cells["sentence"])
    if "position" in cells and "rating" not in cells:
        is_asked = not is_missing(cells.get("question", "")) or not is_missing(_accuracy(cells))
        return is_missing(cells["position"]) and is_missing(word) and is_asked
    is_scored = bool(cells.get("question")) and not is_missing(_accuracy(cells))
    return is_scored and is_missing(cells.get("rating", cells.get("response", "")))


def _is_right(accuracy: str) -> bool:
    if not (is_true(accuracy) or is_false(accuracy)):
        raise InputError(
            f"{accuracy[:200]!r} does not say whether the question was answered rightly. Write 1 "
            "or 0, or translate a lab's own codes with --recode."
        )
    return is_true(accuracy)


def _text(cells: Cells) -> Text:
    """What a row is a word of."""
    if "sentence" in cells:
        return (cells["sentence"],)
    return cells.get("item", ""), cells.get("condition", "")


def _trial(cells: Cells) -> Text:
    return *(clean(cells.get(name, "")).lower() for name in _SESSION), *_text(cells)


def complete_words(
    tables: Sequence[Contents], account: Account, *, critical: str | None, has_list: bool
) -> None:
    """Count positions from 1, and give each word's row what is known of its sentence.

    `critical` is the region that starts at the critical word.
    """
    tables = [table for table in tables if table.paradigm and table.paradigm.by_word]
    _count_from_one([table for table in tables if not table.source.sidecar], account)
    words: dict[Text, dict[int, str]] = defaultdict(dict)
    starts: dict[Text, int] = {}
    for table in tables:
        for number, cells in table.rows:
            if (position := _number(cells["position"])) is None:
                continue
            text = _text(cells)
            word = words[text].setdefault(position, cells.get("word", ""))
            if "sentence" not in cells and not has_list and word != cells["word"]:
                raise InputError(
                    f"{table.source.path}, row {number}: word {position} of this item is {word!r} "
                    "in another row. Add a column 'sentence', or a 'condition' that tells the "
                    "item's versions apart."
                )
            if critical and as_code(cells.get("region", "")) == as_code(critical):
                starts[text] = min(position, starts.get(text, position))
            elif not critical and (offset := _number(cells.get("from_critical", ""))) is not None:
                starts.setdefault(text, position - offset)
    if critical and not starts:
        raise InputError(
            f"--critical: no word is in the region {critical!r}. Check its name, and give the "
            "table's column of regions as 'region', or map it with --column region=HEADER."
        )
    known = {
        text: _of_sentence(text, own, starts.get(text), has_list) for text, own in words.items()
    }
    for table in tables:
        for number, cells in table.rows:
            found = known.get(_text(cells), {})
            cells.update(
                {
                    name: cell
                    for name, cell in found.items()
                    if name == "critical" or not cells.get(name)
                }
            )
            if found.get("sentence") == "":
                raise InputError(
                    f"{table.source.path}, row {number}: no row has some words of this item, so "
                    "its text is unknown. Add a column 'sentence', or give the list with --items."
                )


def _of_sentence(
    text: Text, words: Mapping[int, str], critical: int | None, has_list: bool
) -> Cells:
    """Its words may spell it, and show that it was cut elsewhere than at its spaces."""
    cells = {} if critical is None else {"critical": str(critical)}
    in_order = [words.get(position, "") for position in range(1, len(words) + 1)]
    if len(text) > 1 and not has_list:
        cells["sentence"] = " ".join(in_order) if all(in_order) else ""
    sentence = cells.get("sentence", text[0])
    if in_order != sentence.split() and "".join(sentence.split()) == "".join(
        " ".join(in_order).split()
    ):
        cells["segments"] = "|".join(in_order)
    return cells


def _count_from_one(tables: Sequence[Contents], account: Account) -> None:
    """A table that does not show where it starts counts like those that do."""
    shown = [_first_position(table) for table in tables]
    usual = 0 if 0 in shown and 1 not in shown else 1
    shifted = [
        t
        for t, first in zip(tables, shown, strict=True)
        if (usual if first is None else first) == 0
    ]
    for _, cells in (row for table in shifted for row in table.rows):
        for name in ("position", "critical"):
            if (position := _number(cells.get(name, ""))) is not None:
                cells[name] = str(position + 1)
    if shifted:
        count = apa.counted(sum(len(table.rows) for table in shifted), "row")
        account.sentences.append(f"In {count}, words were counted from 0. Here they count from 1.")


def _first_position(table: Contents) -> int | None:
    """0 if any word has it, or else the count under which more words fit their sentences."""
    places = {(c.get("sentence", ""), c["position"], c.get("word", "")) for _, c in table.rows}
    fits = [0, 0]
    for sentence, cell, word in places:
        if (position := _number(cell)) == 0 and (word or "word" not in table.rows[0].cells):
            return 0
        for first in (0, 1) if word and position else ():
            fits[first] += sentence.split()[(position or 0) - first :][:1] == [word]
    return None if fits[0] == fits[1] else fits.index(max(fits))


def _number(cell: str) -> int | None:
    """None unless it is a whole number. The paradigm refuses such a position."""
    digits = without_zeros(cell.removeprefix("-"))
    if not digits.isdecimal() or len(digits) > 9:
        return None
    return -int(digits) if cell.startswith("-") else int(digits)
