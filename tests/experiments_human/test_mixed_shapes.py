from experiments_human.paradigms.phrase import item_of, trial_of
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.phrase import read_items


def test_practice_among_several_shapes_teaches_none_of_the_four_readings():
    practice = paradigm_of(make_settings()).teaching_items(
        list(map(item_of, read_items("mixed-shapes"))), 100, "practice"
    )
    assert len(practice) == 100
    assert all(len(set(trial_of(item).readings.values())) == 1 for item in practice)
