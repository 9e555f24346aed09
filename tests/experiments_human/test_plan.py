from collections import Counter
from itertools import groupby

import pytest

from experiments_human.paradigms.phrase import item_of, trial_of
from experiments_human.session.plan import make_plan
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.phrase.items import ITEM_LISTS, MODES, read_items
from stimuli.phrase.trials import Kind, Trial

ITEMS = read_items()


def planned(items=ITEMS, participant="P01", session=1, **settings):
    paradigm = paradigm_of(make_settings(**settings))
    return make_plan(list(map(item_of, items)), paradigm, participant, session)


def order(*arguments, **settings):
    return [trial_of(step.item) for step in planned(*arguments, **settings) if step.phase == "test"]


def longest_run(trials):
    return max(len(list(run)) for _, run in groupby(trial.kind for trial in trials))


@pytest.mark.parametrize("mode", MODES)
def test_everyone_gets_every_item_without_long_runs(mode):
    items = read_items(ITEM_LISTS[mode])
    for participant in range(40):
        trials = order(items, str(participant))
        assert sorted(trials) == sorted(items)
        assert longest_run(trials) <= 3


def test_every_block_has_its_share_of_each_kind():
    counts = Counter((s.block, trial_of(s.item).kind) for s in planned())
    assert [counts[block, Kind.DIVERGENT] for block in range(5)] == [0, 12, 12, 12, 12]
    assert [counts[block, Kind.NEITHER] for block in range(5)] == [3, 6, 6, 6, 6]


def test_the_order_follows_from_id_session_and_seed():
    assert order() == order()
    others = [order(participant="P02"), order(session=2), order(seed=1)]
    assert all(other != order() for other in others)


def test_lopsided_and_tiny_lists_are_ordered_as_well_as_they_allow():
    divergent = [item for item in ITEMS if item.kind == Kind.DIVERGENT]
    assert sorted(order(divergent)) == sorted(divergent)
    assert longest_run(order([*divergent, *ITEMS[:7]], blocks=1)) == 6
    alone = [Trial.parse("second red triangle", "red-triangle " * 8)]
    assert order(alone) == alone


@pytest.mark.parametrize("mode", MODES)
def test_examples_and_practice_teach_no_reading_and_give_away_no_item(mode):
    items = read_items(ITEM_LISTS[mode])
    plan = planned(items, practice_trials=40)
    examples = paradigm_of(make_settings()).teaching_items(list(map(item_of, items)), 2, "examples")
    taught = list(map(trial_of, examples + [s.item for s in plan if s.phase == "practice"]))
    assert len(taught) == 42
    assert all(trial.hierarchical == trial.linear for trial in taught)
    assert not set(taught) & set(items)
