from collections import Counter
from itertools import product
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stimuli import InputError
from stimuli.phrase import ABSENT, Kind, Trial, make_items, read_items
from stimuli.phrase.designs import Regime
from stimuli.phrase.items import read_items_for_models
from stimuli.phrase.sampling import Pool, controls
from stimuli.phrase.trials import ORDINALS, Object, Phrase
from stimuli.phrase.world import World, own_world

BEARS = "plain-bear striped-bear plain-dog striped-bear striped-dog plain-bear"
BALLS = "big-blue-ball small-blue-ball big-blue-ball big-green-ball"
ANIMALS = {"nouns": ["bear", "dog"], "adjectives": ["striped", "plain"]}


@pytest.mark.parametrize(
    ("phrase", "picture", "hierarchical", "linear", "by_noun", "by_adjective"),
    [
        ("second striped bear", BEARS, 4, 2, 2, 4),
        ("first striped bear", BEARS, 2, ABSENT, ABSENT, 2),
        ("last striped bear", BEARS, 4, ABSENT, ABSENT, ABSENT),
        ("last bear", BEARS, 6, 6, 6, 6),
        ("fourth bear", BEARS, 6, 4, 6, 4),
        ("last big blue ball", BALLS, 3, ABSENT, ABSENT, 3),
        ("second blue big ball", BALLS, 3, ABSENT, ABSENT, 3),
        ("third big ball", BALLS, 4, 3, 3, 4),
        ("ninth ball", BALLS, ABSENT, ABSENT, ABSENT, ABSENT),
        ("ninth blue ball", "green-ball " * 2 + "blue-ball " * 10, 11, 9, 9, 11),
    ],
)
def test_readings(phrase, picture, hierarchical, linear, by_noun, by_adjective):
    trial = Trial.parse(phrase, picture)
    assert list(trial.readings.values()) == [hierarchical, linear, by_noun, by_adjective]
    assert (trial.hierarchical, trial.linear) == (hierarchical, linear)
    assert Trial.parse(str(trial.phrase), trial.picture_text) == trial


def test_a_phrase_without_adjectives_has_two_readings():
    assert not Trial.parse("fourth bear", BEARS).shapes_matter


@pytest.mark.parametrize("kind", Kind)
def test_a_pool_has_exactly_the_trials_that_listing_them_all_finds(kind):
    objects = tuple(map(Object.parse, ["big-blue-ball", "small-blue-ball", "green-ball", "dog"]))
    texts = ["first dog", "second blue ball", "last big blue ball", "third ball", "fifth dog"]
    phrases = tuple(map(Phrase.parse, texts))
    every = (Trial(p, picture) for p in phrases for picture in product(objects, repeat=4))
    pool = Pool(phrases, objects, 4, frozenset({kind}))
    assert set(pool.draw(pool.size, set(), Random(0))) == {t for t in every if t.kind == kind}


def test_a_world_too_large_to_count_in_64_bits():
    objects = tuple(Object((), f"thing{n}") for n in range(60))
    world = World(12, ("second", "last"), objects[:2], objects)
    assert world.size > 2**64
    assert len(set(world.sample(50, Random(0)))) == 50
    training, _ = Regime(training="ambiguous", train_size=20, own_world=world).draw(
        Random(0), Random(0)
    )
    assert Counter(trial.kind for trial in training.trials) == {"convergent": 10, "neither": 10}


def test_a_small_world_has_a_smaller_test_and_names_its_largest_training_size():
    world = own_world(read_items(make_items(length=5, count=8, ordinals=["second", "third"])))
    # Of 32 trials without a target, the two tests take 9 and 10.
    with pytest.raises(InputError, match=f"at most {2 * (32 - 9 - 10)} "):
        Regime(training="ambiguous", train_size=100, own_world=world)
    regime = Regime(training="ambiguous", train_size=26, own_world=world)
    training, tests = regime.draw(Random(0), Random(0))
    assert len(tests["divergent"].trials) == 2 * (28 // 3)
    drawn = [trial for trials, _ in (training, *tests.values()) for trial in trials]
    assert len(set(drawn)) == len(drawn)


def test_first_and_last_alone_cannot_be_tested_on_divergent_trials():
    world = own_world(read_items(make_items(ordinals=["first", "last"], count=8)))
    with pytest.raises(InputError, match="never divergent"):
        Regime(training="ambiguous", train_size=10, own_world=world)


def test_extrapolation_withholds_the_novel_word():
    world = own_world(read_items(make_items(**ANIMALS, length=6, count=16)))
    novel = Phrase.parse("third striped dog")
    regime = Regime(training="extrapolation", train_size=20, own_world=world, novel=novel)
    training, tests = regime.draw(Random(0), Random(0))
    assert "striped" not in str(training.trials)
    assert {trial.phrase for trial in tests["extrapolation"].trials} == {novel}


@settings(max_examples=15, deadline=None)
@given(length=st.integers(6, 12), seed=st.integers(0, 99), quarter=st.integers(1, 6))
def test_a_made_list_is_balanced(length, seed, quarter):
    table = make_items(**ANIMALS, length=length, count=4 * quarter, seed=seed)
    items = read_items(table)
    assert list(table["kind"]) == [item.kind for item in items]
    assert Counter(table["kind"]) == {
        "divergent": 2 * quarter,
        "convergent": quarter,
        "neither": quarter,
    }
    assert all(item.readings_differ == (item.kind == "divergent") for item in items)
    assert {len(item.picture) for item in items} == {length}
    for kind in set(table["kind"]):
        phrases = [item.phrase for item in items if item.kind == kind]
        for counts in (
            Counter(p.ordinal for p in phrases),
            Counter(p.description for p in phrases),
        ):
            assert max(counts.values()) - min(counts.values()) <= 1


def test_a_list_for_verification_with_first_last_and_two_adjectives():
    words = {"adjectives": ["big", "small", "blue", "green"], "ordinals": "first third last"}
    items = read_items(make_items(**words, length=6, mode="verification"))
    assert {len(item.phrase.adjectives) for item in items} == {2}
    assert {ORDINALS[item.phrase.ordinal] for item in items} == {1, 3, -1}
    for item in items:
        assert item.readings_differ == ((item.hierarchical == ABSENT) != (item.linear == ABSENT))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 13}, "3 to 12"),
        ({"count": 10}, "multiple of 4"),
        ({"ordinals": "sixth", "length": 6}, "longer row"),
        ({"adjectives": "striped"}, "1 different"),
        ({"adjectives": ["big,small", "old,new", "red,blue"]}, "3 kinds"),
        ({"length": 4}, "too few different divergent"),
    ],
)
def test_a_list_that_cannot_be_made(options, message):
    with pytest.raises(InputError, match=message):
        make_items(**options)


def test_practice_has_the_lists_phrases_and_teaches_no_reading():
    listed = read_items(make_items(**ANIMALS, length=6))
    practice = controls(listed, 9, Random(0))
    assert [trial.hierarchical != ABSENT for trial in practice] == [True] * 5 + [False] * 4
    assert not any(trial.readings_differ or trial in listed for trial in practice)
    assert {trial.phrase for trial in practice} <= {trial.phrase for trial in listed}
    assert len(controls([Trial.parse("second dog", "dog cat dog")], 9, Random(0))) == 9


def with_row(phrase, picture):
    rows = [("second striped bear", BEARS), ("third plain dog", BEARS), (phrase, picture)]
    return pd.DataFrame(rows, columns=["phrase", "picture"])


@pytest.mark.parametrize(
    ("phrase", "picture", "message"),
    [
        ("second stripped bear", BEARS, "'stripped' a slip for 'striped'"),
        ("last bear", BEARS.replace("plain-dog", "plain-dogg"), "'dogg' a slip for 'dog'"),
        ("last bear", "bear-dog plain-bear plain-bear", "'bear' is an adjective here"),
        ("last bear", "old-plain-bear plain-old-bear plain-dog", "Spell it one way"),
        ("last bear", "plain-bear plain-bear plain-dog", "3 objects, and most have 6"),
    ],
)
def test_slips_in_a_list_are_named_with_their_row(tmp_path, phrase, picture, message):
    with_row(phrase, picture).to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(InputError, match=f"items.csv, row 4: .*{message}"):
        read_items_for_models(tmp_path / "items.csv")


def test_people_may_have_a_catch_item_and_rows_of_several_lengths():
    assert len(read_items(with_row("first unicorn", "plain-dog " * 3))) == 3
