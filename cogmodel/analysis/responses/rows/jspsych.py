"""jsPsych's plugins for self-paced reading and Maze, which store a whole sentence in one row."""

import json
from collections.abc import Callable, Iterable, Mapping

from cogmodel.analysis.responses.rows.long import LongTable
from stimuli.io.cells import Number, header_key
from stimuli.io.errors import InputError
from stimuli.io.formats import RawTable
from stimuli.io.numbers import is_false, is_true
from stimuli.io.tables import Row, read_table, titles_of

Cells = Mapping[str, str]
Word = tuple[str, float, bool | None]
"""Its text, its time in milliseconds, and in a Maze whether it was chosen."""


def _self_paced_reading(cells: Cells) -> tuple[list[str], Iterable[Word]]:
    """The first time is that of the mask, which has no word."""
    pairs = zip(json.loads(cells["word"]), json.loads(cells["rt"]), strict=True)
    words: list[Word] = [(word, rt, None) for word, rt in pairs if word]
    return [word for word, *_ in words], words


def _spr(cells: Cells) -> tuple[list[str], Iterable[Word]]:
    """A blank may come before the first segment."""
    segments = [segment.replace("<br>", " ") for segment in json.loads(cells["stimulus"])]
    results = json.loads(cells["results"])[-len(segments) :]
    return segments, ((word, one["rt"], None) for word, one in zip(segments, results, strict=True))


def _maze(cells: Cells) -> tuple[list[str], Iterable[Word]]:
    """Grobol's plugin has `events`, and Boyce's a list of each thing. Both may stop at an error."""
    if cells.get("events"):
        events = json.loads(cells["events"])
        words = [one["word"] for one in events]
        rest = cells["sentence"].split()[len(" ".join(words).split()) :]
        return words + rest, ((one["word"], one["rt"], one["correct"]) for one in events)
    words, times, chosen = (json.loads(cells[name]) for name in ("words", "rt", "correct"))
    return words, zip(words, times, map(bool, chosen), strict=False)


_PLUGINS: dict[str, Callable[[Cells], tuple[list[str], Iterable[Word]]]] = {
    "self-paced-reading": _self_paced_reading,
    "spr": _spr,
    "maze": _maze,
}
"""By their `trial_type`. Each gives all of a sentence's words, and those that were read."""
_OF_A_WORD = ("sentence", "segments", "position", "word", "rt", "correct", "mode")
_LISTS = ("stimulus", "results", "events", "words", "distractors", "order", "cumrt", "rt_total")


def jspsych_words(table: RawTable) -> LongTable | None:
    """A row per word, if any trial is of these plugins.

    A sentence's question is the next trial that says whether it was `correct`.
    """
    if "trial_type" not in titles_of(table, ["trial_type"]):
        return None
    cut_off: list[int] = []
    trials = list(read_table(table, ["trial_type"], keep_others=True, cut_off=cut_off))
    if not any(cells["trial_type"] in _PLUGINS for _, cells in trials):
        return None
    rows, awaits_question = [], ""
    for number, titled in trials:
        cells = {header_key(title): cell for title, cell in titled.items()}
        others = {name: cell for name, cell in cells.items() if name not in _OF_A_WORD + _LISTS}
        correct = cells.get("correct", "")
        if cells.get("trial_index") == "0":  # The next participant's data begin.
            awaits_question = ""
        if cells["trial_type"] in _PLUGINS:
            try:
                words = _words(cells)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                raise InputError(
                    f"{table.path}, row {number}: these words and times are not as the plugin "
                    f"{cells['trial_type']!r} writes them. Export the data again, or give a row "
                    "per word, with 'sentence', 'position' and 'rt'."
                ) from None
            rows += [Row(number, others | word) for word in words]
            awaits_question = words[0]["sentence"] if words else ""
        elif awaits_question and (is_true(correct) or is_false(correct)):
            question = {"sentence": awaits_question, "question_correct": correct}
            rows.append(Row(number, others | question))
            awaits_question = ""
        else:
            rows.append(Row(number, others))
    return LongTable(table.path, rows, cut_off)


def _words(cells: Cells) -> list[dict[str, str]]:
    segments, read = _PLUGINS[cells["trial_type"]](cells)
    sentence = {"sentence": " ".join(segments), "segments": ""}
    if any(len(segment.split()) > 1 for segment in segments):
        sentence["segments"] = "|".join(segments)
    return [
        sentence
        | {"position": str(position), "word": word, "rt": "" if rt is None else Number(float(rt))}
        | ({"mode": "reading"} if chosen is None else {"mode": "maze", "correct": str(int(chosen))})
        for position, (word, rt, chosen) in enumerate(read, start=1)
    ]
