"""A grammar file's words, phrases and weights, as tables."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

ENDS = (".", "?")
INTRANSITIVE = "intransitive"


class Forms(NamedTuple):
    """A verb or an auxiliary. A verb after an auxiliary has the plural form."""

    plural: str
    singular: str
    past: str


class PassiveWords(NamedTuple):
    """*was*, *were*, *by*, and each participle that differs from its verb's past."""

    singular: str
    plural: str
    agent: str
    participles: dict[str, str]

    @property
    def words(self) -> set[str]:
        return {self.singular, self.plural, self.agent, *self.participles.values()}


class Grammar:
    """The tables of a file such as `grammars/mccoy.toml`, and its text. See `read_grammar`."""

    def __init__(self, file: dict[str, Any], text: str, path: Path):
        self.text, self.path = text, path
        self.noun_phrases: dict[str, str] = file["noun_phrases"]
        self.verb_phrases = {INTRANSITIVE: "Aux Vi"} | {
            name: f"Aux Vt {phrase}" for name, phrase in self.noun_phrases.items()
        }
        self.weights: dict[str, dict[str, dict[str, float]]] = file["weights"]
        self._frequencies: dict[str, int] = file.get("frequencies", {})

        nouns = file["nouns"]
        self.verbs = {c: [Forms(*row) for row in rows] for c, rows in file["verbs"].items()}
        self.forms = {word: forms for own in self.verbs.values() for forms in own for word in forms}
        self.words: dict[str, list[str]] = {**file["words"], "N": [*nouns, *nouns.values()]}
        """The words of each category but the verbs."""
        self.category = {
            **{word: category for category, words in self.words.items() for word in words},
            **{word: c for c, own in self.verbs.items() for forms in own for word in forms},
            **{end: end for end in ENDS},
        }
        self.passive = PassiveWords(**file["passive"]) if "passive" in file else None
        if self.passive:
            self.category |= {self.passive.singular: "Be", self.passive.plural: "Be"}
            self.category |= dict.fromkeys(self.passive.participles.values(), "Vt")
            self.category[self.passive.agent] = "Prep"
        self.number = {
            **dict.fromkeys(nouns, "singular"),
            **dict.fromkeys(nouns.values(), "plural"),
            **{forms.singular: "singular" for forms in self.forms.values()},
            **{forms.plural: "plural" for forms in self.forms.values()},
        }
        """The number of each noun and of each present form."""
        self._part_of_speech = {
            word: "V" if category in ("Vi", "Vt") else category
            for word, category in self.category.items()
        }
        self._names = {
            _without_auxiliaries(phrase.split()): name for name, phrase in self.noun_phrases.items()
        }

    def frequency(self, word: str) -> int:
        """How often a word is drawn, against others of its category. A verb's forms share one."""
        return max(self._frequencies.get(form, 1) for form in self.forms.get(word, [word]))

    def parts_of_speech(self, words: Sequence[str]) -> list[str | None]:
        """Each word's category, with one for all verbs, and None for a word that is unknown."""
        return list(map(self._part_of_speech.get, words))

    def name_of(self, noun_phrase: Sequence[str]) -> str | None:
        """What the file calls a noun phrase with these words' categories, if it has one."""
        return self._names.get(_without_auxiliaries([self.category[w] for w in noun_phrase]))


def _without_auxiliaries(categories: Sequence[str]) -> tuple[str, ...]:
    return tuple(category for category in categories if category != "Aux")


def _built_in(path: Path) -> Grammar:
    text = path.read_text(encoding="utf-8")
    return Grammar(tomllib.loads(text), text, path)


BUILT_IN = {p.stem: _built_in(p) for p in sorted(Path(__file__).parent.glob("grammars/*.toml"))}
MCCOY = BUILT_IN["mccoy"]


def grammar_of(words: Sequence[str]) -> Grammar:
    """The built-in grammar that knows most of these words. McCoy et al.'s wins a tie."""
    if all(map(MCCOY.category.__contains__, words)):
        return MCCOY
    grammars = (MCCOY, *BUILT_IN.values())
    return max(grammars, key=lambda grammar: sum(word in grammar.category for word in words))
