import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stimuli import InputError
from stimuli.phrase import ABSENT, Kind, read_items
from stimuli.phrase.designs import Regime
from stimuli.phrase.sampling import Pool
from stimuli.phrase.trials import Phrase
from stimuli.phrase.world import COLOURS, NOVEL_PHRASE, coloured

KINDS = dict(zip("cdhln", Kind, strict=True))
seeds = st.integers(0, 2**32)


def draw(seed, **regime):
    return Regime(**regime).draw(Random(seed), Random(0))


def assert_kinds(trial_set, wanted):
    """`wanted` gives the initials of the target-present / target-absent kinds."""
    halves = [[], []]
    for trial, target in zip(*trial_set, strict=True):
        halves[target == ABSENT].append(trial.kind)
    assert len(halves[0]) == len(halves[1])
    assert [set(half) for half in halves] == [{KINDS[k] for k in h} for h in wanted.split("/")]


@pytest.mark.parametrize(
    ("design", "training", "trained", "tested"),
    [
        ("paper", "hierarchical", "h/n", {"hierarchical": "h/n"}),
        ("paper", "linear", "d/h", {"linear": "d/h"}),
        ("paper", "ambiguous", "c/n", {"divergent": "d/n", "hierarchical": "h/n"}),
        ("paper", "mixed", "ch/n", {"divergent": "d/n"}),
        ("paper", "extrapolation", "h/n", {"extrapolation": "h/n"}),
        ("paper", "interpolation", "h/n", {"interpolation": "h/n"}),
        ("released", "hierarchical", "d/l", {"hierarchical": "d/l"}),
        ("released", "linear", "d/h", {"linear": "d/h"}),
        ("released", "ambiguous", "c/n", {"divergent": "d/n"}),
        ("released", "mixed", "cd/nl", {"divergent": "d/l"}),
        ("released", "extrapolation", "dh/ln", {"extrapolation": "dh/ln"}),
        ("released", "interpolation", "dh/ln", {"interpolation": "dh/ln"}),
    ],
)
@given(seed=seeds, pairs=st.integers(50, 250), triangles=st.booleans())
def test_kinds_labels_and_disjoint_sets(design, training, trained, tested, seed, pairs, triangles):
    train, tests = draw(
        seed,
        design=design,
        training=training,
        train_size=2 * pairs,
        ambiguous_share=0.5,
        triangles=triangles,
    )
    assert tests.keys() == tested.keys()
    reading = "linear" if training == "linear" else "hierarchical"
    for trial_set, wanted in [(train, trained), *((tests[n], tested[n]) for n in tests)]:
        assert_kinds(trial_set, wanted)
        assert trial_set.targets == [getattr(trial, reading) for trial in trial_set.trials]
    everything = train.trials + [trial for test in tests.values() for trial in test.trials]
    assert len(set(everything)) == len(everything) == 2 * pairs + 100 * len(tests)
    shapes = {shown.noun for trial in everything for shown in trial.picture}
    assert shapes == ({"ball", "triangle"} if triangles else {"ball"})


@given(seeds)
def test_what_generalization_withholds(seed):
    train, tests = draw(seed, training="extrapolation", train_size=500)
    assert "red" not in str(train.trials)
    assert {trial.phrase for trial in tests["extrapolation"].trials} == {NOVEL_PHRASE}
    train, _ = draw(seed, training="interpolation", train_size=500)
    phrases = {trial.phrase for trial in train.trials}
    assert len(phrases) == 17
    assert NOVEL_PHRASE not in phrases


@pytest.mark.parametrize(("design", "same"), [("paper", True), ("released", False)])
def test_only_the_paper_keeps_its_generalization_test(design, same):
    first, second = (
        draw(n, design=design, training="interpolation", train_size=50) for n in (1, 2)
    )
    assert (first[1] == second[1]) == same
    assert first[0] != second[0]


def test_ambiguous_share():
    train, _ = draw(0, training="mixed", train_size=100, ambiguous_share=0.2)
    assert Counter(trial.kind for trial in train.trials)[Kind.CONVERGENT] == 10


@pytest.mark.parametrize(
    ("regime", "largest"),
    [
        ({"training": "ambiguous"}, 2 * 252),
        ({"training": "hierarchical"}, 2 * (642 - 50)),
        ({"training": "extrapolation"}, 2 * 642),
        ({"training": "linear", "withheld": frozenset(read_items())}, 2 * (642 - 50 - 48)),
    ],
)
def test_the_largest_size_is_named_and_can_be_drawn(regime, largest):
    with pytest.raises(InputError, match=f"at most {largest:,}"):
        Regime(train_size=20_000, **regime)
    train, _ = draw(0, train_size=largest, **regime)
    assert len(set(train.trials) - regime.get("withheld", set())) == largest


@pytest.mark.parametrize(
    ("regime", "message"),
    [
        ({"train_size": 0}, "from 2 to"),
        ({"train_size": 10**9}, "from 2 to"),
        ({"train_size": 101}, "even"),
        ({"train_size": 100, "ambiguous_share": 50}, "Write 0.5"),
    ],
)
def test_impossible_regimes(regime, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Regime(training="mixed", **regime)


def novel_pool(*phrases):
    balls = tuple(coloured(COLOURS, ["ball"]))
    return Pool((NOVEL_PHRASE, *phrases), balls, 8, frozenset({Kind.HIERARCHICAL_ONLY}))


def test_always_saying_8_on_third_red_ball():
    pool = novel_pool()
    answers = Counter(trial.hierarchical for trial in pool.draw(pool.size, set(), Random(0)))
    assert round(100 * answers[8] / pool.size, 1) == 25.6


def test_phrases_are_uniform_however_few_pictures_they_have():
    pool, rng = novel_pool(Phrase.parse("seventh red ball")), Random(0)
    ordinals = Counter(pool.draw(1, set(), rng)[0].phrase.ordinal for _ in range(1000))
    assert stats.binomtest(ordinals["seventh"], 1000).pvalue > 0.01
