"""`cogmodel export`, and reports on what it writes."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import InputError, build_report, export_data, write_report
from cogmodel.__main__ import main
from cogmodel.analysis.report import writer
from stimuli.responses import WITHDRAWALS
from tests.cogmodel.analysis.sessions import ITEMS, archive, lab_session, trials, web_session
from tests.cogmodel.analysis.undrawn import PIXEL

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)


@pytest.fixture
def study(tmp_path):
    """A lab folder and an archive, with every kind of session."""
    lab = tmp_path / "lab"
    for n in range(6):
        answers = (str(20 + n), ["Yes", "No"][n % 2], ["", "=no, idea"][n % 2])
        lab_session(lab, f"00{n}", list_number=n % 2 + 1, group="old", answers=answers)
    lab_session(lab, "000", group="old", session=2, list_number=2)
    lab_session(lab, "pilot", group="old", notes={"trials_only": True})
    lab_session(lab, "001", group="old", session=2, notes={"trials_only": True})
    (lab / WITHDRAWALS).write_text('{"participants": 2}')
    lab_session(lab, "lost", group="old", rows=4)
    lab_session(lab, "early", rows=1, notes={"status": "unfinished"})
    with lab_session(lab, "torn", group="old", rows=3, notes={"status": "unfinished"}).open(
        "a"
    ) as file:
        file.write("torn,1")
    online = [
        (
            f"r{n % 5}",
            web_session(f"W{n}", list_number=n % 2 + 1, answers=["40", ["Yes", "No"][n % 2]]),
        )
        for n in range(6)
    ]
    online += [("r6", web_session("W6", colours=False) * 2), ("r7", web_session("W7", rows=0))]
    return [lab, archive(tmp_path / "results.zip", online)]


def results(paths, out, **options):
    write_report(paths, out=out, **options)
    return json.loads((out / "results.json").read_text()), (out / "report.html").read_text("utf-8")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    "options",
    [
        {"factors": "condition", "test": "permutation"},
        {"group_by": "native", "keep": ["pilots", "second-finishes"], "keep_unfinished": True},
    ],
)
def test_a_report_on_the_shared_part_is_that_on_the_source(study, tmp_path, options):
    out = export_data(study, out=tmp_path / "export")
    shutil.rmtree(out / "not-for-sharing")
    assert results(out, tmp_path / "a", **options) == results(study, tmp_path / "b", **options)


@pytest.mark.parametrize(
    "name", ["lab-format-1", "lab-format-3", "lab-format-3-maze", "web-format-1", "web-format-2"]
)
def test_released_data_is_exported_whole(name, tmp_path):
    assert main(["export", str(FIXTURES / name), "--out", str(tmp_path / "export")]) == 0
    of_export = results(tmp_path / "export", tmp_path / "a", min_rt=0)
    assert of_export == results(FIXTURES / name, tmp_path / "b", min_rt=0)


def test_interleaved_groups_have_one_order_whoever_is_excluded(tmp_path):
    lab = tmp_path / "lab"
    lab_session(lab, "a", group="young", rows=4)
    for name, group in zip("bcde", ["old", "young"] * 2, strict=True):
        lab_session(lab, name, group=group)
    for path in (lab, export_data(lab, out=tmp_path / "export")):
        agents = build_report(path, keep_unfinished=True, min_accuracy=0).tables["agents"]
        assert list(agents["group"].unique()) == ["old", "young"]


def test_a_stored_export_still_opens():
    stored, source = FIXTURES / "export-format-1", FIXTURES / "web-format-1"
    first, second = (build_report(path, min_rt=0).tables for path in (stored, source))
    for name in ("participants-exclusions", "participants-questionnaire"):
        pd.testing.assert_frame_equal(first[name], second[name])
    assert first["comparison-groups"]["mean"].tolist() == pytest.approx([50])


def test_the_tables_hold_every_trial_and_answer_under_the_reports_codes(study, tmp_path):
    out = export_data(study, out=tmp_path / "export")
    key = read(out / "not-for-sharing" / "agents.csv").set_index("participant")["code"]
    in_report = build_report(study).tables["agents"].set_index("participant")["code"]
    assert key.drop(["early", "W7"]).to_dict() == in_report.to_dict()

    rows = read(out / "trials.csv")
    assert len(rows) == 16 * (ITEMS + 1) + 4 + 1 + 3
    for name, who in [("003", {"group": "old"}), ("W3", {})]:
        given = pd.DataFrame(trials(name, list_number=2, **who)).astype(str)
        columns = ["phase", "list", "context", "word_times", "rt"]
        own = rows[rows["participant"] == key[name]]
        assert own[columns].values.tolist() == given[columns].values.tolist()
    assert set(rows["target"]) == {"'-s"}

    people = pd.read_csv(out / "participants.csv")
    flags = ["finished", "pilot", "failed_colour_check", "second_finish"]
    assert (len(people), people[flags].sum().tolist()) == (20, [16, 2, 1, 1])
    assert rows.groupby("record").size().sum() == people["trials"].sum()
    answers = read(out / "questionnaire.csv").set_index("participant")["answer"]
    assert answers[key["001"]].tolist() == ["21", "No", "(answered)"]
    assert answers[key["002"]].tolist() == ["22", "Yes", ""]


def test_someone_who_is_excluded_is_in_no_file_and_changes_no_other_result(study, tmp_path):
    out = export_data(study, out=tmp_path / "export")
    key = read(out / "not-for-sharing" / "agents.csv").set_index("participant")["code"]
    export_data(study, out=out, exclude=["001", "r0"])
    text = "".join(file.read_text() for file in out.rglob("*") if file.is_file())
    assert {name for name, code in key.items() if code not in text} == {"001", "W0", "W5"}
    of_export, _ = results(out, tmp_path / "a")
    of_source, _ = results(study, tmp_path / "b", exclude=["001", "r0"])
    for name in ("groups", "planned"):
        assert of_export["comparison"][name] == of_source["comparison"][name]
    assert sorted(json.loads((out / "export.json").read_text())["removed"].values()) == [2, 3]
    removed = [one for one in of_export["findings"] if one.startswith("Not in these counts")]
    assert [re.findall(r"\d+", one) for one in removed] == [["2"], ["3"], ["2"]]


def test_an_export_is_read_as_an_archive_or_by_its_table_and_beside_a_report(study, tmp_path):
    out = export_data(study, out=tmp_path / "export")
    expected, _ = results(out, out)
    packed = shutil.make_archive(str(tmp_path / "shared"), "zip", tmp_path, "export")
    for path in (out, out / "trials.csv", packed):
        found, _ = results(path, tmp_path / "report")
        assert found["comparison"] == expected["comparison"]
        assert found["participants"] == expected["participants"]


def test_an_export_that_was_saved_again_counts_by_its_rows(tmp_path):
    for name in "abc":
        lab_session(tmp_path / "lab", name)
    file = export_data(tmp_path / "lab", out=tmp_path / "export") / "trials.csv"
    before = build_report(file).tables["agents"]
    read(file).iloc[:-1].rename(columns=str.upper).to_csv(file, sep=";", index=False)
    after = build_report(file).tables["agents"]
    assert after["excluded"].tolist() == [False, False, True]
    pd.testing.assert_frame_equal(after.head(2), before.head(2), check_dtype=False)


def test_nobody_counts_twice_beside_their_export(study, tmp_path):
    with pytest.raises(InputError, match="also in an export"):
        build_report([*study, export_data(study, out=tmp_path / "export")])
    unpacked = shutil.copytree(FIXTURES / "web-format-1", tmp_path / "online")
    export_data(unpacked, out=unpacked / "export")
    assert len(build_report(unpacked, min_rt=0).tables["agents"]) == 3


def test_what_cannot_be_exported_is_refused(study, tmp_path):
    pd.DataFrame(trials("a")).to_csv(tmp_path / "other.csv")
    for paths, out, said in [
        (tmp_path / "other.csv", tmp_path / "out", "no session of the lab"),
        (study, study[0], "folder of its own"),
    ]:
        with pytest.raises(InputError, match=said):
            export_data(paths, out=out)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("export.json", '"export_format": 1', '"export_format": 2', "newer"),
        ("export.json", '"sessions"', '"sess', "damaged"),
        ("trials.csv", "\n1,", "\n99,", "row 2: the export has no record '99'"),
    ],
)
def test_a_changed_export_gets_a_clear_error(study, tmp_path, name, old, new, said):
    file = export_data(study, out=tmp_path / "export") / name
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=said):
        build_report(file.parent)
