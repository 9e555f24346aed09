"""Drawing inputs from the grammar, without repeats."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice, product
from math import prod
from random import Random
from typing import NamedTuple

from stimuli.io.errors import InputError
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.phenomena.base import Phenomenon, Variant
from stimuli.syntax.trees import Tokens

DATA_VERSION = 2
"""How repeats are discarded. Version 2 follows the files of McCoy et al. (2020). In version 1,
every task draws its training set first, and no sentence recurs under the other task token."""

_WINDOW, _LEAST_USABLE = 10_000, 100
"""Drawing gives up once so many draws have brought fewer new sentences than this."""


@dataclass(frozen=True)
class Sizes:
    """The number of sentences in each split."""

    train: int = 100_000
    dev: int = 1_000
    test: int = 10_000
    gen: int = 10_000


class _Shape(NamedTuple):
    categories: list[str]
    weight: float


@dataclass(frozen=True)
class Sampler:
    """Where a task's inputs come from."""

    phenomenon: Phenomenon
    variant: Variant
    grammar: Grammar

    @property
    def ambiguous(self) -> bool:
        """Whether the inputs on which the two rules differ are withheld."""
        return self.variant.ambiguous

    @property
    def has_versions(self) -> bool:
        """Whether the data version decides which sentences are drawn."""
        return self.variant.under_both_tokens or self.variant.test_first

    def in_version(self, data_version: int) -> "Sampler":
        """The source as that version of the data draws from it."""
        if data_version > 1:
            return self
        variant = self.variant._replace(under_both_tokens=False, test_first=False)
        return replace(self, variant=variant)

    def vocabulary(self) -> set[str]:
        """Every token that an input or a target can hold."""
        phenomenon, words = self.phenomenon, self._words()
        inflected = ["Aux"] if self.variant.auxiliaries else ["Vi", "Vt"]
        finite = {word for category in inflected for word in words.get(category, ())}
        tokens = phenomenon.vocabulary(set().union(*words.values()), finite, self.grammar)
        return tokens | {phenomenon.copy_token, phenomenon.task_token}

    def draw(
        self, seed: int, sizes: Sizes, unambiguous_share: float = 0
    ) -> dict[str, list[Tokens]]:
        """The inputs of each split.

        Withheld inputs for a share of the training set are drawn last. So they are in no other set,
        those sets are the same at every share, and a larger share holds those of a smaller one.
        """
        phenomenon, variant, grammar = self.phenomenon, self.variant, self.grammar
        stream = f"{seed} {phenomenon.name} {variant.auxiliaries} {variant.ambiguous}"
        # On one stream, the test set of version 1, and so the built-in lists, would be trained on.
        rng = Random(f"{stream} test first" if variant.test_first else stream)
        taken: set[Tokens] = set()

        def inputs(
            weights: str, task_tokens: Tokens, keep: Callable[[Tokens, Grammar], bool]
        ) -> Iterator[Tokens]:
            """`keep` says which sentences may be transformed. Any may be copied."""
            sentences = self._sentences(weights, rng)
            usable = _WINDOW
            while usable >= _LEAST_USABLE:
                usable = 0
                for sentence in islice(sentences, _WINDOW):
                    token = task_tokens[int(rng.random() * len(task_tokens))]
                    key = (*sentence, token) if variant.under_both_tokens else sentence
                    if key not in taken and (
                        token == phenomenon.copy_token or keep(sentence, grammar)
                    ):
                        taken.add(key)
                        usable += 1
                        yield (*sentence, token)

        self._check_enough(variant.weights, sizes.train + sizes.dev + sizes.test)
        both = (phenomenon.copy_token, phenomenon.task_token)
        seen = inputs(variant.weights, both, self._may_be_seen)
        splits = (_test_first if variant.test_first else _test_last)(seen, sizes, variant.weights)
        if not variant.ambiguous:
            transformed = (t for t in splits["test"] if t[-1] == phenomenon.task_token)
            gen = (t for t in transformed if phenomenon.key_word_differs(t[:-1], grammar))
            return splits | {"gen": list(islice(gen, sizes.gen))}
        telling = inputs(variant.gen_weights, both[1:], phenomenon.tests_generalization)
        splits["gen"] = _first(sizes.gen, telling, "the gen set", variant.gen_weights)
        count = round(unambiguous_share * sizes.train)
        withheld = inputs(variant.weights, both[1:], phenomenon.is_withheld)
        splits["train"][:count] = _first(count, withheld, "the unambiguous share", variant.weights)
        return splits

    def samples(self) -> Iterator[tuple[str, Tokens]]:
        """A sentence of each shape that can be drawn, after the file's entry for it."""
        words = self._words()
        for weights in self.variant.weight_tables:
            for (subject, verb_phrase), shape in self._shapes(weights).items():
                past = tuple(words[category][0] for category in shape.categories)
                entry = f"[weights.{weights}], {subject} with {verb_phrase}"
                yield entry, self.phenomenon.as_input(past, self.grammar)

    def _check_enough(self, weights: str, needed: int) -> None:
        different = {category: len(set(own)) for category, own in self._words().items()}
        shapes = self._shapes(weights).values()
        possible = sum(prod(different[c] for c in shape.categories) for shape in shapes)
        if possible < needed:
            raise InputError(
                f"[weights.{weights}] allows only {possible:,} different sentences, and the train, "
                f"dev and test sets need {needed:,}. Add words or phrases, or lower --sizes."
            )

    def _may_be_seen(self, sentence: Tokens, grammar: Grammar) -> bool:
        return not (self.variant.ambiguous and self.phenomenon.is_withheld(sentence, grammar))

    def _words(self) -> dict[str, list[str]]:
        """Each category's words in a past-tense sentence, each as often as its frequency."""
        grammar, auxiliaries = self.grammar, self.variant.auxiliaries
        words = grammar.words | {".": ["."]}
        for category, verbs in grammar.verbs.items():
            if category == "Aux" and not auxiliaries:
                continue
            after_auxiliary = auxiliaries and category != "Aux"
            words[category] = [verb.plural if after_auxiliary else verb.past for verb in verbs]
        return {
            category: [word for word in own for _ in range(grammar.frequency(word))]
            for category, own in words.items()
        }

    def _shapes(self, weights: str) -> dict[tuple[str, str], _Shape]:
        """Each subject and verb phrase that a table of weights draws."""
        grammar = self.grammar
        if weights not in grammar.weights:
            raise InputError(
                f"there is no [weights.{weights}], which this task draws from. "
                "Add it, or start from this task's own grammar."
            )
        subjects, verb_phrases = (grammar.weights[weights][p] for p in ("subject", "verb_phrase"))
        shapes = {}
        for subject, verb_phrase in product(subjects, verb_phrases):
            pattern = f"{grammar.noun_phrases[subject]} {grammar.verb_phrases[verb_phrase]} ."
            categories = [c for c in pattern.split() if c != "Aux" or self.variant.auxiliaries]
            if weight := subjects[subject] * verb_phrases[verb_phrase]:
                if missing := set(categories) - {".", *grammar.words, *grammar.verbs}:
                    raise InputError(
                        f"[weights.{weights}], {subject} with {verb_phrase}: this needs a word "
                        f"for {min(missing)}. List some under [verbs]."
                    )
                shapes[subject, verb_phrase] = _Shape(categories, weight)
        return shapes

    def _sentences(self, weights: str, rng: Random) -> Iterator[Tokens]:
        """Endless declaratives."""
        words, shapes = self._words(), self._shapes(weights).values()
        slots = [[words[category] for category in shape.categories] for shape in shapes]
        totals = list(accumulate(shape.weight for shape in shapes))
        random = rng.random  # The one method whose stream Python keeps the same across versions.
        while True:
            shape = slots[bisect(totals, random() * totals[-1])]
            sentence = tuple([choices[int(random() * len(choices))] for choices in shape])
            yield self.phenomenon.as_input(sentence, self.grammar)


def _test_last(inputs: Iterator[Tokens], sizes: Sizes, weights: str) -> dict[str, list[Tokens]]:
    return {
        split: _first(getattr(sizes, split), inputs, f"the {split} set", weights)
        for split in ("train", "dev", "test")
    }


def _test_first(inputs: Iterator[Tokens], sizes: Sizes, weights: str) -> dict[str, list[Tokens]]:
    """The test set takes every other one of the earliest inputs, and training the rest.

    That gives it as many of the shortest sentences as McCoy et al.'s test files have.
    """
    train = _first(sizes.train + sizes.test, inputs, "the train and test sets", weights)
    step = 2 if sizes.train >= sizes.test else 1
    earliest = slice(0, step * sizes.test, step)
    test = train[earliest]
    del train[earliest]
    return {"train": train, "dev": _first(sizes.dev, inputs, "the dev set", weights), "test": test}


def _first(count: int, inputs: Iterator[Tokens], purpose: str, weights: str) -> list[Tokens]:
    found = list(islice(inputs, count))
    if len(found) < count:
        raise InputError(
            f"[weights.{weights}] gives too few sentences for {purpose}: after {len(found):,} of "
            f"{count:,}, under 1 draw in {_WINDOW // _LEAST_USABLE} is new and of the kind needed. "
            "Add words, give such sentences more weight, or lower --sizes."
        )
    return found
