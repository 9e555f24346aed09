"""How PsychoPy, jsPsych, OpenSesame, E-Prime and Ibex store an answer, and what it means."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from cogmodel.analysis.paradigm import KEY
from cogmodel.analysis.responses.rows.recoding import Codes
from stimuli.io.cells import header_key
from stimuli.io.formats import IbexResults, RawTable
from stimuli.io.numbers import is_missing, is_true
from stimuli.io.tables import Row
from stimuli.responses import PRACTICE_PHASE

SEVERAL_PRESSES = "several presses"
"""The cell that marks a row of whose key presses only the first was kept."""

# No header has a space once it is read, so these cannot be a user's columns.
_RECEIVED, _IBEX_LABEL, _IBEX_LIST = "ibex time", "ibex label", "ibex list"
_CHOICES, _PLUGIN, _PRACTICE = "jspsych choices", "jspsych plugin", "opensesame practice"

_KEY_BESIDE_SCORE = {
    r"(.*)\.corr": r"\1.keys",  # PsychoPy
    r"(.*)\.acc": r"\1.resp",  # E-Prime
    r"correct_(.*)": r"response_\1",  # OpenSesame
}
_JSPSYCH_PLUGIN = re.compile(r"\w+-(button|keyboard)-response|survey(-.*)?")
_VALUE = r"""'([^']*)'|"([^"]*)"|([-+.\de]+|None|null)"""
_LIST = re.compile(rf"\[\s*(?:(?:{_VALUE})(?P<more>(?:\s*,\s*(?:{_VALUE}))+)?\s*)?\]")
_DECIMAL_COMMA = re.compile(r"\[\d+,\d+\]")
_ONE_QUESTION = re.compile(r'\{\s*"[^"]*"\s*:[^{}]*\}')


def tool_columns(
    table: RawTable, titles: Collection[str], mapped: Mapping[str, str]
) -> dict[str, str]:
    """The headers that a tool's own conventions need, beside or in place of the user's."""
    columns = {_CHOICES: "choices", _PLUGIN: "trial_type"}
    if "subject_nr" in titles:
        columns[_PRACTICE] = "practice"
    if "correct" in mapped and "response" not in mapped:
        for score, key in _KEY_BESIDE_SCORE.items():
            if match := re.fullmatch(score, header_key(mapped["correct"])):
                columns[KEY] = match.expand(key)
    if isinstance(table, IbexResults):
        columns[_IBEX_LABEL] = "label" if "label" in titles else "type"
        if "group" not in mapped:
            columns[_IBEX_LIST] = "group"
        columns |= _ibex_person(table, titles, mapped)
    return {name: title for name, title in columns.items() if title in titles}


def _ibex_person(
    table: IbexResults, titles: Collection[str], mapped: Mapping[str, str]
) -> dict[str, str]:
    """People who share a computer or a network share the hash, so it takes the time as well."""
    received, address, *_ = *map(header_key, table.headers[0].cells), "", ""
    usual = "participant" if "participant" in titles else address
    if "hash" in address and header_key(mapped.get("participant", usual)) in (received, address):
        return {"participant": address, _RECEIVED: received}
    return {}


def interpret(rows: Sequence[Row], codes: Codes, *, by_score: bool) -> None:
    """Turn a tool's cells into ours, in place, and apply the user's codes.

    With `by_score`, `correct` is the answer, and `response` only the key that gave it.
    """
    for _, cells in rows:
        _unpack_answer(cells, codes)
        if _RECEIVED in cells:
            cells["participant"] += f"-{cells[_RECEIVED]}"
        if _IBEX_LIST in cells:  # It is the list of the Latin square.
            cells["group"] = ""
            cells.setdefault("list", cells[_IBEX_LIST])
    codes.recode(rows)
    for _, cells in rows:
        label = cells.get(_IBEX_LABEL, "").lower()
        if label == PRACTICE_PHASE or is_true(cells.get(_PRACTICE, "")):
            cells["phase"] = PRACTICE_PHASE
    if by_score:
        _keep_keys(rows)


def in_milliseconds(rows: Sequence[Row], *, any_tool: bool) -> bool:
    """Whether jsPsych wrote these times, and nobody has made seconds of them.

    No word takes a hundred seconds, so their times may be from `any_tool`.
    """
    times = [
        cells["rt"]
        for _, cells in rows
        if not is_missing(cells.get("rt", ""))
        and (any_tool or _JSPSYCH_PLUGIN.fullmatch(cells.get(_PLUGIN, "")))
    ]
    return 2 * sum(bool(re.match(r"\d{3}", time)) for time in times) > len(times)


def _unpack_answer(cells: dict[str, str], codes: Codes) -> None:
    for name in ("response", "rating"):
        if _ONE_QUESTION.fullmatch(cells.get(name, "")):
            cells[name] = _only_answer(cells[name])
    for name in ("response", "rating", "correct", "rt", KEY):
        if cells.get(name, "").startswith("[") and (match := _LIST.fullmatch(cells[name])):
            if name == "rt" and _DECIMAL_COMMA.fullmatch(cells[name]):
                continue
            cells[name] = "".join(match.groups("")[:3])
            if match["more"]:
                cells[SEVERAL_PRESSES] = "1"
    for name in ("response", "rating") if cells.get(_CHOICES) else ():
        if cells.get(name) and not codes.recodes(name, cells[name]):
            cells[name] = _button(cells[name], cells[_CHOICES], cells.get(_PLUGIN, ""))


def _only_answer(cell: str) -> str:
    """A survey of jsPsych stores ``{"Q0": "was"}``."""
    try:
        (answer,) = json.loads(cell).values()
    except (ValueError, RecursionError):
        return cell
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)


@lru_cache(maxsize=2**12)
def _button(response: str, choices: str, plugin: str) -> str:
    """jsPsych stores a button's place among the choices, from 0, but a key as itself."""
    if not (place := re.fullmatch(r"(\d{1,3})(\.0)?", response)):
        return response
    labels = ["".join(groups) for groups in re.findall(_VALUE, choices)]
    with suppress(ValueError, TypeError, RecursionError):
        labels = [str(label) for label in json.loads(choices)]
    is_place = "button" in plugin or place[1] not in labels
    if is_place and choices.startswith("[") and int(place[1]) < len(labels):
        return labels[int(place[1])]
    return response


def _keep_keys(rows: Sequence[Row]) -> None:
    """A column says whether a key was pressed only if every right answer has one."""
    for _, cells in rows:
        if "response" in cells:
            cells.setdefault(KEY, cells.pop("response"))
    right = (cells for _, cells in rows if is_true(cells["correct"]))
    if any(is_missing(cells.get(KEY, "")) for cells in right):
        for _, cells in rows:
            cells.pop(KEY, None)
