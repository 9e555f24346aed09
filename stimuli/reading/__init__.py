"""Sentences that are read word by word, in a Maze, or rated."""

from stimuli.reading.sentence_list import (
    LIST_COLUMNS,
    SentenceList,
    is_sentence_list,
    read_sentences,
)
from stimuli.reading.sentences import TEXT_COLUMNS, Sentence

__all__ = [
    "LIST_COLUMNS",
    "TEXT_COLUMNS",
    "Sentence",
    "SentenceList",
    "is_sentence_list",
    "read_sentences",
]
