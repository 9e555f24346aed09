"""Reading a list of sentences."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from stimuli.io.errors import InputError, located
from stimuli.io.frames import ITEMS, TableLike, as_source
from stimuli.io.tables import Row, header_key, titles_of
from stimuli.lists import Layout, VersionList, read_rows
from stimuli.reading.regions import sentence_rows
from stimuli.reading.sentences import TEXT_COLUMNS, Sentence

_IN_ANY_LAYOUT = ("item", "condition", "critical", "question", "answer", "distractors")
LIST_COLUMNS = ("sentence", "segments", "regions", *_IN_ANY_LAYOUT)
"""The columns that have a meaning. A list needs `sentence`, and may have any others."""
_BY_SENTENCE = Layout(("sentence",), LIST_COLUMNS, as_typed=("sentence", "segments"))
_BY_REGION = Layout(
    ("content",), ("region", "region_number", *_IN_ANY_LAYOUT), as_typed=("content",)
)
_OF_THE_WORDS = {"segments": "words", "critical": "critical", "regions": "regions"}
"""The columns that give a position its meaning, each with the attribute that it decides."""


class SentenceList(VersionList[Sentence]):
    """The different sentences of a list."""

    text_columns = TEXT_COLUMNS

    def table(self) -> dict[str, list[str]]:
        """Each column's cells, ready for a data frame.

        A column of the user's own that differs between the rows of one sentence is not about
        sentences, and is left out. So where a response table is the list, no participant is.
        """
        first = {sentence: sentence.columns for sentence in self.items}
        varying = {
            name for s in self.rows for name, cell in s.columns.items() if cell != first[s][name]
        }
        table = super().table()
        return {n: cells for n, cells in table.items() if n in LIST_COLUMNS or n not in varying}

    def word_table(self) -> dict[str, list]:
        """A row per word: `sentence`, `position`, `word`, `region` and `from_critical`.

        The last is 0 at the critical word, and None in a sentence without one.
        """
        rows = [
            (s.text, position, word, region, position - s.critical if s.critical else None)
            for s in self.items
            for position, (word, region) in enumerate(
                zip_longest(s.words, s.regions, fillvalue=""), start=1
            )
        ]
        columns = ("sentence", "position", "word", "region", "from_critical")
        return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))

    def check_distractors(self) -> None:
        """Refuse a list that cannot be shown as a Maze."""
        for sentence in self.rows:
            with located(self.path, sentence.row):
                if not sentence.distractors:
                    raise InputError(
                        "a Maze needs distractors, and this sentence has none. Give one for each "
                        "word in the column 'distractors', such as 'x-x-x sofa came'."
                    )
                pairs = zip(sentence.words, sentence.distractors, strict=True)
                for position, (word, distractor) in enumerate(pairs, start=1):
                    if word == distractor:
                        raise InputError(
                            f"word {position} and its distractor are both {word!r}. Change one."
                        )

    def check_questions(self) -> None:
        """Refuse a question that cannot be scored, or an answer to nothing."""
        for sentence in self.rows:
            if bool(sentence.question) != bool(sentence.answer):
                lacking = "answer" if sentence.question else "question"
                with located(self.path, sentence.row):
                    raise InputError(
                        f"the {lacking} is missing. Give both a question and its answer, or "
                        "neither."
                    )

    def _check_repeat(self, item: Sentence, first: Sentence) -> None:
        super()._check_repeat(item, first)
        for column, attribute in _OF_THE_WORDS.items():
            if getattr(item, attribute) != getattr(first, attribute):
                raise InputError(
                    f"this sentence is also in row {first.row}, with something else under "
                    f"{column!r}. Make the two alike, or remove one."
                )


def read_sentences(
    source: TableLike, columns: Mapping[str, str] | None = None, *, strict: bool = True
) -> SentenceList:
    """Read and check a list of sentences for reading, Maze or ratings.

    Args:
        source: A DataFrame, or a CSV, TSV, xlsx or JSON-lines file. It needs `sentence`, or has a
            row per region, with `item`, `content`, and `region` or `region_number`.
        columns: Any of those or of `LIST_COLUMNS`, each with the list's own header for it.
        strict: Pass False if `columns` is also meant for a response table. What does not apply to
            the list is then ignored.

    Returns:
        The different sentences. Their `table()` has `sentence` and the list's other columns, as
        text, and their `word_table()` a row per word.

    Example:
        >>> import pandas as pd
        >>> items = pd.DataFrame({"text": ["The keys are here."], "critical": [3]})
        >>> read_sentences(items, {"sentence": "text"}).word_table()["from_critical"]
        [-2, -1, 0, 1]
    """
    path = as_source(source, ITEMS)
    layout, rows = read_rows(path, (_BY_SENTENCE, _BY_REGION), columns or {}, strict=strict)
    by_sentence = sentence_rows(path, rows) if layout is _BY_REGION else rows
    return SentenceList(_sentences(path, by_sentence), path.name, Path(str(path)))


def is_sentence_list(source: TableLike, columns: Mapping[str, str] | None = None) -> bool:
    """Whether a list has sentences, or their regions, and is no choice list or phrase list.

    Args:
        source: A list's file or DataFrame.
        columns: Our column names, each with the list's own header for it.

    Returns:
        True if it is for `read_sentences`, going by its headers alone.

    Example:
        >>> import pandas as pd
        >>> is_sentence_list(pd.DataFrame({"target": ["is"], "rival": ["are"]}))
        False
    """
    path = as_source(source, ITEMS)
    if isinstance(path, Path) and not path.is_file():
        return False
    # `columns` may be meant for a response table, while the list has our own headers.
    names = ("sentence", "content", "target", "rival", "phrase", "picture")
    theirs = {name: header_key((columns or {}).get(name, name)) for name in names}
    titles = titles_of(path, [*names, *theirs.values()])
    has = {name for name in names if name in titles or theirs[name] in titles}
    is_of_another_task = has >= {"target", "rival"} or has >= {"phrase", "picture"}
    return bool(has & {"sentence", "content"}) and not is_of_another_task


def _sentences(path: object, rows: Iterable[Row]) -> Iterator[Sentence]:
    for number, cells in rows:
        with located(path, number):
            sentence = Sentence.parse(cells, number)
        yield sentence
