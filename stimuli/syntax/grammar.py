"""The words, phrases and weights of `grammar.toml`, as tables."""

import tomllib
from pathlib import Path
from typing import NamedTuple

ENDS = (".", "?")
FAMILY = {"decl": "question", "quest": "question", "past": "tense", "present": "tense"}
"""The task tokens, and the family of tasks that each belongs to."""


class Forms(NamedTuple):
    """A verb or an auxiliary. A verb after an auxiliary has the plural form."""

    plural: str
    singular: str
    past: str


_FILE = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text(encoding="utf-8"))

NOUN_PHRASES: dict[str, str] = _FILE["noun_phrases"]
VERB_PHRASES = {"intransitive": "Aux Vi"} | {
    name: f"Aux Vt {phrase}" for name, phrase in NOUN_PHRASES.items()
}
WEIGHTS: dict[str, dict[str, dict[str, float]]] = _FILE["weights"]

VERBS = {category: [Forms(*row) for row in rows] for category, rows in _FILE["verbs"].items()}
FORMS = {word: forms for verbs in VERBS.values() for forms in verbs for word in forms}
WORDS: dict[str, list[str]] = {
    **_FILE["words"],
    "N": [*_FILE["nouns"], *_FILE["nouns"].values()],
    **{category: [word for forms in verbs for word in forms] for category, verbs in VERBS.items()},
}
CATEGORY = {
    **{word: category for category, words in WORDS.items() for word in words},
    **{end: end for end in ENDS},
}
NUMBER = {
    **dict.fromkeys(_FILE["nouns"], "singular"),
    **dict.fromkeys(_FILE["nouns"].values(), "plural"),
    **{forms.singular: "singular" for forms in FORMS.values()},
    **{forms.plural: "plural" for forms in FORMS.values()},
}
"""The number of each noun and of each present form."""
