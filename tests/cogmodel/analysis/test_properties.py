"""What must hold of every report, on seeded random designs.

Those on reading files are in `test_reading_properties.py`, and rates of error in
`test_error_rates.py`.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from cogmodel import build_report, simulate_participants
from cogmodel.runs.choices import PRETRAINED, TRAINED
from tests.cogmodel.analysis import sentence_studies
from tests.cogmodel.analysis.studies import FACTORS, answered, item_list, stored

pytestmark = pytest.mark.slow

COUNTS = ["agents", "participants-exclusions", "participants-excluded", "participants-lists"]
RESAMPLED = re.compile("bootstrap|^low|^high|predicted_|reliability|ceiling|permutation")
CLAIMS = "^higher|^lower|significant|scale"


class Study(NamedTuple):
    people: pd.DataFrame
    models: list
    options: dict
    stranger: pd.DataFrame
    """Someone who fails the controls, and saw texts and a level that nobody else did."""
    answer: str = "response"
    """The column that is empty after a timeout."""

    def report(self, people=None, models=None):
        people = [self.people] if people is None else people
        return build_report([*people, *(self.models if models is None else models)], **self.options)


def choice_study(rng, folder):
    items = item_list(rng.integers(6, 11))
    p = rng.uniform(0.3, 0.95, len(items))
    same_people = bool(rng.random() < 0.4)
    groups = []
    for name in "abc"[: rng.integers(1, 4)]:
        group = answered(items, p * rng.uniform(0.6, 1), rng.integers(2, 9), rng, name)
        if same_people:
            group["participant"] = group["participant"].str[1:].radd("p")
        groups.append(group[group["item"] != str(rng.integers(12))])
    lacking = items.assign(context=items["context"].mask(rng.random(len(items)) < 0.2, None))
    lacking["context"] = lacking["context"].fillna(items["context"] + " again")
    models = [
        stored(folder / "lm", lacking, PRETRAINED, {"LM": [rng.uniform(0.4, 1, len(items))]}),
        stored(folder / "runs", items, TRAINED, {"GRU": rng.uniform(0.1, 0.9, (4, len(items)))}),
    ]
    stranger = answered(item_list(14, word="Which"), 0.5, 1, rng, "a").assign(participant="x")
    stranger["response"] = stranger["rival"]
    stranger.loc[0, ["gap", "condition"]] = "perhaps"
    factors = FACTORS[: rng.integers(3)]
    return Study(
        pd.concat(groups), models, {"factors": factors, "same_people": same_people}, stranger
    )


def phrase_study(rng, models):
    groups = [
        simulate_participants(participants=size, hierarchical_share=0.7, group=name, seed=size)
        for name, size in [("simulated a", 4), ("simulated b", 6)]
    ]
    stranger = simulate_participants(
        "mixed-shapes", participants=1, lapse_rate=1, group="simulated b"
    )
    stranger = stranger.assign(participant="x", response="8")
    return Study(pd.concat(groups), [models], {"factors": ["ordinal"]}, stranger)


def sentence_study(rng, folder, mode):
    """Of reading, a Maze or ratings, with one group or two, and a model that lacks a sentence."""
    pytest.importorskip("wordfreq")
    answering = sentence_studies.raters if mode == "rating" else sentence_studies.readers
    listed = sentence_studies.sentence_list(rng, rng.integers(6, 11))
    bits = sentence_studies.made_up_bits(rng, listed)
    names = ["simulated a", "simulated b"][: 1 if mode == "maze" else 2]
    people = pd.concat(answering(rng, listed, bits, rng.integers(4, 8), name) for name in names)
    other = sentence_studies.sentence_list(rng, conditions=("easy", "perhaps"))
    stranger = answering(rng, other, sentence_studies.made_up_bits(rng, other), 1, names[0])
    stranger = stranger.assign(participant="x", question_correct=0)
    if mode == "maze":
        people, stranger = (
            people.assign(correct=rng.random(len(people)) < 0.95),
            stranger.assign(correct=False),
        )
    models = [sentence_studies.stored(folder / "lm", listed[1:], {"LM": [bits[1:]]})]
    return Study(people, models, {}, stranger, "rating" if mode == "rating" else "rt")


@pytest.fixture(scope="module", params=[*range(6), "phrase", "reading", "maze", "rating"])
def case(request, tmp_path_factory):
    """A study with timeouts, missing rows and a dropout, and its report."""
    if request.param == "phrase":
        rng = np.random.default_rng(0)
        study = phrase_study(rng, request.getfixturevalue("models"))
    elif isinstance(request.param, str):
        rng = np.random.default_rng(len(request.param))
        study = sentence_study(rng, tmp_path_factory.mktemp("study"), request.param)
    else:
        rng = np.random.default_rng(request.param)
        study = choice_study(rng, tmp_path_factory.mktemp("study"))
    people = study.people.reset_index(drop=True)
    people[study.answer] = people[study.answer].astype(str).mask(rng.random(len(people)) < 0.08, "")
    people.loc[people.index[-8:], study.answer] = ""
    study = study._replace(people=people[rng.random(len(people)) < 0.95])
    return study, study.report()


def assert_same(first, second, ignored=None):
    assert first.keys() == second.keys()
    for name, table in first.items():
        kept = [column for column in table if not (ignored and ignored.search(column))]
        pd.testing.assert_frame_equal(table[kept], second[name][kept], check_dtype=False, obj=name)


def results(report):
    return {name: table for name, table in report.tables.items() if name not in COUNTS}


def test_someone_excluded_and_rows_left_out_change_only_counts(case):
    study, report = case
    late = study.stranger.head(2).assign(
        **{study.answer: ""}, **study.people.iloc[0][["group", "participant"]]
    )
    late = late.drop(columns=["question_correct", "correct"], errors="ignore")
    practice = study.people.head(5).assign(phase="practice")
    more = pd.concat([study.stranger, study.people, late]).assign(phase="test")
    other = study.report([pd.concat([practice, more])])
    assert_same(results(report), results(other))
    assert len(other.tables["agents"]) == len(report.tables["agents"]) + 1
    assert other.answer[1:] == report.answer[1:]


def test_models_change_none_of_the_peoples_own_results(case):
    study, report = case
    alone, beside = study.report(models=[]).tables, report.tables
    people = set(alone["comparison-groups"]["group"])
    over_all_groups = ["comparison-tests", "comparison-pairs", "methods-versions"]
    for name in alone.keys() - over_all_groups:
        table = beside[name]
        for column in {"group", "a", "b", "people", "other"} & set(table):
            table = table[table[column].isin(people)]
        assert_same({name: alone[name]}, {name: table.reset_index(drop=True)})


def test_order_files_and_ids_change_nothing_but_resampling(case):
    study, report = case
    rng = np.random.default_rng(1)
    ids = study.people["participant"].unique()
    names = dict(zip(ids, (f"simulated-{n:03d}" for n in rng.permutation(len(ids))), strict=True))
    people = study.people.sample(frac=1, random_state=rng).replace({"participant": names})
    order = list(report.tables["comparison-groups"]["group"])
    shuffled = study._replace(options=study.options | {"order": order})
    other = shuffled.report([people.iloc[::2], people.iloc[1::2]])
    assert_same(results(report), results(other), RESAMPLED)


def test_every_row_and_every_person_is_counted_once(case):
    study, report = case
    counts = report.tables["participants-exclusions"].groupby("unit")["count"].sum()
    people = study.people.drop_duplicates(["group", "participant"])
    rows = "words" if study.answer == "rt" else "trials"
    assert dict(counts) == {"participants": len(people), rows: len(study.people)}
    agents = report.tables["agents"].query("group in @people.group")
    groups = report.tables["comparison-groups"].query("group in @people.group")
    assert (len(agents), (~agents["excluded"]).sum()) == (len(people), groups["n"].sum())
    everyone = people["participant"].nunique() if study.options.get("same_people") else len(people)
    assert int(re.search(r"\d+", report.answer[0])[0]) == everyone


def test_a_verdict_has_the_means_and_the_tests_of_one_result(case):
    tables = case[1].tables
    for name in {"comparison-planned", "comparison-over-items"} & tables.keys():
        pairs = tables[name].dropna(subset="difference")
        np.testing.assert_allclose(
            pairs["difference"], pairs["mean_a"] - pairs["mean_b"], atol=1e-9
        )
        low, high = (pairs.filter(regex=f"{end}$").iloc[:, 0] for end in ("low", "high"))
        assert not ((low > pairs["difference"]) | (high < pairs["difference"])).any()
        found = pairs[pairs["verdict"].isin(["higher", "lower"])]
        assert ((found["difference"] > 0) == (found["verdict"] == "higher")).all()
        assert (found.filter(regex="^p(_items|_members)?$") < 0.05).all(axis=None)
    if "links-predictions" in tables:
        found = tables["links-predictions"]
        np.testing.assert_allclose(found["difference"], found["observed"] - found["predicted"])
        assert list(found["verdict"] == "significant") == list(found["p"] < 0.05)
        for name in ("observed", "predicted"):
            assert not (
                (found[f"{name}_low"] > found[name]) | (found[f"{name}_high"] < found[name])
            ).any()


def test_what_was_not_tested_is_neither_significant_nor_not(case):
    _, report = case
    models = report.tables["comparison-groups"].query("n == 1")["group"]
    with_verdicts = [table for table in report.tables.values() if "verdict" in table]
    assert len(with_verdicts) > 1
    for table in with_verdicts:
        claims = table[table["verdict"].str.contains(CLAIMS)]
        p = claims.filter(regex="^p(_items|_members|_F1|_F2)?$")
        if "p_F1" in p:
            p = p.assign(p_F1=p["p_F1"].mask(claims["group"].isin(models), 0))
        assert p.notna().all(axis=None)
