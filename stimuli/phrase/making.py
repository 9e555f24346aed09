"""Drawing a balanced item list from some words and a row length."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import lcm, prod
from random import Random
from typing import TYPE_CHECKING, Annotated

from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number
from stimuli.io.options import Flag, takes
from stimuli.languages.wording import MOST_ADJECTIVES
from stimuli.phrase.items import MAX_ITEMS, MAX_OBJECTS, MODES
from stimuli.phrase.objects import PROPERTIES
from stimuli.phrase.sampling import Pool
from stimuli.phrase.trials import LONGEST_ROW, ORDINALS, SHORTEST_ROW, Kind, Object, Phrase, Trial
from stimuli.phrase.world import PAPER_ORDINALS, World

if TYPE_CHECKING:
    import pandas as pd

_CRITICAL = {
    "pointing": (Kind.DIVERGENT, Kind.DIVERGENT),
    "verification": (Kind.HIERARCHICAL_ONLY, Kind.LINEAR_ONLY),
}
_CONTROLS = (Kind.CONVERGENT, Kind.NEITHER)
_CANDIDATES = 40
"""So many pictures are drawn for each item, and the one that best balances the list is kept."""


@takes()
def make_items(
    *,
    nouns: Annotated[Sequence[str], Flag("WORD")] = ("ball",),
    adjectives: Annotated[Sequence[str], Flag("WORD")] = (),
    ordinals: Annotated[Sequence[str], Flag("WORD")] = (),
    length: int = 8,
    count: int = 48,
    mode: Annotated[str, Flag(choices=MODES)] = "pointing",
    seed: int = 0,
) -> "pd.DataFrame":
    """Draw a list for the picture task: half of it tells the readings apart, and half is controls.

    Half of the controls have a target. Within each kind, the ordinals and the objects that are
    named take turns, and the hierarchical answers are spread over the positions.

    Args:
        nouns: What the objects are, such as ``bear dog``.
        adjectives: Alternatives, of which each object has one: ``striped plain``. For two kinds,
            join each with commas: ``big,small striped,plain``. With one noun, ``blue green`` by
            default.
        ordinals: From `first` to `twelfth`, and `last`. By default from `second` on, as far as the
            row leaves two places for the hierarchical answer.
        length: The objects in a row, from 3 to 12.
        count: How many items; a multiple of 4.
        mode: `pointing` gets divergent items. `verification` gets items on which only one reading
            finds a target, and so do `first` and `last`, which are never divergent.
        seed: Of the draw.

    Returns:
        A row per item, with `item`, `phrase`, `picture` and `kind`.

    Example:
        >>> items = make_items(nouns=["bear", "dog"], adjectives=["striped", "plain"], length=6)
        >>> items["kind"].value_counts().to_dict()
        {'divergent': 24, 'convergent': 12, 'neither': 12}
    """
    import pandas as pd

    check_whole_number("the row length", length, SHORTEST_ROW, LONGEST_ROW)
    check_whole_number("the number of items", count, 4, MAX_ITEMS)
    if count % 4:
        raise InputError(f"{count} items cannot be balanced. Use a multiple of 4.")
    check_choice("mode", mode, MODES)
    check_seed(seed)
    objects = _objects(_words(nouns), adjectives)
    world = World(length, _ordinals(_words(ordinals), length), objects, objects)
    rng, trials = Random(seed), list[Trial]()
    for kind, quarters in Counter([*_CRITICAL[mode], *_CONTROLS]).items():
        trials += _of_kind(world, kind, quarters * count // 4, trials, rng)
    rows = [(n, str(t.phrase), t.picture_text, t.kind.value) for n, t in enumerate(trials, 1)]
    return pd.DataFrame(rows, columns=["item", "phrase", "picture", "kind"])


def _words(given: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(given).lower().replace(",", " ").split()))


def _ordinals(given: Sequence[str], length: int) -> tuple[str, ...]:
    for ordinal in given:
        check_choice("ordinal", ordinal, ORDINALS)
        if ORDINALS[ordinal] >= length:
            raise InputError(
                f"in a row of {length}, no reading of {ordinal!r} can find a later object than "
                "another. Drop it, or use a longer row."
            )
    return tuple(given or PAPER_ORDINALS[: max(1, length - 3)])


def _objects(nouns: Sequence[str], adjectives: Sequence[str]) -> tuple[Object, ...]:
    kinds = _alternatives(adjectives or ["blue", "green"] * (len(nouns) == 1))
    if len(kinds) > MOST_ADJECTIVES:
        raise InputError(
            f"a phrase has at most two adjectives, and these are {len(kinds)} kinds: "
            f"{' '.join(map(','.join, kinds))}. Drop one."
        )
    words = Counter(word for kind in (*kinds, nouns) for word in kind)
    for word in words:
        if words[word] > 1 or "-" in word:
            raise InputError(f"{word!r} is given twice, or has a hyphen. Use each word once.")
    if not 2 <= (size := prod(map(len, (*kinds, nouns)))) <= MAX_OBJECTS:
        raise InputError(
            f"these words make {size:,} different objects, and a list needs 2 to {MAX_OBJECTS}. "
            "Give alternatives, as in --adjectives striped plain."
        )
    return tuple(Object.parse("-".join(names)) for names in product(*kinds, nouns))


def _alternatives(adjectives: Sequence[str]) -> list[list[str]]:
    """Words joined by commas are one kind. So are the single words, unless all can be drawn."""
    joined = [_words([entry]) for entry in adjectives if "," in entry.strip(", ")]
    single = _words(entry for entry in adjectives if "," not in entry.strip(", "))
    drawn = [[word for word in single if word in kind] for kind in PROPERTIES.values()]
    kinds = drawn if sum(map(len, drawn)) == len(single) else [single]
    return [kind for kind in (*joined, *kinds) if kind]


def _of_kind(
    world: World, kind: Kind, count: int, earlier: Sequence[Trial], rng: Random
) -> list[Trial]:
    taken, answers = set(earlier), Counter[int]()
    trials: list[Trial] = []
    for phrase in _in_turns(world, count):
        is_critical = kind not in _CONTROLS
        wanted = Kind.HIERARCHICAL_ONLY if is_critical and ORDINALS[phrase.ordinal] < 2 else kind
        pool = Pool((phrase,), world.objects, world.length, frozenset({wanted}))
        own = {trial for trial in taken if trial.phrase == phrase}
        drawn = pool.draw(min(_CANDIDATES, pool.left(own)), own, rng)
        candidates = [trial for trial in drawn if trial.readings_differ == is_critical]
        if not candidates:
            raise InputError(
                f"there are too few different {wanted} items for {str(phrase)!r} in a row of "
                f"{world.length}. Ask for fewer items, a longer row, more words or lower ordinals."
            )
        best = min(candidates, key=lambda t: (_confounds(t), answers[t.hierarchical]))
        answers[best.hierarchical] += 1
        taken.add(best)
        trials.append(best)
    return trials


def _in_turns(world: World, count: int) -> Iterator[Phrase]:
    """Ordinals and descriptions both go round, and each pair comes once before any comes twice."""
    ordinals, descriptions = world.ordinals, world.descriptions
    for turn in range(count):
        shift = turn // lcm(len(ordinals), len(descriptions))
        description = descriptions[(turn + shift) % len(descriptions)]
        yield Phrase(ordinals[turn % len(ordinals)], *description)


def _confounds(trial: Trial) -> int:
    """How many other readings give the hierarchical answer."""
    return list(trial.readings.values()).count(trial.hierarchical) - 1
