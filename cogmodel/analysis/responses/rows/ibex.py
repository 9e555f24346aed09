"""The words, questions and judgments in the results of Ibex and PCIbex, under our column names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from stimuli.io.formats import IbexResults, RawTable
from stimuli.io.numbers import is_missing

Line = Mapping[str, str]

# PCIbex has a controller's first two columns as its own `parameter` and `value`.
_POSITION, _WORD, _ANSWER = ("word number", "parameter"), ("word", "value"), ("answer", "value")
_READING_TIME, _MAZE_TIME = "reading time", "reading time to first answer"
_SENTENCE = "sentence (or sentence md5)"
_CORRECT, _ANSWER_TIME = "whether or not answer was correct (null if n/a)", "time taken to answer"
_TRIAL = ("item number", "order number of item")
_MD5 = re.compile(r"[0-9a-f]{32}")


def ibex_sentences(table: RawTable) -> IbexResults | None:
    """The same lines, if any are of the controllers DashedSentence, Maze or AcceptabilityJudgment.

    An answer has its sentence in another line of its trial.
    """
    if not isinstance(table, IbexResults):
        return None
    if not any({_SENTENCE, _MAZE_TIME} & line.keys() for line in table.objects.values()):
        return None
    trials: dict[tuple[str, ...], dict[int, Line]] = defaultdict(dict)
    for number, line in table.objects.items():
        trials[*list(line.values())[:2], _cell(line, _TRIAL)][number] = line
    has_words = any(map(_is_word, table.objects.values()))
    lines = {}
    for trial in trials.values():
        shown = [line for line in trial.values() if _is_word(line) or _SENTENCE in line]
        for number, line in trial.items():
            # A trial may show a context first. Its question is on the last sentence.
            sentence = _sentence(line if _is_word(line) else shown[-1], shown) if shown else ""
            own = {name: cell for name, cell in line.items() if name not in ("sentence", _SENTENCE)}
            if ours := sentence and _meaning(line, has_words):
                own = own | _labels(line) | ours | {"sentence": sentence, _SENTENCE: sentence}
            lines[number] = own
    return IbexResults(table.path, dict(sorted(lines.items())))


def _cell(line: Line, names: Iterable[str]) -> str:
    return next((line[name] for name in names if name in line), "")


def _is_word(line: Line) -> bool:
    return _READING_TIME in line or _MAZE_TIME in line


def _sentence(line: Line, shown: Iterable[Line]) -> str:
    """If only its MD5 was kept, the words spell it."""
    sentence = _cell(line, (_SENTENCE, "sentence"))
    if not _MD5.fullmatch(sentence):
        return sentence
    words = (_cell(one, _WORD) for one in shown if _is_word(one) and sentence in one.values())
    return " ".join(words) or sentence


def _meaning(line: Line, has_words: bool) -> dict[str, str]:
    """Empty for a line that is neither a word nor an answer."""
    word = {"position": _cell(line, _POSITION), "word": _cell(line, _WORD)}
    if _READING_TIME in line:
        return word | {"rt": line[_READING_TIME], "mode": "reading"}
    if _MAZE_TIME in line:  # After an error, the remaining words are stored without being shown.
        return (
            {} if is_missing(line[_MAZE_TIME]) else word | {"rt": line[_MAZE_TIME], "mode": "maze"}
        )
    if not is_missing(line.get(_CORRECT, "")):
        return {"question": "asked", "question_correct": line[_CORRECT]}
    if _CORRECT in line and not has_words:
        return {"rating": _cell(line, _ANSWER), "rt": line.get(_ANSWER_TIME, "")}
    return {}


def _labels(line: Line) -> dict[str, str]:
    """An experiment's script names a version as ``[["condition", item], …]``."""
    item = _cell(line, ("item", "latin square group", "group"))
    condition = _cell(line, ("condition", "label", "type"))
    return {"item": "" if is_missing(item) else item, "condition": condition}
