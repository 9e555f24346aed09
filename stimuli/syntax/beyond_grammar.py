"""What can be known of sentences whose words no grammar has."""

from collections.abc import Collection, Iterable

from stimuli.syntax.grammar import Grammar
from stimuli.syntax.phenomena.question import Question
from stimuli.syntax.trees import Tokens


def with_known_nouns(words: Tokens, grammar: Grammar) -> Tokens:
    """The words with one of the grammar's nouns for each unknown word after a determiner."""
    category, noun = grammar.category, grammar.words["N"][0]
    return tuple(
        noun if word not in category and category.get(before) == "Det" else word
        for before, word in zip(("", *words), words, strict=False)
    )


def fronted_words(sources: Iterable[Tokens], targets: Iterable[Tokens]) -> frozenset[str]:
    """The words that some question moves to the front: its language's auxiliaries."""
    return frozenset(
        target[0]
        for source, target in zip(sources, targets, strict=True)
        if _fronts(source, target)
    )


def front_first(source: Tokens, target: Tokens, auxiliaries: Collection[str]) -> Tokens:
    """The move-first question; or nothing, unless the target is made by fronting one word."""
    if not _fronts(source, target):
        return ()
    clause = source[:-2]
    first = next((place for place, word in enumerate(clause) if word in auxiliaries), None)
    if first is None:
        return ()
    return (clause[first], *clause[:first], *clause[first + 1 :], target[-1])


def _fronts(source: Tokens, target: Tokens) -> bool:
    if source[-2:] != (".", Question.task_token) or len(source) != len(target) + 1:
        return False
    clause, rest = source[:-2], target[1:-1]
    return any(
        word == target[0] and clause[:place] + clause[place + 1 :] == rest
        for place, word in enumerate(clause[1:], start=1)
    )
