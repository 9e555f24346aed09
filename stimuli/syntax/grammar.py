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
        self.vocabulary = frozenset(self.category)
        self.number = {
            **dict.fromkeys(nouns, "singular"),
            **dict.fromkeys(nouns.values(), "plural"),
            **{forms.singular: "singular" for forms in self.forms.values()},
            **{forms.plural: "plural" for forms in self.forms.values()},
        }
        """The number of each noun and of each present form."""
        self.present_auxiliaries = {word for word in self.number if self.category[word] == "Aux"}
        self.part_of_speech = {
            word: "V" if category in ("Vi", "Vt") else category
            for word, category in self.category.items()
        }
        self.phrase_names: dict[tuple[str | None, ...], str] = {
            tuple(category for category in phrase.split() if category != "Aux"): name
            for name, phrase in self.noun_phrases.items()
        }
        """What the file calls each noun phrase, by its categories without auxiliaries."""

    def frequency(self, word: str) -> int:
        """How often a word is drawn, against others of its category. A verb's forms share one."""
        return max(self._frequencies.get(form, 1) for form in self.forms.get(word, [word]))

    def parts_of_speech(self, words: Sequence[str]) -> list[str | None]:
        """Each word's category, with one for all verbs, and None for a word that is unknown."""
        return list(map(self.part_of_speech.get, words))


def _built_in(path: Path) -> Grammar:
    text = path.read_text(encoding="utf-8")
    return Grammar(tomllib.loads(text), text, path)


BUILT_IN = {p.stem: _built_in(p) for p in sorted(Path(__file__).parent.glob("grammars/*.toml"))}
MCCOY = BUILT_IN["mccoy"]
BUILT_IN_PARTS_OF_SPEECH = {
    word: part for grammar in BUILT_IN.values() for word, part in grammar.part_of_speech.items()
}
"""Most sentences fit several built-in grammars, and an output may have a word of any of them."""


def grammar_of(words: Sequence[str]) -> Grammar:
    """The built-in grammar that knows most of these words. McCoy et al.'s wins a tie."""
    if MCCOY.vocabulary.issuperset(words):
        return MCCOY
    grammars = (MCCOY, *BUILT_IN.values())
    return max(grammars, key=lambda grammar: sum(map(grammar.vocabulary.__contains__, words)))
