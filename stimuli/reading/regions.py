"""Lists with a row per region, as SyntaxGym's, turned into a row per sentence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from stimuli.io.cells import without_zeros
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row, header_key
from stimuli.lists import CONTROL_CONDITIONS, cleaned
from stimuli.reading.sentences import first_word_of
from stimuli.spelling import CLOSING_MARKS, joined

_OTHER_HEADERS = {"item_number": "item", "condition_name": "condition", "region_name": "region"}
_OF_A_REGION = ("content", "region", "region_number", "distractors")
_OF_A_SENTENCE = ("critical", "question", "answer")


def sentence_rows(path: object, rows: Iterable[Row]) -> list[Row]:
    """A row for each item in each condition, under the number of its first row."""
    versions: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for number, cells in rows:
        with located(path, number):
            cells = _region(cells)
        versions[cells["item"], cells.get("condition", "")].append(Row(number, cells))
    _check_none_strayed(path, list(versions.values()))
    sentences = []
    for regions in versions.values():
        ordered = _in_order(path, regions)
        with located(path, regions[0].number):
            sentences.append(Row(regions[0].number, _sentence(ordered)))
    if not any(cells["segments"] for _, cells in sentences):
        for _, cells in sentences:
            del cells["segments"]
    return sentences


def _region(row: Mapping[str, str]) -> dict[str, str]:
    """A row under our headers. Its `region` is a name without spaces, or else its number."""
    ours = {theirs: name for theirs, name in _OTHER_HEADERS.items() if name not in row}
    cells = {ours.get(header_key(header), header): cell for header, cell in cleaned(row).items()}
    for column in {"item", "region_number"} & cells.keys():
        cells[column] = without_zeros(cells[column])
    cells["region"] = _as_one_word(cells.get("region") or cells.get("region_number", ""))
    if not cells.get("item") or not cells["region"]:
        raise InputError(
            "a list with a row per region needs each row's 'item', and its 'region' or "
            "'region_number'. Add them, or give a row per sentence, under 'sentence'."
        )
    return cells


def _as_one_word(name: str) -> str:
    return "_".join(name.replace("|", " ").split())


def _check_none_strayed(path: object, versions: Sequence[Sequence[Row]]) -> None:
    """A row with a mistyped item or condition would become a sentence, and leave a gap in one."""
    parts = {cells["region"] for rows in versions if len(rows) > 1 for _, cells in rows}
    for (number, cells), *others in versions:
        is_control = cells.get("condition") in CONTROL_CONDITIONS
        if not others and not is_control and cells["region"] in parts:
            with located(path, number):
                raise InputError(
                    "no other row has this item and condition, so the sentence would be only "
                    f"{cells['content'][:200]!r}. Spell the two as in the sentence's other rows."
                )


def _in_order(path: object, regions: Sequence[Row]) -> list[dict[str, str]]:
    """By `region_number`, or else as the file has them. No region may come twice."""
    is_numbered = "region_number" in regions[0].cells
    if is_numbered:
        places = [(_number(path, row), row.number) for row in regions]
        regions = [row for _, row in sorted(zip(places, regions, strict=True))]
        names = [(str(place), number) for place, number in places]
    else:
        runs = groupby(regions, lambda row: row.cells["region"])
        names = [(name, next(rows).number) for name, rows in runs]
    first: dict[str, int] = {}
    for name, number in names:
        if first.setdefault(name, number) != number:
            with located(path, number):
                raise InputError(
                    f"row {first[name]} is also region {name} of this item in this condition. "
                    "Give each version its own 'condition', and each of its regions its own "
                    "'region_number'."
                )
    return [cells for _, cells in regions]


def _number(path: object, region: Row) -> int:
    number = region.cells["region_number"]
    if not number.isdecimal() or len(number) > 9:
        with located(path, region.number):
            raise InputError(f"the region_number is {number[:200]!r}. Write a whole number.")
    return int(number)


def _sentence(regions: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """A comma joins the word before it. In a script without spaces, a region is a segment."""
    text, words, names = "", list[str](), list[str]()
    for cells in regions:
        text, own = joined(text, cells["content"]), cells["content"].split()
        if words and own and own[0][0] in CLOSING_MARKS:
            words[-1] += own.pop(0)
        words += own
        names += [cells["region"]] * len(own)
    segments = "" if words == text.split() else "|".join(words)
    sentence = {"sentence": text, "segments": segments, "regions": " ".join(names)}
    for column in regions[0]:
        filled = [cells[column] for cells in regions if cells[column]]
        different = list(dict.fromkeys(filled))
        if column == "distractors":
            sentence[column] = " ".join(filled)
        elif column in _OF_A_SENTENCE and len(different) > 1:
            raise InputError(
                f"this sentence's rows have both {different[0]!r} and {different[1]!r} under "
                f"{column!r}. Give all of them the same."
            )
        elif column not in _OF_A_REGION:
            sentence.setdefault(column, " | ".join(different))
    if sentence.get("critical"):
        sentence["critical"] = str(_critical(regions, tuple(names)))
    return sentence


def _critical(regions: Sequence[Mapping[str, str]], names: tuple[str, ...]) -> int:
    """A cell in only some rows might be a mark, such as 1, so every row must name the region."""
    cells = [region["critical"] for region in regions]
    position = first_word_of(_as_one_word(without_zeros(cells[0])), names)
    if position is None or not all(cells):
        raise InputError(
            "in a list with a row per region, 'critical' names the critical region, in each row "
            f"of the sentence. Write one of: {', '.join(dict.fromkeys(names))}."
        )
    return position
