"""Drawing inputs from the grammar, without repeats."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, product
from random import Random
from typing import Literal

from stimuli.syntax.grammar import FAMILY, NOUN_PHRASES, NUMBER, VERB_PHRASES, VERBS, WEIGHTS, WORDS
from stimuli.syntax.parsing import analyse
from stimuli.syntax.rules import agree_subject
from stimuli.syntax.trees import Tokens


@dataclass(frozen=True)
class Sizes:
    """The number of sentences in each split."""

    train: int = 100_000
    dev: int = 1_000
    test: int = 10_000
    gen: int = 10_000


@dataclass(frozen=True)
class Source:
    """Where a task's inputs come from.

    An ambiguous source withholds the inputs on which the hierarchical and the linear rule differ.
    `weights` and `gen_weights` name tables of the grammar file.
    """

    family: Literal["question", "tense"]
    auxiliaries: bool
    ambiguous: bool
    weights: str = "grammar"
    gen_weights: str = "grammar"

    @property
    def task_tokens(self) -> Tokens:
        """The token that asks for a copy, then the one that asks for the transformation."""
        return tuple(token for token, family in FAMILY.items() if family == self.family)

    def vocabulary(self) -> set[str]:
        """Every token that an input or a target can hold."""
        tokens = {".", *self.task_tokens}.union(*self._words().values())
        inflected = VERBS["Aux"] if self.auxiliaries else VERBS["Vi"] + VERBS["Vt"]
        tokens |= {word for forms in inflected for word in (forms.singular, forms.plural)}
        if self.family == "question":
            return tokens - {forms.past for forms in inflected} | {"?"}
        return tokens

    def draw(self, seed: int, sizes: Sizes) -> dict[str, list[Tokens]]:
        """The inputs of each split. The training set is drawn first."""
        rng = Random(f"{seed} {self.family} {self.auxiliaries} {self.ambiguous}")
        taken: set[Tokens] = set()

        def inputs(
            weights: str, task_tokens: Tokens, keep: Callable[[Tokens, str], bool]
        ) -> Iterator[Tokens]:
            for sentence in self._sentences(weights, rng):
                task_token = task_tokens[int(rng.random() * len(task_tokens))]
                if sentence not in taken and keep(sentence, task_token):
                    taken.add(sentence)
                    yield (*sentence, task_token)

        seen = inputs(self.weights, self.task_tokens, self._may_be_seen)
        splits = {
            split: list(islice(seen, getattr(sizes, split))) for split in ("train", "dev", "test")
        }
        if self.ambiguous:
            gen = inputs(self.gen_weights, self.task_tokens[1:], _tests_generalization)
        else:
            gen = (
                tokens for tokens in splits["test"] if _key_word_differs(tokens[:-1], tokens[-1])
            )
        return splits | {"gen": list(islice(gen, sizes.gen))}

    def _may_be_seen(self, sentence: Tokens, task_token: str) -> bool:
        return not (self.ambiguous and _rules_differ(sentence, task_token))

    def _words(self) -> dict[str, list[str]]:
        """Each category's words in a past-tense sentence."""
        words = WORDS | {category: [v.past for v in verbs] for category, verbs in VERBS.items()}
        if self.auxiliaries:
            return words | {
                category: [v.plural for v in VERBS[category]] for category in ("Vi", "Vt")
            }
        return {category: choices for category, choices in words.items() if category != "Aux"}

    def _sentences(self, weights: str, rng: Random) -> Iterator[Tokens]:
        """Endless declaratives: in the past for tense, in the present for questions."""
        words = self._words() | {".": ["."]}
        subjects, verb_phrases = WEIGHTS[weights]["subject"], WEIGHTS[weights]["verb_phrase"]
        shapes = [
            [words[c] for c in f"{NOUN_PHRASES[s]} {VERB_PHRASES[v]} .".split() if c in words]
            for s, v in product(subjects, verb_phrases)
        ]
        totals = list(
            accumulate(s * v for s, v in product(subjects.values(), verb_phrases.values()))
        )
        random = rng.random  # The one method whose stream Python keeps the same across versions.
        while True:
            shape = shapes[bisect(totals, random() * totals[-1])]
            sentence = tuple([choices[int(random() * len(choices))] for choices in shape])
            yield agree_subject(sentence) if self.family == "question" else sentence


def _rules_differ(sentence: Tokens, task_token: str) -> bool:
    """Whether the hierarchical and the linear rule give different targets."""
    if task_token == "quest":
        structure = analyse(sentence)
        return structure.main != structure.verbs[0]
    if task_token == "present":
        main = analyse(sentence).main
        return NUMBER[sentence[main.subject]] != NUMBER[sentence[main.recent]]
    return False


def _key_word_differs(sentence: Tokens, task_token: str) -> bool:
    """Whether the word that is scored, the first word or the main verb, tells the rules apart."""
    if task_token == "quest":
        first, main = _auxiliaries(sentence)
        return first != main
    return _rules_differ(sentence, task_token)


def _tests_generalization(sentence: Tokens, task_token: str) -> bool:
    """A question's auxiliaries must differ in polarity alone, so that number is no cue."""
    if task_token == "quest":
        first, main = _auxiliaries(sentence)
        return first != main and NUMBER[first] == NUMBER[main]
    return _rules_differ(sentence, task_token)


def _auxiliaries(sentence: Tokens) -> tuple[str, str]:
    structure = analyse(sentence)
    return sentence[structure.verbs[0].finite], sentence[structure.main.finite]
