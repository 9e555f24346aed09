"""Ratings with a row per person and a column per item, as Qualtrics and Google Forms save them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cogmodel.analysis.responses.rows.long import FINISHED, LongTable
from stimuli.io.cells import clean, header_key
from stimuli.io.errors import InputError
from stimuli.io.formats import Line, RawTable
from stimuli.io.numbers import is_missing
from stimuli.io.tables import Row, closest_header

Lookup = Callable[[Mapping[str, str]], Mapping[str, str]]
"""Gives the item list's row for some cells. It is empty unless exactly one fits."""

_FEWEST_ITEMS = 2
_RESPONSE_ID = "responseid"
_IMPORT_ID = '{"ImportId"'
_NO_RATING = re.compile(r"_(DO|TEXT|First Click|Last Click|Page Submit|Click Count)(_\d+)?$")
"""How Qualtrics ends the names of the order of display, of typed text and of its timers."""
_QUALTRICS_OWN = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration.*|finished|responseid"
    r"|recipient.*|externalreference|location.*|distributionchannel|userlanguage"
)
_NOT_ANSWERED = "-99"
"""Qualtrics can mark a question that was seen but skipped. An empty one was not shown."""
_NO_PARTICIPANT = {"1": "preview", "survey preview": "preview", "2": "survey test", "8": "spam"}
"""By Qualtrics's `Status`, as a number or as text."""
_BETWEEN_PARTS = re.compile(r"\s+-\s+|\n+|\s+\[|\]$")
_LABELLED_NUMBER = re.compile(r"(-?\d+)\s*[-=:(\s]\D*|\D*\((-?\d+)\)")
_SENTENCE = re.compile(r".*\w.*[.?!…\u3002\uff1f\uff01]\W*")
_QUOTED = re.compile(r'^["“]([^"“”]*)["”]$')


class _Column(NamedTuple):
    place: int
    name: str
    question: str
    """The name again, unless the table has a second row of headers."""

    @property
    def parts(self) -> list[str]:
        """A question in a matrix or a loop is its instruction beside its own text."""
        parts = map(clean, _BETWEEN_PARTS.split(self.question))
        return [_QUOTED.sub(r"\1", part) for part in parts if part]


def long_ratings(
    table: RawTable, participant: str, listed: Lookup | None, *, alone: bool
) -> LongTable | None:
    """A row per rating, if the table is wide. `participant` is the header of the people's IDs.

    Unless it is `alone`, a survey may well be about the participants, and needs the list's items.
    """
    if not (listed or alone):
        return None
    header = closest_header(table, {header_key(participant), _RESPONSE_ID, "response_id"})
    titles, cut_off = list(map(_title, header.cells)), list[int]()
    participant = _title(participant)
    if participant not in titles and _RESPONSE_ID not in titles:
        return None
    lines = [line for line in table.lines(header, cut_off) if any(line[1])]
    questions, lines = _without_headers(header.cells, lines)
    from_qualtrics = _RESPONSE_ID in titles
    columns = [
        _Column(place, name.strip(), question)
        for place, (name, question) in enumerate(zip(header.cells, questions, strict=False))
        if titles[place] not in ("", participant)
        and not (from_qualtrics and _QUALTRICS_OWN.fullmatch(titles[place]))
        and not _NO_RATING.search(name)
    ]
    sentences = _in_list(columns, listed) if listed else _in_headers(columns, from_qualtrics)
    if len(sentences) < _FEWEST_ITEMS:
        if not (from_qualtrics and alone):
            return None
        raise InputError(
            f"{table.path}, row {header.number}: it is not clear which questions of this survey "
            "are the items. Give their list with --items. A question must then hold an item's "
            "sentence, or be named like its 'item' and 'condition', as in 7_long."
        )
    rows = []
    for number, cells in lines:
        cells = [cell.strip() for cell in cells] + [""] * (len(titles) - len(cells))
        if any(cells[len(titles) :]):
            raise InputError(
                f"{table.path}, row {number}: there are more cells than the header has. "
                "Put quotes around a cell that contains the separator."
            )
        person = {header_key(t): cells[n] for n, t in enumerate(header.cells) if n not in sentences}
        if from_qualtrics:
            person = _from_qualtrics(person) | person
        rated = [
            {"sentence": sentence, "rating": _rating(cells[place])}
            for place, sentence in sentences.items()
            if not is_missing(cells[place])
        ]
        rows += [Row(number, person | one) for one in rated or [{"sentence": "", "rating": ""}]]
    unread = [column.name for column in columns if column.place not in sentences]
    return LongTable(table.path, rows, cut_off, unread) if rows else None


def _title(name: str) -> str:
    """Other programs may have put spaces into Qualtrics's own names."""
    return header_key(name).replace("_", "")


def _without_headers(names: list[str], lines: list[Line]) -> tuple[list[str], list[Line]]:
    """Qualtrics has the questions in a second row and, but in workbooks, their IDs in a third."""
    rows = [line for line in lines if not any(cell.startswith(_IMPORT_ID) for cell in line[1])]
    if rows and (len(rows) < len(lines) or "response_id" in map(header_key, rows[0][1])):
        return rows[0][1], rows[1:]
    return names, rows


def _in_list(columns: Sequence[_Column], listed: Lookup) -> dict[int, str]:
    """The sentence of each column that is about an item of the list, by the column's place."""
    found = {c.place: next(filter(None, map(listed, _readings(c))), {}) for c in columns}
    return {place: row["sentence"] for place, row in found.items() if row}


def _readings(column: _Column) -> Iterator[dict[str, str]]:
    """The ways in which a column may name an item. An instruction may come before the sentence."""
    after = (column.question[end.end() :] for end in re.finditer(r"[.:?]\s", column.question))
    for text in [column.question, *column.parts, *after]:
        yield {"sentence": _QUOTED.sub(r"\1", text.strip())}
    yield {"item": column.name}
    for mark in re.finditer(r"[-_. ]", column.name):
        first, second = column.name[: mark.start()], column.name[mark.end() :]
        if first and second:
            yield {"item": first, "condition": second}
            yield {"item": second, "condition": first}


def _in_headers(columns: Sequence[_Column], from_qualtrics: bool) -> dict[int, str]:
    """Without a list, the items are the questions under the instruction that most of them have.

    In a plain table without instructions, they are the headers that are sentences, provided that
    most of those are no questions.
    """
    pairs = {column.place: column.parts for column in columns if len(column.parts) > 1}
    for instruction, count in Counter(p for parts in pairs.values() for p in parts).most_common(1):
        own = {
            place: [part for part in parts if part != instruction][-1:]
            for place, parts in pairs.items()
            if instruction in parts
        }
        texts = {place: text for place, parts in own.items() for text in parts}
        are_sentences = 2 * sum(bool(_SENTENCE.fullmatch(text)) for text in texts.values()) > count
        if 2 * count > len(pairs) and are_sentences:
            return texts
    whole = {c.place: c.name for c in columns if _SENTENCE.fullmatch(c.name)}
    questions = sum(text.endswith("?") for text in whole.values())
    return {} if from_qualtrics or 2 * questions >= len(whole) else whole


def _from_qualtrics(person: Mapping[str, str]) -> dict[str, str]:
    status = person.get("status", "").lower()
    phase = _NO_PARTICIPANT.get(status, status if status in _NO_PARTICIPANT.values() else "")
    finished = person.get("finished", "")
    return {
        "participant": person.get(_RESPONSE_ID) or person.get("response_id", ""),
        "phase": phase,
        FINISHED: finished,
    }


def _rating(cell: str) -> str:
    """A point of the scale may come with its label, as in ``7 - natural`` or ``natural (7)``."""
    if labelled := _LABELLED_NUMBER.fullmatch(cell):
        return labelled[1] or labelled[2]
    return "" if cell == _NOT_ANSWERED else cell
