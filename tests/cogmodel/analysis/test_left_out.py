"""Which sessions count: those whose trials are done, but for pilots and the like."""

import pandas as pd
import pytest

from cogmodel import InputError, build_report
from cogmodel.analysis.options import KEEPABLE
from cogmodel.analysis.responses.left_out import EXCLUDED, KINDS
from tests.cogmodel.analysis.sessions import ITEMS, archive, lab_session, trials, web_session

REASONS = dict(KINDS.values())
UNFINISHED = "unfinished session"


def reasons(report):
    agents = report.tables["agents"]
    return agents[agents["excluded"]].set_index("participant")["reason"].to_dict()


@pytest.fixture
def lab(tmp_path):
    for number, name in enumerate(["ann", "bob", "cy"]):
        lab_session(tmp_path / "lab", name, list_number=number % 2 + 1)
    return tmp_path / "lab"


def test_a_session_counts_by_its_rows_and_not_by_its_status(lab):
    lab_session(lab, "left-at-the-questions", notes={"status": "unfinished"})
    lab_session(lab, "lost-a-row", rows=ITEMS)
    assert reasons(build_report(lab)) == {"lost-a-row": UNFINISHED}


@pytest.mark.slow
@pytest.mark.parametrize("kept", [None, *KEEPABLE])
def test_pilots_failed_checks_and_second_finishes_count_only_on_request(lab, tmp_path, kept):
    lab_session(lab, "pilot", notes={"trials_only": True})
    lab_session(lab, "colour", notes={"colour_check": {"passed": False}})
    online = [
        ("r1", web_session("WGAVEUP", rows=3)),
        ("r1", web_session("WFIRST")),
        ("r1", web_session("WAGAIN")),
        ("r2", web_session("WCOLOUR", colours=False)),
        ("", web_session("WDISK", notes={"host": "disk"})),
        ("", web_session("WNOID")),
    ]
    report = build_report([lab, archive(tmp_path / "a.zip", online)], keep=kept or ())
    kinds = {
        "pilots": ["pilot", "WDISK"],
        "failed-colour-checks": ["colour", "WCOLOUR"],
        "second-finishes": ["WAGAIN"],
    }
    expected = {name: REASONS[kind] for kind in kinds if kind != kept for name in kinds[kind]}
    assert reasons(report) == expected | {"WGAVEUP": UNFINISHED}
    counts = report.tables["participants-exclusions"].groupby("unit")["count"].sum()
    assert counts.to_dict() == {"participants": 11, "trials": 10 * ITEMS + 2}


@pytest.mark.slow
def test_a_pilot_of_an_earlier_list_changes_no_result(lab):
    before = build_report(lab, factors="condition").tables
    table = lab_session(lab, "pilot", answers=["99"], notes={"trials_only": True})
    rows = pd.read_csv(table)
    rows.loc[1, "condition"] = "typo"
    rows.to_csv(table, index=False)
    after = build_report(lab, factors="condition").tables
    for name in ("comparison-groups", "conditions", "participants-questionnaire"):
        pd.testing.assert_frame_equal(after[name], before[name])


def test_someone_is_excluded_by_their_id_or_by_their_recruitment_id(lab, tmp_path):
    online = [("r1", web_session("W1", rows=3)), ("r1", web_session("W2"))]
    online += [("r2", web_session("W3")), ("r3", web_session("W4", rows=0))]
    paths = [lab, archive(tmp_path / "a.zip", online)]
    report = build_report(paths, exclude=[" Bob", "r1", "r3"])
    assert reasons(report) == dict.fromkeys(["bob", "W1", "W2"], EXCLUDED)
    agents = report.tables["agents"]
    assert agents.loc[agents["excluded"], "target"].isna().all()
    assert report.tables["comparison-groups"]["n"].tolist() == [3]
    with pytest.raises(InputError, match="'rob'"):
        build_report(paths, exclude=["bob", "rob"])


def test_each_list_is_counted(lab):
    lab_session(lab, "di", list_number=10, rows=4)
    lab_session(lab, "ed", list_number=2)
    lab_session(lab, "flo", list_number=2, group="children")
    assert build_report(lab, exclude="ann").tables["participants-lists"].values.tolist() == [
        ["children", "2", 1, 1, 1],
        ["human", "1", 2, 2, 1],
        ["human", "2", 2, 2, 2],
        ["human", "10", 1, 0, 0],
    ]


def test_a_column_that_lists_items_is_not_counted():
    table = pd.DataFrame([*trials("a"), *trials("b")])
    assert "participants-lists" not in build_report(table.assign(list=table["item"])).tables
