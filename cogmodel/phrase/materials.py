"""What a study's item list decides: the words that models read, their vectors, the novel phrase."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from cogmodel.inputs import word_vectors
from cogmodel.inputs.encoding import vocabulary
from cogmodel.inputs.word_vectors import PAPER_WORDS, WordVectors
from cogmodel.phrase.config import Settings
from stimuli.io.errors import InputError
from stimuli.languages import Language
from stimuli.languages.wording import Wording
from stimuli.phrase.trials import ORDINALS, Phrase, Trial
from stimuli.phrase.world import COLOURS, NOVEL_PHRASE, SHAPES, World, coloured, own_world


def fitted_to_list(
    settings: Settings, items: Sequence[Trial], language: Language | None, novel_phrase: str | None
) -> Settings:
    """The settings with the phrase that generalization withholds, and the language's entries."""
    if settings.triangles and own_world(items):
        raise InputError(
            "--triangles belongs to the paper's words and eight objects. This list has others, "
            "and models are trained on all that it shows. Drop --triangles."
        )
    world = _whole_world(settings, items)
    if settings.study in ("generalization", "all"):
        settings = replace(settings, novel_phrase=str(_novel(world, novel_phrase)))
    elif novel_phrase is not None:
        raise InputError("--novel-phrase belongs to --study generalization. Add that, or drop it.")
    if language is None or all(
        language.wording.words(phrase) == Wording().words(phrase) for phrase in world.phrases
    ):
        return settings
    entries = asdict(language.wording.only({*world.ordinals, *world.words}))
    return replace(settings, language=language.code, language_entries=entries)


def has_built_in_vectors(settings: Settings, items: Sequence[Trial]) -> bool:
    """Whether the built-in vectors have every word that the models would read."""
    return set(_words(settings, items)) <= set(PAPER_WORDS)


def vectors_by_input(
    source: Path | str | None, settings: Settings, items: Sequence[Trial], *, trusted: bool
) -> dict[str, WordVectors]:
    """The full and the reduced vectors of the words that a study needs."""
    words = _words(settings, items)
    if source is not None:
        from cogmodel.inputs.vector_files import read_vectors

        found = read_vectors(source, [word.replace(" ", "_") for word in words], trusted=trusted)
        full = dict(zip(words, found.values(), strict=True))
    elif lacking := [word for word in words if word not in PAPER_WORDS]:
        raise InputError(
            f"the built-in word vectors have no {', '.join(map(repr, lacking))}. "
            "Give a file that has them with --vectors, or use --input one-hot."
        )
    else:
        built_in = word_vectors.built_in_vectors()
        full = {word: built_in[word] for word in words}
    return {"word2vec": full, "word2vec-reduced": word_vectors.principal_components(full)}


def _words(settings: Settings, items: Sequence[Trial]) -> tuple[str, ...]:
    return vocabulary(_whole_world(settings, items), settings.wording)


def _whole_world(settings: Settings, items: Sequence[Trial]) -> World:
    """What any condition of a study may read or see."""
    shapes = SHAPES if settings.triangles else SHAPES[:1]
    return own_world(items) or World.of_paper(coloured(COLOURS, shapes)).showing(items)


def _novel(world: World, given: str | None) -> Phrase:
    """By default the paper's, or the ordinal nearest to it with the alphabet's last description."""
    if given is not None:
        if (phrase := Phrase.parse(given)) not in world.phrases:
            raise InputError(
                f"the novel phrase {given!r} is not made of the list's words. Join one of its "
                f"ordinals with the rest of one of its phrases, as in {str(world.phrases[0])!r}."
            )
        return phrase
    if NOVEL_PHRASE in world.phrases:
        return NOVEL_PHRASE
    third = ORDINALS[NOVEL_PHRASE.ordinal]
    ordinal = min(world.ordinals, key=lambda ordinal: abs(ORDINALS[ordinal] - third))
    return Phrase(ordinal, *world.descriptions[-1])
