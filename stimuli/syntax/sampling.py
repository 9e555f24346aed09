"""Drawing inputs from the grammar, without repeats."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, product
from random import Random

from stimuli.syntax.grammar import Grammar
from stimuli.syntax.phenomena.base import Phenomenon, Variant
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
    """Where a task's inputs come from."""

    phenomenon: Phenomenon
    variant: Variant
    grammar: Grammar

    @property
    def ambiguous(self) -> bool:
        """Whether the inputs on which the two rules differ are withheld."""
        return self.variant.ambiguous

    def vocabulary(self) -> set[str]:
        """Every token that an input or a target can hold."""
        phenomenon, words = self.phenomenon, self._words()
        inflected = ["Aux"] if self.variant.auxiliaries else ["Vi", "Vt"]
        finite = {word for category in inflected for word in words.get(category, ())}
        tokens = phenomenon.vocabulary(set().union(*words.values()), finite, self.grammar)
        return tokens | {".", phenomenon.copy_token, phenomenon.task_token}

    def draw(self, seed: int, sizes: Sizes) -> dict[str, list[Tokens]]:
        """The inputs of each split. The training set is drawn first."""
        phenomenon, variant, grammar = self.phenomenon, self.variant, self.grammar
        rng = Random(f"{seed} {phenomenon.name} {variant.auxiliaries} {variant.ambiguous}")
        taken: set[Tokens] = set()

        def inputs(
            weights: str, task_tokens: Tokens, keep: Callable[[Tokens, Grammar], bool]
        ) -> Iterator[Tokens]:
            """`keep` says which sentences may be transformed. Any may be copied."""
            for sentence in self._sentences(weights, rng):
                token = task_tokens[int(rng.random() * len(task_tokens))]
                if sentence not in taken and (
                    token == phenomenon.copy_token or keep(sentence, grammar)
                ):
                    taken.add(sentence)
                    yield (*sentence, token)

        both = (phenomenon.copy_token, phenomenon.task_token)
        seen = inputs(variant.weights, both, self._may_be_seen)
        splits = {
            split: list(islice(seen, getattr(sizes, split))) for split in ("train", "dev", "test")
        }
        if variant.ambiguous:
            gen = inputs(variant.gen_weights, both[1:], phenomenon.tests_generalization)
        else:
            transformed = (t for t in splits["test"] if t[-1] == phenomenon.task_token)
            gen = (t for t in transformed if phenomenon.key_word_differs(t[:-1], grammar))
        return splits | {"gen": list(islice(gen, sizes.gen))}

    def _may_be_seen(self, sentence: Tokens, grammar: Grammar) -> bool:
        return not (self.variant.ambiguous and self.phenomenon.is_withheld(sentence, grammar))

    def _words(self) -> dict[str, list[str]]:
        """Each category's words in a past-tense sentence."""
        words = dict(self.grammar.words)
        for category, verbs in self.grammar.verbs.items():
            if category == "Aux" and not self.variant.auxiliaries:
                continue
            after_auxiliary = self.variant.auxiliaries and category != "Aux"
            words[category] = [verb.plural if after_auxiliary else verb.past for verb in verbs]
        return words

    def _sentences(self, weights: str, rng: Random) -> Iterator[Tokens]:
        """Endless declaratives."""
        grammar, as_input = self.grammar, self.phenomenon.as_input
        words = self._words() | {".": ["."]}
        subjects, verb_phrases = (grammar.weights[weights][p] for p in ("subject", "verb_phrase"))
        patterns = [
            f"{grammar.noun_phrases[s]} {grammar.verb_phrases[v]} ."
            for s, v in product(subjects, verb_phrases)
        ]
        shapes = [[words[c] for c in pattern.split() if c in words] for pattern in patterns]
        totals = list(
            accumulate(s * v for s, v in product(subjects.values(), verb_phrases.values()))
        )
        random = rng.random  # The one method whose stream Python keeps the same across versions.
        while True:
            shape = shapes[bisect(totals, random() * totals[-1])]
            sentence = tuple([choices[int(random() * len(choices))] for choices in shape])
            yield as_input(sentence, grammar)
