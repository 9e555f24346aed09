"""Reading and checking a grammar file. docs/reference/grammar-files.md describes it."""

import re
import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from stimuli.io.errors import InputError, as_spelled_in, check_whole_number, located
from stimuli.io.files import parse_toml, read_text
from stimuli.syntax.grammar import INTRANSITIVE, Grammar
from stimuli.syntax.parsing import Stuck, structure_of
from stimuli.syntax.phenomena import PHENOMENA, TASK_TOKENS

MAX_NOUN_PHRASES = 50
MAX_PHRASE_WORDS = 40
MAX_WORDS = 10_000
MAX_FREQUENCY = 100
_MAX_BYTES = 2**20

_REQUIRED = ("noun_phrases", "weights", "words", "nouns", "verbs")
_SECTIONS = (*_REQUIRED, "frequencies", "passive")
_PLAIN, _VERBS = ("Det", "Adj", "Prep", "Rel"), ("Aux", "Vi", "Vt")
_CATEGORIES = (*_PLAIN, "N", *_VERBS)
_WEIGHTS = sorted(
    {
        name
        for phenomenon in PHENOMENA.values()
        for variant in phenomenon.tasks.values()
        for name in (variant.weights, variant.gen_weights)
    }
)
_WORD = re.compile(r"[^\s\[\].?<>]+")


def read_grammar(source: Path | str | Grammar) -> Grammar:
    """Read a grammar. Anything wrong with it is an `InputError` that names the entry.

    Args:
        source: Its TOML file. A grammar that is read already is passed through.

    Returns:
        What `generate`, `parse_input` and `score` take as their `grammar`.

    Example:
        >>> from importlib.resources import files
        >>> from stimuli.syntax import Sizes, generate
        >>> grammar = read_grammar(files("stimuli.syntax") / "grammars" / "mccoy.toml")
        >>> len(generate("question", sizes=Sizes(20, 2, 2, 2), grammar=grammar).train)
        20
    """
    if isinstance(source, Grammar):
        return source
    text = read_text(Path(source), _MAX_BYTES)
    with located(source):
        return grammar_from_text(text, Path(source))


def grammar_from_text(text: str, path: Path) -> Grammar:
    """The same, from the file's contents. `path` is what messages will call it."""
    try:
        file = _table(parse_toml(text), "the file", _SECTIONS, _REQUIRED)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{error}. Write each entry once, as name = "text", with straight quotes.'
        ) from None
    lexicon = _Lexicon()
    tables = lexicon.read(file)
    patterns = _table(file["noun_phrases"], "[noun_phrases]")
    phrases = _NounPhrases(patterns, {"N", *tables["words"], *tables["verbs"]})
    tables |= {"noun_phrases": phrases.expanded, "weights": _weights(file["weights"], patterns)}
    parts = [part for table in tables["weights"].values() for part in table.values()]
    for name in patterns:
        if name not in phrases.embedded and not any(name in part for part in parts):
            raise InputError(
                f"[noun_phrases] {name} is never drawn. Add it to a subject or a verb_phrase "
                "under [weights], with 0 to leave it out."
            )
    return Grammar(tables, text, path)


def _table(
    value: Any, entry: str, known: Collection[str] | None = None, required: Collection[str] = ()
) -> dict[str, Any]:
    """A table whose names, if they are `known`, may be in any letter case."""
    if not isinstance(value, dict):
        raise InputError(f"{entry} must be a table of names and values, not {value!r}.")
    if known is None:
        return value
    table = {}
    for typed, content in value.items():
        name = typed if typed in known else as_spelled_in(known, typed)
        if name not in known:
            raise InputError(f"{entry} has the unknown name {typed!r}. Use {', '.join(known)}.")
        if name in table:
            raise InputError(f"{entry} has {name} twice. Keep one.")
        table[name] = content
    for name in required:
        if not table.get(name):
            raise InputError(f"{entry} has no {name}. Add it, as in the built-in grammar.")
    return table


def _list(value: Any, entry: str) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise InputError(f"{entry} must be a list in [ and ] that is not empty, not {value!r}.")
    return value


def _word(value: Any, entry: str) -> str:
    """In lower case, as data files are read."""
    word = value.strip().lower() if isinstance(value, str) else ""
    if not _WORD.fullmatch(word):
        raise InputError(
            f"{entry}: {value!r} is not one word. Put it in quotes, join its parts with _, "
            "and leave out full stops, question marks and brackets."
        )
    if word in TASK_TOKENS:
        raise InputError(f"{entry}: {word!r} is a task token. Use another word.")
    return word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


class _Lexicon:
    """Reads the sections that list words. Each word has one place, so that parsing is certain."""

    def __init__(self) -> None:
        self._entries: dict[str, str] = {}

    def read(self, file: dict[str, Any]) -> dict[str, Any]:
        tables: dict[str, Any] = {"words": {}, "nouns": {}, "verbs": {}}
        for category, words in _table(file["words"], "[words]", _PLAIN, ["Det"]).items():
            entry = f"[words] {category}"
            tables["words"][category] = [self._new(word, entry) for word in _list(words, entry)]
        for singular, plural in _table(file["nouns"], "[nouns]").items():
            entry = f"[nouns] {singular}"
            singular = self._new(singular, entry)
            tables["nouns"][singular] = self._new(plural, entry)
        for category, rows in _table(file["verbs"], "[verbs]", _VERBS).items():
            entry = f"[verbs] {category}"
            tables["verbs"][category] = [self._verb(row, entry) for row in _list(rows, entry)]
        tables["frequencies"] = dict(self._frequencies(file.get("frequencies", {})))
        if "passive" in file:
            tables["passive"] = self._passive(file["passive"], tables)
        if len(self._entries) > MAX_WORDS:
            raise InputError(f"there are more than {MAX_WORDS:,} words. Remove some.")
        return tables

    def _new(self, value: Any, entry: str) -> str:
        word = _word(value, entry)
        if (first := self._entries.get(word)) == entry:
            raise InputError(
                f"{entry} has {word!r} twice. Give each word once, with a singular that differs "
                "from its plural. To draw a word more often, use [frequencies]."
            )
        if first:
            raise InputError(f"{word!r} is in both {first} and {entry}. Keep it in one.")
        self._entries[word] = entry
        return word

    def _verb(self, row: Any, entry: str) -> list[str]:
        if not isinstance(row, list) or len(row) != 3:
            raise InputError(
                f'{entry}: {row!r} must be a plural, a singular and a past, as in ["eat", "eats", '
                '"ate"].'
            )
        present, past = [self._new(form, entry) for form in row[:2]], _word(row[2], entry)
        return [*present, past if past in present else self._new(past, entry)]

    def _frequencies(self, table: Any) -> Iterator[tuple[str, int]]:
        for typed, frequency in _table(table, "[frequencies]").items():
            if (word := _word(typed, "[frequencies]")) not in self._entries:
                raise InputError(f"[frequencies] {typed} is no word of the grammar. Add it first.")
            check_whole_number(f"[frequencies] {typed}", frequency, 1, MAX_FREQUENCY)
            yield word, frequency

    def _passive(self, value: Any, tables: dict[str, Any]) -> dict[str, Any]:
        needed = ("singular", "plural", "agent")
        table = _table(value, "[passive]", (*needed, "participles"), needed)
        passive: dict[str, Any] = {"participles": {}}
        for name in needed:
            word = _word(table[name], f"[passive] {name}")
            is_listed = name == "agent" and word in tables["words"].get("Prep", ())
            passive[name] = word if is_listed else self._new(word, f"[passive] {name}")
        entry, verbs = "[passive] participles", {v[2]: v for v in tables["verbs"].get("Vt", ())}
        for typed, form in _table(table.get("participles", {}), entry).items():
            if (past := _word(typed, entry)) not in verbs:
                raise InputError(f"{entry}: {typed!r} is not the past of a Vt. Use one that is.")
            word = _word(form, entry)
            passive["participles"][past] = word if word in verbs[past] else self._new(word, entry)
        return passive


class _NounPhrases:
    """Spells each noun phrase out as categories, with the phrases that it names in their places."""

    def __init__(self, patterns: dict[str, Any], with_words: Collection[str]):
        if len(patterns) > MAX_NOUN_PHRASES:
            raise InputError(f"there are more than {MAX_NOUN_PHRASES} noun phrases. Remove some.")
        self._patterns, self._with_words = patterns, with_words
        self._categories: dict[str, list[str]] = {}
        self._inner: dict[str, list[tuple[str, int, int]]] = {}
        self.embedded: set[str] = set()
        self.expanded = {name: " ".join(self._expand(name, ())) for name in patterns}
        first: dict[str, str] = {}
        for name, pattern in self.expanded.items():
            if first.setdefault(pattern, name) != name:
                raise InputError(
                    f"[noun_phrases] {name} is the same as {first[pattern]}. Keep one."
                )

    def _expand(self, name: str, within: tuple[str, ...]) -> list[str]:
        if name in within:
            circle = " holds ".join([*within[within.index(name) :], name])
            raise InputError(
                f"[noun_phrases] {name} is a recursion without end: {circle}. "
                "Give each depth a name, and build it from the one before."
            )
        if name not in self._categories:
            categories: list[str] = []
            inner: list[tuple[str, int, int]] = []
            for symbol in self._symbols(name):
                start = len(categories)
                if symbol in self._patterns:
                    categories += self._expand(symbol, (*within, name))
                    inner.append((symbol, start, len(categories)))
                    inner += [(n, start + a, start + b) for n, a, b in self._inner[symbol]]
                    self.embedded.add(symbol)
                else:
                    categories.append(symbol)
                if len(categories) > MAX_PHRASE_WORDS:
                    raise InputError(
                        f"[noun_phrases] {name} has more than {MAX_PHRASE_WORDS} words. Shorten it."
                    )
            with located(f"[noun_phrases] {name}"):
                _check_parse(categories, inner)
            self._categories[name], self._inner[name] = categories, inner
        return self._categories[name]

    def _symbols(self, name: str) -> Iterator[str]:
        entry, pattern = f"[noun_phrases] {name}", self._patterns[name]
        if as_spelled_in((*_CATEGORIES, INTRANSITIVE), name) in (*_CATEGORIES, INTRANSITIVE):
            raise InputError(f"{entry}: this name is taken. Use another.")
        if not isinstance(pattern, str):
            raise InputError(f'{entry} must be categories in quotes, as in "Det N".')
        known = [*_CATEGORIES, *self._patterns]
        for typed in pattern.split():
            symbol = typed if typed in known else as_spelled_in(known, typed)
            if symbol not in known:
                similar = "".join(f" (is it {s}?)" for s in get_close_matches(typed, known, n=1))
                raise InputError(
                    f"{entry} has the unknown category {typed!r}{similar}. "
                    f"Use {', '.join(_CATEGORIES)}, or the name of another noun phrase."
                )
            if symbol in _CATEGORIES and symbol != "Aux" and symbol not in self._with_words:
                section = "[verbs]" if symbol in _VERBS else "[words]"
                raise InputError(f"{entry} needs a word for {symbol}. List some under {section}.")
            yield symbol


def _check_parse(categories: list[str], inner: list[tuple[str, int, int]]) -> None:
    """Trees and rules come from the parser, so it must read a phrase as it was meant."""
    for before, category in zip(["", *categories], categories, strict=False):
        if category in ("Vi", "Vt") and before != "Aux":
            raise InputError(
                f"{category} has no Aux before it. Add one; tasks without auxiliaries leave it out."
            )
    try:
        constituents = structure_of((*categories, "Aux", "Vi", ".")).constituents()
    except Stuck as stuck:
        raise InputError(
            f"{' '.join(categories)!r} stops being a noun phrase at word "
            f"{min(stuck.args[0], len(categories)) + 1}. Write Det, any Adj and N, and then "
            "modifiers: Prep X, Rel Aux Vi, Rel Aux Vt X or Rel X Aux Vt, with a noun phrase for X."
        ) from None
    for name, start, stop in inner:
        if (start, stop) not in constituents:
            raise InputError(
                f"what follows {name} would attach to the last noun within it, since a modifier "
                "takes the nearest noun phrase. Nest the phrases that way, or reorder them."
            )


def _weights(value: Any, noun_phrases: Collection[str]) -> dict[str, dict[str, dict[str, float]]]:
    known = {"subject": [*noun_phrases], "verb_phrase": [INTRANSITIVE, *noun_phrases]}
    tables: dict[str, dict[str, dict[str, float]]] = {}
    for name, table in _table(value, "[weights]", _WEIGHTS).items():
        tables[name] = {}
        for part, given in _table(table, f"[weights.{name}]", known, known).items():
            entry = f"[weights.{name}] {part}"
            weights = tables[name][part] = _table(given, entry, known[part])
            for phrase, weight in weights.items():
                is_number = isinstance(weight, int | float) and not isinstance(weight, bool)
                if not (is_number and 0 <= weight <= 1e9):
                    raise InputError(
                        f"{entry}: the weight of {phrase} must be a number from 0 to a billion, "
                        f"without quotes, not {weight!r}."
                    )
            if max(weights.values()) < 1e-9:
                raise InputError(f"{entry}: every weight is 0. Raise one.")
    return tables
