"""Learning studies: simulated learners, a network like each, and the report that pairs them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, build_report, load_results, simulate_participants
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.learning.pairs import paired_tests
from cogmodel.analysis.options import Options
from cogmodel.analysis.report import writer
from cogmodel.analysis.responses.exclusions import NON_LEARNER
from cogmodel.phrase.like import Trials
from cogmodel.runs.experiences import Experience
from simulations.phrase import simulate
from simulations.phrase.__main__ import main
from stimuli.phrase.items import BUILT_IN_LISTS
from tests.cogmodel.analysis.learners import SMALL
from tests.cogmodel.analysis.undrawn import PIXEL

pytestmark = pytest.mark.slow
GROUPS = ["simulated, ambiguous training", "simulated, unambiguous training"]


@pytest.fixture(scope="module")
def people():
    items = pd.read_csv(BUILT_IN_LISTS["learning"], dtype=str)[::2]
    options = {"hierarchical_share": 0.6, "non_learner_share": 0.2, "learning_rate": 0.1}
    table = simulate_participants(items, participants=14, training_blocks=4, **options)
    return table.assign(participant=table["participant"].str.replace("simulated-", "secret"))


@pytest.fixture(scope="module")
def runs(people, tmp_path_factory):
    return simulate(like=people, out=tmp_path_factory.mktemp("like"), **SMALL | {"updates": 300})


@pytest.fixture(scope="module")
def report(people, runs):
    return build_report([people, runs])


def last_blocks(people):
    asked = people[people["teaching"] == "feedback"]
    right = (asked["response"] == asked["taught"]).groupby([asked["participant"], asked["block"]])
    return right.mean().groupby("participant").last()


def test_those_who_miss_the_criterion_are_counted_apart(people, report):
    missed = set(last_blocks(people).loc[lambda share: share < 0.8].index)
    agents = report.tables["agents"].query("paired_with == ''")
    assert set(agents.loc[agents["reason"] == NON_LEARNER, "participant"]) == missed != set()
    table = report.tables["learning-criterion"]
    assert sorted(table["group"]) == GROUPS
    assert (table["n"].sum(), table["reached"].sum()) == (14, 14 - len(missed))
    kept = build_report(people, keep="non-learners", min_accuracy=0).tables["agents"]
    assert not kept["excluded"].any()


def test_failing_the_controls_does_not_change_how_many_reached_the_criterion(people, runs, report):
    tables = build_report([people, runs], keep="non-learners").tables
    assert tables["agents"]["excluded"].any()
    for name in ("learning-criterion", "learning-means"):
        first, second = (
            one[name].sort_values("group", kind="stable", ignore_index=True)
            for one in (tables, report.tables)
        )
        pd.testing.assert_frame_equal(first, second)
    assert tables["own-models-each"]["analysed"].all()


def test_people_whom_the_test_excludes_have_their_curves_and_no_pairs(people, runs):
    missed = last_blocks(people).loc[lambda share: share < 0.8].index
    guessers = people[people["participant"].isin(missed)]
    tables = build_report([guessers, runs], keep="non-learners").tables
    assert tables["learning-criterion"]["n"].sum() == len(missed)
    assert "own-models-each" not in tables


def test_the_mean_curve_ends_at_the_learners_last_scores(people, report):
    last = last_blocks(people).loc[lambda share: share >= 0.8]
    expected = 100 * last.groupby(people.groupby("participant")["list"].first()).mean()
    ends = report.tables["learning-means"].groupby("group")["mean"].last()
    np.testing.assert_allclose(ends[GROUPS], expected[["ambiguous", "unambiguous"]])


def test_simulated_learners_follow_what_their_training_leaves_open(report):
    scores = report.tables["agents"].query("paired_with == '' and not excluded")
    ambiguous, unambiguous = (scores.loc[scores["group"] == g, "hierarchical"] for g in GROUPS)
    assert ambiguous.min() < 30 < 70 < min(ambiguous.max(), unambiguous.min())


def test_each_run_has_its_participants_rows_and_is_paired_with_them(people, runs, report):
    agents = report.tables["agents"].query("paired_with != ''").set_index("participant")
    scores = runs.summary.set_index("run")["hierarchical"]
    for _, name, run in runs.participants.itertuples(index=False):
        own = people[people["participant"] == name].groupby("phase")
        rows = own.get_group("training")[["phrase", "picture", "taught"]].values.tolist()
        assert [[*texts, taught] for texts, taught in runs.experiences[run].training] == rows
        assert {picture for _, picture in runs.experiences[run].test} == set(
            own.get_group("test")["picture"]
        )
        assert agents.loc[name, "hierarchical"] == pytest.approx(scores[run])
    assert runs.participants["run"].nunique() == 14


def test_the_paired_tests_are_scipys_on_the_table_of_agents(report):
    agents = report.tables["agents"].query("not excluded")
    for row in report.tables["own-models-paired"].itertuples():
        person, run = (
            agents[agents[side] == row.group].set_index("participant")["compared_hierarchical"]
            for side in ("group", "paired_with")
        )
        expected = stats.ttest_rel(person, run[person.index])
        assert (row.n_a, row.t, row.t_p) == pytest.approx((len(person), *expected))
        assert (row.low, row.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_only_the_table_of_agents_has_ids(runs, report, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)
    report.save(tmp_path)
    files = [file for folder in (tmp_path, runs.path) for file in folder.rglob("*.*")]
    tables = [pd.read_parquet(file).to_csv() for file in files if file.suffix == ".parquet"]
    assert [file.name for file in files if b"secret" in file.read_bytes()] == ["agents.csv"]
    assert "secret" not in "".join(tables)
    assert load_results(runs.path).participants is None


def test_other_ids_and_another_order_of_people_change_no_pair(people, runs, report):
    other = people.sort_values("participant", ascending=False, kind="stable")
    again = build_report([other.assign(participant=other["participant"] + "x"), runs])
    first, second = (
        one.tables["own-models-each"].sort_values("participant", ignore_index=True)
        for one in (report, again)
    )
    pd.testing.assert_frame_equal(first, second)


def test_someone_who_is_excluded_or_has_withdrawn_is_in_no_pair(people, runs, report):
    agents = report.tables["agents"].query("not excluded")
    name, code = agents.iloc[0][["participant", "code"]]
    excluded = build_report([people, runs], exclude=name)
    withdrawn = build_report([people[people["participant"] != name], runs])
    for table in ("own-models-paired", "learning-criterion"):
        first, second = (
            one.tables[table].sort_values("group", ignore_index=True)
            for one in (excluded, withdrawn)
        )
        pd.testing.assert_frame_equal(first, second)
    assert code not in set(excluded.tables["own-models-each"]["participant"])
    spare = [one.tables["own-models-controls"]["spare_runs"][0] for one in (excluded, withdrawn)]
    assert spare == [0, 1]


def test_people_can_be_added_and_a_run_does_not_depend_on_the_others(people, runs, tmp_path):
    options = SMALL | {"updates": 300, "out": tmp_path}
    some = people[people["participant"].isin(["secret002", "secret005"])]
    first = simulate(like=some[some["participant"] == "secret005"], **options)
    table = build_report([some, first], keep="non-learners", min_accuracy=0).tables
    assert table["own-models-controls"]["people_without_run"][0] == 1

    both = simulate(like=some, **options)
    assert both.participants.set_index("participant")["run"].to_dict() == {
        "secret002": 2,
        "secret005": 1,
    }
    here, there = (
        one.answers.merge(one.participants).query("participant == 'secret002'")["p_absent"]
        for one in (both, runs)
    )
    assert list(here) == list(there)


def test_people_with_the_same_experience_get_different_runs(people, tmp_path):
    one = people[people["participant"] == "secret001"]
    twins = pd.concat([one, one.assign(participant="twin", rt=one["rt"] + 1)])
    answers = simulate(like=twins, out=tmp_path, **SMALL).answers.groupby("run")["p_absent"]
    assert answers.sum().nunique() == 2


def test_an_exclusion_changes_no_other_pair_among_people_with_one_experience(people, tmp_path):
    learner = last_blocks(people).idxmax()
    one = people[people["participant"] == learner]
    alike = pd.concat(one.assign(participant=f"p{n}", rt=one["rt"] + n / 10) for n in range(3))

    def runs_in_report(runs):
        agents = build_report([alike, runs], exclude="p0", min_accuracy=0).tables["agents"]
        return agents.query("paired_with != ''").set_index("participant")["hierarchical"]

    options = SMALL | {"updates": 1, "out": tmp_path}
    too_few = simulate(like=alike[alike["participant"] != "p2"], **options)
    assert list(runs_in_report(too_few).index) == ["p1", "p2"]
    runs = simulate(like=alike, **options)
    own = runs.participants.merge(runs.summary).set_index("participant")["hierarchical"]
    assert own.nunique() > 1
    assert list(runs_in_report(runs)[["p1", "p2"]]) == pytest.approx(list(own[["p1", "p2"]]))


def test_copies_of_one_run_make_the_paired_test_a_one_sample_test():
    answers = np.random.default_rng(0).integers(0, 2, (8, 6)) * 100.0
    chances = np.linspace(20, 45, 6)
    trials = pd.DataFrame(
        ("model", "group", f"p{n}", item, answers[n, item], chances[item])
        for n, item in np.ndindex(answers.shape)
    ).set_axis(["model", "group", "participant", "item_set", "person", "run"], axis="columns")
    (row,) = paired_tests(trials, CHOICE.measure, CHOICE.link, Options()).planned.itertuples()
    expected = stats.ttest_1samp(answers.mean(axis=1), chances.mean())
    assert (row.t, row.t_p) == pytest.approx(tuple(expected))
    assert np.isnan(row.r)


def test_stacks_in_torch_give_the_kernels_answers(people, tmp_path):
    some = people[people["participant"] < "secret004"]
    kernel, torch = (
        simulate(like=some, out=tmp_path / engine, engine=engine, **SMALL).answers["p_absent"]
        for engine in ("numba", "torch")
    )
    np.testing.assert_allclose(kernel, torch, atol=1e-4)


def test_trials_keep_their_proportions():
    first, second = (("second blue ball", f"blue-ball blue-ball {c}-ball") for c in ("red", "blue"))
    training = ((first, "2"), (second, "2"), (first, "2")) * 4
    trials = Trials.of(Experience("phrase", training, (first,), ("",))).training.trials
    assert sorted(trial.picture_text for trial in trials) == [second[1], first[1], first[1]]


def untaught(table):
    table.loc[table.index[3], "taught"] = ""
    return table


def with_a_new_word(table):
    table.loc[table.index[-1], "phrase"] = "fifth blue ball"
    return table


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (untaught, "row 5: this training row has no taught answer"),
        (lambda table: table.drop(columns="taught"), "row 2: this training row has no taught"),
        (lambda table: table.replace("training", "trainng"), r"row \d+: .* phase is 'trainng'"),
        (with_a_new_word, "'secret002': .* has 'fifth'"),
        (lambda table: table[table["phase"] == "test"], "'secret001' has no training rows"),
        (lambda table: table.assign(criterion="80"), "row 2: the criterion '80'"),
        (lambda table: table.assign(taught="yes"), "'secret00.': training taught 'yes'"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(people, tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        simulate(like=spoil(people[people["participant"] < "secret003"].copy()), out=tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_a_person_without_training_is_named_and_gets_no_run(people, tmp_path, capsys):
    some = people[people["participant"] < "secret003"]
    some = some[(some["participant"] == "secret001") | (some["phase"] == "test")]
    some.rename(columns={"phase": "Part"}).replace("training", "learn").to_csv(tmp_path / "p.csv")
    reading = ["--column", "phase=Part", "--recode", "phase:learn=training"]
    flags = ["--out", str(tmp_path / "m"), "--updates", "5", "--jobs", "1"]
    assert main(["--like", str(tmp_path / "p.csv"), *reading, *flags]) == 0
    assert "secret002" in capsys.readouterr().err
    assert len(load_results(tmp_path / "m").summary) == 1


@pytest.mark.parametrize("option", [{"runs": 3}, {"study": "human"}, {"input": "word2vec"}])
def test_options_that_would_have_no_effect_are_refused(people, option):
    with pytest.raises(InputError, match="does not go with --like"):
        simulate(like=people, **option)


def test_runs_need_their_own_people(people, runs):
    with pytest.raises(InputError, match="Name the people"):
        build_report(runs)
    with pytest.raises(InputError, match="no run had the training"):
        build_report([people[people["teaching"] != "exposure"], runs])


def test_practice_that_a_table_calls_training_changes_nothing(people):
    table = people[people["participant"] < "secret004"].drop(columns=["taught", "criterion"])
    assert not [name for name in build_report(table).tables if name.startswith("learning")]
