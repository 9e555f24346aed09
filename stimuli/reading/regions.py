"""Lists with a row per region, as SyntaxGym's, turned into a row per sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from stimuli.io.cells import without_zeros
from stimuli.io.errors import InputError, located
from stimuli.io.tables import Row, header_key
from stimuli.lists import cleaned
from stimuli.reading.sentences import first_word_of
from stimuli.spelling import joined

_OTHER_HEADERS = {"item_number": "item", "condition_name": "condition", "region_name": "region"}
_OF_A_REGION = ("content", "region", "region_number", "distractors")
_OF_A_SENTENCE = ("critical", "question", "answer")


def sentence_rows(path: object, rows: Iterable[Row]) -> Iterator[Row]:
    """A row for each item in each condition, under the number of its first row."""
    versions: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for number, cells in rows:
        cells = _under_our_headers(cleaned(cells))
        if not cells.get("item") or not (cells.get("region") or cells.get("region_number")):
            with located(path, number):
                raise InputError(
                    "a list with a row per region needs each row's 'item', and its 'region' or "
                    "'region_number'. Add them, or give a row per sentence, under 'sentence'."
                )
        key = without_zeros(cells["item"]), cells.get("condition", "")
        versions[key].append(Row(number, cells))
    for regions in versions.values():
        ordered = _in_order(path, regions)
        with located(path, regions[0].number):
            yield Row(regions[0].number, _sentence(ordered))


def _under_our_headers(cells: Mapping[str, str]) -> dict[str, str]:
    ours = {theirs: name for theirs, name in _OTHER_HEADERS.items() if name not in cells}
    return {ours.get(header_key(header), header): cell for header, cell in cells.items()}


def _in_order(path: object, regions: Sequence[Row]) -> list[dict[str, str]]:
    """By `region_number`, or else as the file has them."""
    if "region_number" not in regions[0].cells:
        return [cells for _, cells in regions]
    by_number: dict[int, Row] = {}
    for row in regions:
        number = without_zeros(row.cells["region_number"])
        with located(path, row.number):
            if not number.isdecimal() or len(number) > 9:
                raise InputError(f"the region_number is {number[:200]!r}. Write a whole number.")
            if (first := by_number.setdefault(int(number), row)) is not row:
                raise InputError(
                    f"row {first.number} is also region {number} of this item in this condition. "
                    "Correct or remove one of the two."
                )
    return [by_number[number].cells for number in sorted(by_number)]


def _sentence(regions: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """A word is in the region in which it starts, so a comma joins the word before it."""
    text, names = "", list[str]()
    for cells in regions:
        text = joined(text, cells["content"])
        name = "_".join((cells.get("region") or cells["region_number"]).replace("|", " ").split())
        names += [name] * (len(text.split()) - len(names))
    sentence = {"sentence": text, "regions": " ".join(names)}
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
    position = first_word_of("_".join(cells[0].split()), names)
    if position is None or not all(cells):
        raise InputError(
            "in a list with a row per region, 'critical' names the critical region, in each row "
            f"of the sentence. Write one of: {', '.join(dict.fromkeys(names))}."
        )
    return position
